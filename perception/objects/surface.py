"""Telling the bare desk from whatever is on it, and remembering what has stood there."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np

from perception.arrays import Floats
from perception.objects.blobs import DeskSurface, DeskView, Labels
from perception.percepts.frames import Image
from perception.percepts.objects import Obstacle

RIM_M = 0.03
"""Left out, so that the floor beyond it is never taken for something on the desk."""
BLACK = 8.0
"""Added before taking logarithms, so that a black mat's noise stays small."""
TINT, SPREADS = 0.07, 4.5
"""What is not desk differs in log colour by this much, or by this many of the desk's own deviations if that is more."""
DARKER, BRIGHTER = 0.75, 0.35
"""The same in log brightness. Shadows make the first wide."""
OUTLINE, OVER_THE_GRAIN = 0.11, 3.0
"""An outline is a step in log colour of this much, and this many times the strong grain of the desk itself."""
CELL_M = 0.01
LYING_S, LEANING_IN_S = 1.2, 30.0
"""After standing still for this long it is no hand: for what lies wholly on the desk, and what crosses its edge."""
OBSTACLE_M2, MOST_OBSTACLES = 6e-4, 24
_TO_TINTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0, -1, 1]], np.float32)
_ALIKE = np.array([0.55, 0.15, 0.15])
_SQUARE = np.ones((3, 3), np.uint8)
_LOGS = np.log(np.arange(256, dtype=np.float32) + BLACK)


class Region(NamedTuple):
    """The pixels over the desk, and those along its border in the picture: the visitors' edge, and the sides."""

    view: DeskView
    desk: Labels
    front: Labels
    sides: Labels


def region_of(desk: DeskSurface, view: DeskView) -> Region:
    rows, columns = view.shape
    grid = np.stack(np.meshgrid(np.arange(2, columns, 4.0), np.arange(2, rows, 4.0)), -1)
    x, y, _ = view.at_height(grid, desk.height).transpose(2, 0, 1)
    on_desk = (x > desk.near + RIM_M / 2) & (x < desk.far - RIM_M) & (np.abs(y) < desk.half_width - RIM_M)
    within = np.pad(on_desk, 1)
    front, border = np.zeros_like(on_desk), np.zeros_like(on_desk)
    ahead = np.array(np.gradient(x))
    for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
        last = on_desk & ~np.roll(within, -step, axis)[1:-1, 1:-1]
        outwards = step * ahead[axis] / (np.hypot(*ahead) + 1e-9)
        front, border = front | (last & (outwards > 0.7)), border | (last & (outwards > -0.7))
    masks = (
        cast(Labels, cv2.resize(mask * np.uint8(255), (columns, rows), interpolation=cv2.INTER_NEAREST))
        for mask in (on_desk, front, border & ~front)
    )
    return Region(view, *masks)


