"""A clothed figure with a face and fingers, drawn round any 13-joint skeleton."""

import math
from collections.abc import Sequence
from functools import cache

import mujoco
import numpy as np

from deploy.robots.sim.looks import Hairstyle, Looks
from deploy.robots.sim.scenery import rgba
from deploy.robots.sim.stage import Mannequin
from perception.arrays import Floats
from perception.percepts.base import Point
from perception.percepts.frames import Camera

SHOES, COLLAR, TIE = "#1d1a19", "#f2f2f0", "#7c2f3a"
FINGERS_WITHIN_M = 3.5
_WIDEST_MOUTH_M = 0.018
_BONES = ((1, 2, 0.3), (2, 3, 0.26), (1, 4, 0.5), (4, 5, 0.43), (5, 6, 0.42))
"""Those of the left side, with their lengths in an adult of 1.75 m. The right side's joints are six places on."""
_SIDES = ((0, 1), (6, -1))
_LEGS, _ANKLES = [4, 5, 6, 10, 11, 12], [6, 12]
_SHADOW = np.array([0.05, 0.04, 0.08, 0.075])
_UP, _UPRIGHT = np.array([0.0, 0.0, 1.0]), np.eye(3)
Blob = tuple[Point, Point, Floats]
_CROP = [((-0.024, 0, 0.024), (0.09, 0.082, 0.095)), ((0.002, 0, 0.077), (0.09, 0.072, 0.046))]
_HAIR: dict[Hairstyle, Sequence[tuple[Point, Point]]] = {
    "short": _CROP,
    "bob": [((-0.026, 0, 0.008), (0.096, 0.102, 0.118)), _CROP[1], ((-0.028, 0, -0.05), (0.078, 0.102, 0.062))],
    "long": [((-0.024, 0, 0.018), (0.094, 0.096, 0.108)), _CROP[1], ((-0.05, 0, -0.085), (0.062, 0.108, 0.16))],
    "bun": [*_CROP, ((-0.07, 0, 0.115), (0.048, 0.048, 0.045))],
    "curly": [((-0.03, 0, 0.048), (0.108, 0.11, 0.108)), _CROP[1]],
    "bald": [((-0.026, 0, -0.004), (0.078, 0.079, 0.052))],
}
"""The centres and half-sizes of its masses, about the middle of the head."""


def draw(scene: mujoco.MjvScene, mannequin: Mannequin, camera: Camera, shape: tuple[int, int]) -> None:
    """Add to a scene what a picture of that shape would show of the mannequin. One without shoulders is left out."""
    if np.isnan(mannequin.joints[[1, 7]]).any():
        return
    joints, scale = _completed(mannequin.joints)
    ahead, left, up = ((joints - camera.position) @ np.array(camera.rotation)).T
    half_height, half_width = np.outer(shape, ahead) / 2 / camera.focal_px(shape)
    outside_m = np.maximum(np.abs(left) - half_width, np.abs(up) - half_height)
    if outside_m.min() > 0.6:
        return
    pen, skin, shirt = _Pen(scene, scale), rgba(mannequin.skin), rgba(mannequin.shirt)
    looks, hands = mannequin.looks, rgba(mannequin.gloves or mannequin.skin)
    neck, pelvis = (joints[1] + joints[7]) / 2, (joints[4] + joints[10]) / 2
    chest, hips = _frame(neck - pelvis, joints[1] - joints[7]), _frame(neck - pelvis, joints[4] - joints[10])
    cloth = _Pen(scene, scale, sheen=0.5)
    _trunk(cloth, joints, chest, hips, shirt, looks)
    if outside_m[_LEGS].min() < 0.2:
        _legs(cloth, joints, hips, skin, looks)
    if outside_m[_ANKLES].min() < 0.3:
        _shadow(cloth, joints)
    for (first, sign), openness in zip(_SIDES, mannequin.hand_openness, strict=True):
        shoulder, elbow, wrist = joints[first + 1 : first + 4]
        cloth.limb(shoulder, elbow, 0.047 * looks.girth, shirt)
        if looks.long_sleeves:
            cloth.limb(elbow, elbow + (wrist - elbow) * 0.9, 0.04, shirt)
        else:
            pen.limb(elbow, elbow + (wrist - elbow) * 0.45, 0.034, skin)
        pen.limb(elbow, wrist, 0.028, skin)
        along = _unit(wrist - elbow)
        # A skeleton has no wrist roll. A raised, open hand shows its palm, and any other turns it inwards.
        raised = min(max(2.5 * (float(along @ chest[:, 2]) - 0.45), 0.0), 1.0) * openness
        palm = raised * chest[:, 0] - (1.001 - raised) * sign * chest[:, 1]
        near = math.dist(wrist, camera.position) < FINGERS_WITHIN_M and outside_m[first + 3] < 0.25
        _hand(pen, wrist, _frame(along, _cross(along, palm)), sign, openness if near else None, hands)
    _head(pen, neck, joints[0], chest, mannequin)


