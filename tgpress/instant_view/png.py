"""The two kinds of PNG that tgpress writes.

Pillow tries five filters on each row, which takes four times as long and saves little on drawings.
"""

import struct
from typing import Final

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

Colour = tuple[int, int, int]

# PNG's numbers for the kinds of pixel.
_RGB, _PALETTE, _RGBA = 2, 3, 6
# Higher levels are slower, and gain about a hundredth.
_LEVEL: Final = 3


def shaded_png(
    coverage: NDArray[np.uint8],
    size: tuple[int, int],
    at: tuple[int, int],
    paper: Colour,
    ink: Colour,
) -> bytes:
    """Ink, from 0 to 255, with its top left corner `at` on opaque paper of an even width.

    Sixteen shades are as many as the edge of a letter needs, and halve the bytes to compress.
    """
    (width, height), (x, y), (tall, wide) = size, at, coverage.shape
    pairs = np.zeros((tall, (x % 2 + wide + 1) // 2 * 2), np.uint8)
    pairs[:, x % 2 : x % 2 + wide] = coverage
    words = pairs.view("<u2")
    rows = np.zeros((height, 1 + width // 2), np.uint8)
    start = 1 + x // 2
    rows[y : y + tall, start : start + words.shape[1]] = words & 0xF0 | words >> 12
    palette = bytes(
        a + (b - a) * n // 15 for n in range(16) for a, b in zip(paper, ink, strict=True)
    )
    return _png(size, 4, _PALETTE, _chunk(b"PLTE", palette), _as_runs(rows))


def colour_png(pixels: NDArray[np.uint8], profile: bytes | None = None) -> bytes:
    """8-bit RGB or RGBA. The latter, all that iOS takes inside a sentence, is only for formulas."""
    height, width, channels = pixels.shape
    flat = pixels.reshape(height, channels * width)
    # Each row is stored as its difference from the one above: filter 2.
    rows = np.empty((height, 1 + channels * width), np.uint8)
    rows[:, 0] = 2
    rows[0, 1:] = flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    extra = _chunk(b"iCCP", b"ICC Profile\0\0" + zlib_ng.compress(profile)) if profile else b""
    if channels == 4:
        return _png((width, height), 8, _RGBA, extra, _as_runs(rows))
    return _png((width, height), 8, _RGB, extra, zlib_ng.compress(rows.data, _LEVEL))


def _as_runs(rows: NDArray[np.uint8]) -> bytes:
    """For letters on a plain ground, this is both quicker and smaller than looking for repeats."""
    packer = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE)
    return packer.compress(rows.data) + packer.flush()


def _png(size: tuple[int, int], bits: int, kind: int, extra: bytes, data: bytes) -> bytes:
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", *size, bits, kind, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + extra + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(name: bytes, data: bytes) -> bytes:
    check = zlib_ng.crc32(data, zlib_ng.crc32(name))
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", check)
