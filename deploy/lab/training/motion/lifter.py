"""Learning depth from the 3D training sets."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from deploy.lab.training.motion.train_loop import descend
from knowledge.bodies.anatomy import turn
from knowledge.motion.lifting import centred
from perception.arrays import Floats
from perception.gestures.skeleton import SHOULDERS

STEPS, BATCH, WIDTH = 1500, 256, 64
VIEWS, MOST_YAW = 3, 0.8


def views(clips: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """(frames, 7, 3) upper bodies, each clip seen from a few places in front of it, and in the mirror."""
    seen = []
    for joints in clips:
        across = np.mean(joints[:, SHOULDERS][:, 0] - joints[:, SHOULDERS][:, 1], axis=0)
        for yaw in np.arctan2(across[0], across[1]) + rng.uniform(-MOST_YAW, MOST_YAW, VIEWS):
            seen.append(centred(joints @ turn((0, 0, 1), yaw).T)[0])
    upper = np.concatenate(seen)
    return np.concatenate([upper, upper[:, [0, 4, 5, 6, 1, 2, 3]] * (1, -1, 1)])


def learn(clips: Sequence[Floats], seed: int) -> dict[str, Floats]:
    """`clips` are whole 3D skeletons."""
    torch.manual_seed(seed)
    upper = torch.tensor(views(clips, np.random.default_rng(seed)), dtype=torch.float32)
    network = nn.Sequential(nn.Linear(14, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 7))
    # Trackers disagree on where the head is, and every joint jitters.
    jitter = torch.tensor([0.15, *[0.05] * 6])[:, None]

    def loss() -> torch.Tensor:
        batch = upper[torch.randint(len(upper), (BATCH,))] * (1 + 0.07 * torch.randn(BATCH, 1, 1))
        flat = batch[..., 1:] + jitter * torch.randn(BATCH, 7, 2)
        return nn.functional.smooth_l1_loss(network(flat.flatten(1)), batch[..., 0], beta=0.2)

    return descend(network, loss, STEPS, rate=6e-3)
