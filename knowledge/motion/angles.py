"""An upper body as twelve joint angles: from a tracker's keypoints, back again, and how much they move.

A body here faces x, with y to its left and z up. Its activity is all that is compared between two people.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from perception.arrays import Floats
from perception.gestures.skeleton import ELBOWS, FOREARM_M, HEAD, HIPS, SHOULDERS, TRUNK_M, UPPER_ARM_M, WRISTS

NAMES = (
    *("lean", "tilt", "nod", "cock"),
    *(f"{side} {angle}" for side in ("left", "right") for angle in ("raise", "spread", "turn", "bend")),
)
"""In radians. Trunk and head go forwards and to the left; an arm goes forwards, goes out, turns in and bends."""
REST = np.array([0.0, 0.0, 0.0, 0.0, *(0.1, 0.15, 0.4, 0.9) * 2])
"""The posture that departures are drawn about."""
FACE_M, NECK_M, HALF_SHOULDERS_M = 0.15, 0.2, 0.18
"""How far the face lies ahead of its pivot and above it, and a shoulder from the neck."""
_OUTWARDS = np.array([1.0, -1.0])
RATE_HZ = 8
CUTOFF_HZ = 4
OUTLIER_M = 0.08
"""A keypoint this far from the median of its five neighbours in time is the tracker's mistake."""
_FINE = 4
"""Filtering is done at this many times the final rate."""
_TAPS = np.sinc(np.arange(-10, 11) * 2 * CUTOFF_HZ / (_FINE * RATE_HZ)) * np.hamming(21)
SPAN = 2
"""Speed is taken across this many frames, which leaves out most of a tracker's jitter."""
RECENT, STALE = 3, 3
"""A partner's last few frames stand for their present, and are on average this many frames old when acted on."""
_PARTS = np.array([[9, 9, 1, 1, *[0] * 8], [0, 0, 0, 0, *[1] * 8]], np.float32).T
_STILL = np.array([0.15, 0.3], np.float32)
"""Radians a second below which differences of speed do not count."""
UPPER = [0, 1, 2, 3, 7, 8, 9]
"""The head, and each shoulder, elbow and wrist."""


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


def completed(joints: Floats) -> Floats:
    """With a stand-in for each joint that was never seen, hanging from the one above it. It needs both shoulders."""
    joints = joints.copy()
    neck, down = joints[:, SHOULDERS].mean(1), np.array([0.0, 0.0, -1.0])
    for part, above, metres in ((ELBOWS, SHOULDERS, UPPER_ARM_M), (WRISTS, ELBOWS, FOREARM_M)):
        joints[:, part] = np.where(np.isnan(joints[:, part]), joints[:, above] + metres * down, joints[:, part])
    joints[:, HEAD] = np.where(np.isnan(joints[:, HEAD]), neck - NECK_M * down, joints[:, HEAD])
    if np.isnan(joints[:, HIPS]).any():
        joints[:, HIPS] = neck.mean(0) + TRUNK_M * down
    return joints


def centred(joints: Floats) -> tuple[Floats, float]:
    """One person's upper body about the neck, in units of their upper arm as the camera sees it, and that length."""
    arms = np.linalg.norm((joints[:, ELBOWS] - joints[:, SHOULDERS])[..., 1:], axis=-1)
    size = max(float(np.percentile(arms, 80)), 0.01)
    return (joints[:, UPPER] - joints[:, SHOULDERS].mean(1, keepdims=True)) / size, size


