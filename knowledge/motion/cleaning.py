"""From a tracker's keypoints to smooth ones at an even rate."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from perception.arrays import Floats

RATE_HZ = 8
CUTOFF_HZ = 4
OUTLIER_M = 0.08
"""A keypoint this far from the median of its five neighbours in time is the tracker's mistake."""
_FINE = 4
"""Filtering is done at this many times the final rate."""
_TAPS = np.sinc(np.arange(-10, 11) * 2 * CUTOFF_HZ / (_FINE * RATE_HZ)) * np.hamming(21)


def clean(times: Floats, joints: Floats, start: float, frames: int) -> Floats:
    """`frames` skeletons from `start`, given (times, joints, 3) with NaN for unseen. One never seen stays NaN."""
    margin = len(_TAPS) // 2
    fine = start + np.arange(-margin, _FINE * (frames - 1) + margin + 1) / (_FINE * RATE_HZ)
    even = np.full((joints.shape[1], 3, len(fine)), np.nan)
    for joint, good in enumerate(_trusted(joints).T):
        if good.any():
            at, places = times[good], joints[good, joint]
            even[joint] = [np.interp(fine, at, axis) for axis in places.T]
    smooth: Floats = sliding_window_view(even, len(_TAPS), axis=-1)[:, :, ::_FINE] @ (_TAPS / _TAPS.sum())
    return smooth.transpose(2, 0, 1)


def _trusted(joints: Floats) -> Floats:
    near = joints[(np.arange(len(joints))[:, None] + np.arange(-2, 3)).clip(0, len(joints) - 1)]
    # NaN sorts last, so the median of those seen is found by counting them.
    middle = (np.isfinite(near).sum(1, keepdims=True) - 1) // 2
    median = np.take_along_axis(np.sort(near, axis=1), middle, axis=1)[:, 0]
    return np.asarray(((joints - median) ** 2).sum(-1) < OUTLIER_M**2)
