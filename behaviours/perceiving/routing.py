"""The one place that gives each utterance to a branch: an emergency first, then the open question, then the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from py_trees.common import Status

from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY
from behaviours.falls.checking import CASUALTY, is_for_fall
from behaviours.helping.deciding import HELP
from behaviours.helping.giving import is_for_help
from behaviours.imitation.lesson import LESSON, at_the_desk
from behaviours.imitation.teaching import is_for_lesson
from behaviours.leaves.action import Action
from behaviours.leaves.stock import HALTED_BY
from behaviours.nonverbal.cues import is_for_offer
from behaviours.nonverbal.offer import OFFER
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.perceiving.speech import UTTERANCES, VISITOR_SPEAKING, Owner, Utterance, said_to
from behaviours.receiving.form import as_typed
from behaviours.receiving.listening import is_request
from behaviours.receiving.visit import QUESTIONS, VISIT
from knowledge.receiving.names import is_same
from perception.percepts.objects import CodeShown, is_badge_code
from perception.percepts.people import Engagement
from perception.percepts.speech import Asking, Heard, Meaning, VisitorSpeaking

STALE_AFTER_S = 15.0
MOST_WAITING = 8


def open_question(board: Mapping[str, Any]) -> Asking:
    """What the interpreter is told, from the blackboard's values by name."""
    if EMERGENCY.name in board:
        return "opening"
    if CASUALTY.name in board:
        return "confirm"
    visit = board.get(VISIT.name)
    if HELP.name in board or (not visit and at_the_desk(board.get(LESSON.name))):
        return "offer"
    return QUESTIONS[visit.question].asking if visit else "opening"


def is_listening(board: Mapping[str, Any]) -> bool:
    """Whether the robot is in a conversation of any kind."""
    conversations = VISIT.name, EMERGENCY.name, CASUALTY.name, HELP.name
    return any(name in board for name in conversations) or at_the_desk(board.get(LESSON.name))


def is_for_desk(meaning: Meaning, board: Mapping[str, Any]) -> bool:
    """Outside a conversation, other speech is not the desk's business, and is not even recorded."""
    if meaning.is_chatter and all(one.engagement is not Engagement.ENGAGED for one in board.get(PEOPLE.name, ())):
        return False
    is_bare_name = meaning.intent == "check_in" and is_same(meaning.heard.text, meaning.name or meaning.host)
    return meaning.intent in ("emergency", "false_alarm", "why") or (is_request(meaning) and not is_bare_name)


class RouteSpeech(Action):
    """Queue each utterance for the one branch that it is meant for. A code held up to the camera counts as typed."""

    def act(self) -> Status:
        serving = self.board[SERVING]
        for turn in self.desk.received(VisitorSpeaking):
            self.board[VISITOR_SPEAKING] = turn.speaking
        if waiting := self.board[UTTERANCES]:
            self.board[UTTERANCES] = tuple(filter(self._is_current, waiting))
        codes = [shown.code for shown in self.desk.received(CodeShown) if self._is_welcome(shown.code)]
        for meaning in (*self.desk.received(Meaning), *(as_typed(Heard(x, "kiosk", field="code")) for x in codes)):
            utterance = Utterance(meaning.heard, self.desk.t, meaning.heard.person or serving, meaning)
            queue = (*self.board[UTTERANCES], replace(utterance, owner=self._owner(utterance)))
            urgent = [one for one in queue[:-MOST_WAITING] if one.owner == "emergency"]
            self.board[UTTERANCES] = (*urgent, *queue[-MOST_WAITING:])
        return Status.RUNNING

    def _is_welcome(self, code: str) -> bool:
        """The camera also sees the codes of those who stand by, which must not take over someone's errand."""
        visit = self.board[VISIT]
        if visit is None or not (visit.claim.name or visit.claim.code) or visit.is_cleared(self.desk.t):
            return True
        is_for_errand = visit.purpose == "leaving" or not is_badge_code(code)
        return is_for_errand and not visit.confirmed and code != visit.claim.code

    def _is_current(self, utterance: Utterance) -> bool:
        """An answer to a question that has closed must not answer the next."""
        is_open = {"help": self.board[HELP], "offer": self.board[OFFER], "fall": self.board[CASUALTY]}
        return bool(is_open.get(utterance.owner, True)) and self.desk.t - utterance.t < STALE_AFTER_S

    def _owner(self, utterance: Utterance) -> Owner:
        intent = utterance.meaning.intent
        if intent == "why" and self.board[HALTED_BY] is None:
            return "explain"
        if is_for_fall(self.desk, utterance):
            return "fall"
        is_under_way = self.board[EMERGENCY] or self.board[EVACUATION]
        if intent == "emergency" or is_under_way or said_to(self.board, "emergency"):
            return "emergency"
        if is_for_help(self.desk, utterance):
            return "help"
        if is_for_offer(self.desk, utterance):
            return "offer"
        return "lesson" if is_for_lesson(self.desk, utterance) else "visit"
