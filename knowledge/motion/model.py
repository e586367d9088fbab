"""All that `usher train motion` learns, and its file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from knowledge.bodies.anatomy import Array
from knowledge.motion.discriminator import Discriminator
from knowledge.motion.iohmm import IoHmm
from knowledge.motion.roadmap import Roadmap
from perception.errors import InputError

FORMAT = 1
SHIPPED = Path(__file__).with_name("motion.safetensors")


@dataclass(frozen=True, eq=False)
class MotionModel:
    lifter: Mapping[str, Array]
    discriminator: Discriminator
    roadmap: Roadmap
    dynamics: IoHmm
    usual: Array
    """The mean and the standard deviation of people's activity."""
    spread: Array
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
    path = path or SHIPPED
    if not path.is_file():
        raise InputError(f"{path}: there is no such motion model.")
    try:
        with safe_open(path, "np") as file:
            if (version := json.loads((file.metadata() or {})["usher motion"])["format"]) > FORMAT:
                raise InputError(f"{path}: made by a newer Usher (format {version}); upgrade, or train it again.")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

        def under(prefix: str) -> dict[str, Array]:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        return MotionModel(
            under("lifter/"),
            Discriminator(under("discriminator/")),
            Roadmap(
                arrays["postures"].astype(np.float32), arrays["edges"].astype(np.intp).repeat(arrays["repeats"], 1)
            ),
            IoHmm(arrays["transitions"], arrays["emission"]),
            arrays["usual"],
            arrays["spread"],
        )
    except (SafetensorError, KeyError, ValueError):
        raise InputError(f"{path}: not a motion model; make one with `usher train motion`.") from None
