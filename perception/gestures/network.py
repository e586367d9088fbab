"""The trained LSTM, stepped in NumPy: importing torch would cost the desk 2.6 s and 200 MB."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from perception.errors import InputError
from perception.gestures.skeleton import Array

FORMAT = 2
SHIPPED = Path(__file__).with_name("gestures.safetensors")
LABELS = ("none", "bowing", "clapping", "handshaking", "waving", "punching", "slapping", "frontkicking")
"""The shipped model's outputs. A site's own gestures follow them."""

State = list[tuple[Array, Array]]


class Classifier(Protocol):
    """What a reader needs of S1, so that a study can put another model in the network's place."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def calibration(self) -> tuple[float, float]: ...

    def at_rest(self, tracks: int) -> Any: ...

    def step(self, features: Array, state: Any) -> Array: ...


@dataclass(frozen=True, eq=False)
class GestureNetwork:
    labels: tuple[str, ...]
    weights: dict[str, Array]
    """By their names in torch."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that turn a gesture's highest log-odds into the log-odds that it is right."""

    def at_rest(self, tracks: int) -> State:
        zeros = np.zeros((tracks, self.weights["output.weight"].shape[1]), np.float32)
        return [(zeros, zeros) for name in self.weights if name.startswith("lstm.weight_hh")]

    @cached_property
    def _layers(self) -> list[tuple[Array, Array]]:
        """Each layer as one matrix and one bias, halved for the gates, since a sigmoid is a tanh of half as much."""
        w, layers = self.weights, []
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), w["output.weight"].shape[1])
        for n in range(len(self.at_rest(0))):
            matrix = np.hstack([w[f"lstm.weight_ih_l{n}"], w[f"lstm.weight_hh_l{n}"]]).T * halves
            layers.append((np.ascontiguousarray(matrix), (w[f"lstm.bias_ih_l{n}"] + w[f"lstm.bias_hh_l{n}"]) * halves))
        return layers

    def step(self, features: Array, state: State) -> Array:
        """The (tracks, labels) log-probabilities after one more step. `state` is advanced in place."""
        w = self.weights
        signal = np.maximum(_each(features[:, : w["input.weight"].shape[1]], w["input.weight"].T) + w["input.bias"], 0)
        for n, ((hidden, cell), (matrix, bias)) in enumerate(zip(state, self._layers, strict=True)):
            gates = np.tanh(_each(np.concatenate([signal, hidden], axis=1), matrix) + bias).reshape(len(cell), 4, -1)
            admit, keep, _, emit = (0.5 + 0.5 * gates).swapaxes(0, 1)
            cell = keep * cell + admit * gates[:, 2]
            signal = emit * np.tanh(cell)
            state[n] = signal, cell
        scores = signal @ w["output.weight"].T + w["output.bias"]
        log_probabilities: Array = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        return log_probabilities

    def save(self, path: Path) -> None:
        about = {"format": FORMAT, "labels": self.labels, "calibration": self.calibration}
        halves = {name: array.astype(np.float16, order="C") for name, array in self.weights.items()}
        unfinished = path.with_name(f"{path.name}.part")
        unfinished.write_bytes(save(halves, {"usher gestures": json.dumps(about)}))
        unfinished.replace(path)


def _each(rows: Array, matrix: Array) -> Array:
    """Their product, a row at a time: for two rows that is five times quicker than BLAS's product of matrices."""
    products: Array = (rows[:, None] @ matrix)[:, 0]
    return products


def load(path: Path | None = None) -> GestureNetwork:
    path = path or SHIPPED
    if not path.is_file():
        raise InputError(f"{path}: there is no such gesture model.")
    return _load(path, path.stat().st_mtime_ns)


@cache
def _load(path: Path, _version: int) -> GestureNetwork:
    try:
        with safe_open(path, "np") as file:
            about = json.loads((file.metadata() or {})["usher gestures"])
            if about["format"] > FORMAT:
                raise InputError(
                    f"{path}: made by a newer Usher (format {about['format']}); upgrade, or train it again."
                )
            weights = {name: np.asfortranarray(file.get_tensor(name), np.float32) for name in file.keys()}  # noqa: SIM118
        return GestureNetwork(tuple(about["labels"]), weights, tuple(about["calibration"]))
    except (SafetensorError, KeyError, ValueError):
        raise InputError(f"{path}: not a gesture model; make one with `usher train gestures`.") from None
