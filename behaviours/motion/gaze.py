"""Where the head points."""

import math

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import LookAt
from behaviours.leaves.action import RETRY_S, Action
from behaviours.leaves.condition import Condition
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


class IsSomeoneToLookAt(Condition):
    """The visitor being served, or else the nearest person who is coming up."""

    def check(self) -> bool:
        if (serving := self.board[SERVING]) in self.board[VISITORS]:
            self.board[WATCHING] = serving
            return self.holds(Fact("being served", True, person=serving))
        for person in self.board[PEOPLE]:
            coming = person.engagement in (Engagement.APPROACHING, Engagement.ENGAGED)
            if self.holds(Fact("coming up", coming, person=person.id)):
                self.board[WATCHING] = person.id
                return True
        return not self.board[PEOPLE] and self.holds(Fact("people in view", 0, "at least", 1))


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
        return self.board[WATCHING]

    def act(self) -> Status:
        x, y, z = self.board[VISITORS][self.board[WATCHING] or 0].person.head
        return self.look((x, y, round(z - BELOW_FACE_M, 3)))

    def end(self) -> None:
        self.board.clear(WATCHING)


class LookAhead(Look):
    """Face the lobby."""

    def act(self) -> Status:
        return self.look(AHEAD)
