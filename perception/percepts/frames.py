"""A picture, where it was taken from, and where a person is in it."""

import math
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.percepts.base import Point
from perception.percepts.people import Sighting

Image = NDArray[np.uint8]
"""Rows x columns x RGB."""
Pictures = Generator[Callable[[], Image] | None, None, None]
"""For each packet of a camera, a way to get its picture, which is dear; None if it completes none."""


@dataclass(frozen=True)
class Camera:
    """A pinhole camera in the lobby frame. The defaults describe a level webcam at the robot's eye height."""

    position: Point = (0.0, 0.0, 1.2)
    rotation: tuple[Point, Point, Point] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    """Rows of the matrix that turns the camera's axes (x along the view, y left, z up) into the lobby's."""
    field_of_view_deg: float = 60.0
    """Across the picture's longer side."""

    @property
    def tilt(self) -> float:
        """Of its view above the level, in radians."""
        return math.asin(min(max(self.rotation[2][0], -1.0), 1.0))

    def focal_px(self, shape: tuple[int, ...]) -> float:
        """The focal length for a picture of this shape."""
        return max(shape[:2]) / 2 / math.tan(math.radians(self.field_of_view_deg) / 2)

    def rays(self, pixels: Floats, shape: tuple[int, ...]) -> Floats:
        """Lobby directions through (..., 2) columns and rows, each reaching 1 m along the view."""
        rays = np.ones((*pixels.shape[:-1], 3))
        rays[..., 1:] = ((shape[1] / 2, shape[0] / 2) - pixels) / self.focal_px(shape)
        return np.asarray(rays @ np.transpose(self.rotation))

    def project(self, points: Floats, shape: tuple[int, ...]) -> Floats:
        """Columns and rows of (..., 3) lobby points. Those behind the camera land far outside the picture."""
        local = (points - self.position) @ np.asarray(self.rotation)
        slopes = local[..., 1:] / np.maximum(local[..., :1], 1e-6)
        pixels: Floats = (shape[1] / 2, shape[0] / 2) - slopes * self.focal_px(shape)
        return pixels


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. It is never stored."""

    t: float
    image: Image
    camera: Camera
    own_arms: NDArray[np.bool_] | None = None
    """Rows x columns, true where the robot sees itself."""
    joints: Mapping[str, float] | None = None
    """Of a real robot that took it, so that its arms can be found in another camera's picture too."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Landmarked(Sighting):
    """A sighting with the pixels behind it. These stay inside perception, and are never recorded.

    Landmarks are columns and rows of the frame, in the order of MediaPipe's models.
    """

    body: Floats
    """(33, 2); NaN where not seen."""
    hands: tuple[Floats | None, Floats | None]
    """(21, 2) for their left and their right hand."""
    face: Floats | None
    """(468, 3). The third column is depth, on the same scale, growing away from the camera."""
