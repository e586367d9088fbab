"""The ways of answering that stay open whatever the robot is doing.

The kiosk's address holds a key, which may not be recorded. So `ShowKiosk` leaves it out, and the kiosk's service hands
the robot a `ShowPage` with it filled in.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.emergency.reports import EMERGENCY
from behaviours.falls.checking import CASUALTY
from behaviours.helping.deciding import HELP
from behaviours.imitation.lesson import LESSON
from behaviours.leaves.action import Action
from behaviours.perceiving.routing import open_question
from behaviours.receiving.visit import VISIT
from perception.percepts.speech import Asking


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
    asking: Asking = "opening"


EXPECTING = Key("expecting", Expect, Expect())
_CONVERSATIONS: tuple[Key[Any], ...] = (EMERGENCY, CASUALTY, HELP, LESSON, VISIT)


class ShowTheKiosk(Action):
    """Keep the page on the robot's screen, also while the robot is stopped."""

    def act(self) -> Status:
        return self.keep(ShowKiosk())


class KeepListening(Action):
    """Tell the recogniser which question is open."""

    def act(self) -> Status:
        open_ = {key.name: value for key in _CONVERSATIONS if (value := self.board[key])}
        wanted = Expect(VISIT.name in open_, open_question(open_))
        if wanted != self.board[EXPECTING] and self.send(wanted):
            self.board[EXPECTING] = wanted
        return self.keep(wanted)
