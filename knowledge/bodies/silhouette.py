"""Where a robot's own arms are in its picture, worked out from its encoders, so that it serves real robots too."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from knowledge.bodies.anatomy import Angles
from knowledge.bodies.kinematics import Body
from perception.arrays import Floats
from perception.percepts.frames import Camera

CELL = 4
"""Pixels across each square of the mask."""
MARGIN_M = 0.012
"""For covers, cables and encoder error."""


def own_arms(body: Body, joints: Angles, camera: Camera, width: int, height: int) -> NDArray[np.bool_] | None:
    """Rows x columns, true on and just around the arms; None when they are out of view."""
    if not body.arms:
        return None
    links, centres, radii = _beads(body)
    lobby = (body.frames(body.vector(joints))[links, :3] @ centres[:, :, None])[:, :, 0]
    seen = (lobby - camera.position) @ np.array(camera.rotation)
    rays = _rays(camera.field_of_view_deg, width, height)
    distances = np.linalg.norm(seen, axis=1)
    # A ray meets a ball if it lies within the cone that the ball fills.
    cones = np.arcsin(np.minimum(radii / distances, 1.0))
    near = np.arccos(seen[:, 0] / distances) - cones < math.acos(rays[0, 0, 0])
    towards = (seen[near] / distances[near, None]).astype(np.float32)
    cells = (towards @ rays.reshape(-1, 3).T > np.cos(cones[near, None])).any(0).reshape(rays.shape[:2])
    return cells.repeat(CELL, 1).repeat(CELL, 0)[:height, :width] if cells.any() else None


@cache
def _rays(field_of_view_deg: float, width: int, height: int) -> NDArray[np.float32]:
    """The unit direction through each cell of the picture, in the camera's axes."""
    focal = Camera(field_of_view_deg=field_of_view_deg).focal_px((height, width))
    left, up = np.meshgrid(*((size - CELL) / 2 - np.arange(0, size, CELL) for size in (width, height)))
    rays = np.stack([np.full_like(left, focal), left, up], -1)
    return np.asarray(rays / np.linalg.norm(rays, axis=-1, keepdims=True), np.float32)


@cache
def _beads(body: Body) -> tuple[list[int], Floats, Floats]:
    """Balls strung along each shape of the arms: links, homogeneous centres and radii."""
    arms = body.parts["left_arm"] + body.parts["right_arm"]
    beads = [
        (body.index[shape.link], (*(shape.centre + shape.rotation[:, 2] * along), 1.0), radius + MARGIN_M)
        for shape in body.shapes
        if shape.link in arms
        for radius in [shape.size[0] if shape.kind == "capsule" else max(shape.size)]
        for along in (np.linspace(-shape.size[2], shape.size[2], 4) if shape.kind == "capsule" else [0.0])
    ]
    links, centres, radii = zip(*beads, strict=True)
    return list(links), np.array(centres), np.array(radii)
