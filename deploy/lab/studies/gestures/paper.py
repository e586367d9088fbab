"""The paper's model: LSTMs with a ReLU between them, on windows of raw marker positions, for ten epochs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from deploy.lab.training.gestures.vicon import Take

CLASSES = ("bowing", "clapping", "handshaking", "punching", "slapping", "frontkicking")
WINDOW, STRIDE = 20, 5
"""Frames at 30 Hz."""


class _Stack(nn.Module):
    def __init__(self, layers: int, units: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(units if n else 27, units, batch_first=True) for n in range(layers))
        self.output = nn.Linear(units, len(CLASSES))

    def forward(self, signal: Tensor) -> Tensor:
        for layer in self.layers:
            signal = layer(signal)[0].relu()
        scores: Tensor = self.output(signal[:, -1])
        return scores


def _windows(takes: Sequence[Take], window: int) -> tuple[Tensor, Tensor]:
    cut = [torch.tensor(take.raw, dtype=torch.float32).flatten(1).unfold(0, window, STRIDE).mT for take in takes]
    return torch.cat(cut), torch.tensor(np.repeat([CLASSES.index(take.action) for take in takes], list(map(len, cut))))


def verdicts(
    known: Sequence[Take],
    unknown: Sequence[Take],
    epochs: int = 10,
    layers: int = 2,
    units: int = 128,
    window: int = WINDOW,
) -> list[tuple[str, str]]:
    """What each window of the unknown takes shows, and what the model says."""
    (windows, labels), (tests, truths) = _windows(known, window), _windows(unknown, window)
    mean, spread = windows.mean((0, 1)), windows.std((0, 1))
    model = _Stack(layers, units)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.randperm(len(windows)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model((windows[rows] - mean) / spread), labels[rows]).backward()
            optimiser.step()
    with torch.no_grad():
        found = model((tests - mean) / spread).argmax(-1)
    return [(CLASSES[truth], CLASSES[guess]) for truth, guess in zip(truths.tolist(), found.tolist(), strict=True)]
