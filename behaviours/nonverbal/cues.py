"""Bringing cues, words, a reaching hand and staff's verdicts to the offer, and weighing them."""

import math
from dataclasses import replace
from functools import lru_cache

from py_trees.common import Status

from behaviours.config import TreeConfig, listed
from behaviours.leaves.action import Action
from behaviours.leaves.stock import HALTED_BY
from behaviours.nonverbal.offer import LAST_OFFER, OFFER, OFFERED, READABLE, Offer, OfferLeaf, OfferVerdict
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.listening import Listening
from behaviours.receiving.screen import cues
from behaviours.receiving.visit import VISIT
from knowledge.nonverbal.mind import PATIENCE
from knowledge.receiving.understanding import Vocabulary
from perception.percepts.people import JOINTS, Cue, Cues
from perception.text import fold

TOGETHER_S = 1.0
"""A cue that follows another within this time is read beside it."""
TAKING_M, AWAY_M = 0.18, 0.3
"""From a wrist to the thing. A hand that has lain beside it all along is taking nothing."""
LOOK_ALIKES = ("bowing", "handshaking")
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
            belief, thresholds = round(self.mind.belief(glances), 4), self.mind.thresholds(len(glances), over)
            self.board.amend(
                OFFER, glances=glances, pending=pending, belief=belief, thresholds=thresholds, time_is_up=over
            )
        return Status.RUNNING


def heard_in(config: TreeConfig, text: str, thing: str) -> frozenset[str]:
    """The kinds of cue in these words. A later kind takes a word from an earlier, so "thanks" accepts."""
    words = {kind: tuple(cues(config, kind)) for kind in ("finished", "yes", "no", "unsure", "digits")}
    for kind in "accepting", "declining", "requesting":
        words[kind] = tuple(listed(config.phrases[f"offer.{kind}"]))
    heard = _vocabulary(tuple(words.items())).understand(text).cues
    names = set(fold(thing).split()) - {fold(word) for kind in ("filler", "link") for word in cues(config, kind)}
    return heard | {"accepting"} if "requesting" in heard and names & set(fold(text).split()) else heard


@lru_cache(2)
def _vocabulary(words: tuple[tuple[str, tuple[str, ...]], ...]) -> Vocabulary:
    return Vocabulary(dict(words), {})


class NoteReply(OfferLeaf, Listening, Action):
    """Take a yes or a no. Other business ends the offer and is left for Receive; a murmur changes nothing.

    It fails unless it has ended the offer, so that the next step is taken in the same tick.
    """

    def act(self) -> Status:
        if self.whom() is not None and self.utterance.heard.person not in (None, self.whom()):
            return self._let_go()
        meaning, heard = self.meaning, heard_in(self.desk.config, self.utterance.heard.text, self.offer.thing.name)
        asks = meaning.topic or meaning.purpose or meaning.host or meaning.code or "my_room" in meaning.cues
        moves_on = bool(asks) or "finished" in heard
        if heard & {"no", "declining"}:
            self.board[OFFER] = self.offer.answered(False, "word")
        # The "please" of "the lift, please" and the "thanks" of "that's all, thanks" accept nothing.
        elif "unsure" not in heard and ("yes" in heard or ("accepting" in heard and not moves_on)):
            self.board[OFFER] = self.offer.answered(True, "word")
            if self.offer.deed != "give" or self.offer.done_at is None:
                # The rest of what they said waits until they have been given it.
                return Status.FAILURE if moves_on else self._let_go()
        elif "repeat" in meaning.cues:
            self.board.amend(OFFER, time_is_up=True, asked_at=None)
        else:
            moves_on |= meaning.topic is not None
        if not moves_on:
            return self._let_go()
        self.close_offer()
        return Status.SUCCESS

    def _let_go(self) -> Status:
        self.take()
        return Status.FAILURE
