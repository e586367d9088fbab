"""All that `usher train motion` learns, and its file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from knowledge.motion.discriminator import Discriminator
from knowledge.motion.iohmm import IoHmm
from knowledge.motion.roadmap import Roadmap
from perception import weights
from perception.arrays import Floats

FORMAT = 1
MOST_EDGES = 20_000_000
SHIPPED = Path(__file__).with_name("motion.safetensors")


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
        judge = Discriminator(under("discriminator/"))
        return MotionModel(under("lifter/"), judge, roadmap, dynamics, arrays["usual"], arrays["spread"])
