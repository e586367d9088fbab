"""Noticing a blow, telling staff, and keeping still until things settle."""

from collections.abc import Iterator

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import Alert
from behaviours.commands.robot import Freeze
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition, first_holding
from behaviours.leaves.stock import Speak, TellStaff
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import SERVING
from knowledge.explanations.answers import Voice, figures
from knowledge.explanations.movements import account, label_of
from knowledge.explanations.vocabulary import vocabulary
from knowledge.gestures import ontology
from knowledge.reasons.facts import Fact
from perception.percepts.people import Gesture

KEEPING_STILL = Key("keeping still", bool, False)
REASSURED = Key("reassured", bool, False)


def _blows(desk: Desk) -> Iterator[tuple[Gesture, Facts]]:
    for seen in desk.board[GESTURES]:
        yield seen.gesture, (label_of(seen.gesture), *ontology.facts(seen.gesture, desk.config.ontology))


class IsThereAggression(Condition):
    """S1 is sure that a recent gesture was a blow, and S2 measured nothing against it."""

    def check(self) -> bool:
        if not self.board[GESTURES]:
            return self.holds(Fact("gestures seen", 0, "at least", 1))
        return any(self.holds(*facts) for _, facts in _blows(self.desk))


class AlertStaff(TellStaff):
    """Raise one silent alert for the incident, with what was seen."""

    def whom(self) -> int | None:
        return blow.person if (blow := first_holding(self.desk, _blows(self.desk))) else None

    def alert(self) -> Alert:
        blow = first_holding(self.desk, _blows(self.desk))
        assert blow
        confidence = next(fact for fact in ontology.facts(blow, self.desk.config.ontology) if fact.name == "confidence")
        seen = f"I am {figures(confidence)[0]} sure of a movement by person {blow.person}."
        reason = account(Voice(vocabulary(), self.desk.config.ontology), blow, alarmed=True)
        return Alert(self.desk.phrase("calm.alert"), f"{seen} {reason} {self.desk.phrase('calm.advice')}", urgent=True)


class KeepStill(Action):
    """Hold every joint where it is."""

    decision = "keep still"
    stills = True

    def act(self) -> Status:
        self.board[KEEPING_STILL] = True
        return self.keep(Freeze())

    def end(self) -> None:
        self.board.clear(KEEPING_STILL, REASSURED)


@condition
def is_serving_someone(desk: Desk) -> Fact:
    """The robot speaks only to the visitor that it is serving, since words from it could provoke anyone else."""
    return Fact("serving someone", desk.board[SERVING] is not None)


@condition
def is_reassurance_due(desk: Desk) -> Fact:
    """The visitor has not yet been told that the robot is pausing."""
    return Fact("already reassured", desk.board[REASSURED], "is", False)


class SpeakCalmly(Speak):
    """Say once that the robot is pausing, and accuse nobody."""

    decision = "speak calmly"
    gives_way = False

    def begin(self) -> None:
        self.board[REASSURED] = True

    def words(self) -> str:
        return self.desk.phrase("calm.pause")
