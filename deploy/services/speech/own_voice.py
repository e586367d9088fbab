"""Keeping the robot's own voice out of what the desk hears."""

import math
from collections import deque
from dataclasses import dataclass

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import Say
from behaviours.perceiving.robot import ROBOT
from deploy.robots.sim.driver import speaking_time_s
from perception.percepts.speech import Heard, OwnVoice
from perception.text import fold
from trees.engine.moment import Moment

ECHO_S = 0.2
SLOW_VOICE = 1.5
"""How much longer than usual a sentence is allowed to take, when the robot cannot say that it has finished."""


def _begun(moment: Moment) -> list[tuple[int, str]]:
    starts = (order for order in moment.orders if isinstance(order, Start))
    return [(order.handle, order.command.text) for order in starts if isinstance(order.command, Say)]


def _goes_on(handle: int, moment: Moment) -> bool:
    return any(hold.handle == handle and not hold.outcome for hold in moment.after.held.values())


class Deafness:
    """When a robot that speaks through its own loudspeaker can be heard. There is nothing to cancel that with."""

    def __init__(self, tail_s: float) -> None:
        """`tail_s` is how long it may go on after it is told to stop."""
        self.voice, self._tail_s = OwnVoice(), tail_s
        self._saying: int | None = None
        self._over_by = 0.0

    def follow(self, moment: Moment) -> bool:
        """Whether `voice` has changed."""
        before = self.voice
        for handle, text in _begun(moment):
            self._saying, self.voice = handle, OwnVoice(math.inf)
            self._over_by = moment.t + SLOW_VOICE * speaking_time_s(text)
        if self._saying is not None and not _goes_on(self._saying, moment):
            self._saying, self.voice = None, OwnVoice(self._quiet_at(moment))
        return self.voice != before

    def _quiet_at(self, moment: Moment) -> float:
        if any(isinstance(one, Outcome) and one.handle == self._saying and one.ok for one in moment.inputs):
            return moment.t + ECHO_S
        # Out of reach it cannot be told to stop, and its microphone has a link of its own that may still work.
        is_linked = moment.after.board.get(ROBOT.name, ROBOT.default).linked
        return moment.t + self._tail_s if is_linked else max(moment.t + self._tail_s, self._over_by)


@dataclass
class _Line:
    handle: int
    words: list[str]
    since: float
    until: float


class OwnWords:
    """What the robot has lately said. An echo canceller lets some through while it settles, or on a busy computer."""

    def __init__(self) -> None:
        self._lines: deque[_Line] = deque(maxlen=8)

    def follow(self, moment: Moment) -> None:
        self._lines += (_Line(handle, fold(text).split(), moment.t, moment.t) for handle, text in _begun(moment))
        if self._lines and _goes_on(self._lines[-1].handle, moment):
            self._lines[-1].until = moment.t

    def is_echo(self, heard: Heard) -> bool:
        """It began while the robot spoke, and repeats its words in order. One word alone may be an early yes or no."""
        words = fold(heard.text).split()
        for line in self._lines if heard.began is not None and len(words) > 1 else ():
            rest = iter(line.words)
            if line.since - ECHO_S <= (heard.began or 0.0) <= line.until and all(word in rest for word in words):
                return True
        return False
