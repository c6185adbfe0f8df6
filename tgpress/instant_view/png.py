"""The two kinds of PNG that tgpress draws.

Pillow tries five filters on each row, which for flat ink doubles the time and saves nothing.
"""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]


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
    rows = np.zeros((height, 1 + width // 2), np.uint8)
    start = 1 + x // 2
    rows[y : y + tall, start : start + pairs.shape[1] // 2] = (
        pairs[:, ::2] & 0xF0 | pairs[:, 1::2] >> 4
    )
    palette = bytes(
        a + (b - a) * n // 15 for n in range(16) for a, b in zip(paper, ink, strict=True)
    )
    return _png(size, 4, 3, _chunk(b"PLTE", palette), rows)


def transparent_png(pixels: NDArray[np.uint8]) -> bytes:
    """8-bit RGBA, which is all that iOS takes inside a sentence."""
    height, width, _ = pixels.shape
    flat = pixels.reshape(height, 4 * width)
    # Each row is stored as its difference from the one above: filter 2.
    rows = np.full((height, 1 + 4 * width), 2, np.uint8)
    rows[0, 1:] = flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    return _png((width, height), 8, 6, b"", rows)


def _png(
    size: tuple[int, int], bits: int, kind: int, palette: bytes, rows: NDArray[np.uint8]
) -> bytes:
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", *size, bits, kind, 0, 0, 0))
    data = _chunk(b"IDAT", packer.compress(rows.data) + packer.flush())
    return b"\x89PNG\r\n\x1a\n" + header + palette + data + _chunk(b"IEND", b"")


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
