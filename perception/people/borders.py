"""The edge of a screen or a poster: a closed four-sided outline round a figure, which cuts its body off.

Someone in front of a window or a picture breaks its lower edge, and someone in a doorway has their legs inside it.
"""

import cv2
import numpy as np

from perception.arrays import Floats
from perception.people.body import LIMBS, BodyLandmarks
from perception.percepts.frames import Image

_SIDE_PX = 480
_LONGEST_GAP_M, _LEAST_SUPPORT = 0.12, 0.9
_CUT_OFF_M = 1.15
"""An outline that ends less far than this below the shoulders has no room for legs."""
_MOST_SLOPE_DEG, _MOST_LEAN_DEG = 20, 9
_PLAIN, _BEYOND_M = 0.75, 0.15
_BLACK = 8


def border_round(image: Image, body: BodyLandmarks) -> Floats | None:
    """The pixels of its four corners, or None if the figure has no such outline."""
    scale = min(1.0, _SIDE_PX / max(image.shape))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    edges = cv2.dilate(cv2.Canny(cv2.blur(small, (3, 3)), 30, 80), np.ones((3, 3), np.uint8))
    px_per_m, (head, neck, _) = scale * body.px_per_m, scale * body.trunk
    for contour in cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if min(cv2.boundingRect(contour)[2:]) < 0.35 * px_per_m:
            continue
        hull = cv2.convexHull(contour)
        corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, closed=True), closed=True)[:, 0].astype(float)
        if not _is_upright(corners) or not encloses(corners, np.array([head, neck])) or crosses(body, corners / scale):
            continue
        cuts_off = corners[:, 1].max() - neck[1] < _CUT_OFF_M * px_per_m
        if cuts_off and _is_drawn(np.asarray(edges), corners, px_per_m) and not _is_padding(np.asarray(small), corners):
            return corners / scale
    return None


def crosses(body: BodyLandmarks, corners: Floats) -> bool:
    """Whether limbs plainly show beyond the outline. Those of a figure on a screen are only guessed to be there."""
    plain = body.pixels[LIMBS][(body.sharpness[LIMBS] > _PLAIN) & (body.visibility[LIMBS] > _PLAIN)]
    outline = corners.astype(np.float32)
    gaps_px = [-cv2.pointPolygonTest(outline, pixel, measureDist=True) for pixel in plain.tolist()]
    return max(gaps_px, default=0.0) > _BEYOND_M * body.px_per_m


def _is_upright(corners: Floats) -> bool:
    """Whether they are those of a rectangle on a wall: two sides plumb, and two level but for perspective."""
    if len(corners) != 4:
        return False
    across, down = np.abs(np.roll(corners, 1, axis=0) - corners).T
    slopes = np.sort(np.degrees(np.arctan2(down, across)))
    return bool(slopes[1] < _MOST_SLOPE_DEG and slopes[2] > 90 - _MOST_LEAN_DEG)


def encloses(corners: Floats, pixels: Floats) -> bool:
    outline = corners.astype(np.float32)
    return all(cv2.pointPolygonTest(outline, pixel, measureDist=False) > 0 for pixel in pixels.tolist())


def _is_drawn(edges: Image, corners: Floats, px_per_m: float) -> bool:
    """Whether an edge runs along nearly all of each side, with no gap as wide as a body."""
    near = cv2.dilate(edges, np.ones((5, 5), np.uint8))
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        columns, rows = np.linspace(start, end, int(np.hypot(*(end - start))) + 2).astype(int).T
        drawn = np.flatnonzero(near[rows, columns])
        if len(drawn) < _LEAST_SUPPORT * len(rows) or np.diff(drawn).max(initial=0) > _LONGEST_GAP_M * px_per_m:
            return False
    return True


def _is_padding(image: Image, corners: Floats) -> bool:
    """Whether all beyond the outline is black, as round a video that was fitted into another size."""
    beyond = np.full(image.shape[:2], 255, np.uint8)
    cv2.fillConvexPoly(beyond, corners.astype(np.int32), (0,))
    return max(cv2.mean(image, cv2.erode(beyond, np.ones((7, 7), np.uint8)))) < _BLACK
