"""Depth for a 2D recording, from a small network (after Martinez et al. 2017, as in the paper)."""

from collections.abc import Mapping

import numpy as np

from perception.arrays import Floats
from perception.gestures.skeleton import ELBOWS, SHOULDERS

UPPER = [0, 1, 2, 3, 7, 8, 9]
"""The head, and each shoulder, elbow and wrist."""


def centred(joints: Floats) -> tuple[Floats, float]:
    """One person's upper body about the neck, in units of their upper arm as the camera sees it, and that length."""
    arms = np.linalg.norm((joints[:, ELBOWS] - joints[:, SHOULDERS])[..., 1:], axis=-1)
    size = max(float(np.percentile(arms, 80)), 0.01)
    return (joints[:, UPPER] - joints[:, SHOULDERS].mean(1, keepdims=True)) / size, size


def lifted(joints: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Whole skeletons whose x says nothing, with depth given to the upper body."""
    left, right = joints[:, SHOULDERS, 1].mean(0)
    joints = joints * (0, 1 if left > right else -1, 1)
    upper, size = centred(joints)
    signal = upper[..., 1:].reshape(len(joints), -1)
    for layer in ("0", "2"):
        signal = np.maximum(signal @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    joints[:, UPPER, 0] = size * (signal @ weights["4.weight"].T + weights["4.bias"])
    return joints
