"""Any picture as a PNG, JPEG or GIF that Telegram loads, with no metadata."""

import io
import math
import warnings
from typing import Final, NamedTuple, cast

from PIL import Image, ImageOps, ImageSequence

from tgpress.instant_view.rules import SAFE_ASPECT_RATIO
from tgpress.model.diagnostic import Refusal

# Telegram keeps no more of a photo than this.
MAX_SIDE: Final = 2560
# Phones stretch a picture to the full width, which would blow an icon up.
MIN_WIDTH: Final = 320
# What is decoded: a larger JPEG is read at a fraction of its size.
MAX_PIXELS: Final = 50_000_000
MAX_JPEG_PIXELS: Final = 250_000_000
MAX_ANIMATION_PIXELS: Final = 200_000_000
MAX_FRAMES: Final = 2_000

# Formats such as EPS, which Pillow reads by running a program, are not among these.
_FORMATS: Final = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO", "AVIF")
_PNG_ESSENTIALS: Final = (b"IHDR", b"PLTE", b"IDAT", b"IEND", b"gAMA", b"cHRM", b"sRGB", b"iCCP")
_ORIENTATION: Final = 0x0112
_WHITE, _DARK = (255, 255, 255), (32, 33, 36)

Image.MAX_IMAGE_PIXELS = None


class Raster(NamedTuple):
    data: bytes
    suffix: str
    width: int
    height: int


def publishable(data: bytes) -> Raster:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _converted(Image.open(io.BytesIO(data), formats=_FORMATS), data)
    except Refusal:
        raise
    # Pillow's decoders raise many kinds of error for a damaged file.
    except Exception:
        hint = "save it again as PNG, JPEG, GIF, WebP or SVG"
        raise Refusal("is damaged, or is not a picture", hint) from None


def _converted(image: Image.Image, data: bytes) -> Raster:
    photo = image.format in ("JPEG", "MPO")
    limit = MAX_JPEG_PIXELS if photo else MAX_PIXELS
    if image.width * image.height > limit:
        size = f"{image.width}×{image.height}"
        raise Refusal(f"is {size}, over {limit // 10**6} million pixels", "scale it down")
    if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
        return _animation(image, data)
    fits = _fits(image.size)
    if photo and fits and _is_clean_jpeg(image, data):
        unchanged = Raster(data, ".jpg", *image.size)
        # Decoded small, only to see that it is whole.
        image.draft(None, (1, 1))
        image.load()
        return unchanged
    if photo and max(image.size) > MAX_SIDE:
        factor = 2 ** math.ceil(math.log2(max(image.size) / MAX_SIDE))
        image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
    is_plain_png = image.format == "PNG" and data[24] <= 8 and "transparency" not in image.info
    image.load()
    upright = image.getexif().get(_ORIENTATION, 1) == 1
    if is_plain_png and fits and upright and _is_opaque(image):
        return Raster(_without_metadata(data), ".png", *image.size)
    lossy = photo or image.format == "AVIF" or (image.format == "WEBP" and b"VP8L" not in data[:64])
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    if not upright:
        ImageOps.exif_transpose(image, in_place=True)
    image = _prepared(image)
    if not lossy:
        # Here, since a post of photos has no other need of NumPy.
        import numpy as np

        from tgpress.instant_view.png import colour_png

        return Raster(colour_png(np.asarray(image), profile), ".png", *image.size)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88, icc_profile=profile)
    return Raster(file.getvalue(), ".jpg", *image.size)


def _is_opaque(image: Image.Image) -> bool:
    if not image.has_transparency_data:
        return True
    alpha = image if "A" in image.getbands() else image.convert("RGBA")
    return bool(alpha.getchannel("A").getextrema()[0] == 255)


def _is_clean_jpeg(image: Image.Image, data: bytes) -> bool:
    """Whether it holds only its pixels and their colour profile."""
    segments = getattr(image, "applist", ())
    harmless = all(part.startswith((b"JFIF", b"ICC_PROFILE", b"Adobe")) for _, part in segments)
    return harmless and image.mode in ("RGB", "L") and data.find(b"\xff\xd9") == len(data) - 2


def _without_metadata(png: bytes) -> bytes:
    kept, at, kind = [png[:8]], 8, b""
    while kind != b"IEND":
        end = at + 12 + int.from_bytes(png[at : at + 4])
        if end > len(png):
            raise EOFError
        if (kind := png[at + 4 : at + 8]) in _PNG_ESSENTIALS:
            kept.append(png[at:end])
        at = end
    return b"".join(kept)


def _fits(size: tuple[int, int]) -> bool:
    return _canvas(size) == size and max(size) <= MAX_SIDE


def _canvas(size: tuple[int, int]) -> tuple[int, int]:
    width = max(size[0], MIN_WIDTH, math.ceil(size[1] / SAFE_ASPECT_RATIO))
    return width, max(size[1], math.ceil(width / SAFE_ASPECT_RATIO))


def _prepared(image: Image.Image, backdrop: tuple[int, int, int] | None = None) -> Image.Image:
    """Scaled, opaque and padded, with nothing left of the file that it came from."""
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    elif image.mode in ("F", "I"):
        brightest = cast("float", image.getextrema()[1]) or 1
        image = image.point(lambda level: level * (255 / brightest)).convert("L")
    if image.has_transparency_data and image.mode != "RGBA":
        image = image.convert("RGBA")
    opaque = _is_opaque(image)
    if opaque and image.mode != "RGB":
        image = image.convert("RGB")
    if max(image.size) > MAX_SIDE:
        image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.BICUBIC, reducing_gap=1.5)
    if opaque and _canvas(image.size) == image.size:
        # A copy, since a decoder may keep its own state in `info`.
        image = image.copy()
        image.info = {}
        return image
    canvas = Image.new(
        "RGB", _canvas(image.size), backdrop or (_WHITE if opaque else _backdrop(image))
    )
    corner = ((canvas.width - image.width) // 2, (canvas.height - image.height) // 2)
    canvas.paste(image, corner, None if opaque else image)
    return canvas


def _backdrop(image: Image.Image) -> tuple[int, int, int]:
    """White, unless the picture was drawn for a dark page and would vanish on it."""
    shades = image.convert("L").histogram(image.getchannel("A"))
    has_dark, has_white = sum(shades[:70]) > sum(shades) / 200, sum(shades[215:]) > sum(shades) / 10
    return _DARK if has_white and not has_dark else _WHITE


def _animation(image: Image.Image, data: bytes) -> Raster:
    count = getattr(image, "n_frames", 1)
    if count > MAX_FRAMES or count * image.width * image.height > MAX_ANIMATION_PIXELS:
        size = f"{count:,} frames of {image.width}×{image.height}"
        raise Refusal(f"is too long an animation: {size}", "shorten it or scale it down")
    tagged = "comment" in image.info or b"XMP Data" in data
    if image.format == "GIF" and _fits(image.size) and not tagged and _is_opaque(image):
        return Raster(data, ".gif", *image.size)
    frames, durations = [], []
    for frame in ImageSequence.Iterator(image):
        frames.append(_prepared(frame.copy(), _WHITE).quantize(method=Image.Quantize.FASTOCTREE))
        durations.append(frame.info.get("duration", 100))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return Raster(file.getvalue(), ".gif", *frames[0].size)
