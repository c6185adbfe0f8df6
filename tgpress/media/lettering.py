"""Fonts for pictures: which letters they have, and lines of text made of them."""

from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont


@lru_cache(maxsize=32)
def font_at(file: Path, size: int) -> ImageFont.FreeTypeFont:
    # The other engine depends on the system's libraries, so CI would draw something else.
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def has_letter(file: Path, character: str) -> bool:
    try:
        font = font_at(file, 20)
    except OSError:
        return False
    return character.isspace() or bytes(font.getmask(character)) != bytes(font.getmask("\uffff"))


def width_of(text: str, font: ImageFont.FreeTypeFont) -> float:
    return sum(_step(font, text[at : at + 2]) for at in range(len(text)))


def write(
    image: Image.Image, at: tuple[float, float], text: str, shade: int, font: ImageFont.FreeTypeFont
) -> None:
    """`at` is the top left corner. Pillow would load and hint each letter anew, twice."""
    x, y = at
    for index, character in enumerate(text):
        mask, left, top = _letter(font, character)
        image.paste(shade, (round(x) + left, round(y) + top), mask)
        x += _step(font, text[index : index + 2])


@lru_cache(maxsize=8192)
def _step(font: ImageFont.FreeTypeFont, pair: str) -> float:
    """From a letter to the next, if there is one."""
    return font.getlength(pair) - (_step(font, pair[1]) if len(pair) > 1 else 0)


@lru_cache(maxsize=2048)
def _letter(font: ImageFont.FreeTypeFont, character: str) -> tuple[Image.Image, int, int]:
    left, top, right, bottom = map(int, font.getbbox(character))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), character, 255, font)
    return mask, left, top
