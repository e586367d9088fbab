"""Playing a scenario to a running desk."""

import importlib
import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from behaviours.perceiving.robot import POSTURE, ROBOT
from behaviours.wizard.operator import Advance
from deploy.robots.robot import robot_of
from deploy.robots.sim.stage import Mannequin, Stage
from deploy.runtime.service import Service, Ticking
from deploy.scenarios.actor import Actor
from deploy.scenarios.scene import Scene
from deploy.scenarios.script import Event, Expectation, Scenario, unmet
from knowledge.bodies.anatomy import Angles
from perception.percepts.base import Input
from perception.percepts.people import Person
from perception.watcher import Watcher
from trees.engine.moment import Moment

if TYPE_CHECKING:
    from deploy.scenarios.voices import Voices

SIGHT_M = 5.0
"""How far skeletons are given without pixels, which is about as far as the camera finds people."""

log = logging.getLogger(__name__)
LONGEST_START_S = 300.0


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
        self._started = self._has_said_so = False
        self._ends_at = math.inf
        self._joints: Angles = {}
        if scenario.thing:
            # Now, since loading MuJoCo would hold up a tick.
            importlib.import_module("deploy.scenarios.things")
        self.stays = False
        """Set to keep the desk running after the last step."""

    def meet(self, loop: Ticking) -> None:
        robot = robot_of(loop.setup.site)
        self._body, self._scene.interruptible = robot.body, "speaker" in robot.peripherals
        self._camera = self._body.camera(self._body.neutral)
        self._scene.buttons = {one.label: one.direction for one in loop.setup.site.config.wizard.buttons}

    def expect_presenter(self, present: bool) -> None:
        self._scene.has_presenter = present

    @property
    def wants_presenter(self) -> bool:
        return any(step.wait_for_key for _, step in self._scenario.steps)

    @property
    def awaits_key(self) -> bool:
        return self._scene.awaits_key

    def play_aloud(self, voices: "Voices") -> None:
        self._scene.voices = voices

    @property
    def over(self) -> bool:
        return self._scene.t >= self._ends_at or bool(self._scene.failures)

    @property
    def failures(self) -> list[str]:
        if not self.over:
            return ["the scenario was interrupted before its end"]
        events = [event for event in self._scene.events if event.t <= self._ends_at]
        complaints = (self._astray(one) if one.thing else unmet(one, events) for one in self._scenario.expect)
        return self._scene.failures or [complaint for complaint in complaints if complaint]

    def poll(self, t: float) -> Iterator[Input]:
        scene = self._scene
        elapsed_s, scene.t = t - scene.t, t
        self._started = self._started or (self._ready() and bool(scene.desk or not self._scenario.thing))
        if not self._started:
            if t > LONGEST_START_S and not scene.failures:
                scene.failures.append(f"the robot, the camera or a service was still not ready after {t:.0f} s")
            self.finished = self.over and not self.stays
            return
        scene.awaits_key = False
        self._scripts = [script for script in self._scripts if next(script, True) is None]
        if not self._scripts:
            self._ends_at = min(self._ends_at, t + self._scenario.linger)
        if self.over and self.stays and not self._has_said_so:
            self._has_said_so = True
            log.warning("the scenario is over, and the desk stays open. Ctrl-C ends it.")
        self.finished = self.over and not self.stays
        mannequins = tuple(actor.puppet.mannequin(t) for actor in self._actors if actor.puppet)
        if scene.desk:
            scene.desk.advance(elapsed_s, self._joints)
        self._stage(replace(scene.stage, mannequins=mannequins, props=scene.desk.props if scene.desk else ()))
        if self._watcher and scene.desk:
            hands = (actor.puppet.hand(t) for actor in self._actors if actor.puppet)
            yield from scene.desk.perceived(t, [hand for hand in hands if hand])
        if self._watcher:
            sightings = [one.sighting(self._camera) for one in mannequins if _in_sight(one)]
            yield from self._watcher.observe(t, sightings, self._camera)
        yield from scene.inputs
        scene.inputs.clear()

    def follow(self, moment: Moment) -> None:
        scene, t = self._scene, moment.t
        scene.state = moment.after
        scene.presses += any(isinstance(message, Advance) for message in moment.inputs)
        self._feel(moment)
        for person in moment.people:
            self._identify(person, t)
        scene.events += [Event(t, self._names.get(d.person), action=d.action) for d in moment.decisions]
        lines = zip(moment.said, moment.addressees, strict=True)
        scene.events += [Event(t, self._names.get(whom), said=text) for text, whom in lines]
        scene.failures += [fault for fault in dict.fromkeys(moment.faults) if fault not in scene.failures]
        if moment.said or any("voice" in hold.parts for hold in moment.before.held.values()):
            scene.spoke_at = t

    def _feel(self, moment: Moment) -> None:
        board = moment.after.board
        joints = board.get(POSTURE.name, POSTURE.default).joints
        if joints and joints is not self._joints:
            self._joints, self._camera = joints, self._body.camera(joints)
        if joints and self._scenario.thing and not self._scene.desk:
            from deploy.scenarios.things import DeskTop

            self._scene.desk = DeskTop(replace(self._body, desk=board[ROBOT.name].desk), self._scenario.thing)

    def _astray(self, wanted: Expectation) -> str | None:
        assert self._scene.desk and wanted.thing and wanted.near
        x, y, _ = self._scene.desk.find(wanted.thing, wanted.near)[1].centre
        if math.dist((x, y), wanted.near) <= wanted.within:
            return None
        found = f"at [{x:.2f}, {y:.2f}]" if x > 0 else "off the desk"
        return f"expected the {wanted.thing} near {list(wanted.near)}, but it is {found}"

    def _identify(self, person: Person, t: float) -> None:
        places = {actor: actor.puppet.position(t) for actor in self._actors if actor.puppet}
        if places and person.id not in self._names:
            actor = min(places, key=lambda actor: math.dist(places[actor], person.head[:2]))
            self._names[person.id] = actor.name


def _in_sight(mannequin: Mannequin) -> bool:
    x, y, _ = mannequin.joints[0]
    return bool(x > 0 and math.hypot(x, y) < SIGHT_M)
