"""Showing the robot's own state, in the cues by which this site's people show theirs."""

from dataclasses import dataclass, replace
from typing import Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import BODY, Ability, Light, Perform
from behaviours.desk import Desk
from behaviours.helping.things import HANDS
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition
from behaviours.nonverbal.offer import OfferLeaf
from behaviours.nonverbal.opening import BADGE
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.greeting import newcomers
from behaviours.receiving.visit import VISIT
from knowledge.reasons.facts import Fact
from perception.percepts.people import Cue, Engagement

State = Literal["ready", "busy", "wanting the badge"]
SIGNALS: dict[Cue, tuple[Ability, Light | Perform]] = {
    "smile": (Ability.LIGHT, Light(0x30D060)),
    "frown": (Ability.LIGHT, Light(0xFF9000)),
    "nod": (Ability.LOOK, Perform("nod")),
    "head shake": (Ability.LOOK, Perform("shake head")),
    "look away": (Ability.LOOK, Perform("look away")),
    "lean in": (Ability.GESTURE, Perform("lean in")),
    "lean away": (Ability.GESTURE, Perform("lean away")),
}
LIGHT_S, GAP_S = 0.8, 0.3


@dataclass(frozen=True)
class CueRun:
    state: State
    signals: tuple[Cue, ...]
    shown: int = 0
    next_at: float = 0.0


SHOWING: Key[CueRun | None] = Key("showing", CueRun | None, None)


@condition
def is_showing_on(desk: Desk) -> Fact:
    """The site has asked for it."""
    return Fact("showing my state allowed", desk.config.offers.show_state)


@condition
def is_busy_for_someone(desk: Desk) -> Facts:
    """One person is being served, and another is waiting."""
    waiting = bool(newcomers(desk, Engagement.ENGAGED))
    return (Fact("serving someone", desk.board[VISIT] is not None), Fact("someone else waiting", waiting))


class IsReadyForSomeone(Condition):
    """Someone is coming up, and nothing else has the robot's attention."""

    def check(self) -> bool:
        held = (hold.parts for node, hold in self.desk.arbiter.held.items() if node < self.index)
        occupied = self.board[VISIT] is not None or any(part in BODY or part == "voice" for p in held for part in p)
        coming = bool(newcomers(self.desk, Engagement.APPROACHING))
        return self.holds(Fact("someone coming up", coming), Fact("occupied", occupied, "is", False))


@condition
def is_badge_awaited(desk: Desk) -> Fact:
    """The visitor has been asked for it."""
    return Fact("badge asked for", desk.board[BADGE] == "asked")


class Show(OfferLeaf, Action):
    """Once, the shortest run of signals that would convince the robot if it were the observer.

    The run stops when the state does, and waits while a hand is over the desk. Being busy is shown by the eyes alone,
    since the visitor being served would take a shake of the head to be meant for them.
    """

    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk, f"Show {state}")
        self.state, self.decision = state, f"signal {state}"

    def whom(self) -> int | None:
        if self.state == "wanting the badge":
            return super().whom()
        level = Engagement.ENGAGED if self.state == "busy" else Engagement.APPROACHING
        return next(iter(newcomers(self.desk, level)), None)

    def begin(self) -> None:
        able = {*self.board[ROBOT].abilities} - ({Ability.LOOK, Ability.GESTURE} if self.state == "busy" else set())
        repertoire = [cue for cue, (ability, _) in SIGNALS.items() if ability in able]
        self.board[SHOWING] = CueRun(self.state, self.mind.signals(self.state != "busy", repertoire))

    def act(self) -> Status:
        run, t = self.board[SHOWING], self.desk.t
        if run and run.shown < len(run.signals) and t >= run.next_at and (self.hold or not self.board[HANDS]):
            _, command = SIGNALS[run.signals[run.shown]]
            status = self.run(command)
            if status is not Status.RUNNING or (
                isinstance(command, Light) and self.hold and t - self.hold.since >= LIGHT_S
            ):
                self.desk.arbiter.release(self.index)
                self.board[SHOWING] = replace(run, shown=run.shown + 1, next_at=t + GAP_S)
        return Status.RUNNING

    def end(self) -> None:
        if (run := self.board[SHOWING]) and run.state == self.state:
            self.board.clear(SHOWING)
