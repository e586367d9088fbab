"""A way round, for an arm whose straight path is blocked."""

import math
from itertools import pairwise, product

import numpy as np

from knowledge.bodies.anatomy import Array
from knowledge.bodies.gate import Gate

CHECK_EVERY_RAD = 0.12
SPREADS_RAD = (0.9, 1.5)


def detour(gate: Gate, side: str, start: Array, goal: Array) -> list[Array]:
    """Postures for one arm to pass through; none if the straight way in joint space is free, or no way is found.

    Trunk, head and desk are all near the middle, so the ways tried swing the arm out to the side.
    """
    body = gate.body
    roll = body.index[body.arms[side].shoulder[1]]
    end = np.where([joint.part == f"{side}_arm" for joint in body.joints], goal, start)

    def spread(posture: Array, angle: float) -> Array:
        wide = posture.copy()
        wide[roll] = math.copysign(max(angle, abs(posture[roll])), body.neutral[body.names[roll]])
        return wide

    def is_free(a: Array, b: Array) -> bool:
        return all(map(gate.is_clear, np.linspace(a, b, 2 + int(np.abs(b - a).max() / CHECK_EVERY_RAD))[1:]))

    if is_free(start, end):
        return []
    for through, angle in product(([(start + end) / 2], [start], [end], [start, end]), SPREADS_RAD):
        way = [spread(posture, angle) for posture in through]
        if all(is_free(a, b) for a, b in pairwise([start, *way, end])):
            return way
    return []
