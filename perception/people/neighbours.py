"""Keeping a neighbour out of the pose model's sight, which otherwise blends people who stand shoulder to shoulder."""

from typing import NamedTuple

from perception.arrays import Floats

_SHOULDER_M, _BESIDE_M, _ARM_M = 0.33, 0.85, 0.15


class Head(NamedTuple):
    pixel: Floats
    px_per_m: float


def own_columns(head: Head, others: list[Head], width: int, arms: Floats | None = None) -> slice:
    """The picture's columns, less those beyond the shoulder on a side where someone stands close.

    `arms` are the pixels of the person's elbows and wrists, which push the edge out as they reach.
    """
    x, scale = head.pixel[0], head.px_per_m
    gaps = [(other.pixel[0] - x) / scale for other in others if other.px_per_m > 0.5 * scale]
    left, right = x - _SHOULDER_M * scale, x + _SHOULDER_M * scale
    if arms is not None:
        left, right = min(left, arms[:, 0].min() - _ARM_M * scale), max(right, arms[:, 0].max() + _ARM_M * scale)
    start = int(left) if any(-_BESIDE_M < gap < -0.2 for gap in gaps) else 0
    stop = int(right) if any(0.2 < gap < _BESIDE_M for gap in gaps) else width
    start = min(max(start, 0), width - 1)
    return slice(start, max(stop, start + 1))
