"""A way round for an arm whose straight path is blocked. Every robot needs it, so it does without MuJoCo."""

import math
from itertools import pairwise, product

import numpy as np

from knowledge.bodies.gate import Gate
from perception.arrays import Floats

CHECK_EVERY_RAD = 0.12
MARGIN_M = 0.012
"""Covers what lies between two checks."""
DRAWN_BACK_RAD = 0.15
SPREADS_RAD = (0.9, 1.5)


def detour(gate: Gate, side: str, start: Floats, goal: Floats) -> list[Floats]:
    """Postures for one arm to pass through; none if the straight way in joint space is free, or no way is found.

    Trunk, head and desk are all near the middle, so the ways tried swing the arm out to the side, at need
    straight and drawn back.
    """
    body, arm = gate.body, gate.body.arms[side]
    roll = body.index[arm.shoulder[1]]
    ours = [joint.part == f"{side}_arm" for joint in body.joints]
    end = np.where(ours, goal, start)
    ample = gate.gaps(end).clip(0, MARGIN_M)

    def spread(posture: Floats, angle: float) -> Floats:
        wide = posture.copy()
        wide[roll] = math.copysign(max(angle, abs(posture[roll])), body.neutral[body.names[roll]])
        return np.where(ours, body.limit(wide), start)

    def is_free(way: list[Floats]) -> bool:
        # As in the gate, an arm found too close to something may leave it, but not go back.
        gaps = gate.gaps(start)
        for a, b in pairwise([start, *way, end]):
            for step in np.linspace(a, b, 2 + int(np.abs(b - a).max() / CHECK_EVERY_RAD))[1:]:
                least, gaps = np.minimum(gaps, ample) - 1e-9, gate.gaps(step)
                if (gaps < least).any():
                    return False
        return True

    if is_free([]):
        return []
    shoulder = {name: float(start[body.index[name]]) for name in arm.shoulder}
    shoulder[arm.shoulder[0]] += DRAWN_BACK_RAD
    straight = spread(body.vector({**body.named(start), **arm.pointing, **shoulder}), 0.45)
    for through, angle in product(([(start + end) / 2], [start], [end], [start, end], [straight, end]), SPREADS_RAD):
        way = [spread(posture, angle) for posture in through]
        if through[0] is straight:
            way.insert(0, straight)
        if is_free(way):
            return way
    return []
