"""Where the desk is, and where the camera truly is, measured from a printed sheet."""

from functools import cache
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.frames import Camera, Frame, Image
from perception.settings import Section

if TYPE_CHECKING:
    import cv2

SHEET_M = (0.297, 0.210)
"""A4, lying with its long side along the desk's edge."""
SQUARES, SQUARE_M = (6, 4), 0.045
PRINT_PX_M = 4000
WORST_FIT = 0.005
"""Of the picture's width."""
_LEAST_CORNERS = 8
_OPENCV_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


class Calibration(Section):
    """Written by `usher calibrate`. Metres in the lobby frame."""

    near: float = Field(ge=0.1, le=2)
    far: float = Field(le=3)
    width: float = Field(gt=0.2, le=6)
    height: float = Field(ge=0.3, le=1.5)
    webcam: int | None = Field(default=None, ge=0)
    """The fixed camera that watches the desk; None for the camera that also watches visitors."""
    view_deg: float = Field(default=60.0, ge=10, le=150)
    """The fixed camera's field of view."""
    shift: Point = (0.0, 0.0, 0.0)
    turn: Point = (0.0, 0.0, 0.0)
    """From the pose that a frame claims to the true one, in the camera's axes. The turn is a rotation vector."""

    @model_validator(mode="after")
    def _holds_the_sheet(self) -> Self:
        if self.far - self.near < SHEET_M[1]:
            raise ValueError(f"far must be at least {SHEET_M[1]} m beyond near")
        return self

    @property
    def fixed_camera(self) -> Camera:
        """The pose that the fixed camera's frames claim."""
        return Camera(field_of_view_deg=self.view_deg)

    def corrected(self, camera: Camera) -> Camera:
        import cv2

        claimed = np.array(camera.rotation)
        x, y, z = (camera.position + claimed @ self.shift).tolist()
        first, second, third = map(tuple, (claimed @ cv2.Rodrigues(np.array(self.turn))[0]).tolist())
        return Camera((x, y, z), (first, second, third), camera.field_of_view_deg)

    def fitted(self, frame: Frame) -> "Calibration":
        """With the camera's pose as the sheet shows it. The sheet lies at the middle of the desk's far edge."""
        import cv2

        corners, ids, _, _ = cv2.aruco.CharucoDetector(_board()).detectBoard(frame.image)
        if ids is None or len(ids) < _LEAST_CORNERS:
            raise InputError("The sheet is not in plain view. Lay it flat, in good light, with nothing in front of it.")
        across, down = (np.array(_board().getChessboardCorners())[ids.ravel(), :2] - np.divide(_PATTERN_M, 2)).T
        lobby = np.column_stack([self.far - SHEET_M[1] / 2 - down, -across, np.full(len(ids), self.height)])
        height, width = frame.image.shape[:2]
        focal = frame.camera.focal_px(frame.image.shape)
        lens = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        _, turns, shifts, misfits = cv2.solvePnPGeneric(lobby.astype(float), corners.astype(float), lens, np.zeros(4))
        if misfits[0, 0] > WORST_FIT * width:
            raise InputError("The sheet looks bent. Lay it flat, and check the camera's field of view.")
        to_lobby = cv2.Rodrigues(turns[0])[0].T
        claimed = np.array(frame.camera.rotation)
        shift = claimed.T @ (-to_lobby @ shifts[0].ravel() - frame.camera.position)
        turn = cv2.Rodrigues(claimed.T @ to_lobby @ _OPENCV_AXES.T)[0].ravel()
        return self.model_copy(update={"shift": tuple(shift.round(4).tolist()), "turn": tuple(turn.round(4).tolist())})


_PATTERN_M = (SQUARES[0] * SQUARE_M, SQUARES[1] * SQUARE_M)


def sheet() -> Image:
    """The page to print, at `PRINT_PX_M`."""
    import cv2

    pattern = _board().generateImage([round(side * PRINT_PX_M) for side in _PATTERN_M])
    across, down = (round((whole - part) / 2 * PRINT_PX_M) for whole, part in zip(SHEET_M, _PATTERN_M, strict=True))
    page = np.pad(pattern, ((down, down), (across, across)), constant_values=255)
    words = "This edge on the visitors' edge of the desk, at its middle. Squares are 45 mm."
    cv2.putText(page, words, (across, down - 20), cv2.FONT_HERSHEY_SIMPLEX, 0.75, (0,), 2, cv2.LINE_AA)
    return np.repeat(page[..., None], 3, 2)


@cache
def _board() -> "cv2.aruco.CharucoBoard":
    from cv2 import aruco

    return aruco.CharucoBoard(SQUARES, SQUARE_M, 0.75 * SQUARE_M, aruco.getPredefinedDictionary(aruco.DICT_4X4_50))
