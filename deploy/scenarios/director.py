"""Playing a scenario to a running desk."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from deploy.robots.sim.stage import Mannequin, Stage
from deploy.runtime.service import Service
from deploy.scenarios.actor import Actor, Scene
from deploy.scenarios.events import Event, unmet
from deploy.scenarios.script import Scenario
from perception.percepts.base import Input
from perception.percepts.people import Person, Sighting
from perception.watcher import Watcher
from trees.engine.moment import Moment

SIGHT_M = 5.0
"""How far skeletons are given without pixels, which is about as far as the camera finds people."""


class Director(Service):
    """Starts when `ready` says so, and hands each instant to `stage`. With a `watcher` it skips the pixels."""

    def __init__(
        self, scenario: Scenario, ready: Callable[[], bool], stage: Callable[[Stage], None], watcher: Watcher | None
    ) -> None:
        self._scenario, self._ready, self._stage, self._watcher = scenario, ready, stage, watcher
        self._scene = Scene()
        self._actors = [Actor(self._scene, v.name or f"visitor {n}") for n, v in enumerate(scenario.visitor, 1)]
        self._scripts = [
            *(actor.visit(n, v) for n, (actor, v) in enumerate(zip(self._actors, scenario.visitor, strict=True), 1)),
            Actor(self._scene, None).play(scenario.staff.steps),
        ]
        self._names: dict[int | None, str | None] = {}
        self._started = False
        self._ends_at = math.inf
        self.stays = False
        """Set to keep the desk running after the last step."""

    @property
    def over(self) -> bool:
        return self._scene.t >= self._ends_at or bool(self._scene.failures)

    @property
    def failures(self) -> list[str]:
        if not self.over:
            return ["the scenario was interrupted before its end"]
        events = [event for event in self._scene.events if event.t <= self._ends_at]
        return self._scene.failures or [f for wanted in self._scenario.expect if (f := unmet(wanted, events))]

    def poll(self, t: float) -> Iterator[Input]:
        scene = self._scene
        scene.t, self._started = t, self._started or self._ready()
        if not self._started:
            return
        self._scripts = [script for script in self._scripts if next(script, True) is None]
        if not self._scripts:
            self._ends_at = min(self._ends_at, t + self._scenario.linger)
        self.finished = self.over and not self.stays
        mannequins = tuple(actor.puppet.mannequin(t) for actor in self._actors if actor.puppet)
        self._stage(replace(scene.stage, mannequins=mannequins))
        if self._watcher:
            yield from self._watcher.observe(t, [_sighting(one) for one in mannequins if _in_sight(one)])
        yield from scene.inputs
        scene.inputs.clear()

    def follow(self, moment: Moment) -> None:
        scene, t = self._scene, moment.t
        for person in moment.people:
            self._identify(person, t)
        scene.events += [Event(t, self._names.get(d.person), action=d.action) for d in moment.decisions]
        scene.events += [Event(t, self._names.get(moment.serving), said=text) for text in moment.said]
        scene.failures += moment.faults
        if moment.said or any("voice" in hold.parts for hold in moment.before.held.values()):
            scene.spoke_at = t

    def _identify(self, person: Person, t: float) -> None:
        places = {actor: actor.puppet.position(t) for actor in self._actors if actor.puppet}
        if places and person.id not in self._names:
            actor = min(places, key=lambda actor: math.dist(places[actor], person.head[:2]))
            self._names[person.id], actor.person = actor.name, person.id


def _in_sight(mannequin: Mannequin) -> bool:
    x, y, _ = mannequin.joints[0]
    return bool(x > 0 and math.hypot(x, y) < SIGHT_M)


def _sighting(mannequin: Mannequin) -> Sighting:
    return Sighting(mannequin.id, mannequin.joints, mannequin.hand_openness, mannequin.head_yaw)