class _Pen:
    """Draws into a scene. Sizes are an adult's, and are multiplied by `scale`.

    Dark skin shows its form by its sheen, and the models miss a face without one.
    """

    def __init__(self, scene: mujoco.MjvScene, scale: float, sheen: float = 0.8) -> None:
        self.scene, self.scale, self.sheen = scene, scale, sheen

    def blobs(self, origin: Floats, frame: Floats, blobs: list[Blob]) -> None:
        centres, sizes, colours = zip(*blobs, strict=True)
        places = origin + np.multiply(centres, self.scale) @ frame.T
        for place, size, colour in zip(places, np.multiply(sizes, self.scale), colours, strict=True):
            self._geom(size, place, frame, colour)

    def limb(self, start: Floats, end: Floats, radius: float, colour: Floats) -> None:
        geom = self._geom(_UP, start, _UPRIGHT, colour)
        mujoco.mjv_connector(geom, mujoco.mjtGeom.mjGEOM_CAPSULE, radius * self.scale, start, end)

    def patch(self, x: float, y: float, radius: float, layer: int) -> None:
        """A faint round shadow on the floor."""
        size, centre = np.array([radius * self.scale] * 2 + [0.001]), np.array([x, y, 0.003 * layer])
        geom = self._geom(size, centre, _UPRIGHT, _SHADOW)
        geom.type, geom.specular, geom.category = mujoco.mjtGeom.mjGEOM_CYLINDER, 0, mujoco.mjtCatBit.mjCAT_DECOR

    def _geom(self, size: Floats, centre: Floats, frame: Floats, colour: Floats) -> mujoco.MjvGeom:
        geom = self.scene.geoms[self.scene.ngeom]
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_ELLIPSOID, size, centre, frame.ravel(), colour)
        geom.specular, geom.shininess = self.sheen, 0.04
        self.scene.ngeom += 1
        return geom


def _completed(seen: Floats) -> tuple[Floats, float]:
    """The skeleton with unseen joints hanging straight down, and its size relative to an adult's."""
    joints = np.array(seen, float)
    ratios = [math.dist(joints[a + side], joints[b + side]) / length for a, b, length in _BONES for side in (0, 6)]
    known = [ratio for ratio in ratios if ratio > 0] or [max(math.dist(joints[1], joints[7]) / 0.37, 0.1)]
    scale = sum(known) / len(known)
    for a, b, length in _BONES:
        for side in (0, 6):
            if np.isnan(joints[b + side]).any():
                joints[b + side] = joints[a + side] - _UP * length * scale
    if np.isnan(joints[0]).any():
        joints[0] = (joints[1] + joints[7]) / 2 + _UP * 0.2 * scale
    return joints, scale


