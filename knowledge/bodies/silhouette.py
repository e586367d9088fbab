"""Where a robot's own arms are in its picture, worked out from its encoders, so that it serves real robots too."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from knowledge.bodies.anatomy import Angles, Array
from knowledge.bodies.kinematics import Body
from perception.percepts.frames import Camera

MARGIN_M = 0.015
"""For covers, cables and encoder error."""


def own_arms(body: Body, joints: Angles, camera: Camera, width: int, height: int) -> NDArray[np.bool_] | None:
    """Rows x columns, true on and just around the arms; None when they are out of view."""
    links, centres, radii = _beads(body)
    lobby = (body.frames(body.vector(joints))[links, :3] @ centres[:, :, None])[:, :, 0]
    seen = (lobby - camera.position) @ np.array(camera.rotation)
    focal = max(width, height) / 2 / math.tan(math.radians(camera.field_of_view_deg) / 2)
    mask = None
    for (ahead, left, up), radius in zip(seen.tolist(), radii.tolist(), strict=True):
        if ahead <= radius:
            continue
        u, v = width / 2 - focal * left / ahead, height / 2 - focal * up / ahead
        # Away from the centre of the picture a ball is stretched.
        size = focal * radius * math.hypot(ahead, left, up) / ahead**2
        columns = np.arange(max(0, int(u - size)), min(width, int(u + size) + 1))
        rows = np.arange(max(0, int(v - size)), min(height, int(v + size) + 1))
        if len(rows) and len(columns) and (disc := (columns - u) ** 2 < size**2 - (rows[:, None] - v) ** 2).any():
            mask = np.zeros((height, width), bool) if mask is None else mask
            mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] |= disc
    return mask


@cache
def _beads(body: Body) -> tuple[list[int], Array, Array]:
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
