"""The ways of answering that stay open whatever the robot is doing.

The kiosk's address holds a key, and a recogniser needs today's names. Neither may be recorded, so these commands
leave them out, and their services hand the robot a `ShowPage` and a `Listen` with them filled in.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.helping.deciding import HELP
from behaviours.helping.things import TAUGHT
from behaviours.imitation.lesson import LESSON, at_the_desk
from behaviours.leaves.action import Action
from behaviours.receiving.visit import VISIT, Question


@dataclass(frozen=True)
class ShowKiosk(Command):
    """Keep the kiosk on the robot's screen until cancelled."""

    port: ClassVar[str] = "kiosk"

    @property
    def parts(self) -> frozenset[str]:
        return frozenset({"screen"})


@dataclass(frozen=True)
class Expect(Command):
    """Listen for answers to this question until cancelled."""

    port: ClassVar[str] = "ears"
    in_visit: bool = False
    question: Question | None = None
    in_lesson: bool = False
    in_help: bool = False
    taught: tuple[str, ...] = ()
    """The names that staff have given to things. Always sent, so that a recogniser has them before they are needed."""


EXPECTING = Key("expecting", Expect, Expect())


class ShowTheKiosk(Action):
    """Keep the page on the robot's screen, also while the robot is stopped."""

    def act(self) -> Status:
        return self.keep(ShowKiosk())


class KeepListening(Action):
    """Tell the recogniser which question is open."""

    def act(self) -> Status:
        visit = self.board[VISIT]
        wanted = Expect(True, visit.question) if visit else Expect(in_lesson=at_the_desk(self.board[LESSON]))
        wanted = Expect(in_help=True) if self.board[HELP] else wanted
        wanted = replace(wanted, taught=tuple(kind.name for kind in self.board[TAUGHT]))
        if wanted != self.board[EXPECTING] and self.send(wanted):
            self.board[EXPECTING] = wanted
        return self.keep(wanted)