def _trunk(pen: _Pen, joints: Floats, chest: Floats, hips: Floats, shirt: Floats, looks: Looks) -> None:
    neck, pelvis, girth = (joints[1] + joints[7]) / 2, (joints[4] + joints[10]) / 2, looks.girth
    long = math.dist(neck, pelvis) / pen.scale
    wide = min(max(math.dist(joints[1], joints[7]) / pen.scale / 2 - 0.015, 0.14), 0.19)
    deep = 0.112 * girth
    pen.blobs(neck, chest, [((0, 0, -0.3 * long), (deep, wide, 0.42 * long), shirt)])
    pen.blobs(pelvis, hips, [((0, 0, 0.36 * long), (0.105 * girth**2, 0.152 * girth, 0.45 * long), shirt)])
    if looks.dress == "suit":
        collar: Blob = ((deep - 0.062, 0, -0.06), (0.052, 0.05, 0.115), rgba(COLLAR))
        pen.blobs(neck, chest, [collar, ((deep - 0.02, 0, -0.12), (0.024, 0.016, 0.12), rgba(TIE))])
    for first, sign in _SIDES:
        flank = chest[:, 1] * sign * pen.scale
        pen.limb(neck + chest[:, 2] * 0.025 * pen.scale, joints[first + 1], 0.05, shirt)
        top = neck + flank * (wide - 0.09) - chest[:, 2] * 0.07 * pen.scale
        pen.limb(top, pelvis + flank * 0.068 * girth + chest[:, 2] * 0.11 * pen.scale, 0.088 * girth, shirt)


def _legs(pen: _Pen, joints: Floats, hips: Floats, skin: Floats, looks: Looks) -> None:
    trousers, girth, skirted = rgba(looks.trousers), looks.girth, looks.dress == "skirt"
    pelvis = (joints[4] + joints[10]) / 2
    pen.blobs(pelvis, hips, [((0, 0, 0.01), (0.108 * girth, 0.168 * girth, 0.115), trousers)])
    if skirted:
        pen.limb(pelvis - hips[:, 2] * 0.08, (joints[5] + joints[11]) / 2 + hips[:, 2] * 0.05, 0.095, trousers)
    for first, _ in _SIDES:
        hip, knee, ankle = joints[first + 4 : first + 7]
        pen.limb(hip, knee, (0.09 if skirted else 0.074) * girth, trousers)
        pen.limb(knee, ankle + (knee - ankle) * 0.1, *((0.042, skin) if skirted else (0.055 * girth, trousers)))
        pen.blobs(ankle, _frame(knee - ankle, hips[:, 1]), [((0.05, 0, -0.035), (0.13, 0.048, 0.042), rgba(SHOES))])


def _shadow(pen: _Pen, joints: Floats) -> None:
    """Under the hips and each foot, as lamps overhead would throw it."""
    x, y, _ = (joints[4] + joints[10]) / 2
    patches = (x, y, 0.36), (x, y, 0.27), (*joints[6, :2], 0.14), (*joints[12, :2], 0.14)
    for layer, (x, y, radius) in enumerate(patches, 1):
        pen.patch(x, y, radius, layer)


def _head(pen: _Pen, neck: Floats, head: Floats, chest: Floats, mannequin: Mannequin) -> None:
    up = _unit(_unit(head - neck) + 0.3 * chest[:, 2])
    # Recordings put the head joint anywhere from the nape to the crown, and a child's head is large for its body.
    scale = pen.scale**0.45
    height = min(max(math.dist(head, neck), 0.1 * scale + 0.08 * pen.scale), 0.11 * scale + 0.12 * pen.scale)
    centre = neck + _unit(head - neck) * height
    pen.limb(neck, centre - up * 0.04, 0.047, rgba(mannequin.skin) * (0.9, 0.88, 0.88, 1))
    frame = _frame(up, np.array([-math.sin(mannequin.head_yaw), math.cos(mannequin.head_yaw), 0.0]))
    face = _face(mannequin.skin, mannequin.looks, round(mannequin.mouth, 1))
    _Pen(pen.scene, scale).blobs(centre, frame, face)


