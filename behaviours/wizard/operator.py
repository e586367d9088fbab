"""What an operator sends, from the console or from a scenario, and taking that in."""

from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY
from behaviours.falls.checking import CASUALTY
from behaviours.leaves.action import Action
from behaviours.leaves.approval import HELD, PROPOSALS, URGENT
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.speech import UTTERANCES, said_to, take
from behaviours.receiving.visit import VISIT
from behaviours.wizard.settings import Direction, Part
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input

MOST_QUEUED = 20
REFUSAL_S = 30.0
"""The operator is then asked again, so that a declined goodbye cannot keep the desk busy for good."""


@dataclass(frozen=True, kw_only=True)
class OperatorInput(Input):
    by: str = ""
    """The operator's account. Empty for a scenario, or a console with no accounts."""


@dataclass(frozen=True)
class Direct(OperatorInput):
    direction: Direction

    def __str__(self) -> str:
        return ", ".join(f"{part} {getattr(self.direction, part)}" for part in self.direction.parts)


@dataclass(frozen=True)
class CutShort(OperatorInput):
    """End every direction, begun or queued."""

    def __str__(self) -> str:
        return "cut short"


@dataclass(frozen=True)
class TakeOver(OperatorInput):
    taken: bool = True

    def __str__(self) -> str:
        return "take over" if self.taken else "hand back"


@dataclass(frozen=True)
class HoldDecisions(OperatorInput):
    """In place of those that were held."""

    decisions: tuple[str, ...]

    def __str__(self) -> str:
        return f"hold {', '.join(self.decisions) or 'nothing'}"


@dataclass(frozen=True)
class Verdict(OperatorInput):
    """It names the proposal that the operator saw, so that it cannot fall on a later one."""

    decision: str
    number: int
    approved: bool

    def __str__(self) -> str:
        return f"{'approve' if self.approved else 'decline'} {self.decision}"


@dataclass(frozen=True)
class Advance(Input):
    """A presenter's key, for the scenario that is waiting. The tree takes no notice of it."""


@dataclass(frozen=True)
class Queued:
    direction: Direction
    left: tuple[Part, ...]
    """What is still to be done."""


DIRECTIONS: Key[tuple[Queued, ...]] = Key("directions", tuple[Queued, ...], (), personal=True)
TAKEN_OVER: Key[bool | None] = Key("taken over", bool | None, None)
"""None until an operator changes what the settings give."""


def is_taken_over(desk: Desk) -> bool:
    taken = desk.board[TAKEN_OVER]
    return desk.config.wizard.take_over if taken is None else taken


@condition
def has_operator_taken_over(desk: Desk) -> Fact:
    """An operator has taken over, and nothing is urgent."""
    return Fact("operator in control", is_taken_over(desk) and not desk.board[URGENT])


@condition
def is_acting_for_itself(desk: Desk) -> Fact:
    """No operator has taken over."""
    return Fact("operator in control", is_taken_over(desk), "is", False)


class HearOperator(Action):
    """Take in directions and verdicts. Directions are dropped in an emergency, and while out of service."""

    def act(self) -> Status:
        board = self.board
        if (urgent := self._is_urgent()) != board[URGENT]:
            board[URGENT] = urgent
        if board[DIRECTIONS] and (urgent or board[HALTED_BY] is not None):
            # A question that has had to wait for the operator must not now come before the emergency.
            take(board, *said_to(board, "explain"))
            board.clear(DIRECTIONS)
        if proposals := board[PROPOSALS]:
            lasting = (one for one in proposals if one.approved is not False or self.desk.t - one.since < REFUSAL_S)
            board[PROPOSALS] = tuple(replace(one, wanted=False) for one in lasting if one.wanted)
        for message in self.desk.received(OperatorInput):
            self._obey(message)
        if is_taken_over(self.desk) and not urgent and board[HALTED_BY] is None:
            take(board, *said_to(board, "explain"), *said_to(board, "visit"))
        return Status.RUNNING

    def _is_urgent(self) -> bool:
        board, visit = self.board, self.board[VISIT]
        return bool(
            board[EMERGENCY]
            or board[EVACUATION]
            or board[CASUALTY]
            or (visit and any(one.intent == "emergency" for one in visit.readings))
            or any(one.meaning.rival.startswith("emergency") for one in board[UTTERANCES])
        )

    def _obey(self, message: OperatorInput) -> None:
        board = self.board
        match message:
            case Direct(direction) if not board[URGENT] and len(board[DIRECTIONS]) < MOST_QUEUED:
                board[DIRECTIONS] += (Queued(direction, direction.parts),)
            case CutShort():
                board.clear(DIRECTIONS)
            case TakeOver(taken):
                board[TAKEN_OVER] = taken
            case HoldDecisions(decisions):
                board[HELD] = decisions
            case Verdict(decision, number, approved):
                board[PROPOSALS] = tuple(
                    replace(one, approved=approved, since=self.desk.t)
                    if (one.decision, one.number, one.approved) == (decision, number, None)
                    else one
                    for one in board[PROPOSALS]
                )
