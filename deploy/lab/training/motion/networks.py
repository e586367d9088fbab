"""Training the discriminators, and the lifter that learns depth from the 3D training sets.

A discriminator is measured on stretches of time that it never saw.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from deploy.lab.training.motion.stretches import Pair
from knowledge.bodies.anatomy import turn
from knowledge.motion.angles import RATE_HZ, centred, relative
from knowledge.motion.model import (
    PAPER_CONVOLUTIONS,
    WINDOW,
    CnnDiscriminator,
    Discriminator,
    ProductDiscriminator,
    windows,
)
from perception.arrays import Floats
from perception.gestures.skeleton import SHOULDERS

LEAST_SHIFT = 3 * RATE_HZ
STEPS, BATCH, WIDTH = 1500, 256, 64
VIEWS, MOST_YAW = 3, 0.8


def train_loop(
    network: torch.nn.Module, loss: Callable[[], torch.Tensor], steps: int, rate: float, decay: float = 0.0
) -> dict[str, Floats]:
    """Adam at a falling rate. The weights come back under their names in torch."""
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=decay, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(1.0, 2 * (1 - step / steps))
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


class Products(nn.Module):
    steps, batch, rate, decay, noise = 200, 256, 0.03, 1e-3, 0.05
    trained: type[Discriminator] = ProductDiscriminator

    def __init__(self, frames: torch.Tensor) -> None:
        super().__init__()
        self.own, self.other = (nn.Conv1d(frames.shape[1], 6, 7) for _ in range(2))
        self.verdict = nn.Linear(6, 1)

    def forward(self, own: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
        together = torch.tanh(self.own(own.mT)) * torch.tanh(self.other(other.mT))
        verdict: torch.Tensor = self.verdict(together.mean(2))
        return verdict[:, 0]


class Papers(nn.Module):
    """Section 3.2. Its inputs are standardised: scaled to between 0 and 1, as there, it learns nothing in this time."""

    steps, batch, rate, decay, noise = 400, 24, 1e-3, 0.0, 0.003
    trained: type[Discriminator] = CnnDiscriminator
    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, frames: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", frames.mean(0).repeat(2))
        self.register_buffer("scale", frames.std(0).clamp(min=0.01).repeat(2))
        self.mix, self.convolutions, before = nn.Linear(2 * frames.shape[1], 48), nn.ModuleList(), 1
        for channels, stride, padding in PAPER_CONVOLUTIONS:
            self.convolutions.append(nn.Conv2d(before, channels, 3, stride, (padding, 0)))
            before = channels
        self.hidden, self.dropout, self.verdict = nn.Linear(3200, 128), nn.Dropout(0.5), nn.Linear(128, 1)

    def forward(self, own: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
        signal = self.mix((torch.cat([own, other], -1) - self.centre) / self.scale)[:, None]
        for convolution in self.convolutions:
            signal = convolution(signal).relu()
        verdict: torch.Tensor = self.verdict(self.dropout(self.hidden(signal.flatten(1)).relu()))
        return verdict[:, 0]


Network = type[Products] | type[Papers]


def seen(pair: Pair, by: Discriminator | type[Discriminator]) -> Floats:
    """(2, frames, features)"""
    return np.stack([by.features(angles, relative(angles)) for angles in pair.angles])


def shifts(places: NDArray[np.int_] | int, rng: np.random.Generator, size: int | None = None) -> NDArray[np.int_]:
    """How far round a stretch of that many places to move one partner, so that only the timing is false."""
    least = np.minimum(LEAST_SHIFT, np.floor_divide(places, 2))
    return np.asarray(rng.integers(least, places - least, size, endpoint=True))


def train_discriminator(
    stretches: Sequence[Pair], seed: int, kind: Network = Products, effort: float = 1.0
) -> Discriminator:
    return fit([seen(pair, kind.trained) for pair in stretches], seed, kind, int(effort * kind.steps), kind.rate)


def fit(tracks: Sequence[Floats], seed: int, kind: Network, steps: int, rate: float) -> Discriminator:
    """From every window of (2, frames, features), either person as oneself, against that with the partner shifted."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    frames = torch.tensor(np.concatenate(tracks, 1), dtype=torch.float32)
    lengths = np.array([track.shape[1] for track in tracks])
    firsts, places = np.cumsum(lengths) - lengths, lengths - WINDOW + 1
    network = kind(frames.flatten(0, 1))
    truth = torch.tensor([1.0, 0.0]).repeat_interleave(network.batch)

    def cut(who: NDArray[np.int_], starts: NDArray[np.int_]) -> torch.Tensor:
        clips = frames[torch.tensor(np.tile(who, 2))[:, None], torch.tensor(starts[:, None] + np.arange(WINDOW))]
        return clips + network.noise * torch.randn_like(clips)

    def loss() -> torch.Tensor:
        which = rng.choice(len(places), network.batch, p=places / places.sum())
        who, at = rng.integers(2, size=network.batch), rng.integers(places[which])
        real, false = firsts[which] + at, firsts[which] + (at + shifts(places[which], rng)) % places[which]
        verdicts = network(cut(who, np.tile(real, 2)), cut(1 - who, np.concatenate([real, false])))
        return nn.functional.binary_cross_entropy_with_logits(verdicts, truth)

    return kind.trained(train_loop(network, loss, max(1, steps), rate, network.decay))


def accuracy(discriminator: Discriminator, pair: Pair) -> float:
    """Half on real windows and half on shifted ones. Every discriminator meets the same ones."""
    one, other = (windows(frames) for frames in seen(pair, discriminator))
    at, rng = np.arange(0, len(one), 2), np.random.default_rng(0)
    right = []
    for own, theirs in ((one, other), (other, one)):
        elsewhere = (at + shifts(len(own), rng, len(at))) % len(own)
        right += [
            discriminator.log_odds(own[at], theirs[at]) > 0,
            discriminator.log_odds(own[at], theirs[elsewhere]) <= 0,
        ]
    return float(np.mean(right))


def views(clips: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """(frames, 7, 3) upper bodies, each clip seen from a few places in front of it, and in the mirror."""
    seen = []
    for joints in clips:
        across = np.mean(joints[:, SHOULDERS][:, 0] - joints[:, SHOULDERS][:, 1], axis=0)
        for yaw in np.arctan2(across[0], across[1]) + rng.uniform(-MOST_YAW, MOST_YAW, VIEWS):
            seen.append(centred(joints @ turn((0, 0, 1), yaw).T)[0])
    upper = np.concatenate(seen)
    return np.concatenate([upper, upper[:, [0, 4, 5, 6, 1, 2, 3]] * (1, -1, 1)])


def train_lifter(clips: Sequence[Floats], seed: int) -> dict[str, Floats]:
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

    return train_loop(network, loss, STEPS, rate=6e-3)
