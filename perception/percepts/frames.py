"""A picture, and where it was taken from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.percepts.base import Point

Image = NDArray[np.uint8]
"""Rows x columns x RGB."""


@dataclass(frozen=True)
class Camera:
    """A pinhole camera in the lobby frame. The defaults describe a level webcam at the robot's eye height."""

    position: Point = (0.0, 0.0, 1.2)
    rotation: tuple[Point, Point, Point] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    """Rows of the matrix that turns the camera's axes (x along the view, y left, z up) into the lobby's."""
    field_of_view_deg: float = 60.0
    """Across the picture's longer side."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. It is never stored."""

    t: float
    image: Image
    camera: Camera
    own_arms: NDArray[np.bool_] | None = None
    """Rows x columns, true where the robot sees itself."""
