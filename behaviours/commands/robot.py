"""What any robot can be asked, and what it reports."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, Literal

from behaviours.commands.base import Command
from knowledge.bodies.anatomy import DeskBlock
from perception.percepts.base import Input, Point

BODY = frozenset({"head", "torso", "left_arm", "right_arm"})


class Ability(StrEnum):
    LOOK = "look"
    SPEAK = "speak"
    GESTURE = "gesture"
    POINT = "point"
    TOUCH = "touch"
    """Motions that make contact with a person. A real robot has it only where the site allows."""
    PUSH = "push"
    HAND_OVER = "hand over"
    LISTEN = "listen"
    """It has microphones of its own."""
    LIGHT = "light"
    SHOW_PAGE = "show a page"


@dataclass(frozen=True)
class RobotState(Input):
    """Sent at the start, and whenever it changes."""

    linked: bool = False
    abilities: tuple[Ability, ...] = ()
    head_touched: bool = False
    battery: float | None = None
    """Percent; None for a robot on mains."""
    hot: bool = False
    detail: str = ""
    """Why the link is down, or which joints are hot, in words for staff."""
    desk: DeskBlock = DeskBlock(near=0.2)  # noqa: RUF009
    """Where the desk stands."""
    fault: str = ""
    """Why it will not wake up or move, as a sentence for staff."""
    disabled: bool = False
    """Its motors are off, and must be left off: for a fault, or because staff have put it to rest."""
    voices: tuple[str, ...] | None = None
    """The languages that it can speak, or None for any. Empty if it has one voice, for the site's first language."""


@dataclass(frozen=True)
class Posture(Input):
    """The measured joint angles in radians, sent at most ten times a second and only after a change."""

    joints: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class RobotCommand(Command):
    port: ClassVar[str] = "robot"
    uses: ClassVar[frozenset[str]] = frozenset()

    @property
    def parts(self) -> frozenset[str]:
        return self.uses


@dataclass(frozen=True)
class Say(RobotCommand):
    """Ends when the words have been spoken. Cancelling cuts them short where the robot can."""

    uses = frozenset({"voice"})
    text: str
    language: str = ""
    """Its code. Empty for the voice that the robot is set to."""


@dataclass(frozen=True)
class LookAt(RobotCommand):
    """Ends when the head is as near to facing `target` as it can get. The next one carries on smoothly."""

    uses = frozenset({"head"})
    target: Point


@dataclass(frozen=True)
class Perform(RobotCommand):
    """A stock gesture, which ends back in the neutral posture or, for the head, where it began."""

    gesture: Literal["wave", "bow", "offer hand", "nod", "small nod", "shake head", "look away", "lean in", "lean away"]

    @property
    def parts(self) -> frozenset[str]:
        if self.gesture in ("nod", "small nod", "shake head", "look away"):
            return frozenset({"head"})
        return frozenset({"torso" if self.gesture in ("bow", "lean in", "lean away") else "right_arm"})


@dataclass(frozen=True)
class Follow(RobotCommand):
    """Pass gently through these postures, `step_s` apart, and stay in the last until the handle is let go.

    Only the joints of `limbs` move. One that replaces another carries on from wherever that had got to.
    """

    limbs: tuple[str, ...]
    joints: tuple[str, ...]
    postures: tuple[tuple[float, ...], ...]
    step_s: float

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(self.limbs)


@dataclass(frozen=True)
class PointAt(RobotCommand):
    """Point with the arm on that side. Ends on arrival; the arm stays there until the handle is let go."""

    target: Point

    @property
    def parts(self) -> frozenset[str]:
        return frozenset({"left_arm" if self.target[1] > 0 else "right_arm"})


@dataclass(frozen=True)
class Reach(RobotCommand):
    """Bring a palm to `target` and open or close the hand. Fails without moving if that is out of reach."""

    side: Literal["left", "right"]
    target: Point
    hand_open: bool = True

    @property
    def parts(self) -> frozenset[str]:
        return frozenset({f"{self.side}_arm"})


@dataclass(frozen=True)
class DeskMotion(RobotCommand):
    """Lean over the desk, with the eyes on the work. Fails without moving if that is out of reach.

    `thing` is the middle of a thing's top. Once the handle is let go, at any point, the hand lifts and draws back.
    """

    uses = BODY
    thing: Point


@dataclass(frozen=True)
class ReachOver(DeskMotion):
    """Hold the fingers above the thing."""


@dataclass(frozen=True)
class Push(DeskMotion):
    """Lay the fingers on the thing, slide it in straight lines through `via` to `target`, and lift them."""

    target: Point
    or_nearest: bool = False
    """If the target is out of reach, go as far towards it as the arm can."""
    via: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Cover(DeskMotion):
    """Hold the hand just above the thing for a moment, so that it is hidden."""


@dataclass(frozen=True)
class Freeze(RobotCommand):
    """Keep every joint where it is until cancelled, also across a lost link."""

    uses = BODY


@dataclass(frozen=True)
class Rest(RobotCommand):
    """Take the safe pose and switch the motors off until cancelled. The next motion wakes the robot."""

    uses = BODY


@dataclass(frozen=True)
class Light(RobotCommand):
    """Colour the eyes (0xRRGGBB) until cancelled."""

    uses = frozenset({"eyes"})
    colour: int


@dataclass(frozen=True)
class ShowPage(RobotCommand):
    """Keep this page on the robot's screen until cancelled, restoring it when something displaces it."""

    uses = frozenset({"screen"})
    url: str
