"""Keeping the robot's hand away from people's."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from knowledge.bodies.anatomy import Desk, side_for
from perception.percepts.base import Point
from perception.percepts.objects import Hand

CLEARANCE_M, STARTING_M = 0.09, 0.12
"""Between the middles of two hands: to go on, and to start. A turning camera misplaces a hand by the difference."""
HANDING_M = (0.14, 0.17, 0.2)
"""A thing is handed over by leaving it this far beside the fingertips, as near as is safe."""
FOREARM_M = 0.45
RESTING = (0.16, 0.21)
"""The fingers at rest: beyond the desk's near edge, and to the side."""


def room_m(way: Sequence[Point], hands: Sequence[Hand]) -> float:
    """The least distance, seen from above, between a path and anyone's hand or forearm; at most a metre."""
    path = np.concatenate([np.linspace(a[:2], b[:2], 12) for a, b in pairwise(way)])
    least = 1.0
    for hand in hands:
        along = np.subtract(hand.arm, hand.tip)[:2]
        along = along / max(float(np.hypot(*along)), 1e-6)
        offsets = path - hand.tip[:2]
        least = min(least, float(np.hypot(*(offsets - np.outer((offsets @ along).clip(0, FOREARM_M), along)).T).min()))
    return least


def way_of_the_hand(desk: Desk, thing: Point, target: Point | None) -> list[Point]:
    """Of the robot's fingers, there and back."""
    side = 1 if side_for(thing, target or thing) == "left" else -1
    rest = desk.near + RESTING[0], side * RESTING[1], desk.height
    return [rest, thing, target or thing, rest]


def handing_place(thing: Point, hand: Hand) -> Point:
    """As far across as their fingertips and beside them. If no way there is clear, where the fingertips are."""
    x, y, _ = hand.tip
    nearer_side = math.copysign(1, thing[1] - y)
    for aside in HANDING_M:
        for side in (nearer_side, -nearer_side):
            place = x, round(y + side * aside, 3), thing[2]
            if x > thing[0] and room_m([thing, place], [hand]) > STARTING_M:
                return place
    return x, y, thing[2]
