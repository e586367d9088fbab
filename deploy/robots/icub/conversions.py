"""Between Usher's joints, pictures and text, and those of iCub's boards, camera and iSpeak.

The body has named joints in radians, and the boards have numbered axes in degrees. The robot's picture is distorted,
and the body describes a pinhole camera. iSpeak pastes its text into a shell command, and cannot be interrupted.
"""

import functools
import math
import re
import statistics
import textwrap
import unicodedata
from collections.abc import Mapping

import cv2
import numpy as np

from deploy.robots.icub.messages import FINGERS, Degrees, Picture
from deploy.robots.icub.settings import TYPICAL_LENS, Lens
from knowledge.bodies.icub import ARM, ICUB, WAIST
from perception.percepts.base import Point
from perception.percepts.frames import Image

_NAMES = {
    "head": ("neck_pitch", "neck_roll", "neck_yaw", "eyes_tilt", "eyes_version", "eyes_vergence"),
    # The reverse of the order in the URDF and in iKin.
    "torso": ("torso_yaw", "torso_roll", "torso_pitch"),
    "left_arm": tuple(f"l_{name}" for name in ARM),
    "right_arm": tuple(f"r_{name}" for name in ARM),
}
PLACES = {name: (board, axis) for board, names in _NAMES.items() for axis, name in enumerate(names)}
_HANDS = {"l_hand": "left_arm", "r_hand": "right_arm"}
# Spread, thumb (opposition, proximal, distal), index and middle (proximal, distal), ring with little finger.
_OPEN = (30.0, 20.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0)
_CLOSED = (30.0, 60.0, 30.0, 40.0, 50.0, 60.0, 50.0, 60.0, 120.0)
REAL = Lens.model_validate(TYPICAL_LENS)
GAZEBO = Lens(fx=343.12, fy=343.12, cx=160, cy=120)
_FOCAL = 160 / math.tan(math.radians(ICUB.camera(ICUB.neutral).field_of_view_deg / 2))
PINHOLE = Lens(fx=_FOCAL, fy=_FOCAL, cx=160, cy=120)
PIECE = 60
"""The most characters that iSpeak gets at a time: about four seconds, which is how long a hush can take."""
_PUNCTUATION = ".,:!?'-%@/+€£¿¡"
_SPELT = str.maketrans({"\N{RIGHT SINGLE QUOTATION MARK}": "'", ";": ",", "&": " and ", "\N{EM DASH}": ", "})


def to_boards(joints: Mapping[str, float]) -> Degrees:
    degrees: Degrees = {}
    for name, value in joints.items():
        if name in _HANDS:
            fingers = (closed + value * (opened - closed) for opened, closed in zip(_OPEN, _CLOSED, strict=True))
            degrees.setdefault(_HANDS[name], {}).update(zip(FINGERS, fingers, strict=True))
        else:
            board, axis = PLACES[name]
            degrees.setdefault(board, {})[axis] = math.degrees(value)
    return degrees


def from_boards(degrees: Degrees) -> dict[str, float]:
    """Only the joints that these boards have."""
    joints = {
        name: math.radians(degrees[board][axis]) for name, (board, axis) in PLACES.items() if axis in degrees[board]
    }
    for name, board in _HANDS.items():
        if FINGERS[0] not in degrees[board]:
            continue
        # The median, so that one finger with a broken tendon does not keep the hand from arriving.
        opening = statistics.median(
            (degrees[board][axis] - closed) / (opened - closed)
            for axis, opened, closed in zip(FINGERS, _OPEN, _CLOSED, strict=True)
            if opened != closed
        )
        joints[name] = min(1.0, max(0.0, opening))
    return joints


def arm_joints(board: str, degrees: tuple[float, ...]) -> dict[str, float]:
    return dict(zip(_NAMES[board], map(math.radians, degrees), strict=True))


def in_root_frame(point: Point) -> Point:
    """A lobby point as the Cartesian controller sees it: from the waist, x backwards and y to the robot's right."""
    return -float(point[0]), -float(point[1]), float(point[2]) - WAIST


def develop(picture: Picture, lens: Lens) -> Image:
    rows = np.frombuffer(picture.data, np.uint8).reshape(picture.height, -1)
    image = rows[:, : 3 * picture.width].reshape(picture.height, picture.width, 3)
    if lens == PINHOLE:
        return image.copy()
    coarse, fine = _maps(lens, picture.width, picture.height)
    return np.asarray(cv2.remap(image, coarse, fine, cv2.INTER_LINEAR), np.uint8)


@functools.lru_cache(2)
def _maps(lens: Lens, width: int, height: int) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
    across, down, focal = width / lens.w, height / lens.h, _FOCAL * width / PINHOLE.w
    real = np.array([[lens.fx * across, 0, lens.cx * across], [0, lens.fy * down, lens.cy * down], [0, 0, 1]])
    ideal = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    distortion = np.array([lens.k1, lens.k2, lens.p1, lens.p2])
    return cv2.initUndistortRectifyMap(real, distortion, np.eye(3), ideal, (width, height), cv2.CV_16SC2)


def pieces(text: str) -> tuple[str, ...]:
    """Short runs of words, cut between sentences where possible, with nothing that a shell or synthesiser obeys."""
    text = re.sub(r"\$(\d+(?:[.,]\d+)*)", r"\1 dollars", unicodedata.normalize("NFC", text)).translate(_SPELT)
    plain = "".join(c if unicodedata.category(c)[0] in "LMN" or c in _PUNCTUATION else " " for c in text)
    # Three letters before a full stop, so that "Dr. Bell" stays together.
    sentences = re.split(r"(?<=[!?]) |(?<=\d\.) |(?<=\w{3}\.)(?<!Mrs\.)(?<!Prof\.) ", " ".join(plain.split()))
    lines = (line for sentence in sentences for line in _clauses(sentence))
    # `echo` takes a leading dash for an option.
    return tuple(line.lstrip("- ") for line in lines if any(map(str.isalnum, line)))


def _clauses(sentence: str) -> list[str]:
    clauses = re.split(r"(?<=[,:]) ", sentence) if len(sentence) > PIECE else [sentence]
    return [line for clause in clauses for line in textwrap.wrap(clause, PIECE, break_on_hyphens=False)]
