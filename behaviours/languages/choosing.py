"""Which language the visitor is answered in, and for how long."""

from dataclasses import replace

from py_trees.common import Status

from behaviours.desk import LANGUAGE, Desk, LanguageEvidence, VisitorLanguage
from behaviours.emergency.reports import EMERGENCY
from behaviours.explanations.answering import ANSWER, QUESTION
from behaviours.imitation.lesson import LESSON, at_the_desk
from behaviours.leaves.action import Action
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.speech import UTTERANCES
from behaviours.receiving.guests import WAITING
from behaviours.receiving.visit import VISIT
from perception.percepts.speech import Meaning
from perception.text import fold

LINGERS_S = 5.0
"""How long a language holds for someone who has spoken and begun no visit."""
SENTENCE = 3
"""Words, not counting names. It takes so many to change a language that other words have shown."""
SCRAP = 3
"""Letters in the average word."""
_NAMES = ("name", "host", "spelling", "code")
_CLEAR_IN_A_WORD = ("hello", "sign_out", "delivery", "human", "why")


def _evidence(meaning: Meaning) -> tuple[str, LanguageEvidence] | None:
    if meaning.intent == "language":
        return meaning.kind, LanguageEvidence.REQUEST
    is_understood, tokens = meaning.intent != "none", fold(meaning.heard.text).split()
    # A recogniser writes a spelling as scraps, such as "G EO R GI n a", which look like the words of any language.
    is_scraps = meaning.asking in _NAMES and (not is_understood or len("".join(tokens)) < SCRAP * len(tokens))
    if not meaning.language or meaning.spelt or is_scraps:
        return None
    names = fold(f"{meaning.name} {meaning.host} {meaning.company} {meaning.department} {meaning.topic}").split()
    words = [word for word in tokens if word not in names and word.isalpha() and word[1:]]
    if len(words) >= SENTENCE:
        return meaning.language, LanguageEvidence.SENTENCE if is_understood else LanguageEvidence.WORDS
    is_clear = (is_understood and len(words) > 1) or meaning.intent in _CLEAR_IN_A_WORD
    return (meaning.language, LanguageEvidence.WORDS) if is_clear else None


class FollowTheLanguage(Action):
    """Take up the language that the visitor speaks or asks for, and go back to the site's first when they have gone."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        for code in desk.config.spoken:
            desk.config.in_language(code).phrase("language.unknown", time="0:00")  # Loads Babel's data before a tick.

    def act(self) -> Status:
        if held := self.board[LANGUAGE]:
            self.board[LANGUAGE] = self._kept(held)
        elif (code := self._known()) in self.desk.config.translations:
            self.board[LANGUAGE] = VisitorLanguage(code, LanguageEvidence.SENTENCE)
        for meaning in self.desk.received(Meaning):
            self._follow(meaning)
        if self.board[EMERGENCY] and (held := self.board[LANGUAGE]):
            self.board.amend(EMERGENCY, language=held.code)
        return Status.RUNNING

    def _known(self) -> str:
        """That of an emergency from before a restart, or of a waiting guest who has come back to the desk."""
        if emergency := self.board[EMERGENCY]:
            return emergency.language
        if (person := self.board[SERVING]) is None:
            return ""
        return next((guest.language for guest in self.board[WAITING] if guest.person == person), "")

    def _kept(self, held: VisitorLanguage) -> VisitorLanguage | None:
        board, visit = self.board, self.board[VISIT]
        if board[EMERGENCY]:
            return replace(held, until=0.0)
        if held.code not in self.desk.config.spoken:
            return None
        if held.visit is not None:
            return held if visit and visit.began_at == held.visit else None
        if visit:
            return replace(held, visit=visit.began_at)
        is_busy = any((board[UTTERANCES], board[QUESTION], board[ANSWER], at_the_desk(board[LESSON])))
        return held if is_busy or self.desk.t < held.until else None

    def _follow(self, meaning: Meaning) -> None:
        config, held, visit = self.desk.config, self.board[LANGUAGE], self.board[VISIT]
        if meaning.intent == "emergency" and meaning.language in (*config.spoken, *config.translations):
            # Whoever reports one may not be the visitor, and has to understand the advice.
            code, evidence = meaning.language, LanguageEvidence.SENTENCE
        elif meaning.intent == "finished" and visit is None:
            return  # A parting word must not choose the next visitor's language.
        elif len({meaning.heard.person, self.board[SERVING]} - {None}) > 1:
            return  # Nor may someone in the queue choose this one's.
        elif (found := _evidence(meaning)) and found[0] in config.spoken:
            code, evidence = found
            if held and evidence < max(held.evidence, LanguageEvidence.SENTENCE):
                code, evidence = held.code, held.evidence
        else:
            return
        began_at = visit.began_at if visit else None
        self.board[LANGUAGE] = VisitorLanguage(code, evidence, self.desk.t + LINGERS_S, began_at)
