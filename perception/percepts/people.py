"""People as the tree knows them, with their gestures and body language.

Nothing that was measured on a face or a voice reaches the tree or a recording.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from perception.percepts.base import Input, Point, Unrecorded

JOINTS = (
    "head",
    *(
        f"{side}_{joint}"
        for side in ("left", "right")
        for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    ),
)
"""The order of every skeleton. Left and right are the person's own."""

Joints = NDArray[np.float64]
"""(..., 13, 3) positions in the lobby frame, in the order of `JOINTS`; NaN where a joint was not seen."""
Cue = Literal[
    "smile", "frown", "nod", "head shake", "lean in", "lean away", "look away", "fidget", "happy tone", "flat tone"
]
CUES: tuple[Cue, ...] = get_args(Cue)
Figure = Literal["person", "still", "framed"]
"""A figure is "still" until it shows a sign of life, and "framed" while it stays within the edge of a screen."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One tracked person at one instant, whether from pixels, a motion file or the simulator."""

    id: int
    joints: Joints
    hand_openness: tuple[float | None, float | None] = (None, None)
    """Left and right, from 0 (a fist) to 1 (flat); None where the hand was not seen."""
    head_yaw: float | None = None
    """The lobby direction in which the face points, in radians from x; None if unknown."""
    flat: bool = False
    """True for a 2D recording, whose joints all have the same x."""
    mouth: float | None = None
    """How far it is open, as in `Mouths`; None where it cannot be read."""
    hand_joints: tuple[Joints | None, Joints | None] = (None, None)
    """Left and right: (21, 3) positions in the lobby frame, in MediaPipe's order; None where the hand was not seen."""
    figure: Figure = "person"


class Engagement(StrEnum):
    PASSING = "passing by"
    APPROACHING = "approaching"
    ENGAGED = "engaged"
    LEAVING = "leaving"


@dataclass(frozen=True)
class Person:
    id: int
    """Lasts while they are tracked, and is never used again in the same run."""
    head: Point
    distance_m: float
    """Along the floor, from the robot."""
    bearing_rad: float
    """From straight ahead; positive to the robot's left."""
    engagement: Engagement
    skeleton: tuple[Point | None, ...] = ()
    hand_openness: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class People(Input):
    """Everyone in view in one frame, nearest first."""

    t: float
    people: tuple[Person, ...]


@dataclass(frozen=True)
class Mouths(Unrecorded):
    """Those that one frame shows well enough to read."""

    t: float
    openings: dict[int, float]
    """By person: the gap between the lips, as a share of the distance between the eyes' outer corners."""


@dataclass(frozen=True)
class Gesture(Input):
    """Sent as soon as it is recognised, again when its evidence changes, and last with `finished` set.

    `person` and `start` together identify one gesture across those reports.
    """

    person: int
    label: str
    start: float
    end: float
    confidence: float
    finished: bool = False
    qualities: dict[str, float | str | None] = field(default_factory=dict)
    """Measurements by their names in the gesture ontology; None for one that could not be seen."""


FallSign = Literal["fell", "vanished", "found lying"]


@dataclass(frozen=True)
class Fall(Input):
    """Sent once someone has stayed down, and again with `risen` set if they get up."""

    person: int
    start: float
    seen: FallSign = "fell"
    """They were seen to go down and lie there; to drop fast and not show again; or only to be lying."""
    place: Point = (1.5, 0.0, 0.2)
    """Where their shoulders last were."""
    drop_m: float = 0.0
    speed_m_s: float = 0.0
    """The most at which their shoulders came down."""
    down_s: float = 0.0
    risen: bool = False


@dataclass(frozen=True)
class Cues(Input):
    """Those that someone has just begun to show. With none, their neutral has been learned and they can be read."""

    names: tuple[Cue, ...]
    source: Literal["camera", "microphone", "scripted"] = "scripted"
    person: int | None = None
    """Where the source does not know, they are taken to be those of whoever is being served."""
