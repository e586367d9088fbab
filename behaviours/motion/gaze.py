"""Where the head points."""

import math
from collections.abc import Iterator

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import LookAt
from behaviours.desk import Desk
from behaviours.leaves.action import RETRY_S, Action
from behaviours.leaves.condition import Condition, Facts, first_holding
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from knowledge.reasons.facts import Fact
from perception.percepts.base import Point
from perception.percepts.people import Engagement

AHEAD: Point = (3.0, 0.0, 1.35)
BELOW_FACE_M = 0.2
"""Aiming at the chin keeps the hands in the picture too."""
STEADY_RAD = 0.08
"""The head stays put until its target has moved this far, since a moving camera blurs."""

WATCHING: Key[int | None] = Key("watching", int | None, None, personal=True)
GAZE: Key[Point] = Key("gaze", Point, AHEAD)


def _candidates(desk: Desk) -> Iterator[tuple[int, Facts]]:
    if (serving := desk.board[SERVING]) is not None and serving in desk.board[VISITORS]:
        yield serving, (Fact("being served", True, person=serving),)
        return
    for person in desk.board[PEOPLE]:
        coming = person.engagement in (Engagement.APPROACHING, Engagement.ENGAGED)
        yield person.id, (Fact("coming up", coming, person=person.id),)


class IsSomeoneToLookAt(Condition):
    """The visitor being served, or else the nearest person who is coming up."""

    def check(self) -> bool:
        if not (candidates := list(_candidates(self.desk))):
            return self.holds(Fact("people in view", 0, "at least", 1))
        return any(self.holds(*facts) for _, facts in candidates)


class Look(Action):
    def look(self, target: Point) -> Status:
        hold = self.hold
        moved = math.dist(target, self.board[GAZE]) > STEADY_RAD * math.hypot(*target[:2])
        failed = hold and hold.outcome and not hold.outcome.ok and self.desk.t - hold.since >= RETRY_S
        if (hold is None or moved or failed) and self.send(LookAt(target)):
            self.board[GAZE] = target
        return Status.RUNNING


class LookAtVisitor(Look):
    """Follow their face."""

    decision = "look"

    def whom(self) -> int | None:
        return first_holding(self.desk, _candidates(self.desk))

    def act(self) -> Status:
        self.board[WATCHING] = self.whom()
        x, y, z = self.board[VISITORS][self.board[WATCHING] or 0].person.head
        return self.look((x, y, round(z - BELOW_FACE_M, 3)))

    def end(self) -> None:
        self.board.clear(WATCHING)


class LookAhead(Look):
    """Face the lobby."""

    def act(self) -> Status:
        return self.look(AHEAD)
