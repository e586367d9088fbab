"""The offer under way, as a form on the blackboard, and learning from each once it is over."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.nonverbal.settings import Occasion, Offerable, OfferSettings
from behaviours.receiving.visit import VISIT, VisitLeaf
from knowledge.nonverbal.mind import Episode, Mind, Prior, new_mind, uncorrected
from knowledge.nonverbal.offer import Glance
from knowledge.nonverbal.sampling import Ensemble, new_ensemble
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input

Deed = Literal["give", "withdraw"]
Witness = Literal["word", "taking", "staff"]
VERDICT_S = 30.0
"""How long staff have to say whether it was wanted, where the visitor has not."""


@dataclass(frozen=True)
class OfferVerdict(Input):
    """Staff say whether the offer under way, or the one just over, was wanted."""

    wanted: bool


@dataclass(frozen=True)
class Offer:
    thing: Offerable
    readable: bool
    """The visitor's cues can be read."""
    glances: tuple[Glance, ...] = ()
    pending: Glance = ()
    """A cue that another may yet join."""
    pending_at: float = 0.0
    belief: float = 0.5
    """That they want it, by their cues alone."""
    thresholds: tuple[float, float] = (0.0, 1.0)
    mentioned_at: float | None = None
    time_is_up: bool = False
    asked_at: float | None = None
    wanted: bool | None = None
    witness: Witness | None = None
    """How `wanted` is known."""
    hand_was_away: bool = False
    deed: Deed | None = None
    done_at: float | None = None
    """When the deed's words ended."""
    mistaken: bool = False
    closed_at: float = 0.0

    def answered(self, wanted: bool, witness: Witness) -> "Offer":
        """Nothing overrides the visitor's word but their next."""
        if self.witness == "word" and witness != "word":
            return self
        return replace(self, wanted=wanted, witness=witness)


OFFER: Key[Offer | None] = Key("offer", Offer | None, None, personal=True)
LAST_OFFER: Key[Offer | None] = Key("last offer", Offer | None, None, personal=True)
"""Closed, and not yet learned from."""
OFFERED: Key[tuple[Occasion, ...]] = Key("offered after", tuple[Occasion, ...], (), personal=True)
READABLE: Key[tuple[int, ...]] = Key("readable", tuple[int, ...], (), personal=True)
MIND: Key[Mind | None] = Key("meaning of cues", Mind | None, None, kept=True)
ENSEMBLE: Key[Ensemble | None] = Key("sampled meanings of cues", Ensemble | None, None, kept=True)
Reader = Mind | Ensemble
_MODELS: dict[str, tuple[Key[Any], Callable[[Prior], Reader]]] = {
    "usher": (MIND, cache(new_mind)),
    "lee-breazeal": (ENSEMBLE, cache(new_ensemble)),
}


def mind_key(settings: OfferSettings) -> Key[Reader | None]:
    """Where the site's model keeps what it has learned."""
    return _MODELS[settings.model][0]


def mind_of_new_site(settings: OfferSettings) -> Reader:
    return _MODELS[settings.model][1](settings.prior)


class OfferLeaf(VisitLeaf):
    @property
    def offer(self) -> Offer:
        return self.board.present(OFFER)

    @property
    def mind(self) -> Reader:
        settings = self.desk.config.offers
        return self.board[mind_key(settings)] or mind_of_new_site(settings)

    def close_offer(self) -> None:
        """Hand the visit back to Receive, which fetches a person if that is what was given."""
        offer, visit = self.offer, self.board[VISIT]
        glances = (*offer.glances, offer.pending) if offer.pending else offer.glances
        if glances and (offer.deed or offer.wanted is not None):
            self.board[LAST_OFFER] = replace(offer, glances=glances, pending=(), closed_at=self.desk.t)
        self.board.clear(OFFER)
        if visit and visit.question == "offer":
            fetch = offer.thing.calls_staff and offer.deed == "give" and offer.wanted is not False
            self.board.amend(VISIT, question="more", purpose="help" if fetch else visit.purpose)


@dataclass(frozen=True)
class LearnCues(Command):
    port: ClassVar[str] = "minds"
    mind: Reader
    episode: Episode


@dataclass(frozen=True)
class CuesLearned(Input):
    mind: Mind


@dataclass(frozen=True)
class CuesSampled(Input):
    mind: Ensemble


def learned(mind: Reader) -> Input:
    """The input that brings it back to the tree."""
    return CuesLearned(mind) if isinstance(mind, Mind) else CuesSampled(mind)


@condition
def is_learning_due(desk: Desk) -> Fact:
    """The last offer has had its answer, or the time for one has passed, or another offer has begun."""
    last = desk.board[LAST_OFFER]
    due = last is not None and bool(last.witness or desk.board[OFFER] or desk.t - last.closed_at >= VERDICT_S)
    return Fact("an offer to learn from", due)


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
        for taught in self.desk.received(CuesLearned):
            self.board[MIND] = taught.mind
        for sampled in self.desk.received(CuesSampled):
            self.board[ENSEMBLE] = sampled.mind
        if (status := self.run(LearnCues(self.mind, Episode(last.glances, wanted)))) is not Status.RUNNING:
            self.board.clear(LAST_OFFER)
        return status