def foreign(image: Image, region: Labels) -> tuple[Labels, Labels]:
    """Within the region: the pixels whose colour is not the desk's, and those together with all that is outlined.

    The desk is whatever most of the region looks like in this picture, so neither light nor a turning camera matters.
    """
    size = image.shape[1::-1]
    # The median takes out fine grain and ruled lines.
    small = cv2.medianBlur(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 3)
    within = cv2.resize(region, small.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    logs = cv2.LUT(small, _LOGS)
    colours = cv2.transform(logs, _TO_TINTS)
    samples = colours[::3, ::3][within[::3, ::3]]
    if len(samples) < 8:
        return region, region
    middle, slope, spread = _usual(np.asarray(samples, float))
    brightness, first, second = cv2.split(colours - middle.astype(np.float32))
    tints = [
        (tint - brightness * float(lean)) / max(TINT, SPREADS * float(deviation))
        for tint, lean, deviation in zip((first, second), slope, spread[1:], strict=True)
    ]
    darker, brighter = (max(least, SPREADS * float(spread[0])) for least in (DARKER, BRIGHTER))
    coloured = (tints[0] ** 2 + tints[1] ** 2 > 1) | (brightness < -darker) | (brightness > brighter)
    red, green, blue = cv2.split(cv2.morphologyEx(logs, cv2.MORPH_GRADIENT, _SQUARE))
    steps = np.maximum(np.maximum(red, green), blue)
    grain = steps[::2, ::2][(within & ~coloured)[::2, ::2]]
    strong = float(np.partition(grain, len(grain) * 3 // 4)[len(grain) * 3 // 4]) if len(grain) else math.inf
    inside = cast(Labels, cv2.erode(within.view(np.uint8), _SQUARE, iterations=2))
    outlined = cv2.morphologyEx((steps > max(OUTLINE, OVER_THE_GRAIN * strong)) & inside, cv2.MORPH_CLOSE, _SQUARE)
    cv2.drawContours(outlined, cv2.findContours(outlined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, (1,), -1)
    # A step shows on both of its sides. Taking one off also removes a lone line, such as a joint or a shadow's edge.
    shapes = coloured | (cv2.erode(outlined, _SQUARE) > 0)
    first_mask, second_mask = (
        cast(Labels, cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_LINEAR) > 127) * region
        for mask in (coloured, shapes)
    )
    return first_mask, second_mask


def _usual(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """The commonest colour, how its tints go with brightness as they do in wood, and its deviations from that."""
    few = samples[:: max(len(samples) // 200, 1)]
    middle = few[::5][(np.abs(few[::5, None] - few) < _ALIKE).all(2).sum(1).argmax()]
    for reach in (1.0, 1.3):
        near = samples[(np.abs(samples - middle) < reach * _ALIKE).all(1)]
        middle = np.median(near, axis=0) if len(near) else middle
    offsets = near - middle
    plain = offsets[(np.abs(offsets) <= 4 * np.median(np.abs(offsets), axis=0) + 0.01).all(1)]
    slope = plain[:, 0] @ plain[:, 1:] / (plain[:, 0] @ plain[:, 0] + 1e-3 * len(plain) + 1e-9)
    offsets[:, 1:] -= offsets[:, :1] * slope
    return middle, slope, 1.48 * np.median(np.abs(offsets), axis=0)


class Clutter:
    """A map of the desk, in which each square has the time from which something unrecognised has been on it."""

    def __init__(self, desk: DeskSurface) -> None:
        self._desk = desk
        shape = round((desk.far - desk.near) / CELL_M), round(2 * desk.half_width / CELL_M)
        self._since = np.full(shape, math.inf)
        self._standing, self._seen = np.zeros(shape, bool), np.zeros(shape, bool)

    def standing(self, view: DeskView) -> Labels:
        """The pixels of what has stood still for too long to be a hand, and a square around it."""
        if not self._standing.any():
            return np.zeros(view.shape, np.uint8)
        squares = cv2.dilate(self._standing * np.uint8(255), _SQUARE)
        return cast(Labels, cv2.warpPerspective(squares, self._to_picture(view), view.shape[::-1], flags=0))

    def note(self, t: float, view: DeskView, visible: Labels, lying: Labels, at_side: Labels, at_front: Labels) -> None:
        """What is unrecognised: lying on the desk, crossing a side of the view, and crossing the visitors' edge.

        What is there at the first look has always been there, unless it comes from the visitors' edge.
        """
        kinds = np.minimum(visible, 1)
        for kind, mask in enumerate((lying, at_side, at_front), 2):
            kinds[mask > 0] = kind
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        squares = cv2.warpPerspective(kinds, self._to_picture(view), self._since.shape[::-1], flags=flags)
        self._since[squares == 1], self._standing[squares == 1] = math.inf, False
        self._since[(squares > 1) & (self._since > t)] = t
        waited = t - self._since
        self._standing |= (squares == 2) & (waited >= LYING_S) | (squares > 2) & (waited >= LEANING_IN_S)
        self._standing |= ~self._seen & ((squares == 2) | (squares == 3))
        self._seen |= squares > 0

    def obstacles(self) -> tuple[Obstacle, ...]:
        """Also those that are hidden or out of view. The largest come first."""
        if not self._standing.any():
            return ()
        boxes = cv2.connectedComponentsWithStats(self._standing.view(np.uint8))[2][1:].tolist()
        return tuple(
            Obstacle(
                self._place(top + rows / 2, left + columns / 2), (round(rows * CELL_M, 2), round(columns * CELL_M, 2))
            )
            for left, top, columns, rows, area in sorted(boxes, key=lambda box: -box[4])[:MOST_OBSTACLES]
            if area * CELL_M**2 >= OBSTACLE_M2
        )

    def _place(self, row: float, column: float) -> tuple[float, float, float]:
        desk = self._desk
        return round(desk.near + row * CELL_M, 3), round(column * CELL_M - desk.half_width, 3), desk.height

    def _to_picture(self, view: DeskView) -> Floats:
        """The homography from the map's columns and rows to the picture's."""
        (rows, columns), focal = view.shape, view.camera.focal_px(view.shape)
        corner = np.subtract(self._place(0.5, 0.5), view.camera.position)
        lens = np.array([[columns / 2 - 0.5, -focal, 0], [rows / 2 - 0.5, 0, -focal], [1, 0, 0]])
        return np.asarray(
            lens @ np.transpose(view.camera.rotation) @ np.column_stack([(0, CELL_M, 0), (CELL_M, 0, 0), corner])
        )
