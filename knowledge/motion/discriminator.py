"""Is this pair interacting, or cut from two different moments? The networks, run in NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knowledge.motion.angles import REST, skeletons_of
from perception.arrays import Floats
from perception.gestures.skeleton import SHOULDERS

WINDOW = 20
PAPER_CONVOLUTIONS = ((16, 1, 0), (32, 2, 1), (64, 2, 1))
"""The channels, stride and padding in time of each 3 x 3 layer."""


def keypoints(departures: Floats) -> Floats:
    """What the paper's network sees of one person: (frames, 28), being 13 joints and the neck, from in front."""
    joints = skeletons_of(REST + departures)
    return np.hstack([joints, joints[:, SHOULDERS].mean(1, keepdims=True)])[..., 1:].reshape(-1, 28)


def windows(frames: Floats) -> Floats:
    return sliding_window_view(frames, WINDOW, axis=0).swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class Discriminator:
    """Ours filters each person's activity and multiplies the two, so that nothing about one person alone can count."""

    weights: Mapping[str, Floats]
    """By their names in torch."""

    @property
    def is_papers(self) -> bool:
        return "centre" in self.weights

    def log_odds(self, own: Floats, other: Floats) -> Floats:
        """For (n, WINDOW, ...) of `keypoints` if it is the paper's, or else of relative activity."""
        if self.is_papers:
            pairs: Floats = np.concatenate([own, other], -1).astype("float32")
            return np.concatenate([self._papers(pairs[n : n + 128]) for n in range(0, len(pairs), 128)])
        return np.asarray(
            self._linear("verdict", (self._filtered("own", own) * self._filtered("other", other)).mean(1))
        )[:, 0]

    def _linear(self, layer: str, signal: Floats) -> Floats:
        weight = self.weights[f"{layer}.weight"]
        return np.asarray(signal @ weight.reshape(len(weight), -1).T + self.weights[f"{layer}.bias"])

    def _filtered(self, layer: str, levels: Floats) -> Floats:
        patches = sliding_window_view(levels, self.weights[f"{layer}.weight"].shape[-1], axis=1)
        return np.tanh(self._linear(layer, patches.reshape(*patches.shape[:2], -1)))

    def _papers(self, pairs: Floats) -> Floats:
        signal = self._linear("mix", (pairs - self.weights["centre"]) / self.weights["scale"])[..., None]
        for n, (_, stride, padding) in enumerate(PAPER_CONVOLUTIONS):
            padded = np.pad(signal, ((0, 0), (padding, padding), (0, 0), (0, 0)))
            patches = sliding_window_view(sliding_window_view(padded, 3, 1), 3, 2)[:, ::stride, ::stride]
            signal = np.maximum(self._linear(f"convolutions.{n}", patches.reshape(*patches.shape[:3], -1)), 0)
        hidden = np.maximum(self._linear("hidden", signal.transpose(0, 3, 1, 2).reshape(len(pairs), -1)), 0)
        return self._linear("verdict", hidden)[:, 0]