def lifted(joints: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Whole skeletons whose x says nothing, with depth given to the upper body.

    The network is after Martinez et al. 2017, as in the paper.
    """
    left, right = joints[:, SHOULDERS, 1].mean(0)
    joints = joints * (0, 1 if left > right else -1, 1)
    upper, size = centred(joints)
    signal = upper[..., 1:].reshape(len(joints), -1)
    for layer in ("0", "2"):
        signal = np.maximum(signal @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    joints[:, UPPER, 0] = size * (signal @ weights["4.weight"].T + weights["4.bias"])
    return joints


def angles_of(joints: Floats) -> Floats:
    """(frames, 12) from whole (frames, 13, 3) skeletons, whichever way they face."""
    left, right = joints[:, SHOULDERS].swapaxes(0, 1)
    heading = np.arctan2(right[:, 0] - left[:, 0], left[:, 1] - right[:, 1])[:, None]
    x, y, z = (joints - (left + right)[:, None] / 2).transpose(2, 0, 1)
    body = np.stack([np.cos(heading) * x + np.sin(heading) * y, np.cos(heading) * y - np.sin(heading) * x, z])
    trunk, head = -body[:, :, HIPS].mean(2), body[:, :, HEAD]
    lean, tilt = np.arctan2(trunk[:2], trunk[2])
    # Trackers place a face far better in height than in depth.
    nod, cock = (NECK_M - head[2]) / FACE_M, head[1] / NECK_M

    upper, fore = body[:, :, ELBOWS] - body[:, :, SHOULDERS], body[:, :, WRISTS] - body[:, :, ELBOWS]
    for bone in (upper, fore):
        bone[1] *= _OUTWARDS
        bone /= np.sqrt((bone**2).sum(0)) + 1e-9
    raised, spread = np.arctan2(upper[0], -upper[2]), np.arcsin(upper[1])
    along, ahead, inwards = (_arm_axes(raised, spread) * fore).sum(1)
    # A straight arm has no turn to be seen, so there it fades to none.
    turn = np.arctan2(inwards, np.maximum(ahead, 0) + 0.3 * np.maximum(along, 0) ** 4)
    arms = np.stack([raised, spread, turn, np.arccos(along.clip(-1, 1))], -1).reshape(len(joints), 8)
    return np.column_stack([lean, tilt, nod, cock, arms])


def skeletons_of(angles: Floats) -> Floats:
    """(frames, 13, 3) adults with their hips at the origin, and their legs folded away there too."""
    lean, tilt, nod, cock = angles[:, :4].T
    neck = np.column_stack([np.tan(lean), np.tan(tilt), np.ones_like(lean)])
    neck *= TRUNK_M / np.linalg.norm(neck, axis=1, keepdims=True)
    raised, spread, turn, bend = angles[:, 4:].reshape(-1, 2, 4).transpose(2, 0, 1)
    along, ahead, inwards = _arm_axes(raised, spread)
    fore = np.cos(bend) * along + np.sin(bend) * (np.cos(turn) * ahead + np.sin(turn) * inwards)
    sides = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0]])
    joints = np.zeros((len(angles), 13, 3))
    joints[:, HEAD] = neck + np.column_stack([0 * nod, cock * NECK_M, NECK_M - nod * FACE_M])
    joints[:, SHOULDERS] = neck[:, None] + sides * (0, HALF_SHOULDERS_M, 0)
    joints[:, ELBOWS] = joints[:, SHOULDERS] + UPPER_ARM_M * sides * along.transpose(1, 2, 0)
    joints[:, WRISTS] = joints[:, ELBOWS] + FOREARM_M * sides * fore.transpose(1, 2, 0)
    return joints


def _arm_axes(raised: Floats, spread: Floats) -> Floats:
    """Along a left upper arm, ahead of it, and inwards from it."""
    sin_r, cos_r, sin_s, cos_s = np.sin(raised), np.cos(raised), np.sin(spread), np.cos(spread)
    return np.array(
        [[sin_r * cos_s, sin_s, -cos_r * cos_s], [cos_r, 0 * cos_r, sin_r], [sin_r * sin_s, -cos_s, -cos_r * sin_s]]
    )


def activity(angles: Floats) -> Floats:
    """The log of the speed of trunk and head, and of the arms: (frames - SPAN, ..., 2) from (frames, ..., 12)."""
    moved = angles[SPAN:] - angles[:-SPAN]
    return np.asarray(np.log1p(np.sqrt((moved * moved) @ _PARTS) * (RATE_HZ / SPAN / _STILL)))


def relative(angles: Floats) -> Floats:
    """Activity in each frame above this person's own mean, so that a noisy camera does not pass for liveliness."""
    levels = activity(angles)
    return np.pad(levels - levels.mean(0), ((SPAN, 0), (0, 0)))


def lately(levels: Floats) -> Floats:
    """For each frame, what was known of a partner's activity when that frame was chosen."""
    frames = np.arange(len(levels))[:, None] - STALE - np.arange(RECENT)
    return np.asarray(levels[frames.clip(0)].mean(1))


def actions(own: Floats, other: Floats) -> Floats:
    """The IO-HMM's (n, 9) inputs: 1, one's own activity, the partner's, and their products."""
    own, other = own.T, np.broadcast_to(other, own.shape).T.astype(own.dtype)
    return np.vstack([np.ones_like(own[:1]), own, other, own * other, own * other[::-1]]).T
