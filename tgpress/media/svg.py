"""An author's SVG as PNG. The renderer is never shown a reference to a file."""

import base64
import re
from collections.abc import Callable
from pathlib import Path
from typing import Final
from urllib.parse import unquote
from xml.etree import ElementTree

from tgpress.instant_view.rules import CANVAS_WIDTH
from tgpress.model.diagnostic import Refusal
from tgpress.model.files import Fonts

MAX_ELEMENTS: Final = 200_000
MAX_DEPTH: Final = 100
# Sharp on a phone, whatever size the drawing claims.
WIDTH: Final = CANVAS_WIDTH
MAX_HEIGHT: Final = 2560

_NAMESPACE: Final = "http://www.w3.org/2000/svg"
_SERIF: Final = re.compile(
    r"(font(?:-family)?[=:][^;<>=]{0,80}?)(?:(?<!sans-)\bserif\b|Times(?: New Roman)?)"
)
_FAMILIES: Final = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono")
_SERIFS: Final = ("DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSerif-Italic", "STIXGeneral")


def is_svg(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" and b"<svg" in data


def self_contained(data: bytes, read: Callable[[str], bytes]) -> str:
    """The SVG with the pictures that it refers to inside it."""
    # Inside HTML, an SVG needn't declare its namespaces.
    for prefix, name in ((b"xmlns", _NAMESPACE), (b"xmlns:xlink", "http://www.w3.org/1999/xlink")):
        if not re.search(prefix + rb"\s*=", data):
            data = data.replace(b"<svg", b'<svg %s="%s"' % (prefix, name.encode()), 1)
    try:
        root = ElementTree.fromstring(data.replace(b"&nbsp;", b"&#160;").strip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Refusal(f"is not well-formed SVG: {error}", "export it again") from None
    level, count = [root], 0
    for _ in range(MAX_DEPTH):
        count += len(level)
        for element in level:
            _inline_references(element, read)
        level = [child for element in level for child in element]
    if level or count > MAX_ELEMENTS:
        raise Refusal("is too complex a drawing", "export it as PNG")
    ElementTree.register_namespace("", _NAMESPACE)
    return _with_plain_colours(ElementTree.tostring(root, encoding="unicode"))


def rendered(svg: str, fonts: Fonts) -> bytes:
    import resvg_py

    files = [*fonts.standard(*_FAMILIES, *_SERIFS), *fonts.own] if "<text" in svg else []
    if files:
        _refuse_missing_letters(svg, files)
        # A family that isn't here falls back to `serif`, and most that drawings name are sans.
        svg = _SERIF.sub(r"\1DejaVu Serif", svg)
    try:
        return bytes(
            resvg_py.svg_to_bytes(
                svg_string=svg,
                width=WIDTH,
                height=MAX_HEIGHT,
                dpi=96,
                skip_system_fonts=True,
                font_files=[str(file) for file in files],
                font_family="DejaVu Sans",
                serif_family="DejaVu Sans",
                sans_serif_family="DejaVu Sans",
                monospace_family="DejaVu Sans Mono",
            )
        )
    # A panic in the renderer is not an Exception.
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise Refusal(f"can't be drawn: {error}", "export it as PNG") from None


def _with_plain_colours(svg: str) -> str:
    """The renderer would paint CSS's `var()` and `light-dark()` black."""
    values: dict[str, str] = dict(
        reversed(re.findall(r"(--[\w-]{1,99})\s*:\s*([^;}\"<]{1,200})", svg))
    )
    colour = r"((?:[^(),]|\([^()]{0,99}\)){1,99})"
    for _ in range(2):
        svg = re.sub(
            rf"var\(\s*(--[\w-]+)\s*(?:,{colour})?\)",
            lambda m: values.get(m[1], m[2] or "black"),
            svg,
        )
        svg = re.sub(rf"light-dark\({colour},{colour}\)", r"\1", svg)
    return svg


def _refuse_missing_letters(svg: str, files: list[Path]) -> None:
    from tgpress.media.lettering import has_letter

    words = re.sub("<[^>]*>", "", "".join(re.findall(r"(?s)<text\b.*?</text>", svg)))
    letters = (c for c in dict.fromkeys(words) if c.isalnum() and not c.isascii())
    if missing := [c for c in letters if not any(has_letter(file, c) for file in files)]:
        hint = "put a .ttf or .otf font that has them in the blog's fonts/ folder"
        raise Refusal(f"has letters that no font has: {' '.join(missing[:8])}", hint)


def _inline_references(element: ElementTree.Element, read: Callable[[str], bytes]) -> None:
    for name, value in element.items():
        if name.rpartition("}")[2] != "href" or element.tag.endswith("}a"):
            continue
        is_picture = element.tag.lower().endswith("image")
        if value.startswith("data:") or (
            value.startswith("#") and not element.tag.endswith("}image")
        ):
            continue
        if not is_picture:
            del element.attrib[name]
        else:
            data = read(unquote(value))
            kind = "image/svg+xml" if is_svg(data) else "text/plain"
            element.set(name, f"data:{kind};base64,{base64.b64encode(data).decode()}")
