"""Someone is down: ask if they are all right, and report an emergency unless they say so."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Board, Key
from behaviours.desk import Desk
from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY, AllClear, Quote, open_emergency
from behaviours.emergency.responding import Announce
from behaviours.falls.answers import Answer, is_only_reassurance, judge
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Facts, condition
from behaviours.perceiving.people import PEOPLE
from behaviours.perceiving.speech import Utterance, said_to, take
from knowledge.reasons.facts import Fact
from perception.people.falls import STAYS_DOWN_S
from perception.percepts.people import Fall

TIMES_ASKED = 2
LONGEST_QUESTION_S = 10.0
"""A voice that hangs must not hold the alert back."""
ASK_AFRESH_AFTER_S = 120.0
"""Someone who said that they were all right, and is still seen to be down this much later, is asked once more."""


@dataclass(frozen=True)
class Casualty:
    fall: Fall
    since: float
    """When the desk took it up, last began to ask, or last finished asking."""
    asked: int = 0
    is_asking: bool = False
    answer: Answer | None = None
    words: str = ""
    asked_afresh: bool = False


CASUALTY: Key[Casualty | None] = Key("casualty", Casualty | None, None, personal=True)
"""Whoever is being asked."""
ALSO_DOWN: Key[tuple[Casualty, ...]] = Key("also down", tuple[Casualty, ...], (), personal=True)
"""Those whose turn comes later, not before their `since`."""


def is_for_fall(desk: Desk, utterance: Utterance) -> bool:
    """All that is said while the question is open, but for the report of an emergency."""
    if not desk.board[CASUALTY] or desk.board[EMERGENCY] or desk.board[EVACUATION]:
        return False
    return utterance.meaning.intent != "emergency" or is_only_reassurance(utterance.heard.text, desk.config)


def _keep_only(board: Board, wanted: list[Casualty]) -> None:
    board[ALSO_DOWN] = tuple(one for one in board[ALSO_DOWN] if one in wanted)
    if board[CASUALTY] not in wanted:
        board.clear(CASUALTY)


class NoticeFalls(Action):
    """Note who is down, who has got up, and what they answer."""

    def act(self) -> Status:
        for message in self.desk.received(AllClear, Fall):
            if isinstance(message, AllClear):
                self.board.clear(CASUALTY, ALSO_DOWN)
            elif isinstance(message, Fall):
                self._note(message)
        if self.board[ALSO_DOWN] and not self.board[CASUALTY]:
            self._take_up_the_next()
        if self.board[CASUALTY]:
            for utterance in said_to(self.board, "fall"):
                take(self.board, utterance)
                self._hear(utterance)
        return Status.RUNNING

    def _note(self, fall: Fall) -> None:
        known = [one for one in (self.board[CASUALTY], *self.board[ALSO_DOWN]) if one]
        # To get up does not take a request for help back.
        _keep_only(self.board, [one for one in known if one.fall.person != fall.person or one.answer == "needs help"])
        if not fall.risen:
            self.board[ALSO_DOWN] += (Casualty(fall, self.desk.t),)

    def _take_up_the_next(self) -> None:
        if due := next((one for one in self.board[ALSO_DOWN] if one.since <= self.desk.t), None):
            self.board[ALSO_DOWN] = tuple(one for one in self.board[ALSO_DOWN] if one is not due)
            if not due.asked_afresh or any(person.id == due.fall.person for person in self.board[PEOPLE]):
                self.board[CASUALTY] = replace(due, since=self.desk.t)

    def _hear(self, utterance: Utterance) -> None:
        casualty, heard = self.board.present(CASUALTY), utterance.heard
        answer = judge(utterance.meaning, self.desk.config)
        # A yes to some earlier question, or from someone who is seen to be another, is not theirs.
        not_theirs = not casualty.asked or heard.person not in (None, casualty.fall.person)
        if casualty.answer != "needs help" and (answer == "needs help" or not not_theirs):
            self.board.amend(CASUALTY, answer=answer, words=heard.text)


@condition
def is_someone_down(desk: Desk) -> Facts:
    """Someone has fallen, dropped out of sight or been found lying, has stayed down, and has yet to be dealt with."""
    if (casualty := desk.board[CASUALTY]) is None:
        return (Fact("someone is down", False),)
    fall = casualty.fall
    sign = {"fell": "seen to fall", "vanished": "dropped out of sight", "found lying": "found lying"}[fall.seen]
    # A recording that ends sooner is reported as it stands.
    waited = Fact("time down", fall.down_s, "at least", min(STAYS_DOWN_S[fall.seen], fall.down_s), "s", fall.person)
    return Fact(sign, True, person=fall.person), Fact("someone is down", True), waited


@condition
def has_asked_for_help(desk: Desk) -> Fact:
    """They said no, or spoke of pain or of help."""
    return Fact("said that they need help", desk.board.present(CASUALTY).answer == "needs help")


@condition
def is_there_no_time_to_ask(desk: Desk) -> Fact:
    """An emergency or an evacuation is under way, and has the voice."""
    return Fact("emergency under way", bool(desk.board[EMERGENCY] or desk.board[EVACUATION]))


@condition
def has_said_all_right(desk: Desk) -> Fact:
    """They said so in plain words."""
    return Fact("said that they are all right", desk.board.present(CASUALTY).answer == "all right")


def _silence(desk: Desk) -> Fact:
    casualty = desk.board.present(CASUALTY)
    wait_s = desk.config.emergency.fall_answer_s + LONGEST_QUESTION_S * casualty.is_asking
    return Fact("wait for their answer", round(desk.t - casualty.since, 1), "at least", wait_s, "s")


@condition
def is_there_no_answer(desk: Desk) -> Facts:
    """They have been asked twice, and have not said that they are all right."""
    casualty = desk.board.present(CASUALTY)
    return (
        _silence(desk),
        Fact("said that they are all right", casualty.answer == "all right", "is", False),
        Fact("times asked if all right", casualty.asked, "at least", TIMES_ASKED),
    )


@condition
def is_question_due(desk: Desk) -> Fact:
    """They have not been asked, or not since words that were unclear, or have been silent for too long."""
    casualty = desk.board.present(CASUALTY)
    if casualty.asked == 0 or (casualty.answer == "unclear" and casualty.asked < TIMES_ASKED):
        return Fact("clear answer given", False, "is", False)
    return _silence(desk)


class _ToCasualty(Announce):
    def whom(self) -> int | None:
        return self.board.present(CASUALTY).fall.person


class AskIfAllRight(_ToCasualty):
    """Ask, and the second time say what silence will lead to."""

    decision = "ask if all right"

    def begin(self) -> None:
        asked = self.board.present(CASUALTY).asked + 1
        self.board.amend(CASUALTY, asked=asked, is_asking=True, since=self.desk.t, answer=None)

    def words(self) -> str:
        return question(self.board.present(CASUALTY), self.desk.phrase)

    def act(self) -> Status:
        status = Status.SUCCESS if self.elapsed_s >= LONGEST_QUESTION_S else super().act()
        if status is Status.SUCCESS:
            self.board.amend(CASUALTY, is_asking=False, since=self.desk.t)
        return status


def question(casualty: Casualty, phrase: Callable[[str], str]) -> str:
    return phrase("fall.ask_again" if casualty.asked > 1 else "fall.ask")


class TakeTheirWord(_ToCasualty):
    """Say that help is there for the asking, and go back to work."""

    decision = "take their word"

    def words(self) -> str:
        return self.desk.phrase("fall.glad")

    def act(self) -> Status:
        status = Status.SUCCESS if self.elapsed_s >= LONGEST_QUESTION_S else super().act()
        if status is Status.SUCCESS:
            casualty = self.board.present(CASUALTY)
            if not casualty.asked_afresh:
                later = Casualty(casualty.fall, self.desk.t + ASK_AFRESH_AFTER_S, asked_afresh=True)
                self.board[ALSO_DOWN] += (later,)
            self.board.clear(CASUALTY)
        return status


class ReportTheFall(Action):
    """Open a medical emergency, with what the camera saw and what was answered."""

    decision = "report a fall"

    def whom(self) -> int | None:
        return self.board.present(CASUALTY).fall.person

    def act(self) -> Status:
        casualty, phrase = self.board.present(CASUALTY), self.desk.config.phrase
        lines = [phrase(f"fall_alert.{casualty.fall.seen.replace(' ', '_')}")]
        if casualty.words:
            lines.append(phrase("fall_alert.bad_answer", words=casualty.words))
        elif casualty.asked >= TIMES_ASKED:
            lines.append(phrase("fall_alert.no_answer"))
        open_emergency(self.desk, "medical", Quote(self.desk.now, " ".join(lines), seen=True))
        self.board.clear(CASUALTY)
        return Status.SUCCESS
