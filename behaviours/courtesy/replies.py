"""Answering a friendly gesture with whatever Act leaves free."""

from collections.abc import Iterator
from dataclasses import dataclass

from py_trees.common import Status

from behaviours.aggression.calming import KEEPING_STILL
from behaviours.board import Key
from behaviours.commands.robot import Perform
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition, first_holding
from behaviours.leaves.stock import Speak
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import SERVING, VISITORS
from knowledge.explanations.movements import label_of
from knowledge.reasons.facts import Fact
from perception.gestures.company import THE_DESK
from perception.percepts.people import Engagement

LEAST_CONFIDENCE, LEAST_FOR_A_HANDSHAKE = 0.6, 0.8
"""From the front, talking with the hands looks much like a handshake."""
AGAIN_AFTER_S = 8.0
"""So that robot and visitor do not bow to each other for ever."""
TOO_LATE_S = 4.0
"""A courtesy that has waited this long for an arm or the voice is dropped."""


@dataclass(frozen=True)
class Courtesy:
    person: int
    label: str
    t: float


RETURNED: Key[tuple[Courtesy, ...]] = Key("courtesies", tuple[Courtesy, ...], (), personal=True)
"""The gestures taken up lately, newest first."""


class ForgetCourtesies(Action):
    """Drop those that were long enough ago to be returned again."""

    def act(self) -> Status:
        self.board[RETURNED] = tuple(one for one in self.board[RETURNED] if self.desk.t - one.t < AGAIN_AFTER_S)
        return Status.RUNNING


@condition
def is_all_calm(desk: Desk) -> Fact:
    """Calm is not keeping the robot still."""
    return Fact("keeping still", desk.board[KEEPING_STILL], "is", False)


def _candidates(desk: Desk, label: str) -> Iterator[tuple[int, Facts]]:
    returned, visitors = desk.board[RETURNED], desk.board[VISITORS]
    gestures = [seen.gesture for seen in desk.board[GESTURES]]
    least = LEAST_FOR_A_HANDSHAKE if label == "handshaking" else LEAST_CONFIDENCE
    for gesture in [one for one in gestures if one.label == label] or gestures:
        id_ = gesture.person
        engaged = id_ in visitors and visitors[id_].person.engagement is Engagement.ENGAGED
        answered = any((one.person, one.label) == (id_, label) for one in returned)
        addressee = gesture.qualities.get("addressee")
        facts = (
            label_of(gesture, label),
            Fact("confidence", gesture.confidence, "at least", least, person=id_),
            Fact("at the desk", engaged or id_ == desk.board[SERVING], person=id_),
            *([] if addressee is None else [Fact("meant for me", addressee == THE_DESK, person=id_)]),
            Fact("already answered", answered, "is", False, person=id_),
            *(desk.config.ontology.contradictions(label, gesture) if gesture.label == label else ()),
        )
        yield id_, facts


class IsGestureMade(Condition):
    """Someone who is being served, or is facing the robot, has just made this gesture to it, and S2 agrees."""

    def __init__(self, desk: Desk, label: str) -> None:
        super().__init__(desk, f"Is someone {label}")
        self.label = label

    def check(self) -> bool:
        if not self.board[GESTURES]:
            return self.holds(Fact("gestures seen", 0, "at least", 1))
        return any(self.holds(*facts) for _, facts in _candidates(self.desk, self.label))


class NoteGesture(Action):
    """Remember who made it, so that it is answered once."""

    def __init__(self, desk: Desk, label: str) -> None:
        super().__init__(desk, f"Note the {label}")
        self.label = label

    def act(self) -> Status:
        if (person := first_holding(self.desk, _candidates(self.desk, self.label))) is not None:
            self.board[RETURNED] = (Courtesy(person, self.label, self.desk.t), *self.board[RETURNED])
        return Status.SUCCESS


class Reply(Action):
    def whom(self) -> int | None:
        return next((one.person for one in self.board[RETURNED]), None)

    def is_too_late(self) -> bool:
        return self.hold is None and self.elapsed_s > TOO_LATE_S


class ReplyInKind(Reply):
    """Make the answering gesture, once its joints are free."""

    def __init__(self, desk: Desk, decision: str, command: Perform) -> None:
        super().__init__(desk, decision.capitalize())
        self.decision, self.command = decision, command

    def act(self) -> Status:
        return Status.RUNNING if not self.is_too_late() and self.run(self.command) is Status.RUNNING else Status.SUCCESS


class ReplyInWords(Reply, Speak):
    """Say a few words, once the voice is free."""

    def __init__(self, desk: Desk, decision: str, phrase: str) -> None:
        super().__init__(desk, decision.capitalize())
        self.decision, self.phrase = decision, phrase

    def words(self) -> str:
        return self.desk.phrase(self.phrase)

    def act(self) -> Status:
        return Status.SUCCESS if self.is_too_late() else Speak.act(self)
