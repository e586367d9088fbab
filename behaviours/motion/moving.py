"""Moving along with a visitor, on whatever joints are free."""

from dataclasses import dataclass
from typing import ClassVar

from py_trees.common import Status

from behaviours.aggression.calming import KEEPING_STILL
from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.commands.robot import Follow
from behaviours.desk import Desk
from behaviours.helping.things import DESK_SEEN_AT, FIXED_CAMERA, HANDS, WATCH_UNTIL
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.leaves.leaf import Leaf
from behaviours.motion.gaze import WATCHING
from behaviours.perceiving.people import PEOPLE, VISITORS
from knowledge.motion.methods import DEFAULT, Method
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input

CHOOSE_EVERY_S = 0.5
GLANCING_AWAY_S = 3.0
TOO_CLOSE_M, AMPLE_M, SMALLEST = 0.6, 1.3, 0.2
"""Motion shrinks from full size at the second distance to this share at the first, and then stops."""
ARMS = ("left_arm", "right_arm")


@dataclass(frozen=True)
class Improvise(Command):
    """Choose a second of motion opposite this person."""

    port: ClassVar[str] = "motion"
    person: int
    method: Method
    size: float
    seed: int | None
    """Set to begin afresh, from rest; otherwise it carries on from the last."""


@dataclass(frozen=True)
class Improvised(Input):
    method: Method
    joints: tuple[str, ...]
    postures: tuple[tuple[float, ...], ...]
    step_s: float
    belief: tuple[tuple[float, float], ...]
    """For each hidden state, its probability, and the chance that it looks like interaction."""
    energies: tuple[float, ...]
    """The chosen candidate's free energy, and then evenly spaced quantiles of the others'."""

    @property
    def in_step(self) -> float:
        return round(sum(probability * chance for probability, chance in self.belief), 3)


@dataclass(frozen=True)
class MoveBy(Input):
    """Staff have chosen another method, which lasts until the desk restarts."""

    method: Method


METHOD: Key[Method | None] = Key("motion method", Method | None, None)
MOTION: Key[Improvised | None] = Key("motion", Improvised | None, None, personal=True)


class MotionLeaf(Leaf):
    @property
    def method(self) -> Method:
        return self.board[METHOD] or self.desk.config.motion.method

    @property
    def nearest_m(self) -> float:
        """Someone very close may drop out of the picture, so the last sight of the partner counts too."""
        partner = self.board[VISITORS][self.board[WATCHING] or 0].person
        return min(person.distance_m for person in (partner, *self.board[PEOPLE]))


@condition
def is_in_conversation(desk: Desk) -> Fact:
    """The person whom the robot is looking at is engaged with it."""
    person = desk.board[WATCHING]
    visitor = None if person is None else desk.board[VISITORS].get(person)
    at = visitor.engaged_at if visitor else None
    return Fact("in conversation", at is not None and desk.t - at < GLANCING_AWAY_S, person=person)


class IsFreeToMove(MotionLeaf, Condition):
    """Motion is switched on, nobody is too close or aggressive, and it would disturb nothing on the desk."""

    def check(self) -> bool:
        board = self.board
        watching = self.desk.t < board[WATCH_UNTIL] or (board[DESK_SEEN_AT] is not None and not board[FIXED_CAMERA])
        return self.holds(
            Fact("way of moving", self.method, "is", DEFAULT if self.method == "still" else self.method),
            Fact("room to move", self.nearest_m, "at least", TOO_CLOSE_M, "m"),
            Fact("keeping still", board[KEEPING_STILL], "is", False),
            Fact("minding the desk", watching or bool(board[HANDS]), "is", False),
        )


class ChooseMotion(MotionLeaf, Action):
    """Twice a second, have the next motion chosen from the recent motion of both."""

    def act(self) -> Status:
        hold = self.hold
        if hold is None or (hold.outcome and self.desk.t - hold.since >= CHOOSE_EVERY_S - 0.01):
            room = min(1.0, (self.nearest_m - TOO_CLOSE_M) / (AMPLE_M - TOO_CLOSE_M))
            size = round(self.desk.config.motion.size * (SMALLEST + (1 - SMALLEST) * room), 2)
            seed = None if hold else self.random().getrandbits(32)
            self.send(Improvise(self.board[WATCHING] or 0, self.method, size, seed))
        return Status.RUNNING


class MoveAlong(MotionLeaf, Action):
    """Play each chosen motion on the free arms. The trunk joins in only while both are free, since it carries them."""

    decision = "move along"

    def whom(self) -> int | None:
        return self.board[WATCHING]

    def act(self) -> Status:
        if (last := self.board[MOTION]) and last.method != self.method:
            # Another method is another decision, with its own reasons.
            return Status.SUCCESS
        for motion in self.desk.received(Improvised)[-1:]:
            self.board[MOTION] = motion
            free = [part for part in (*ARMS, "torso") if self.desk.arbiter.owner(part) in (None, self.index)]
            if limbs := tuple(part for part in free if part in ARMS or len(free) == 3):
                self.send(Follow(limbs, motion.joints, motion.postures, motion.step_s))
        return Status.RUNNING

    def end(self) -> None:
        self.board.clear(MOTION)
