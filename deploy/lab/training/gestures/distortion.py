"""How vision misplaces joints, learned from a few hundred films so that it can be applied to every other clip."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from perception.gestures.skeleton import SHOULDERS, Array, middle, mirror_image


class Distortion:
    def __init__(self, truths: Sequence[Array], sights: Sequence[Array]) -> None:
        """Each pair is (frames, 13, 3) in the camera's axes: what was there, and what was seen."""
        pairs = [_aligned(truth, sight) for truth, sight in zip(truths, sights, strict=True)]
        pairs += [(mirror_image(truth), mirror_image(sight)) for truth, sight in pairs]
        truth, sight = (torch.tensor(np.concatenate(side), dtype=torch.float32) for side in zip(*pairs, strict=True))
        poses, errors = truth.transpose(1, 2).flatten(1), (sight - truth).transpose(1, 2).flatten(1)
        self._network = nn.Sequential(nn.Linear(39, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, 39))
        optimiser = torch.optim.AdamW(self._network.parameters(), 3e-3, weight_decay=0.05)
        steps = min(4000, len(poses))
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / steps)
            rows = torch.randint(len(poses), (256,))
            guess = self._errors(poses[rows] + 0.015 * torch.randn(256, 39))
            optimiser.zero_grad()
            nn.functional.smooth_l1_loss(
                guess, torch.where(errors[rows].isnan(), guess.detach(), errors[rows]), beta=0.03
            ).backward()
            optimiser.step()

    def _errors(self, poses: torch.Tensor) -> torch.Tensor:
        errors: torch.Tensor = self._network(poses * 4) / 8
        return errors

    def __call__(self, joints: Array) -> Array:
        """The error of each of the (axis, joint, step, track) positions."""
        poses = torch.from_numpy(
            np.nan_to_num(joints - joints[:, SHOULDERS].mean(axis=1, keepdims=True)).reshape(39, -1).T
        )
        with torch.no_grad():
            return self._errors(poses).numpy().T.reshape(joints.shape)


def _aligned(truth: Array, sight: Array) -> tuple[Array, Array]:
    """Both from between the shoulders, and of one size in the picture."""
    truth, sight = (joints - middle(joints, SHOULDERS)[:, None] for joints in (truth, sight))
    scale = np.nansum(truth[..., 1:] * sight[..., 1:]) / (np.nansum(sight[..., 1:] ** 2) + 1e-9)
    return truth[::2], sight[::2] * scale