@cache
def _face(colour: str, looks: Looks, mouth: float) -> list[Blob]:
    skin, hair, white, dark = rgba(colour), rgba(looks.hair), rgba("#f5f2ee"), rgba("#20140e")
    lips, shade = skin * (0.88, 0.6, 0.66, 1), skin * (0.55, 0.45, 0.45, 1)
    gap = _WIDEST_MOUTH_M * mouth
    blobs: list[Blob] = [
        ((0, 0, 0.008), (0.094, 0.076, 0.104), skin),
        ((0.022, 0, -0.042 - gap / 2), (0.069, 0.062, 0.074 + gap / 2), skin),
        *((centre, size, hair) for centre, size in _HAIR[looks.hairstyle]),
        ((0.089, 0, -0.008), (0.014, 0.009, 0.028), skin),
        ((0.095, 0, -0.026), (0.015, 0.016, 0.011), skin * (1, 0.95, 0.95, 1)),
        # The face mesh takes fuller lips for an open mouth.
        ((0.078, 0, -0.059), (0.011, 0.025, 0.004), lips),
        ((0.076, 0, -0.064 - gap), (0.011, 0.022, 0.004), lips),
        ((0.079, 0, -0.0615 - gap / 2), (0.0105, 0.027, 0.0012 + gap / 2), skin * (0.3, 0.24, 0.24, 1)),
    ]
    for sign in (1, -1):
        blobs += [
            ((0.078, sign * 0.031, 0.012), (0.011, 0.016, 0.0075), white),
            ((0.0855, sign * 0.031, 0.012), (0.0045, 0.0068, 0.0068), dark),
            ((0.078, sign * 0.031, 0.0175), (0.011, 0.018, 0.004), shade),
            ((0.076, sign * 0.033, 0.033), (0.011, 0.021, 0.0042), hair),
            ((0.098, sign * 0.008, -0.033), (0.006, 0.0045, 0.003), shade),
            ((-0.004, sign * 0.077, -0.004), (0.014, 0.009, 0.027), skin),
        ]
    return blobs


def _hand(pen: _Pen, wrist: Floats, frame: Floats, sign: int, openness: float | None, skin: Floats) -> None:
    """`frame` has x out of the palm and z along the fingers. With no `openness` the hand is a mitten."""
    if openness is None:
        pen.blobs(wrist, frame, [((0, 0, 0.075), (0.022, 0.043, 0.085), skin)])
        return
    # Nothing casts a shadow, so the one that sets curled fingers off from the palm is painted on.
    shade = 1 - 0.5 * (1 - openness)
    shadow: Blob = ((0.008, 0, 0.068), (0.016, 0.038, 0.036), skin * (shade, shade, shade, 1))
    pen.blobs(wrist, frame, [((0, 0, 0.052), (0.019, 0.045, 0.06), skin), *([shadow] if openness < 0.5 else [])])
    for digit in _digits(round(min(max(openness, 0.0), 1.0), 1)):
        points = wrist + (digit * (1, -sign, 1) * pen.scale) @ frame.T
        for bone in range(3):
            pen.limb(points[bone], points[bone + 1], 0.0105 - 0.0007 * bone, skin)


@cache
def _digits(openness: float) -> list[Floats]:
    """The four joints of each digit of a right hand, whose thumb is towards y."""
    flat = np.array([(0.004, 0.02, 0.02), (0.012, 0.052, 0.048), (0.016, 0.072, 0.073), (0.016, 0.088, 0.094)])
    fist = np.array([(0.004, 0.02, 0.02), (0.025, 0.042, 0.045), (0.047, 0.03, 0.068), (0.052, 0.004, 0.074)])
    digits = [fist + (flat - fist) * openness]
    bends = np.cumsum([1.45, 1.65, 1.0]) * (1.04 - openness) / 1.04
    for y, z, length in ((0.031, 0.093, 0.08), (0.01, 0.098, 0.088), (-0.011, 0.094, 0.082), (-0.031, 0.085, 0.066)):
        directions = np.column_stack([np.sin(bends), np.full(3, 7 * y * openness), np.cos(bends)])
        digits.append(np.cumsum([(0, y, z), *(directions * length * np.array([[0.47], [0.3], [0.23]]))], axis=0))
    return digits


def _frame(up: Floats, left: Floats) -> Floats:
    """Columns ahead, left and up, with `left` made square to `up`."""
    up = _unit(up)
    ahead = _unit(_cross(left, up))
    return np.array([ahead, _cross(up, ahead), up]).T


def _unit(vector: Floats) -> Floats:
    length = math.hypot(*vector)
    return vector / length if length > 1e-9 else _UP


def _cross(a: Floats, b: Floats) -> Floats:
    product = np.empty(3)
    mujoco.mju_cross(product, np.ascontiguousarray(a), np.ascontiguousarray(b))
    return product
