"""The Vicon Physical Action set: nine markers, no clock, and no shoulders or hips."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from perception.gestures.skeleton import (
    ANKLES,
    ELBOWS,
    HEAD,
    HIPS,
    KNEES,
    SHOULDERS,
    Array,
    length,
    middle,
    resample,
    unit,
)

TAKE_S = 10.0
MARKERS = [0, 2, 3, 8, 9, 5, 6, 11, 12]
"""The joint of each marker."""


@dataclass(frozen=True, eq=False)
class Take:
    subject: int
    action: str
    aggressive: bool
    raw: Array
    """(frames, 9, 3) metres at 30 Hz, as recorded."""
    joints: Array
    """(frames, 13, 3) metres at 30 Hz, mended and completed."""


def takes(folder: Path) -> Iterator[Take]:
    for path in sorted(folder.glob("sub*/*/*.txt")):
        markers = np.loadtxt(path, ndmin=2)[:, 1:].reshape(-1, len(MARKERS), 3) / 1000
        subject = int(path.parts[-3].removeprefix("sub"))
        times = np.linspace(0, TAKE_S, len(markers))
        joints = np.full((len(markers), 13, 3), np.nan)
        joints[:, MARKERS] = gaussian_filter1d(_bridge_losses(markers), 3, axis=0)
        joints = _add_trunk(_unswap(resample(times, joints, 30), subject))
        yield Take(subject, path.stem.lower(), path.parent.name == "aggressive", resample(times, markers, 30), joints)


def _bridge_losses(markers: Array) -> Array:
    """A lost marker reads zero, far more often in some actions than in others, which would give the label away."""
    bridged, rows = markers.copy(), np.arange(len(markers))
    for marker in range(len(MARKERS)):
        if (seen := markers[:, marker].any(axis=-1)).any():
            for axis in range(3):
                bridged[:, marker, axis] = np.interp(rows, rows[seen], markers[seen, marker, axis])
    return bridged


def _across(joints: Array, pair: slice) -> Array:
    return np.asarray((joints[:, pair][:, 0] - joints[:, pair][:, 1]) * [1, 1, 0])


def _unswap(joints: Array, subject: int) -> Array:
    for knee, ankle in ((5, 6), (11, 12)):
        if np.median(joints[:, knee, 2] - joints[:, ankle, 2]) < 0:
            joints[:, [knee, ankle]] = joints[:, [ankle, knee]]
    if np.sum(_across(joints, ELBOWS) * _across(joints, KNEES)) < 0:
        left = np.array([2, 3] if subject == 8 else [5, 6])
        joints[:, [*left, *left + 6]] = joints[:, [*left + 6, *left]]
    return joints


def _add_trunk(joints: Array) -> Array:
    """Place hips and shoulders where bones of the usual proportions would join the markers."""
    head = joints[:, HEAD]
    stature = np.percentile(head[:, 2], 90).clip(1.55, 1.95)
    side = unit(gaussian_filter1d(unit(_across(joints, ELBOWS)) + unit(_across(joints, KNEES)), 6, axis=0))
    sides = np.stack([side, -side], axis=1) * stature
    pelvis = (middle(joints, KNEES) + middle(joints, ANKLES) + head) / 3
    pelvis[:, 2] = joints[:, KNEES, 2].min(axis=1) + 0.24 * stature
    for _ in range(12):
        pelvis = _at(pelvis, head, 0.46 * stature)
        pelvis = _at(pelvis[:, None] + 0.055 * sides, joints[:, KNEES], 0.25 * stature).mean(axis=1)
    joints[:, HIPS] = pelvis[:, None] + 0.055 * sides
    shoulders = (head + 0.36 * (pelvis - head))[:, None] + 0.1 * sides
    upper_arm = np.median(length(shoulders - joints[:, ELBOWS])).clip(0.15 * stature, 0.19 * stature)
    joints[:, SHOULDERS] = 0.3 * shoulders + 0.7 * _at(shoulders, joints[:, ELBOWS], upper_arm)
    joints[:, HEAD] = head + 0.12 * (pelvis - head)
    return joints


def _at(point: Array, anchor: Array, distance: float) -> Array:
    return np.asarray(anchor + distance * unit(point - anchor))
