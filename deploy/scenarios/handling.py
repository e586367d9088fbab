"""The steps in which a visitor reaches for something on the desk."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from deploy.robots.sim.puppet import Puppet
from deploy.scenarios.script import Step
from perception.percepts.base import Point

if TYPE_CHECKING:
    from deploy.scenarios.actor import Scene

HAND_M_S = 0.35
HOVER_M, BESIDE_M = 0.04, 0.1
STRETCH_M = 0.04
"""How much further than their limit someone can hook a thing with a fingertip."""
COVER_S = 1.2


class Handling:
    def __init__(self, scene: "Scene", puppet: Puppet, name: str, reaches_to: float) -> None:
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
