"""All that `usher train motion` learns, and its file: the roadmap of postures, the discriminators and the HMM.

A discriminator tells a pair who are interacting from one cut from two different moments. The networks run in NumPy.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import save

from knowledge.motion.angles import REST, skeletons_of
from knowledge.motion.iohmm import IoHmm
from perception import weights
from perception.arrays import Floats
from perception.gestures.skeleton import SHOULDERS

WINDOW = 20
PAPER_CONVOLUTIONS = ((16, 1, 0), (32, 2, 1), (64, 2, 1))
"""The channels, stride and padding in time of each 3 x 3 layer."""
Nodes = NDArray[np.intp]
FORMAT = 1
MOST_EDGES = 20_000_000
SHIPPED = Path(__file__).with_name("motion.safetensors")


def keypoints(departures: Floats) -> Floats:
    """What the paper's network sees of one person: (frames, 28), being 13 joints and the neck, from in front."""
    joints = skeletons_of(REST + departures)
    return np.hstack([joints, joints[:, SHOULDERS].mean(1, keepdims=True)])[..., 1:].reshape(-1, 28)


def windows(frames: Floats) -> Floats:
    return sliding_window_view(frames, WINDOW, axis=0).swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class Discriminator(ABC):
    weights: Mapping[str, Floats]
    """By their names in torch."""

    @staticmethod
    @abstractmethod
    def features(departures: Floats, levels: Floats) -> Floats:
        """What it sees of one person in each frame, given their postures and their relative activity."""

    @abstractmethod
    def log_odds(self, own: Floats, other: Floats) -> Floats:
        """For (n, WINDOW, features) of each person."""

    def _linear(self, layer: str, signal: Floats) -> Floats:
        weight = self.weights[f"{layer}.weight"]
        return np.asarray(signal @ weight.reshape(len(weight), -1).T + self.weights[f"{layer}.bias"])


class ProductDiscriminator(Discriminator):
    """It filters each person's activity and multiplies the two, so that nothing about one person alone can count."""

    @staticmethod
    def features(departures: Floats, levels: Floats) -> Floats:
        return levels

    def log_odds(self, own: Floats, other: Floats) -> Floats:
        return self._linear("verdict", (self._filtered("own", own) * self._filtered("other", other)).mean(1))[:, 0]

    def _filtered(self, layer: str, levels: Floats) -> Floats:
        patches = sliding_window_view(levels, self.weights[f"{layer}.weight"].shape[-1], axis=1)
        return np.tanh(self._linear(layer, patches.reshape(*patches.shape[:2], -1)))


class CnnDiscriminator(Discriminator):
    """The paper's, from its section 3.2."""

    @staticmethod
    def features(departures: Floats, levels: Floats) -> Floats:
        return keypoints(departures)

    def log_odds(self, own: Floats, other: Floats) -> Floats:
        pairs: Floats = np.concatenate([own, other], -1).astype("float32")
        return np.concatenate([self._batch(pairs[n : n + 128]) for n in range(0, len(pairs), 128)])

    def _batch(self, pairs: Floats) -> Floats:
        signal = self._linear("mix", (pairs - self.weights["centre"]) / self.weights["scale"])[..., None]
        for n, (_, stride, padding) in enumerate(PAPER_CONVOLUTIONS):
            padded = np.pad(signal, ((0, 0), (padding, padding), (0, 0), (0, 0)))
            patches = sliding_window_view(sliding_window_view(padded, 3, 1), 3, 2)[:, ::stride, ::stride]
            flat = self._linear(f"convolutions.{n}", patches.reshape(np.prod(patches.shape[:3]), -1))
            signal = np.maximum(flat, 0).reshape(*patches.shape[:3], -1)
        hidden = np.maximum(self._linear("hidden", signal.transpose(0, 3, 1, 2).reshape(len(pairs), -1)), 0)
        return self._linear("verdict", hidden)[:, 0]


def discriminator_of(weights: Mapping[str, Floats]) -> Discriminator:
    return CnnDiscriminator(weights) if "centre" in weights else ProductDiscriminator(weights)


@dataclass(frozen=True, eq=False)
class Roadmap:
    """A probabilistic roadmap. Every posture can be reached from every other, in steps of one frame."""

    postures: Floats
    """(nodes, 12) departures from rest."""
    edges: Nodes
    """(2, edges): sources in order, and targets. An edge is listed as often as it is likely."""

    @cached_property
    def rest(self) -> int:
        return int(np.abs(self.postures).sum(1).argmin())

    def walks(self, start: int, count: int, steps: int, rng: np.random.Generator) -> Nodes:
        """(steps + 1, count) random walks, each beginning with `start`."""
        first, degree = self._index
        nodes = np.full((steps + 1, count), start)
        for step, draw in enumerate(rng.random((steps, count))):
            here = nodes[step]
            nodes[step + 1] = self.edges[1][first[here] + (draw * degree[here]).astype(np.intp)]
        return nodes

    @cached_property
    def _index(self) -> tuple[Nodes, Nodes]:
        degree = np.bincount(self.edges[0], minlength=len(self.postures))
        return np.cumsum(degree) - degree, degree


@dataclass(frozen=True, eq=False)
class MotionModel:
    lifter: Mapping[str, Floats]
    discriminator: Discriminator
    roadmap: Roadmap
    dynamics: IoHmm
    usual: Floats
    """The mean and the standard deviation of people's activity."""
    spread: Floats
    """The standard deviation of each of their angles."""
    precision: float = 1.0
    """The weight of free energy against moving as people do. Training sets it to match the pairs' own coupling."""

    def save(self, path: Path) -> None:
        edges, repeats = np.unique(self.roadmap.edges, axis=1, return_counts=True)
        arrays = {
            **{f"lifter/{name}": array for name, array in self.lifter.items()},
            **{f"discriminator/{name}": array for name, array in self.discriminator.weights.items()},
            "postures": self.roadmap.postures.astype(np.float16),
            "edges": edges.astype(np.min_scalar_type(edges.max())),
            "repeats": repeats.astype(np.min_scalar_type(repeats.max())),
            "transitions": self.dynamics.weights,
            "emission": self.dynamics.emission,
            "usual": self.usual,
            "spread": self.spread,
            "precision": np.array([self.precision]),
        }
        unfinished = path.with_name(f"{path.name}.part")
        packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        unfinished.write_bytes(save(packed, {"usher motion": json.dumps({"format": FORMAT})}))
        unfinished.replace(path)


def load(path: Path | None = None) -> MotionModel:
    with weights.opened(path or SHIPPED, "motion", FORMAT) as (_, arrays):

        def under(prefix: str) -> dict[str, Floats]:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        postures, edges, repeats = arrays["postures"], arrays["edges"].astype(np.intp), arrays["repeats"]
        dynamics = IoHmm(arrays["transitions"], arrays["emission"])
        states = len(dynamics.emission)
        if (
            repeats.sum() > MOST_EDGES
            or dynamics.weights.shape[:2] != (states + 1, states)
            or postures.shape[1:] != arrays["spread"].shape
            or not np.array_equal(np.unique(edges), np.arange(len(postures)))
        ):
            raise ValueError("its parts do not fit each other")
        roadmap = Roadmap(postures.astype(np.float32), edges.repeat(repeats, 1))
        discriminator = discriminator_of(under("discriminator/"))
        usual, spread, precision = arrays["usual"], arrays["spread"], arrays.get("precision", np.ones(1)).item()
        return MotionModel(under("lifter/"), discriminator, roadmap, dynamics, usual, spread, precision)
