"""What a visitor says during an offer."""

from functools import lru_cache

from py_trees.common import Status

from behaviours.config import Policy
from behaviours.leaves.action import Action
from behaviours.nonverbal.offer import OFFER, OfferLeaf
from behaviours.phrasebook import listed
from behaviours.receiving.listening import Listening
from behaviours.receiving.words import cues
from knowledge.receiving.understanding import Vocabulary
from perception.text import fold


def heard_in(policy: Policy, text: str, thing: str) -> frozenset[str]:
    """The kinds of cue in these words. A later kind takes a word from an earlier, so "thanks" accepts."""
    words = {kind: tuple(cues(policy, kind)) for kind in ("finished", "yes", "no", "unsure", "digits")}
    for kind in "accepting", "declining", "requesting":
        words[kind] = tuple(listed(policy.phrases[f"offer.{kind}"]))
    heard = _vocabulary(tuple(words.items())).understand(text).cues
    names = set(fold(thing).split()) - {fold(word) for kind in ("filler", "link") for word in cues(policy, kind)}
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
        meaning, heard = self.meaning, heard_in(self.desk.policy, self.utterance.heard.text, self.offer.thing.name)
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
