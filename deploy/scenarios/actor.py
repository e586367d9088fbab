"""One script being played, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from behaviours.perceiving.robot import StaffStop
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.scenarios.events import Event, complaint
from deploy.scenarios.handling import Handling
from deploy.scenarios.script import HANDLING, Expectation, Step, Visitor, input_from
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from trees.engine.transcript import Narration

if TYPE_CHECKING:
    from deploy.scenarios.things import DeskTop

PAUSE_S = 0.6
"""Between the robot's last word and a visitor's reply."""


@dataclass
class Scene:
    """What the actors share."""

    t: float = 0.0
    stage: Stage = field(default_factory=Stage)
    events: list[Event] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    spoke_at: float = -PAUSE_S
    """When the robot was last speaking."""
    desk: "DeskTop | None" = None
    """None in a scenario without things."""


class Actor:
    """A visitor or, with no body, the staff. `play` yields whenever it has to wait for another tick."""

    def __init__(self, scene: Scene, name: str | None) -> None:
        self.scene, self.name = scene, name
        self.puppet: Puppet | None = None
        self.person: int | None = None
        """The id that the desk knows them by."""
        self._read = {"expect": 0, "hear": 0}

    def visit(self, number: int, visitor: Visitor) -> Iterator[None]:
        yield from self._wait(visitor.arrives)
        self._door, self._reaches_to = visitor.enters_at, visitor.reaches_to
        self.puppet = Puppet(number, self._door, height=visitor.height, skin=visitor.skin, shirt=visitor.shirt)
        self._read = dict.fromkeys(self._read, len(self.scene.events))
        yield from self.play(visitor.steps)

    def play(self, steps: tuple[Step, ...]) -> Iterator[None]:
        for step in steps:
            if step.caption:
                self.scene.inputs.append(Narration(step.caption))
            yield from self._step(step)
            while self.puppet and self.puppet.busy(self.scene.t):
                yield

    def _step(self, step: Step) -> Iterator[None]:
        scene, value = self.scene, getattr(step, step.verb)
        match step.verb:
            case "wait":
                yield from self._wait(value)
            case "expect":
                yield from self._await(step, Expectation(action=value))
            case "hear":
                yield from self._await(step, Expectation(said=value))
            case "say":
                while not step.interrupt and scene.t - scene.spoke_at < PAUSE_S:
                    yield
                self._read = dict.fromkeys(self._read, len(scene.events))
                scene.inputs.append(Heard(value, "scripted", person=self.person))
                yield from self._wait(0.2)
            case "stop":
                scene.inputs.append(StaffStop(value))
            case "send":
                scene.inputs.append(input_from(value))
            case "touch_head":
                scene.stage = replace(scene.stage, head_touched=value)
            case "battery" | "hot" | "light":
                scene.stage = replace(scene.stage, **{step.verb: value})
            case "put" if scene.desk and step.to:
                scene.desk.put(scene.desk.find(value, (-9.0, 0.0))[0], step.to)
            case verb if verb in HANDLING:
                if self.puppet and scene.desk:
                    yield from Handling(scene, self.puppet, self.name or "", self._reaches_to).play(step)
            case _ if self.puppet:
                yield from self._move(step, self.puppet)

    def _move(self, step: Step, puppet: Puppet) -> Iterator[None]:
        if step.do:
            puppet.perform(self.scene.t, step.do)
        elif step.sit:
            puppet.sit(self.scene.t)
        elif step.face:
            puppet.turn_to(self.scene.t, step.face)
        else:
            puppet.walk_to(self.scene.t, step.walk_to or self._door, step.speed)
            while puppet.busy(self.scene.t):
                yield
            if step.leave:
                self.puppet = None

    def _wait(self, seconds: float) -> Iterator[None]:
        until = self.scene.t + seconds
        while self.scene.t < until:
            yield

    def _await(self, step: Step, wanted: Expectation) -> Iterator[None]:
        """Until the next such event that concerns this actor, or nobody in particular."""
        events, first, until = self.scene.events, self._read[step.verb], self.scene.t + step.within
        while self.scene.t <= until:
            for number in range(first, len(events)):
                if events[number].fits(wanted) and (not self.name or events[number].visitor in (None, self.name)):
                    self._read[step.verb] = number + 1
                    return
            yield
        who = self.name or "the staff"
        self.scene.failures.append(f"{who} {complaint(wanted, f'by {until:.1f} s', events[first:])}")
