"""What was said to the robot, what it means, and which branch has to deal with it."""

from dataclasses import dataclass
from typing import Literal

from behaviours.board import Board, Key
from perception.percepts.speech import Heard, Meaning

Owner = Literal["emergency", "fall", "explain", "help", "offer", "lesson", "visit"]
_NOTHING = Meaning(Heard("", "scripted"))


@dataclass(frozen=True)
class Utterance:
    heard: Heard
    t: float
    person: int | None
    meaning: Meaning = _NOTHING
    owner: Owner = "visit"


UTTERANCES: Key[tuple[Utterance, ...]] = Key("utterances", tuple[Utterance, ...], (), personal=True)
"""Those that their owner has not taken up yet, oldest first."""
VISITOR_SPEAKING = Key("visitor speaking", bool, False)
"""The robot does not talk over them."""


def said_to(board: Board, owner: Owner) -> list[Utterance]:
    return [one for one in board[UTTERANCES] if one.owner == owner]


def take(board: Board, *taken: Utterance) -> None:
    board[UTTERANCES] = tuple(one for one in board[UTTERANCES] if all(one is not other for other in taken))
