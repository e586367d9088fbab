"""When an offer is made, and when a badge is asked back: in the gap after a visitor has been served."""

from typing import Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import CheckedOut
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.nonverbal.offer import OFFER, OFFERED, READABLE, Offer, OfferLeaf, mind_of_new_site
from behaviours.nonverbal.settings import Occasion, Offerable
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.speech import UTTERANCES
from behaviours.receiving.greeting import newcomers
from behaviours.receiving.screen import topic_called
from behaviours.receiving.visit import VISIT, Tell, Visit
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

Badge = Literal["due", "asked"] | None
BADGE: Key[Badge] = Key("badge", Badge, None, personal=True)


def is_between_steps(desk: Desk, visit: Visit) -> bool:
    """Their errand is done, and they have yet to be asked whether there is anything else."""
    owed = visit.topic is not None or visit.apology or visit.remark or visit.chat or visit.need or visit.readings
    unfinished = owed or visit.group or visit.finished or desk.board[UTTERANCES]
    return visit.purpose == "nothing" and not unfinished and not visit.lingering


class Opening(OfferLeaf):
    @property
    def occasion(self) -> Occasion | None:
        visit = self.board[VISIT]
        if not (visit and is_between_steps(self.desk, visit)):
            return None
        if visit.shown == "":
            return "no answer"
        if visit.shown and (topic := topic_called(self.desk.config, visit.shown)) and topic.bearing_deg is not None:
            return "directions"
        checked_in = self.desk.phrase("visit.checked_in")
        return "check-in" if visit.checked_in and any(line.startswith(checked_in) for line in visit.lines) else None

    @property
    def thing(self) -> Offerable | None:
        occasion = self.occasion
        return next((thing for thing in self.desk.config.offers.things if thing.after == occasion), None)


@condition
def is_offer_open(desk: Desk) -> Fact:
    """Something is on offer."""
    return Fact("offer open", desk.board[OFFER] is not None)


class IsOfferDue(Opening, Condition):
    """The site has something to offer after what the robot has just done for them."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        mind_of_new_site(desk.config.offers)  # Solves the prior now, and not in a tick.

    def check(self) -> bool:
        if not (self.desk.config.offers.things and (thing := self.thing)) or thing.after in self.board[OFFERED]:
            return self.holds(Fact("something to offer", False))
        return self.holds(
            Fact("occasion", thing.after, "is", thing.after, person=self.whom()),
            Fact("someone else waiting", bool(newcomers(self.desk, Engagement.ENGAGED)), "is", False),
        )


class OpenOffer(Opening, Action):
    """Start with even odds that they want it."""

    def act(self) -> Status:
        if (thing := self.thing) is None:
            return Status.FAILURE
        readable = self.board[SERVING] in self.board[READABLE]
        self.board[OFFER] = Offer(thing, readable, thresholds=self.mind.thresholds(()), time_is_up=not readable)
        self.board[OFFERED] += (thing.after,)
        self.board.amend(VISIT, question="offer")
        return Status.SUCCESS


class NoticeSignOut(Action):
    """A badge is due from the visitor being served, from when they sign out until they go."""

    def act(self) -> Status:
        if (visit := self.board[VISIT]) is None:
            self.board.clear(BADGE)
        elif self.desk.config.offers.badges and visit.purpose == "leaving" and self.desk.received(CheckedOut):
            self.board[BADGE] = "due"
        return Status.RUNNING


@condition
def is_badge_due(desk: Desk) -> Fact:
    """They have just been told that they are signed out."""
    due = desk.board[BADGE] == "due" and is_between_steps(desk, desk.board.present(VISIT))
    return Fact("just signed out", due, person=desk.board[SERVING])


class AskForBadge(Tell):
    """Ask them to leave it."""

    decision = "ask for badge"

    def words(self) -> str:
        return self.desk.phrase("offer.badge")

    def told(self) -> None:
        self.board[BADGE] = "asked"
