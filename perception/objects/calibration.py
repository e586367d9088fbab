"""Where the desk is, and where the camera truly is, measured from a printed sheet."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from perception.arrays import Floats
from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.frames import Camera, Frame, Image
from perception.settings import Section

SHEET_M = (0.297, 0.210)
"""A4, lying with its long side along the desk's edge."""
SQUARES, SQUARE_M = (7, 4), 0.038
"""Odd by even, so that it looks different upside down. Coded markers are too fine for a robot's 320x240."""
PRINT_PX_M = 4000
WORST_FIT = 0.005
"""Of the picture's width."""
WORST_TURN_RAD = 0.2
"""A robot's encoders are never this wrong about its camera."""
_SEARCHED_PX = 960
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

    def fitted(self, frame: Frame, *, mounted: bool = False) -> "Calibration":
        """With the camera's pose as the sheet shows it. The sheet lies at the middle of the desk's far edge.

        A camera `mounted` in a robot is where its encoders say, and only its turn is fitted: from so low and far,
        the sheet cannot tell a turn from a shift.
        """
        import cv2
        from scipy.spatial.transform import Rotation

        corners, shape, claimed = _corners(frame.image), frame.image.shape, np.array(frame.camera.rotation)
        down, across = (
            np.mgrid[1 : SQUARES[1], 1 : SQUARES[0]].reshape(2, -1).T - np.divide(SQUARES[::-1], 2)
        ).T * SQUARE_M
        lobby = np.column_stack([self.far - SHEET_M[1] / 2 - down, -across, np.full(len(down), self.height)])
        if mounted:
            rays = (lobby - frame.camera.position) @ claimed, frame.camera.rays(corners, shape) @ claimed
            shift, turn = (
                np.zeros(3),
                Rotation.align_vectors(*(r / np.linalg.norm(r, axis=1)[:, None] for r in rays))[0],
            )
        else:
            focal = frame.camera.focal_px(shape)
            lens = np.array([[focal, 0, shape[1] / 2], [0, focal, shape[0] / 2], [0, 0, 1]])
            _, to_camera, offset = cv2.solvePnP(lobby, corners, lens, np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
            to_lobby = cv2.Rodrigues(to_camera)[0].T
            shift = claimed.T @ (-to_lobby @ offset.ravel() - frame.camera.position)
            turn = Rotation.from_matrix(claimed.T @ to_lobby @ _OPENCV_AXES.T)
        pose = {"shift": tuple(shift.round(4).tolist()), "turn": tuple(turn.as_rotvec().round(4).tolist())}
        fitted = self.model_copy(update=pose)
        misfit = np.abs(fitted.corrected(frame.camera).project(lobby, shape) - corners).max()
        if mounted and (misfit > WORST_FIT * shape[1] or turn.magnitude() > WORST_TURN_RAD):
            raise InputError(
                "The sheet is not where those measurements put it. Check them, and that the sheet was printed at "
                "full size and lies at the middle of the visitors' edge, with its words on that edge."
            )
        if misfit > WORST_FIT * shape[1]:
            raise InputError("The sheet looks bent. Lay it flat, and check the camera's field of view.")
        return fitted


def sheet() -> Image:
    """The page to print, at `PRINT_PX_M`. Its top left square is black."""
    import cv2

    side = round(SQUARE_M * PRINT_PX_M)
    pattern = (np.indices(SQUARES[::-1]).sum(0) % 2 * 255).astype(np.uint8).repeat(side, 0).repeat(side, 1)
    across, down = (round((whole * PRINT_PX_M - n * side) / 2) for whole, n in zip(SHEET_M, SQUARES, strict=True))
    page = np.pad(pattern, ((down, down), (across, across)), constant_values=255)
    words = f"This edge on the visitors' edge of the desk, at its middle. Squares are {1000 * SQUARE_M:.0f} mm."
    cv2.putText(page, words, (across, down // 2), cv2.FONT_HERSHEY_SIMPLEX, 0.75, (0,), 2, cv2.LINE_AA)
    return np.repeat(page[..., None], 3, 2)


def _corners(image: Image) -> Floats:
    """The sheet's inner corners, in the order in which its page is read."""
    import cv2

    scale, inner = _SEARCHED_PX / max(image.shape), (SQUARES[0] - 1, SQUARES[1] - 1)
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    found, corners = cv2.findChessboardCorners(grey, inner)
    if not found:
        raise InputError("The sheet is not in plain view. Lay it flat, in good light, with nothing in front of it.")
    corners = cv2.cornerSubPix(grey, corners, (5, 5), (-1, -1), (cv2.TERM_CRITERIA_MAX_ITER, 20, 0))
    grid = corners.reshape(*inner[::-1], 2).astype(float)
    if np.linalg.det([grid[0, 1] - grid[0, 0], grid[1, 0] - grid[0, 0]]) < 0:
        grid = grid[::-1]
    first, last = (
        grey[tuple(square.mean((0, 1)).round().astype(int)[::-1])] for square in (grid[:2, :2], grid[-2:, -2:])
    )
    return np.asarray(((grid if first < last else grid[::-1, ::-1]).reshape(-1, 2) + 0.5) / scale)
