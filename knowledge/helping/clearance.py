"""Keeping the robot's hand away from people's, and what it pushes away from other things."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from knowledge.bodies.anatomy import DeskBlock, side_for
from perception.arrays import Floats
from perception.percepts.base import Point
from perception.percepts.objects import Hand, Obstacle, Thing

CLEARANCE_M, STARTING_M = 0.09, 0.12
"""Between the middles of two hands: to go on, and to start. A turning camera misplaces a hand by the difference."""
HANDING_M = (0.14, 0.17, 0.2)
"""A thing is handed over by leaving it this far beside the fingertips, as near as is safe."""
FOREARM_M = 0.45
RESTING = (0.16, 0.21)
"""The fingers at rest: beyond the desk's near edge, and to the side."""
BERTH_M = 0.01
"""Between a pushed thing and any other, when planning."""
TALL_M, HAND_WIDTH_M = 0.04, 0.1
"""A thing that stands this much higher than the one to be moved is in the way of the hand too."""
DETOURS_M = (0.04, 0.08, 0.12)
_SHARES = np.linspace(0, 1, 24)[:, None]


def room_m(way: Sequence[Point], hands: Sequence[Hand]) -> float:
    """The least distance, seen from above, between a path and anyone's hand or forearm; at most a metre."""
    path, least = _sampled(way), 1.0
    for hand in hands:
        along = np.subtract(hand.arm, hand.tip)[:2]
        along = along / max(float(np.hypot(*along)), 1e-6)
        offsets = path - hand.tip[:2]
        least = min(least, float(np.hypot(*(offsets - np.outer((offsets @ along).clip(0, FOREARM_M), along)).T).min()))
    return least


def room_from_things_m(
    desk: DeskBlock, slide: Sequence[Point], things: Sequence[Thing], obstacles: Sequence[Obstacle]
) -> float:
    """The narrowest gap that the thing at the start of `slide`, or the hand, closes to another; at most a metre.

    An obstacle is taken to be tall.
    """
    moved, least = min(things, key=lambda thing: math.dist(thing.position, slide[0]), default=None), 1.0
    paths = _sampled([slide[0], *slide]), _sampled(way_of_the_hand(desk, slide))
    others: Sequence[Thing | Obstacle] = (*things, *obstacles)
    for other in others:
        if moved and other is not moved:
            tall = isinstance(other, Obstacle) or other.position[2] > slide[0][2] + TALL_M
            size = np.maximum(moved.size, HAND_WIDTH_M * tall)
            gaps = (np.abs(paths[tall] - other.position[:2]) - (size + other.size) / 2).max(1)
            least = float(gaps[gaps < gaps[0] - 0.002].min(initial=least))
    return least


def way_of_the_hand(desk: DeskBlock, slide: Sequence[Point]) -> list[Point]:
    """Of the robot's fingers, there and back."""
    side = 1 if side_for(slide[0], slide[-1]) == "left" else -1
    rest = desk.near + RESTING[0], side * RESTING[1], desk.height
    return [rest, *slide, rest]


def handing_places(thing: Point, tip: Point) -> list[Point]:
    """As far across as their fingertips and beside them, best first. The last is where the fingertips are."""
    (x, y, _), nearer_side = tip, math.copysign(1, thing[1] - tip[1])
    asides = [side * aside for aside in HANDING_M for side in (nearer_side, -nearer_side) if x > thing[0]]
    return [(x, round(y + aside, 3), thing[2]) for aside in (*asides, 0.0)]


def best_slide(
    desk: DeskBlock,
    start: Point,
    targets: Sequence[Point],
    things: Sequence[Thing],
    obstacles: Sequence[Obstacle],
    hands: Sequence[Hand],
) -> Sequence[Point]:
    """The first that is clear of things and hands or, since a hand can be asked to move, the last that is of things."""
    best: Sequence[Point] = start, targets[0]
    for slide in _slides(start, targets):
        if room_from_things_m(desk, slide, things, obstacles) >= BERTH_M:
            if room_m(slide, hands) > STARTING_M:
                return slide
            if len(slide) == 2 or room_from_things_m(desk, best, things, obstacles) < BERTH_M:
                best = slide
    return best


def _slides(start: Point, targets: Sequence[Point]) -> Iterator[Sequence[Point]]:
    """Straight ones, then ever wider ways round. None goes nearer to the robot's edge than its ends."""
    yield from ((start, target) for target in targets)
    for aside, target, side in product(DETOURS_M, targets, (1, -1)):
        (x, y, z), across = start, math.atan2(target[0] - start[0], start[1] - target[1])
        x, y = (
            (x + target[0]) / 2 + side * aside * math.cos(across),
            (y + target[1]) / 2 + side * aside * math.sin(across),
        )
        yield start, (round(max(x, min(start[0], target[0])), 3), round(y, 3), z), target


def _sampled(way: Sequence[Point]) -> Floats:
    corners = np.array(way)[:, :2]
    return np.asarray(corners[:-1, None] + np.diff(corners, axis=0)[:, None] * _SHARES).reshape(-1, 2)
