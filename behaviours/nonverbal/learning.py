"""Learning from each offer, once nobody is going to say more about it."""

from dataclasses import dataclass
from typing import ClassVar

from py_trees.common import Status

from behaviours.commands.base import Command
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.nonverbal.offer import LAST_OFFER, MIND, OFFER, OfferLeaf
from knowledge.nonverbal.mind import Episode, Mind, uncorrected
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input

VERDICT_S = 30.0
"""How long staff have to say whether it was wanted, where the visitor has not."""


@dataclass(frozen=True)
class LearnCues(Command):
    port: ClassVar[str] = "minds"
    mind: Mind
    episode: Episode


@dataclass(frozen=True)
class CuesLearned(Input):
    mind: Mind


class IsLearningDue(Condition):
    """The last offer has had its answer, or the time for one has passed, or another offer has begun."""

    def check(self) -> bool:
        last = self.board[LAST_OFFER]
        due = last is not None and bool(last.witness or self.board[OFFER] or self.desk.t - last.closed_at >= VERDICT_S)
        return self.holds(Fact("an offer to learn from", due))


class LearnFromOffer(OfferLeaf, Action):
    """Count its cues under the answer or, with none, under what letting the robot's action pass suggests."""

    decision = "learn cues"

    def whom(self) -> None:
        return None

    def act(self) -> Status:
        last = self.board.present(LAST_OFFER)
        if last.wanted is not None:
            wanted = float(last.wanted)
        else:
            wanted = round(uncorrected(last.belief, last.deed == "give"), 4)
        for learned in self.desk.received(CuesLearned):
            self.board[MIND] = learned.mind
        if (status := self.run(LearnCues(self.mind, Episode(last.glances, wanted)))) is not Status.RUNNING:
            self.board.clear(LAST_OFFER)
        return status
