"""What stands between the world and the inbox for the debugger: made-up visitors and faults, and a pause's wait."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

from behaviours.commands.base import Outcome
from behaviours.commands.robot import Posture, RobotState
from behaviours.emergency.reports import is_urgent
from behaviours.perceiving.robot import StaffStop
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Gesture, People, Person
from perception.percepts.speech import Heard
from trees.engine.interventions import Intervention, Pause, StepOnce
from trees.engine.transcript import Narration

Fault = Literal["lost link", "hot joints", "flat battery", "head touch", "blind camera"]
FIRST_MADE_UP_ID = 1_000_001
MOST_HELD = 40
"""Of each kind of input, during a pause. The newest are kept."""
_SYMPTOMS: dict[Fault, dict[str, Any]] = {
    "lost link": {"linked": False, "detail": "The debugger cut the link."},
    "hot joints": {"hot": True},
    "flat battery": {"battery": 0.0},
    "head touch": {"head_touched": True},
}
_NEVER_HELD = (Heard, Intervention, Narration, Outcome, People, Posture, RobotState, StaffStop)
"""Words pass, since only their meaning shows whether they can wait."""


@dataclass(frozen=True)
class InjectVisitor(Intervention):
    """Add or move a made-up visitor or, with no engagement, take them away."""

    person: int = FIRST_MADE_UP_ID
    engagement: Engagement | None = Engagement.ENGAGED
    distance_m: float = 1.2
    bearing_rad: float = 0.0

    def __str__(self) -> str:
        return f"inject a visitor, {self.engagement} at {self.distance_m} m" if self.engagement else "remove a visitor"


@dataclass(frozen=True)
class InjectGesture(Intervention):
    person: int
    label: str

    def __str__(self) -> str:
        return f"inject {self.label} by person {self.person}"


@dataclass(frozen=True)
class InjectFaults(Intervention):
    """These faults, in place of those injected before. None of them can hide a real one."""

    faults: tuple[Fault, ...]

    def __str__(self) -> str:
        return f"inject {', '.join(self.faults)}" if self.faults else "clear injected faults"


class Injector:
    """The tree and the recording get the same altered inputs, so a replay needs none of this."""

    def __init__(self) -> None:
        self.faults: tuple[Fault, ...] = ()
        self._visitors: dict[int, Person] = {}
        self._robot = RobotState()
        self._held: list[Input] = []

    def sift(self, t: float, inputs: list[Input], paused: bool) -> list[Input]:
        self._robot = next((state for state in reversed(inputs) if isinstance(state, RobotState)), self._robot)
        orders = [message for message in inputs if isinstance(message, Intervention)]
        if not (orders or paused or self.faults or self._visitors):
            return inputs
        inputs = [*inputs, *(made for order in orders for made in self._obey(t, order))]
        if "blind camera" in self.faults:
            inputs = [message for message in inputs if not isinstance(message, People | Gesture)]
        inputs = list(map(self._altered, inputs))
        for order in orders:
            paused = order.held if isinstance(order, Pause) else paused or isinstance(order, StepOnce)
        if paused and not any(isinstance(order, StepOnce) for order in orders):
            passing = [one for one in inputs if isinstance(one, _NEVER_HELD) or is_urgent(one)]
            self._hold([message for message in inputs if message not in passing])
            return passing
        held, self._held = self._held, []
        return held + inputs

    def _obey(self, t: float, order: Intervention) -> list[Input]:
        match order:
            case InjectVisitor(person=id_, engagement=None):
                self._visitors.pop(id_, None)
            case InjectVisitor(person=id_, engagement=Engagement() as engagement, distance_m=far, bearing_rad=bearing):
                head = round(far * math.cos(bearing), 3), round(far * math.sin(bearing), 3), 1.6
                self._visitors[id_] = Person(id_, head, far, bearing, engagement)
            case InjectGesture():
                return [Gesture(order.person, order.label, t - 1.0, t, 0.99, True, {"frame rate": 30.0})]
            case InjectFaults():
                self.faults = order.faults
                return [self._robot]
        return []

    def _altered(self, message: Input) -> Input:
        if isinstance(message, RobotState):
            for fault in self.faults:
                message = replace(message, **_SYMPTOMS.get(fault, {}))
        elif isinstance(message, People) and self._visitors:
            people = sorted((*message.people, *self._visitors.values()), key=lambda person: person.distance_m)
            message = replace(message, people=tuple(people))
        return message

    def _hold(self, messages: list[Input]) -> None:
        self._held += messages
        for kind, count in Counter(map(type, self._held)).items():
            for stale in [message for message in self._held if type(message) is kind][: max(0, count - MOST_HELD)]:
                self._held.remove(stale)
