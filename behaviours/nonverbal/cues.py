"""Bringing cues, words, a reaching hand and staff's verdicts to the offer, and weighing them."""

import math
from dataclasses import replace

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.languages.texts import versions_of
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.nonverbal.offer import LAST_OFFER, OFFER, OFFERED, READABLE, Offer, OfferLeaf, OfferVerdict
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from behaviours.perceiving.speech import Utterance, said_to, take
from behaviours.receiving.visit import VISIT
from knowledge.nonverbal.mind import PATIENCE
from knowledge.reasons.facts import Fact
from perception.percepts.people import JOINTS, Cue, Cues
from perception.text import fold

TOGETHER_S = 1.0
"""A cue that follows another within this time is read beside it."""
TAKING_M, AWAY_M = 0.18, 0.3
"""From a wrist to the thing. A hand that has lain beside it all along is taking nothing."""
LOOK_ALIKES = ("bowing", "handshaking")
_REPLIES = ("yes", "no", "cancel", "unsure", "repeat", "wait", "hello", "none")
_WRISTS = JOINTS.index("left_wrist"), JOINTS.index("right_wrist")


class NoticeCues(OfferLeaf, Action):
    """Note the served visitor's cues while an offer is open. At any other time, cues are dropped."""

    def act(self) -> Status:
        shown, visit = self.desk.received(Cues), self.board[VISIT]
        if self.board[READABLE] or shown:
            readable = {*self.board[READABLE], *(seen.person or self.board[SERVING] for seen in shown)}
            self.board[READABLE] = tuple(id_ for id_ in self.board[VISITORS] if id_ in readable)
        if offer := self.board[OFFER]:
            for seen in shown:
                if seen.person in (None, self.board[SERVING]) and not offer.deed:
                    for cue in seen.names:
                        offer = _shown(offer, cue, self.desk.t)
            self.board[OFFER] = self._taken(offer)
            # Leaning in and reaching for the thing are answers, though they look like a bow and a handshake.
            self.board[GESTURES] = tuple(one for one in self.board[GESTURES] if one.gesture.label not in LOOK_ALIKES)
            if visit is None or visit.question != "offer" or self.board[HALTED_BY] is not None:
                self.close_offer()
        for verdict in self.desk.received(OfferVerdict):
            key = OFFER if self.board[OFFER] else LAST_OFFER
            if offer := self.board[key]:
                self.board[key] = offer.answered(verdict.wanted, "staff")
        if visit is None:
            self.board.clear(OFFERED)
        return Status.RUNNING

    def _taken(self, offer: Offer) -> Offer:
        skeleton = next((one.skeleton for one in self.board[PEOPLE] if one.id == self.board[SERVING]), ())
        if not (offer.thing.at and skeleton):
            return offer
        place = *offer.thing.at, self.board[ROBOT].desk.height + 0.05
        gap = min(math.dist(wrist, place) if (wrist := skeleton[joint]) else math.inf for joint in _WRISTS)
        if gap < TAKING_M and offer.hand_was_away:
            return offer.answered(True, "taking")
        return replace(offer, hand_was_away=True) if gap > AWAY_M else offer


def _shown(offer: Offer, cue: Cue, t: float) -> Offer:
    if cue in offer.pending or len(offer.glances) >= PATIENCE:
        return offer
    if offer.pending:
        return replace(offer, glances=(*offer.glances, (*offer.pending, cue)), pending=())
    return replace(offer, pending=(cue,), pending_at=t)


class WeighCues(OfferLeaf, Action):
    """Update the belief that they want it, and the thresholds that it is held against."""

    def act(self) -> Status:
        if (offer := self.board[OFFER]) and not offer.deed:
            t, glances, pending = self.desk.t, offer.glances, offer.pending
            if pending and t - offer.pending_at >= TOGETHER_S:
                glances, pending = (*glances, pending), ()
            watched_s = 0.0 if offer.mentioned_at is None or pending else t - offer.mentioned_at
            over = offer.time_is_up or len(glances) >= PATIENCE or watched_s >= self.desk.config.offers.watch_s
            belief, thresholds = round(self.mind.belief(glances), 4), self.mind.thresholds(glances, over)
            self.board.amend(
                OFFER, glances=glances, pending=pending, belief=belief, thresholds=thresholds, time_is_up=over
            )
        return Status.RUNNING


def is_for_offer(desk: Desk, utterance: Utterance) -> bool:
    """A reply, a murmur or a bystander's words while something is on offer. Other business is for Receive."""
    if not (offer := desk.board[OFFER]):
        return False
    serving = desk.board[SERVING]
    is_bystander = serving is not None and utterance.heard.person not in (None, serving)
    is_reply = utterance.meaning.intent in _REPLIES and not (
        utterance.meaning.host or utterance.meaning.rival.startswith("emergency")
    )
    return is_bystander or is_reply or _asks_for_it(offer, utterance)


def _asks_for_it(offer: Offer, utterance: Utterance) -> bool:
    """As "can I have a map" does, when the site has no topic for it."""
    said, words = utterance.meaning, set(fold(utterance.heard.text).split())
    versions = [fold(name).split() for name in (offer.thing.name, *versions_of(offer.thing.name).values())]
    names = {word for version in versions for word in version[1:] or version if len(word) > 2}
    return said.intent == "topic" and not said.topic and not names.isdisjoint(words)


@condition
def is_there_a_reply(desk: Desk) -> Fact:
    """Words have come for the offer."""
    return Fact("something said", bool(said_to(desk.board, "offer")))


class NoteReply(OfferLeaf, Action):
    """Take a yes or a no; a murmur changes nothing. It fails, so that the next step is taken in the same tick."""

    def act(self) -> Status:
        reply = said_to(self.board, "offer")[0]
        take(self.board, reply)
        intent = reply.meaning.intent
        if self.whom() is not None and reply.heard.person not in (None, self.whom()):
            return Status.FAILURE
        if intent in ("yes", "no", "cancel", "topic"):
            self.board[OFFER] = self.offer.answered(intent in ("yes", "topic"), "word")
            self.board.amend(VISIT, topic=reply.meaning.topic or None)
        elif intent == "repeat":
            self.board.amend(OFFER, time_is_up=True, asked_at=None)
        return Status.FAILURE
