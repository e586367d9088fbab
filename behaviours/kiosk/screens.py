"""The kiosk's further screens. The robot's own shares its conversation, and each other has one to itself."""

from dataclasses import dataclass, field
from typing import Any

from behaviours.board import Key
from behaviours.commands.base import GoalHandle
from behaviours.desk import LANGUAGE, Desk, VisitorLanguage
from behaviours.leaves.condition import condition
from behaviours.perceiving.speech import UTTERANCES, Utterance
from behaviours.receiving.visit import VISIT, Visit
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input
from perception.percepts.speech import Meaning


@dataclass(frozen=True)
class OnScreen(Input):
    """What was entered on a further screen or, with no meaning, a touch there. No other branch takes it for its own."""

    screen: str
    meaning: Meaning | None = None


@dataclass(frozen=True)
class Conversation:
    """One screen's own blackboard, and where its Receive stood after the last tick."""

    visit: Visit | None = None
    language: VisitorLanguage | None = None
    utterances: tuple[Utterance, ...] = ()
    statuses: str = ""
    held: dict[int, GoalHandle] = field(default_factory=dict)
    started: dict[int, float] = field(default_factory=dict)

    @property
    def board(self) -> dict[str, Any]:
        values = {VISIT.name: self.visit, LANGUAGE.name: self.language, UTTERANCES.name: self.utterances}
        return {name: value for name, value in values.items() if value}


SCREENS: Key[dict[str, Conversation]] = Key("other screens", dict[str, Conversation], {}, personal=True)
"""Those in use, by the name that each page has picked for itself."""


def board_of(screen: str, board: dict[str, Any]) -> dict[str, Any]:
    """The blackboard's values as that screen's conversation has them. The robot's own screen has no name."""
    return board.get(SCREENS.name, {}).get(screen, Conversation()).board if screen else board


@condition
def is_another_screen_in_use(desk: Desk) -> Fact:
    """Someone is using a screen that is not the robot's own."""
    return Fact("another screen in use", bool(desk.board[SCREENS] or desk.received(OnScreen)))
