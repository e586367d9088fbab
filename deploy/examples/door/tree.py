"""When the door is unlocked, and what the visitor is told."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import SERVING
from behaviours.receiving.visit import VISIT
from knowledge.reasons.facts import Fact
from trees.branches import Branches
from trees.composites import in_turn, or_else

TRIED_FOR: Key[float | None] = Key("door tried for", float | None, None)
"""The visit, by the time at which it began."""


@dataclass(frozen=True)
class Unlock(Command):
    port = "door"


class IsDoorDue(Condition):
    def check(self) -> bool:
        visit, visitor = self.board[VISIT], self.board[SERVING]
        expected = bool(visit and visit.checked_in and visit.checked_in.due)
        return self.holds(
            Fact("checked in for an appointment", expected, person=visitor),
            Fact("door still to unlock", bool(visit and visit.began_at != self.board[TRIED_FOR])),
        )


class UnlockTheDoor(Action):
    decision = "unlock the door"

    def whom(self) -> int | None:
        return self.board[SERVING]

    def begin(self) -> None:
        visit = self.board[VISIT]
        self.board[TRIED_FOR] = visit.began_at if visit else None

    def act(self) -> Status:
        return self.run(Unlock())


class SayPhrase(Speak):
    def __init__(self, desk: Desk, name: str, phrase: str) -> None:
        super().__init__(desk, name)
        self.phrase = phrase

    def words(self) -> str:
        return self.desk.phrase(self.phrase)


def branches(desk: Desk) -> Branches:
    unlock = in_turn("Unlock", [UnlockTheDoor(desk), SayPhrase(desk, "Say it is open", "door.open")])
    attempt = or_else("Try the door", [unlock, SayPhrase(desk, "Say it is stuck", "door.stuck")])
    return Branches(act=[in_turn("Door", [IsDoorDue(desk), attempt])], above="Receive")
