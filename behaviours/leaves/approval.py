"""Decisions that wait for an operator's approval before their action starts."""

from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.desk import Desk
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check, TreeSpec

NEVER_HELD = frozenset({
    *("keep still", "tell staff", "speak calmly", "report trouble", "call a human"),
    # Words that may mean an emergency pass through these, and an evacuation's announcement waits for an explanation.
    *("open visit", "note answer", "ask what was meant", "serve another screen", "explain"),
    *("say for the operator", "gesture for the operator", "look for the operator", "point for the operator"),
})  # fmt: skip
"""Besides those of vital nodes."""


@dataclass(frozen=True)
class Proposal:
    number: int
    """The tick in which it was made."""
    decision: str
    node: int
    person: int | None
    since: float
    approved: bool | None = None
    wanted: bool = True
    """Its action has asked since the last round of `HearOperator`, which drops it otherwise."""


HELD: Key[tuple[str, ...] | None] = Key("held decisions", tuple[str, ...] | None, None)
"""None until an operator changes what the settings give."""
PROPOSALS: Key[tuple[Proposal, ...]] = Key("proposals", tuple[Proposal, ...], (), personal=True)
URGENT = Key("urgent matter", bool, False)
"""There is or may be an emergency, so nothing waits for the operator."""


def holdable(spec: TreeSpec) -> list[str]:
    vital = {node.decision for node in spec if node.vital}
    return sorted({node.decision for node in spec if node.decision} - vital - NEVER_HELD)


def held_decisions(desk: Desk) -> tuple[str, ...]:
    """Nothing is held at the kiosk's further screens, where there is no robot."""
    held = desk.board[HELD] if desk.has_robot else ()
    return desk.config.wizard.hold if held is None else held


def is_held(desk: Desk, node: int, decision: str) -> bool:
    # A rank below zero is that of a vital leaf, or of one that keeps the robot still.
    return decision in held_decisions(desk) and decision not in NEVER_HELD and desk.arbiter.ranks[node] >= 0


def propose(desk: Desk, node: int, decision: str, grounds: tuple[Check, ...]) -> tuple[Status, Check]:
    """SUCCESS once it is approved, and FAILURE if it is declined or might stand in the way of an emergency."""
    board = desk.board
    person = next((fact.person for check in grounds for fact in check.facts if fact.person is not None), None)
    known = (one for one in board[PROPOSALS] if (one.node, one.person) == (node, person))
    proposal = next(known, None) or Proposal(desk.tick, decision, node, person, desk.t)
    # An approval is good for one start.
    renewed = replace(proposal, wanted=not proposal.approved)
    board[PROPOSALS] = tuple(sorted({*board[PROPOSALS]} - {proposal} | {renewed}, key=lambda p: (p.number, p.node)))
    verdict = {None: "awaited", True: "given", False: "refused"}[proposal.approved]
    check = Check(node, desk.tick, (Fact("operator's approval", verdict, "is", "given", person=person),))
    if check not in desk.checks:
        desk.checks.append(check)
    if proposal.approved:
        return Status.SUCCESS, check
    return Status.RUNNING if proposal.approved is None and not board[URGENT] else Status.FAILURE, check
