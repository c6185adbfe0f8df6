"""A laid-out formula as outlines that can be measured and moved.

Lengths are in thousandths of an em, with y upwards.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Final

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from tgpress.formula.mathjax_bridge import Bounds, Layout, Matrix

EM: Final = 1000

# matplotlib's path codes.
_CODES: Final = {"M": 1, "L": 2, "Q": 3, "C": 4, "Z": 79}
_VERBS: Final = {"moveTo": "M", "lineTo": "L", "qCurveTo": "Q", "curveTo": "C", "closePath": "Z"}
# More points after an M would be lines.
_PLAIN: Final = re.compile(r"(?:M-?[\d.]+[ -]+[\d.]+(?:[LC][\d .-]+)++Z?)++")


class Outline(Struct, frozen=True, eq=False):
    """Its points are x + iy."""

    points: NDArray[np.complex128]
    codes: NDArray[np.uint8]
    bounds: Bounds
    clockwise: bool


class Blot(Struct, frozen=True, gc=False):
    """An outline in its place. `bounds` is left, bottom, right and top."""

    outline: Outline | None
    matrix: Matrix
    colour: str
    clip: Bounds | None
    stroke: float
    dashes: tuple[float, ...]
    bounds: Bounds


def blots_of(layout: Layout, outlines: Sequence[str]) -> list[Blot]:
    """One for each mark. That of a space has no outline."""
    blots = []
    for mark in layout.marks:
        outline = _outline(outlines[mark.shape] if isinstance(mark.shape, int) else mark.shape)
        a, b, c, d, e, f = mark.matrix
        left, bottom, right, top = outline.bounds if outline else (0, 0, 0, 0)
        if b or c or a < 0 or d < 0:
            corners = [(x, y) for x in (left, right) for y in (bottom, top)]
            xs, ys = [a * x + c * y for x, y in corners], [b * x + d * y for x, y in corners]
            left, bottom, right, top = min(xs), min(ys), max(xs), max(ys)
        else:
            left, bottom, right, top = a * left, d * bottom, a * right, d * top
        edge = mark.stroke / 2
        bounds = (left + e - edge, bottom + f - edge, right + e + edge, top + f + edge)
        if clip := mark.clip:
            bounds = (
                max(bounds[0], clip[0]),
                max(bounds[1], clip[1]),
                min(bounds[2], clip[2]),
                min(bounds[3], clip[3]),
            )
        blots.append(
            Blot(outline, mark.matrix, mark.colour, clip, mark.stroke, mark.dashes, bounds)
        )
    return blots


def bounds_of(blots: Iterable[Blot]) -> Bounds:
    boxes = [blot.bounds for blot in blots if blot.outline]
    if not boxes:
        return (0, 0, 0, 0)
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def moved(blots: Iterable[Blot], dx: float, dy: float, stretch: float = 1) -> list[Blot]:
    """`blots` stretched upwards from y = 0, then shifted."""

    def box(bounds: Bounds) -> Bounds:
        left, bottom, right, top = bounds
        return left + dx, bottom * stretch + dy, right + dx, top * stretch + dy

    result = []
    for blot in blots:
        a, b, c, d, e, f = blot.matrix
        matrix = (a, b * stretch, c, d * stretch, e + dx, f * stretch + dy)
        clip = box(blot.clip) if blot.clip else None
        result.append(
            Blot(
                blot.outline, matrix, blot.colour, clip, blot.stroke, blot.dashes, box(blot.bounds)
            )
        )
    return result


def fitted(frame: Blot, bounds: Bounds) -> Blot:
    """An upright stroked outline, stretched to `bounds`."""
    assert frame.outline
    left, bottom, right, top = frame.outline.bounds
    edge = frame.stroke / 2
    a = (bounds[2] - bounds[0] - 2 * edge) / (right - left)
    d = (bounds[3] - bounds[1] - 2 * edge) / (top - bottom)
    matrix = (a, 0, 0, d, bounds[0] + edge - a * left, bounds[1] + edge - d * bottom)
    return structs.replace(frame, matrix=matrix, bounds=bounds)


@lru_cache(maxsize=4096)
def shaped(outline: Outline, across: complex, up: complex, weight: float) -> NDArray[np.complex128]:
    """Its points once (1, 0) is `across` and (0, 1) is `up`, with every stem `weight` thicker."""
    points: NDArray[np.complex128] = outline.points.real * across + outline.points.imag * up
    if not weight:
        return points
    mirrored = (across.conjugate() * up).imag < 0
    contours = _contours(points.tolist(), outline.codes.tolist())
    steps = np.array([step for contour in contours for step in _steps_right(contour)])
    points += steps * (weight / 2 if outline.clockwise == mirrored else -weight / 2)
    return points


def _steps_right(contour: list[complex]) -> list[complex]:
    """How each point moves if every edge moves by 1 to the right of its way."""
    runs = [(point, len(list(run))) for point, run in groupby(contour)]
    corners = [point for point, _ in runs]
    is_closed = len(runs) > 1 and corners[0] == corners[-1]
    ring = [corners[-1 - is_closed], *corners, corners[is_closed]]
    ways = [(b - a) / (abs(b - a) or 1) for a, b in pairwise(ring)]
    steps = []
    for (before, after), (_, count) in zip(pairwise(ways), runs, strict=True):
        # The limit keeps a sharp corner from growing a spike.
        steps += [-1j * (before + after) / max(abs(before + after) ** 2 / 2, 0.7)] * count
    return steps


def _contours(points: list[complex], codes: list[int]) -> list[list[complex]]:
    starts = [index for index, code in enumerate(codes) if code == _CODES["M"]]
    return [points[start:end] for start, end in pairwise([*starts, len(codes)])]


@lru_cache(maxsize=4096)
def _outline(data: str) -> Outline | None:
    codes: list[int] = []
    numbers: list[float] = []
    for verb, operands in re.findall("([A-Z])([^A-Z]*)", _plain(data)):
        numbers += numbers[-2:] if verb == "Z" else map(float, operands.split())
        codes += [_CODES[verb]] * (len(numbers) // 2 - len(codes))
    if len(codes) < 2:
        return None
    array = np.array(numbers).view(np.complex128)
    points = array.tolist()
    x, y = array.real.tolist(), array.imag.tolist()
    # The leftmost point lies on an outer contour, whose direction is that of the whole.
    leftmost = points[x.index(min(x))]
    outer = np.array(next(one for one in _contours(points, codes) if leftmost in one))
    area = (np.vdot(outer[:-1], outer[1:]) + outer[-1].conjugate() * outer[0]).imag
    bounds = (min(x), min(y), max(x), max(y))
    return Outline(array, np.array(codes, np.uint8), bounds, bool(area < 0))


def _plain(data: str) -> str:
    """SVG path data in the form that all the font's letters have: absolute, and spaced out."""
    if _PLAIN.fullmatch(data):
        return data.replace("-", " -")
    from fontTools.pens.recordingPen import RecordingPen
    from fontTools.svgLib.path import parse_path

    pen = RecordingPen()
    parse_path(data, pen)
    return "".join(
        _VERBS.get(verb, "") + "".join(f" {x:f} {y:f}" for x, y in points)
        for verb, points in pen.value
    )
