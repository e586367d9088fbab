"""One thing to be done on the desk: by the robot's own hand if it can, or else by pointing and telling."""

from dataclasses import dataclass
from typing import Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Ability, Cover, PointAt, Push
from behaviours.desk import Desk
from behaviours.helping.things import DESK_SEEN_AT, HANDS, DeskLeaf
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.robot import ROBOT
from knowledge.helping.clearance import CLEARANCE_M, STARTING_M, room_m, way_of_the_hand
from knowledge.reasons.facts import Fact
from perception.percepts.base import Point

LOOKING_S, MAKING_ROOM_S, POINTING_S = 4.0, 5.0, 3.0
POINTING_ARM_M = 0.52
"""How far across the desk a pointing hand may come."""


@dataclass(frozen=True)
class Chore:
    deed: Literal["push", "hand over", "cover"]
    thing: Point
    """Its position, as in `Thing`."""
    target: Point | None = None
    """None to cover it."""
    doing: str = ""
    """Said while the robot does it."""
    telling: str = ""
    """Said while it points instead."""
    via: tuple[Point, ...] = ()

    @property
    def slide(self) -> tuple[Point, ...]:
        return (self.thing, *self.via, self.target) if self.target else (self.thing,)


ROOM_ASKED_AT = Key("asked for room at", float, -1.0)
HAND_USED_AT = Key("used my hand at", float, -1.0)


class ChoreLeaf(DeskLeaf):
    def __init__(self, desk: Desk, key: Key[Chore | None], name: str | None = None) -> None:
        super().__init__(desk, name)
        self.key = key

    @property
    def chore(self) -> Chore:
        return self.board.present(self.key)

    def whom(self) -> int | None:
        return self.board[SERVING]

    def ability(self, *, wanted: bool) -> Fact:
        ability = Ability.HAND_OVER if self.chore.deed == "hand over" else Ability.PUSH
        return Fact(f"able to {ability}", ability in self.board[ROBOT].abilities, "is", wanted)

    def obstacle(self, *, wanted: bool) -> Fact:
        room = self.room_from_things_m(self.chore.slide)
        return Fact("another thing in the way", room < 0, "is", wanted)

    def room_m(self) -> float | None:
        """None while the desk is out of view."""
        if self.board[DESK_SEEN_AT] is None:
            return None
        way = way_of_the_hand(self.board[ROBOT].desk, self.chore.slide)
        return round(room_m(way, self.board[HANDS]), 2)


class CanDoIt(ChoreLeaf, Condition):
    """The robot declares the ability. A real one does so only where the site allows, and has calibrated."""

    def check(self) -> bool:
        return self.holds(self.ability(wanted=True))


class GetDeskInView(DeskLeaf, Action):
    """Fails if no picture of it comes."""

    def act(self) -> Status:
        self.watch_desk()
        if self.board[DESK_SEEN_AT] is not None:
            return Status.SUCCESS
        return Status.RUNNING if self.elapsed_s < LOOKING_S else Status.FAILURE


class IsNothingInTheWay(ChoreLeaf, Condition):
    """Neither the thing nor the robot's hand would run into another thing."""

    def check(self) -> bool:
        return self.holds(self.obstacle(wanted=False))


class IsWayClear(ChoreLeaf, Condition):
    """The desk is in view, and nobody's hand is near where the robot's will pass."""

    def __init__(self, desk: Desk, key: Key[Chore | None], *, starting: bool = False) -> None:
        super().__init__(desk, key)
        self.least_m = STARTING_M if starting else CLEARANCE_M

    def check(self) -> bool:
        return self.holds(Fact("room from the nearest hand", self.room_m(), "at least", self.least_m, "m"))


class AskForRoom(ChoreLeaf, Speak):
    """Ask them to take their hand away."""

    decision = "ask for room"

    def words(self) -> str:
        return self.desk.phrase("helping.room")

    def act(self) -> Status:
        self.board[ROOM_ASKED_AT] = self.desk.t
        self.watch_desk()
        return super().act()


class WaitForRoom(ChoreLeaf, Action):
    """Fails if the hand stays."""

    def act(self) -> Status:
        self.watch_desk()
        if (self.room_m() or 0.0) >= STARTING_M:
            return Status.SUCCESS
        return Status.RUNNING if self.elapsed_s < MAKING_ROOM_S else Status.FAILURE


class UseOwnHand(ChoreLeaf, Action):
    """Fails without moving if the thing is out of reach."""

    decision = "use my hand"

    def begin(self) -> None:
        self.board[HAND_USED_AT] = self.desk.t

    def act(self) -> Status:
        self.watch_desk()
        chore = self.chore
        if chore.target is None:
            return self.run(Cover(chore.thing))
        return self.run(Push(chore.thing, chore.target, or_nearest=chore.deed == "hand over", via=chore.via))


class Comment(ChoreLeaf, Speak):
    """Say what the robot is doing, once the motion is under way."""

    def words(self) -> str:
        return self.chore.doing

    def act(self) -> Status:
        self.watch_desk()
        if not self.chore.doing:
            return Status.SUCCESS
        return super().act() if self.elapsed_s > 0.25 else Status.RUNNING


class IsBetterTold(ChoreLeaf, Condition):
    """The robot's own hand has failed. This records why, as the reason for pointing."""

    def check(self) -> bool:
        crowded = Fact("room from the nearest hand", self.room_m(), "at most", STARTING_M - 0.01, "m")
        causes = self.ability(wanted=False), self.obstacle(wanted=True), crowded, Fact("own hand failed", True)
        return any(map(self.holds, causes))


class TellHow(ChoreLeaf, Speak):
    """Name the step."""

    decision = "point and tell"

    def words(self) -> str:
        return self.chore.telling

    def act(self) -> Status:
        return super().act() if self.chore.telling else Status.SUCCESS


class Pointing(DeskLeaf, Action):
    def point(self, target: Point) -> Status:
        """For a few seconds, unless a hand is where the arm would go."""
        self.watch_desk()
        crowded = self.board[DESK_SEEN_AT] is None or any(hand.tip[0] < POINTING_ARM_M for hand in self.board[HANDS])
        if self.elapsed_s >= POINTING_S or (crowded and self.hold):
            return Status.SUCCESS
        return Status.SUCCESS if not crowded and self.run(PointAt(target)) is Status.FAILURE else Status.RUNNING


class PointAtIt(ChoreLeaf, Pointing):
    """Point at the thing."""

    def act(self) -> Status:
        return self.point(self.chore.thing)
