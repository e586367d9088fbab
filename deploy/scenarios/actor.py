"""One script being played, step by step."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from behaviours.perceiving.robot import StaffStop
from deploy.robots.sim.puppet import Puppet
from deploy.scenarios.operating import operate
from deploy.scenarios.scene import Scene
from deploy.scenarios.script import (
    HANDLING,
    OPERATING,
    Expectation,
    ScriptedVisitor,
    Step,
    complaint,
    input_from,
)
from perception.percepts.base import Point
from perception.percepts.speech import Heard, VoiceBegan
from trees.engine.transcript import Narration

if TYPE_CHECKING:
    from deploy.scenarios.voices import Voices

HAND_M_S = 0.35
HOVER_M, BESIDE_M = 0.04, 0.1
STRETCH_M = 0.04
"""How much further than their limit someone can hook a thing with a fingertip."""
COVER_S = 1.2
PAUSE_S = 0.5
"""Between the robot's last word and a visitor's reply."""
LONGEST_SPEECH_S = 90.0
"""A robot that speaks for longer without a pause is taken to be stuck."""
LINE_S = 0.6
"""How long any line takes that is not played as sound."""
PHRASE_S, PAUSE_S = 1.5, 0.7
"""Each "…" within such a line adds a phrase and a pause."""
NOTICED_S, RECOGNISED_S = 0.3, 0.15
"""From a line's beginning until a voice is noticed, and from its end until its words are known."""
END_OF_TURN_S = 1.0
"""The silence after a line that is played as sound, by which the desk can tell that it is over."""


class Handling:
    def __init__(self, scene: Scene, puppet: Puppet, name: str, reaches_to: float) -> None:
        assert scene.desk
        self._scene, self._desk, self._puppet = scene, scene.desk, puppet
        self._name, self._limit = name, reaches_to

    def play(self, step: Step) -> Iterator[None]:
        if step.withdraw:
            self._puppet.withdraw(self._scene.t)
            return
        number, prop = self._desk.find(getattr(step, step.verb), self._puppet.position(self._scene.t))
        x, y, _ = prop.centre
        if x < 0 or (not step.reach and x < self._limit - STRETCH_M):
            self._scene.failures.append(f"{self._name} could not reach the {prop.name} at {self._scene.t:.1f} s")
            return
        if step.reach:
            beside = {"left": BESIDE_M, "right": -BESIDE_M, None: 0.0}[step.beside]
            yield from self._go((max(x + step.short, self._limit), y + beside), step.speed)
            return
        yield from self._go((x, y), step.speed)
        if step.cover:
            yield from self._go((x - 0.03, y), step.speed, COVER_S)
        else:
            for _ in self._go(step.to or (self._desk.body.desk.far, y), step.speed):
                self._desk.put(number, self._puppet.fingertips(self._scene.t))
                yield
            self._desk.put(number, step.to)
        self._puppet.withdraw(self._scene.t)

    def _go(self, place: tuple[float, float], speed: float, hold_s: float = 0.0) -> Iterator[None]:
        scene, puppet, desk = self._scene, self._puppet, self._desk.body.desk
        stops: list[Point] = [(*place, desk.height + HOVER_M)]
        if not puppet.is_reaching:
            x, y = puppet.position(scene.t)
            share = (desk.far - place[0]) / max(x - place[0], 0.1)
            stops.insert(0, (desk.far, place[1] + share * (y + 0.18 - place[1]), desk.height + HOVER_M))
        for stop in stops:
            far = math.dist(puppet.fingertips(scene.t), stop)
            puppet.reach(scene.t, stop, 0.3 + far / (HAND_M_S * speed))
            while puppet.busy(scene.t):
                yield
        until = scene.t + hold_s
        while scene.t < until:
            yield


class Actor:
    """A visitor or, with no body, the staff. `play` yields whenever it has to wait for another tick."""

    def __init__(self, scene: Scene, name: str | None) -> None:
        self.scene, self.name = scene, name
        self.puppet: Puppet | None = None
        self._voice = ""
        self._read = {"expect": 0, "hear": 0}

    def visit(self, number: int, visitor: ScriptedVisitor) -> Iterator[None]:
        yield from self._wait(visitor.arrives)
        self._door, self._reaches_to, self._voice = visitor.enters_at, visitor.reaches_to, visitor.voice
        self.puppet = Puppet(
            number,
            self._door,
            height=visitor.height,
            skin=visitor.skin,
            shirt=visitor.shirt,
            looks=visitor.looks(number),
        )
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
                yield from self._await_silence(step)
                yield from self._say_aloud(scene.voices, value) if scene.voices else self._say(step, value)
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
            case verb if verb in OPERATING:
                yield from operate(scene, step)
            case verb if verb in HANDLING:
                if self.puppet and scene.desk:
                    yield from Handling(scene, self.puppet, self.name or "", self._reaches_to).play(step)
            case _ if self.puppet:
                yield from self._move(step, self.puppet)

    def _say(self, step: Step, text: str) -> Iterator[None]:
        """The desk learns the words and when they were spoken. Only a moving mouth shows whose they were."""
        scene, listed = self.scene, step.listed
        heard = Heard(text, "scripted" if listed is None else "microphone", step.confidence, listed=listed)
        if self.puppet:
            began, pauses = round(scene.t + scene.paused_s, 3), text.rstrip("… ").count("…")
            heard = replace(heard, began=began, ended=round(began + LINE_S + pauses * (PHRASE_S + PAUSE_S), 3))
            first, *others = (*[PHRASE_S] * pauses, LINE_S)
            self.puppet.speak(scene.t, first)
            yield from self._wait(NOTICED_S)
            if scene.interruptible or scene.t - scene.spoke_at >= NOTICED_S:
                scene.inputs.append(VoiceBegan(began))
            left_s = first - NOTICED_S
            for seconds in others:
                yield from self._wait(left_s + PAUSE_S)
                self.puppet.speak(scene.t, left_s := seconds)
            yield from self._wait(left_s + RECOGNISED_S)
        self._read = dict.fromkeys(self._read, len(scene.events))
        scene.inputs.append(heard)

    def _say_aloud(self, voices: "Voices", text: str) -> Iterator[None]:
        seconds = voices.say(self.name or "the staff", text, self._voice)
        if self.puppet:
            self.puppet.speak(self.scene.t, seconds)
        yield from self._wait(seconds)
        self._read = dict.fromkeys(self._read, len(self.scene.events))
        yield from self._wait(END_OF_TURN_S)

    def _move(self, step: Step, puppet: Puppet) -> Iterator[None]:
        if step.do:
            puppet.perform(self.scene.t, step.do)
        elif step.sit:
            puppet.sit(self.scene.t)
        elif step.fall:
            puppet.fall(self.scene.t)
        elif step.stand:
            puppet.stand(self.scene.t)
        elif step.vanish:
            self.puppet = None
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

    def _await_silence(self, step: Step) -> Iterator[None]:
        scene, since = self.scene, self.scene.t
        while not step.interrupt and scene.t - scene.spoke_at < PAUSE_S:
            if scene.t - since > max(step.within, LONGEST_SPEECH_S) and not scene.failures:
                last = next((event.said for event in reversed(scene.events) if event.said), "")
                scene.failures.append(
                    f'{self.name or "the staff"} could not say "{step.say}" by {scene.t:.1f} s, since the robot had '
                    f'not fallen silent since {since:.1f} s; it last said "{last}"'
                )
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
