"""Carrying out an operator's directions: words, a gesture, a look and a pointing arm."""

import math
from collections.abc import Iterator
from dataclasses import replace

from py_trees.common import Status

from behaviours.commands.robot import LookAt, Perform, PointAt
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, Facts, condition
from behaviours.leaves.stock import Speak
from behaviours.motion.gaze import AHEAD, BELOW_FACE_M
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.perceiving.robot import ROBOT
from behaviours.wizard.operator import DIRECTIONS, Queued
from behaviours.wizard.settings import Direction, Landmark, Part, Target
from knowledge.reasons.facts import Fact
from perception.percepts.base import Point

PATIENCE_S = 5.0
"""For joints that are in use. After that a movement is dropped, since it would come as a surprise."""
LONGEST_GESTURE_S = 20.0
BEARING_M, HEIGHT_M = 3.0, 1.3
_BEARINGS: dict[Landmark, float] = {"left": 60.0, "right": -60.0}


def _under_way(desk: Desk) -> Iterator[tuple[int, Queued]]:
    """Each direction waits for the earlier ones that need the same part, so that its own parts start together."""
    taken: set[Part] = set()
    for place, queued in enumerate(desk.board[DIRECTIONS]):
        if taken.isdisjoint(queued.left):
            yield place, queued
        taken.update(queued.left)


@condition
def is_any_direction_open(desk: Desk) -> Fact:
    """The operator has asked for something that is not done yet."""
    return Fact("asked by the operator", bool(desk.board[DIRECTIONS]))


def is_asked_to(desk: Desk, part: Part) -> Comparison:
    return Comparison(desk, f"Is asked to {part}", _asked, part)


def _asked(desk: Desk, part: Part) -> Fact | Facts:
    """The operator has asked for this, and its turn has come."""
    for _, queued in _under_way(desk):
        if part in queued.left:
            what = queued.direction.gesture if part == "gesture" else part
            return Fact("asked by the operator", True), Fact("direction", what, "is", what)
    return Fact("asked by the operator", False)


class Directed(Action):
    part: Part

    @property
    def turn(self) -> tuple[int, Queued]:
        return next(one for one in _under_way(self.desk) if self.part in one[1].left)

    @property
    def direction(self) -> Direction:
        return self.turn[1].direction

    def whom(self) -> int | None:
        return None

    def finish(self) -> Status:
        (place, queued), queue = self.turn, list(self.board[DIRECTIONS])
        queue[place] = replace(queued, left=tuple(part for part in queued.left if part != self.part))
        self.board[DIRECTIONS] = tuple(one for one in queue if one.left)
        return Status.SUCCESS

    @property
    def is_denied(self) -> bool:
        """The robot has refused it, or its joints have stayed in use."""
        return bool(self.hold.outcome and not self.hold.outcome.ok) if self.hold else self.elapsed_s >= PATIENCE_S


class SayTheirWords(Directed, Speak):
    """Say exactly what the operator has written."""

    part, decision, gives_way = "say", "say for the operator", False

    def language(self) -> str:
        return self.direction.language

    def words(self) -> str:
        return self.direction.say or ""

    def act(self) -> Status:
        return self.finish() if super().act() is Status.SUCCESS else Status.RUNNING


class MakeTheirGesture(Directed):
    """Play the gesture that the operator has chosen."""

    part, decision = "gesture", "gesture for the operator"

    def act(self) -> Status:
        if self.is_denied or self.elapsed_s >= LONGEST_GESTURE_S or not (gesture := self.direction.gesture):
            return self.finish()
        return Status.RUNNING if self.run(Perform(gesture)) is Status.RUNNING else self.finish()


class Aim(Directed):
    """Look or point where the operator has said, until the time and the words are over or they aim elsewhere."""

    def __init__(self, desk: Desk, part: Part, command: type[LookAt | PointAt]) -> None:
        super().__init__(desk, f"{part.capitalize()} there")
        self.part, self.decision, self._command = part, f"{part} for the operator", command

    def act(self) -> Status:
        place, queued = self.turn
        target = self._place(getattr(queued.direction, self.part))
        is_replaced = any(self.part in later.left for later in self.board[DIRECTIONS][place + 1 :])
        is_over = "say" not in queued.left and (is_replaced or self.elapsed_s >= queued.direction.for_s)
        if is_over or self.is_denied:
            return self.finish()
        self.run(self._command(target))
        return Status.RUNNING

    def _place(self, target: Target) -> Point:
        match _BEARINGS.get(target, target):  # type: ignore[arg-type]
            case (x, y, *z):
                return x, y, z[0] if z else HEIGHT_M
            case int() | float() as degrees:
                x, y = (round(BEARING_M * part(math.radians(degrees)), 3) for part in (math.cos, math.sin))
                return x, y, HEIGHT_M
            case "up":
                return 2.0, 0.0, 3.0
            case "desk":
                desk = self.board[ROBOT].desk
                return round((desk.near + desk.far) / 2, 3), 0.0, desk.height
            case "visitor" if people := self.board[PEOPLE]:
                x, y, z = min(people, key=lambda one: (one.id != self.board[SERVING], one.distance_m)).head
                return x, y, round(z - BELOW_FACE_M, 3)
        return AHEAD
