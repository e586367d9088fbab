"""A trial of a user study: one participant, one condition, and learning held or set aside."""

import re
from dataclasses import dataclass
from typing import Any

from py_trees.common import Status

from behaviours.board import FROZEN, Key
from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY, REPORT
from behaviours.leaves.action import Action
from behaviours.motion.moving import METHOD, MoveBy
from behaviours.perceiving.robot import STOPPED
from knowledge.motion.methods import Method
from perception.percepts.base import Input


@dataclass(frozen=True)
class StartTrial(Input):
    """It ends any trial under way."""

    participant: str
    condition: Method
    freeze: bool = False
    """Nothing is learned during the trial."""
    reset: bool = False
    """The trial starts with nothing learned. What was known comes back at its end, in place of what it taught."""
    label: str = ""
    """The condition's name in an experiment, where it may be more than a method."""
    number: int = 0
    """Which of the participant's trials it is in an experiment, from 1."""

    @property
    def name(self) -> str:
        return self.label or self.condition

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\W_][\w-]{0,31}", self.participant):
            raise ValueError("a participant id is up to 32 letters, digits and hyphens, such as P07")
        if self.label and not (self.label[0].isalnum() and self.label.isprintable()):
            raise ValueError("a condition's label is one line that begins with a letter or a digit")


@dataclass(frozen=True)
class EndTrial(Input):
    pass


@dataclass(frozen=True)
class Trial:
    plan: StartTrial
    began: float
    method_before: Method | None


TRIAL: Key[Trial | None] = Key("trial", Trial | None, None, personal=True)
SET_ASIDE: Key[dict[str, Any] | None] = Key("learning set aside", dict[str, Any] | None, None)
"""What was known before a trial that reset it. Meanwhile the site's memory keeps that too."""


def learned() -> list[Key[Any]]:
    """What any faculty keeps. The stop button and emergencies are kept too, but no trial may touch them."""
    return [key for key in Key.named.values() if key.kept and key not in (STOPPED, REPORT, EMERGENCY, EVACUATION)]


class RunTrials(Action):
    """Start and end trials, and switch the method of motion, as staff ask."""

    def act(self) -> Status:
        for message in self.desk.inbox:
            if isinstance(message, MoveBy):
                self.board[METHOD] = message.method
            elif isinstance(message, StartTrial | EndTrial):
                self._end()
                if isinstance(message, StartTrial):
                    self._start(message)
        return Status.RUNNING

    def _start(self, plan: StartTrial) -> None:
        self.board[TRIAL], self.board[METHOD] = Trial(plan, self.desk.t, self.board[METHOD]), plan.condition
        if plan.reset:
            self.board[SET_ASIDE] = {key.name: key.dump(self.board[key]) for key in learned()}
            self.board.clear(*learned())
        if plan.freeze:
            self.board[FROZEN] = tuple(sorted(key.name for key in learned()))

    def _end(self) -> None:
        if trial := self.board[TRIAL]:
            self.board.clear(FROZEN)
            for name, plain in (self.board[SET_ASIDE] or {}).items():
                self.board[Key.named[name]] = Key.named[name].load(plain)
            self.board[METHOD] = trial.method_before
            self.board.clear(TRIAL, SET_ASIDE)
