"""An upper body as twelve joint angles, and back again. A body here faces x, with y to its left and z up."""

import numpy as np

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
