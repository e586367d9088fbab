"""From the controller's 25 set-points a second to the 100 that the motors expect. Angles are degrees, by axis."""

import math
from collections.abc import Container, Mapping

from deploy.robots.icub.messages import FINGERS

EASE_S = 0.02
"""The smoothing's time constant."""
TOP_SPEED = 120.0
"""Degrees a second: above all that the gate passes, so it only spreads out set-points that arrive in a bunch."""
LEAD = 10.0
"""How many degrees a set-point may run ahead of its encoder, and so the most that a thawed or blocked joint jumps."""
_FINGER_GEARING = 2.5


def next_steps(
    sent: Mapping[int, float],
    targets: Mapping[int, float],
    encoders: Mapping[int, float],
    tied: Container[int],
    elapsed_s: float,
) -> dict[int, float]:
    """The set-points that change on the way from `sent` to `targets`.

    The `tied` axes wait for the slowest of them. That keeps them on the straight line between two postures that the
    gate has passed, and so within the limits that they share.
    """
    gaps = {axis: gap for axis, target in targets.items() if abs(gap := target - sent[axis]) > 1e-9}
    shares = {}
    for axis, gap in gaps.items():
        scale = _FINGER_GEARING if axis in FINGERS else 1.0
        ahead = (sent[axis] - encoders[axis]) * math.copysign(1.0, gap)
        eased = max(abs(gap) * -math.expm1(-elapsed_s / EASE_S), min(abs(gap), 0.02))
        shares[axis] = min(eased, scale * TOP_SPEED * elapsed_s, scale * LEAD - ahead) / abs(gap)
    slowest = min((share for axis, share in shares.items() if axis in tied), default=0.0)
    shares |= {axis: slowest for axis in shares if axis in tied}
    return {axis: sent[axis] + share * gaps[axis] for axis, share in shares.items() if share > 1e-9}
