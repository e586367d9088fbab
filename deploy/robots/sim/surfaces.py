"""The floor, walls and ceiling, painted once with their light and shadows, so that a frame need not work those out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from knowledge.bodies.anatomy import DeskBlock
from perception.arrays import Floats
from perception.percepts.base import Point

Span = tuple[float, float]
DEPTH, WIDTH, HEIGHT = (-2.0, 7.0), (-5.0, 5.0), (0.0, 3.2)
BENCHES = [((3.0, 5.0), (4.15, 4.95)), ((3.0, 5.0), (-4.95, -4.15))]
PLANTS = [(6.4, 1.6), (6.4, -1.6), (-1.5, 4.4), (-1.5, -4.4), (2.4, 4.5), (2.4, -4.5)]
_WINDOWS, _DOORS = [(-4.4, -2.0), (2.0, 4.4)], [(-0.98, -0.02), (0.02, 0.98)]
_LAMPS = [(x, y) for x in (-0.6, 1.4, 3.4, 5.4) for y in (-3.3, -1.1, 1.1, 3.3)]
_PLASTER, _FRAME = "#efe9df", "#59626b"


@dataclass(frozen=True)
class Surface:
    centre: Point
    axes: Floats
    """Columns for the picture's right, its up, and the way that it faces."""
    half_size: Span
    picture: Image.Image


class _Canvas:
    """A picture that is drawn on in metres, with `up` upwards."""

    def __init__(self, across: Span, up: Span, colour: str, px_per_m: int = 48) -> None:
        self._across, self._up, self._scale = across, up, px_per_m
        self.picture = Image.new("RGB", [round((high - low) * px_per_m) for low, high in (across, up)], colour)

    def _box(self, across: Span, up: Span) -> list[float]:
        corners = across[0] - self._across[0], self._up[1] - up[1], across[1] - self._across[0], self._up[1] - up[0]
        return [round(metres * self._scale) - (place > 1) for place, metres in enumerate(corners)]

    def fill(self, across: Span, up: Span, colour: str | tuple[int, ...]) -> None:
        ImageDraw.Draw(self.picture).rectangle(self._box(across, up), colour)

    def disc(self, across: Span, up: Span, colour: str) -> None:
        ImageDraw.Draw(self.picture).ellipse(self._box(across, up), colour)

    def _patches(self, boxes: list[tuple[Span, Span]], level: float, soft_m: float) -> Image.Image:
        mask = Image.new("L", self.picture.size)
        for box in boxes:
            ImageDraw.Draw(mask).rectangle(self._box(*box), round(255 * level))
        return mask.filter(ImageFilter.GaussianBlur(soft_m * self._scale))

    def shade(self, boxes: list[tuple[Span, Span]], level: float, soft_m: float) -> None:
        self.picture.paste("#1d1a22", mask=self._patches(boxes, level, soft_m))

    def light(self, boxes: list[tuple[Span, Span]], level: float, soft_m: float) -> None:
        brighter = ImageChops.screen(self.picture, Image.new("RGB", self.picture.size, "#fff0d2"))
        self.picture.paste(brighter, mask=self._patches(boxes, level, soft_m))

    def shade_the_corners(self) -> None:
        across, up = self._across, self._up
        edges = [(around(end, 0.12), up) for end in across] + [(across, around(end, 0.12)) for end in up]
        self.shade(edges, 0.42, 0.22)

    def surface(self, centre: Point, right: Point, up: Point) -> Surface:
        half = (self._across[1] - self._across[0]) / 2, (self._up[1] - self._up[0]) / 2
        return Surface(centre, np.array([right, up, np.cross(right, up)], float).T, half, self.picture)


def around(middle: float, half: float) -> Span:
    return middle - half, middle + half


def surfaces(desk: DeskBlock) -> Iterator[Surface]:
    x, z, up = sum(DEPTH) / 2, HEIGHT[1] / 2, (0, 0, 1)
    yield _floor(desk).surface((x, 0, 0), (1, 0, 0), (0, 1, 0))
    yield _ceiling().surface((x, 0, HEIGHT[1]), (1, 0, 0), (0, -1, 0))
    yield _entrance().surface((DEPTH[1], 0, z), (0, -1, 0), up)
    yield _panelling().surface((DEPTH[0], 0, z), (0, 1, 0), up)
    yield _side_wall(1).surface((x, WIDTH[1], z), (1, 0, 0), up)
    yield _side_wall(-1).surface((x, WIDTH[0], z), (-1, 0, 0), up)


def _tinted(colour: tuple[int, int, int], share: float) -> tuple[int, ...]:
    return tuple(round(channel * share) for channel in colour)


