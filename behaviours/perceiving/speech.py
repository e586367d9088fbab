"""What was said to the robot."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.action import Action
from behaviours.perceiving.people import SERVING
from perception.percepts.speech import Heard

STALE_AFTER_S = 15.0


@dataclass(frozen=True)
class Utterance:
    heard: Heard
    t: float
    person: int | None


UTTERANCES: Key[tuple[Utterance, ...]] = Key("utterances", tuple[Utterance, ...], (), personal=True)
"""Those that no branch has taken up yet, oldest first. The branch that deals with one removes it."""


class HearSpeech(Action):
    """Queue what visitors say or type, and drop what nobody took up in time."""

    def act(self) -> Status:
        t, serving = self.desk.t, self.board[SERVING]
        waiting = [utterance for utterance in self.board[UTTERANCES] if t - utterance.t < STALE_AFTER_S]
        new = [Utterance(heard, t, heard.person or serving) for heard in self.desk.received(Heard)]
        self.board[UTTERANCES] = (*waiting, *new)[-8:]
        return Status.RUNNING
