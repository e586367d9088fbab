"""The edge of a screen or a poster: four straight sides round a figure, which cut its body off.

Someone in front of a window or a picture breaks its lower side, and someone in a doorway has their legs inside it. The
edge of a desk cuts a visitor off too, but runs on past the corners.
"""

import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.people.body import LIMBS, BodyLandmarks
from perception.percepts.frames import Image

_SIDE_PX = 480
_MOST_SLOPE_RAD, _MOST_LEAN_RAD = math.radians(20), math.radians(9)
_MOST_LINES, _MOST_SIDES = 60, 4
_LONGEST_GAP_M, _LEAST_SUPPORT = 0.12, 0.88
_CUT_OFF_M = 1.15
"""An outline that ends less far than this below the shoulders has no room for legs."""
_PLAIN, _BEYOND_M = 0.75, 0.15
_BLACK = 8


@dataclass(frozen=True, eq=False)
class _Line:
    """A nearly level one is row = offset + slope * column, and a nearly plumb one the other way round."""

    offset: float
    slope: float
    drawn: NDArray[np.bool_]
    """Whether there is an edge on it, at each column or row."""

    def at(self, place: float) -> float:
        return self.offset + self.slope * place

    def support(self, start: float, end: float) -> float:
        part = self.drawn[max(round(start), 0) : max(round(end), 0)]
        return float(part.mean()) if part.size else 0.0

    def runs(self, start: float, end: float, px_per_m: float) -> bool:
        """Whether it is drawn along nearly all of this stretch, with no gap as wide as a body."""
        places = np.flatnonzero(self.drawn[max(round(start), 0) : max(round(end), 0)])
        return self.support(start, end) >= _LEAST_SUPPORT and np.diff(places).max(initial=0) < _LONGEST_GAP_M * px_per_m


def border_round(image: Image, body: BodyLandmarks) -> Floats | None:
    """The pixels of its four corners, or None if the figure has no such outline."""
    scale = min(1.0, _SIDE_PX / max(image.shape))
    small = np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR), np.uint8)
    px_per_m, ((x, brow), (_, neck), _) = scale * body.px_per_m, scale * body.trunk
    level, plumb = _edges(small)
    rows = [
        one
        for one in _lines(level, _MOST_SLOPE_RAD, px_per_m)
        if one.runs(x - 0.15 * px_per_m, x + 0.15 * px_per_m, px_per_m)
    ]
    tops = [one for one in rows if one.at(x) < brow]
    bottoms = [one for one in rows if 0 < one.at(x) - neck < _CUT_OFF_M * px_per_m]
    if not tops or not bottoms:
        return None
    columns = [one for one in _lines(plumb.T, _MOST_LEAN_RAD, px_per_m) if one.runs(brow, neck, px_per_m)]
    lefts, rights = ([one for one in columns if way * (one.at(brow) - x) > 0.15 * px_per_m] for way in (-1, 1))
    choices = [lines[:_MOST_SIDES] for lines in (tops, rights, bottoms, lefts)]
    for top, right, bottom, left in itertools.product(*choices):
        corners = _closed(top, right, bottom, left, px_per_m)
        if corners is not None and not crosses(body, corners / scale) and not _is_padding(small, corners):
            return np.asarray(corners / scale)
    return None


def _edges(image: Image) -> tuple[Image, Image]:
    """Those that are more level than plumb, and the others."""
    smooth = cv2.blur(image, (3, 3))
    edges = cv2.Canny(smooth, 30, 80)
    across, down = (
        cv2.convertScaleAbs(cv2.Sobel(smooth, cv2.CV_16S, *order), alpha=0.25) for order in ((1, 0), (0, 1))
    )
    is_level = cv2.cvtColor(down, cv2.COLOR_RGB2GRAY) > cv2.cvtColor(across, cv2.COLOR_RGB2GRAY)
    return np.asarray(edges * is_level, np.uint8), np.asarray(edges * ~is_level, np.uint8)


def _lines(edges: Image, most_slope_rad: float, px_per_m: float) -> list[_Line]:
    """The nearly level lines, strongest first, without those that repeat a stronger one."""
    edges, level = np.ascontiguousarray(edges), math.pi / 2
    least_px = max(round(0.25 * px_per_m), 15)
    found = cv2.HoughLines(
        edges, 1, math.pi / 360, least_px, min_theta=level - most_slope_rad, max_theta=level + most_slope_rad
    )
    near, columns, lines = cv2.dilate(edges, np.ones((5, 3), np.uint8)), np.arange(edges.shape[1]), list[_Line]()
    for distance, angle in [] if found is None else found[: 5 * _MOST_LINES, 0].tolist():
        offset, slope = distance / math.sin(angle), -1 / math.tan(angle)
        rows = np.rint(offset + slope * columns).astype(int)
        drawn = (near[rows.clip(0, len(edges) - 1), columns] > 0) & (rows >= 0) & (rows < len(edges))
        middle = float(columns[drawn].mean()) if drawn.any() else 0.0
        if len(lines) < _MOST_LINES and all(abs(one.at(middle) - offset - slope * middle) > 2 for one in lines):
            lines.append(_Line(offset, slope, drawn))
    return lines


def _closed(top: _Line, right: _Line, bottom: _Line, left: _Line, px_per_m: float) -> Floats | None:
    """The corners, if each side is drawn between them, and the lower one ends there."""

    def corner(row: _Line, column: _Line) -> tuple[float, float]:
        x = column.at(row.offset) / (1 - row.slope * column.slope)
        return x, row.at(x)

    corners = np.array([corner(top, left), corner(top, right), corner(bottom, right), corner(bottom, left)])
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners.tolist()
    stretches = (top, x0, x1), (right, y1, y2), (bottom, x3, x2), (left, y0, y3)
    if not all(line.runs(start, end, px_per_m) for line, start, end in stretches):
        return None
    near, far = 0.1 * px_per_m, 0.35 * px_per_m
    runs_on = max(bottom.support(x3 - far, x3 - near), bottom.support(x2 + near, x2 + far)) > 0.7
    return None if runs_on else corners


def crosses(body: BodyLandmarks, corners: Floats) -> bool:
    """Whether limbs plainly show beyond the outline. Those of a figure on a screen are only guessed to be there."""
    plain = body.pixels[LIMBS][(body.sharpness[LIMBS] > _PLAIN) & (body.visibility[LIMBS] > _PLAIN)]
    outline = corners.astype(np.float32)
    gaps_px = [-cv2.pointPolygonTest(outline, pixel, measureDist=True) for pixel in plain.tolist()]
    return max(gaps_px, default=0.0) > _BEYOND_M * body.px_per_m


def encloses(corners: Floats, pixels: Floats) -> bool:
    outline = corners.astype(np.float32)
    return all(cv2.pointPolygonTest(outline, pixel, measureDist=False) > 0 for pixel in pixels.tolist())


def _is_padding(image: Image, corners: Floats) -> bool:
    """Whether all beyond the outline is black, as round a video that was fitted into another size."""
    beyond = np.full(image.shape[:2], 255, np.uint8)
    cv2.fillConvexPoly(beyond, corners.astype(np.int32), (0,))
    return max(cv2.mean(image, cv2.erode(beyond, np.ones((7, 7), np.uint8)))) < _BLACK