def _floor(desk: DeskBlock) -> _Canvas:
    floor, random = _Canvas(DEPTH, WIDTH, "#aaa398", 64), np.random.default_rng(0)
    for row, y in enumerate(np.arange(*WIDTH, 0.625)):
        for x in np.arange(DEPTH[0] - row % 2 * 0.625, DEPTH[1], 1.25):
            floor.fill((x, x + 1.235), (y, y + 0.61), _tinted((205, 198, 187), random.uniform(0.95, 1.03)))
    floor.fill((1.9, 6.9), (-0.9, 0.9), "#4d6676")
    floor.fill((2.0, 6.8), (-0.8, 0.8), "#62808f")
    floor.light([(around(x, 0.45), around(y, 0.45)) for x, y in _LAMPS], 0.2, 0.4)
    floor.light([((4.7, 6.5), pane) for pane in (*_WINDOWS, *_DOORS)], 0.4, 0.08)
    standing = [((desk.near, desk.far), around(0, desk.half_width)), (around(0, 0.2), around(0, 0.22)), *BENCHES]
    standing += [(around(x, 0.2), around(y, 0.2)) for x, y in PLANTS]
    floor.shade(standing, 0.55, 0.07)
    floor.shade(standing, 0.4, 0.28)
    floor.shade_the_corners()
    return floor


def _ceiling() -> _Canvas:
    ceiling = _Canvas(DEPTH, WIDTH, "#e2e1de")
    ceiling.light([(around(x, 0.3), around(y, 0.3)) for x, y in _LAMPS], 0.6, 0.25)
    ceiling.shade_the_corners()
    for x, y in _LAMPS:
        ceiling.disc(around(x, 0.2), around(y, 0.2), "#fffdf4")
    return ceiling


def _wall(along: Span) -> _Canvas:
    wall = _Canvas(along, HEIGHT, _PLASTER)
    wall.shade([(along, (0, 1.0))], 0.12, 0.7)
    wall.fill(along, (0, 0.1), "#8b8478")
    return wall


def _entrance() -> _Canvas:
    wall, random = _wall(WIDTH), np.random.default_rng(1)
    wall.shade_the_corners()
    outside = _Canvas(WIDTH, HEIGHT, "#cfe7fa")
    outside.light([(WIDTH, (0.6, 1.7))], 0.7, 0.4)
    for x in np.arange(*WIDTH, 0.55):
        outside.fill((x, x + 0.5), (0, random.uniform(1.3, 2.0)), _tinted((196, 208, 220), random.uniform(0.9, 1.05)))
    for x in np.arange(*WIDTH, 0.3):
        outside.disc(around(x, 0.3), (0.6, random.uniform(1.1, 1.4)), "#a4c39c")
    outside.fill(WIDTH, (0, 0.85), "#dcdcd8")
    glass = _Canvas(WIDTH, HEIGHT, "#000000")
    for across, up in [(pane, (0.9, 2.5)) for pane in _WINDOWS] + [(pane, (0.1, 2.4)) for pane in _DOORS]:
        wall.fill((across[0] - 0.05, across[1] + 0.05), (up[0] - 0.05, up[1] + 0.05), _FRAME)
        glass.fill(across, up, "#ffffff")
    wall.picture.paste(outside.picture, mask=glass.picture.convert("L"))
    return wall


def _panelling() -> _Canvas:
    wall, random = _Canvas(WIDTH, HEIGHT, "#5d4630"), np.random.default_rng(2)
    for y in np.arange(*WIDTH, 0.25):
        wall.fill((y, y + 0.21), HEIGHT, _tinted((188, 146, 102), random.uniform(0.9, 1.05)))
    wall.light([(around(y, 0.4), (1.8, 3.0)) for _, y in _LAMPS[:4]], 0.35, 0.4)
    wall.shade_the_corners()
    return wall


def _side_wall(sign: int) -> _Canvas:
    """`sign` is 1 for the wall to the robot's left."""

    def along(near: float, far: float) -> Span:
        return (near, far) if sign > 0 else (-far, -near)

    wall, hung = _wall(along(*DEPTH)), [(-0.9, "#d9a441"), (0.3, "#4f7c82"), (1.5, "#c4644a")]
    wall.light([(along(*around(x, 0.35)), (2.0, 2.9)) for x, _ in _LAMPS[::4]], 0.6, 0.3)
    wall.shade([(along(*BENCHES[0][0]), (0, 0.85))], 0.4, 0.12)
    wall.shade([(along(*around(x, 0.42)), (1.17, 2.27)) for x, _ in hung], 0.5, 0.04)
    for number, (x, colour) in enumerate(hung):
        wall.fill(along(*around(x, 0.42)), (1.2, 2.3), "#fbfaf6")
        wall.fill(along(*around(x, 0.32)), (1.3, 1.6 + 0.12 * number), "#34495c")
        wall.disc(along(*around(x, 0.22)), around(1.9 - 0.1 * number, 0.22), colour)
    wall.shade_the_corners()
    return wall
