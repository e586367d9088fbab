"""A listener's nod, in the pauses of whoever is speaking to the robot."""

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Perform
from behaviours.emergency.reports import EMERGENCY
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.motion.moving import MotionLeaf
from behaviours.perceiving.people import SERVING
from knowledge.motion.methods import WITH_SPEECH
from knowledge.reasons.facts import Fact
from perception.percepts.speech import Heard, VisitorPaused

SHORTEST_PHRASE_S = 1.0
"""A bare yes or no gets no nod."""
APART_S = 2.5

NODDED_AT: Key[float | None] = Key("nodded at", float | None, None)


class HasVisitorPaused(MotionLeaf, Condition):
    """Their mouth has come to rest in the middle of a turn, or a phrase of theirs has just ended."""

    def check(self) -> bool:
        board, serving, nodded_at = self.board, self.board[SERVING], self.board[NODDED_AT]
        paused = any(self.desk.received(VisitorPaused)) or any(map(self._is_their_phrase, self.desk.received(Heard)))
        return self.holds(
            Fact("paused in speaking", paused and serving is not None, person=serving),
            Fact("nodding while listening", self.method in WITH_SPEECH and not board[EMERGENCY]),
            Fact("just nodded", nodded_at is not None and self.desk.t - nodded_at < APART_S, "is", False),
        )

    def _is_their_phrase(self, heard: Heard) -> bool:
        is_theirs = heard.person in (None, self.board[SERVING]) and not heard.speaker_unsure
        is_long = heard.began is not None and (heard.ended or 0.0) - heard.began >= SHORTEST_PHRASE_S
        return bool(heard.text) and is_theirs and is_long


class Nod(Action):
    """Nod once. A late nod would mean something else, so it fails if the head is busy."""

    decision = "nod along"

    def whom(self) -> int | None:
        return self.board[SERVING]

    def begin(self) -> None:
        self.board[NODDED_AT] = self.desk.t

    def act(self) -> Status:
        status = self.run(Perform("small nod"))
        return status if self.hold else Status.FAILURE
