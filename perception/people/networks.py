"""MediaPipe's model files, run by LiteRT on turned squares of a picture."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.errors import native_logs_hidden
from perception.people.models import model_path
from perception.percepts.frames import Image


def length(vector: Floats) -> float:
    return math.hypot(*vector.tolist())


def inside(pixels: Floats, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Whether each of (..., 2) pixels is in a picture of this shape."""
    within: NDArray[np.bool_] = ((pixels >= 0) & (pixels < (shape[1], shape[0]))).all(axis=-1)
    return within


@dataclass(frozen=True, eq=False)
class Crop:
    centre: Floats
    up: Floats
    """From the centre to the middle of the top edge, in pixels."""

    @classmethod
    def upright(cls, centre: Floats, side: float) -> Self:
        return cls(centre, np.array([0.0, -side / 2]))

    @classmethod
    def around(cls, points: Floats, up: Floats, scale: float, lift: float = 0.0) -> Self:
        """`scale` times the points' box, turned towards `up`, and moved that way by `lift` of the box's height."""
        up = up / max(length(up), 1e-6)
        axes = np.array([[-up[1], up[0]], up])
        turned = axes @ points.T
        low, high = turned.min(axis=1), turned.max(axis=1)
        centre = (low + high) / 2 @ axes + up * lift * (high - low)[1]
        return cls(centre, up * (high - low).max() * scale / 2)

    @property
    def side(self) -> float:
        return 2 * length(self.up)

    @property
    def axes(self) -> Floats:
        """Rows: the crop's top edge from left to right, and its left edge downwards."""
        x, y = (2 * self.up).tolist()
        return np.array([[-y, x], [-x, -y]])

    def cut(self, image: Image, side: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        (column, row), (x, y), step = self.centre.tolist(), self.up.tolist(), 2 / side
        matrix = np.array([[-y * step, -x * step, column + x + y], [x * step, -y * step, row - x + y]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(image, matrix, (side, side), flags=flags, borderMode=border))

    def to_picture(self, points: Floats) -> Floats:
        """Pixels for points that run from 0 to 1 across the crop. A third column, depth, is scaled alike."""
        pixels: Floats = points.astype(float) * self.side
        pixels[..., :2] = (points[..., :2] - 0.5) @ self.axes + self.centre
        return pixels


class Network:
    """A model that looks at one square crop."""

    def __init__(self, name: str) -> None:
        path = model_path(name)
        with native_logs_hidden():
            self._interpreter = Interpreter(str(path), num_threads=1)
            self._interpreter.allocate_tensors()
        (entry,) = self._interpreter.get_input_details()
        self.side = int(entry["shape"][1])
        self._input = self._interpreter.tensor(entry["index"])
        self._outputs = [self._interpreter.tensor(output["index"]) for output in self._interpreter.get_output_details()]

    def __call__(self, image: Image, crop: Crop, *, detector: bool = False, signed: bool = False) -> list[Floats]:
        """Detectors take a black border, and the others a smeared one. Values run up to 1, from -1 if `signed`."""
        patch = crop.cut(image, self.side, cv2.BORDER_CONSTANT if detector else cv2.BORDER_REPLICATE)
        tensor = self._input()[0]
        np.multiply(patch, np.float32((2 if signed else 1) / 255), out=tensor)
        if signed:
            tensor -= 1
        del tensor  # LiteRT refuses to run while a view of its memory is alive.
        self._interpreter.invoke()
        return [output()[0].copy() for output in self._outputs]


@cache
def network(name: str) -> Network:
    """The process's one copy of a model."""
    return Network(name)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
