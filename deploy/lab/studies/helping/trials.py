"""One person at iCub's desk, and what the robot made of them, judged from the simulator's own state.

The loop is closed: the Help branches, the controller and the physics run on a virtual clock.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import numpy as np
from py_trees.behaviour import Behaviour

from behaviours.board import Key
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.helping.deciding import CHORE, HELP
from behaviours.helping.practising import EXERCISES, ROUNDS, Practise
from behaviours.helping.settings import HelpingSettings
from behaviours.helping.things import WatchDesk
from behaviours.perceiving.robot import FeelRobot
from behaviours.perceiving.routing import RouteSpeech
from behaviours.perceiving.speech import UTTERANCES
from deploy.lab.studies.helping.desks import PICTURE
from deploy.lab.studies.helping.people import ANSWERS, REACTION_S, Goal, People, Place, Reacher
from deploy.lab.studies.helping.timing import GIVEN_UP_S
from deploy.robots.controller import Controller
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import SimDriver
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.looks import Looks
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.scenarios.actor import STRETCH_M
from deploy.scenarios.script import Placed
from deploy.scenarios.things import DeskTop
from knowledge.bodies.icub import ICUB
from knowledge.bodies.silhouette import own_arms
from knowledge.helping.models import ModelName
from perception.objects.finder import ThingFinder
from perception.objects.settings import Kind
from perception.percepts.base import Input, Point
from perception.percepts.frames import Frame
from perception.percepts.objects import Hand, Things
from perception.percepts.speech import Heard, Meaning
from trees.composites import Always, first_of
from trees.engine.engine import TICK_S, Engine
from trees.engine.moment import Moment, State
from trees.helping import helping

T = TypeVar("T")
HAND_Z = ICUB.desk.height + 0.04
STANDING = (1.08, 0.0)
_NOW = datetime.fromtimestamp(0, UTC)
CAR = Placed(name="car", colour="blue", at=(0.37, 0.09), size=(0.06, 0.11, 0.03))
MARKER = Placed(name="marker", colour="red", at=(0.37, -0.11), size=(0.025, 0.025, 0.006), fixed=True)
BADGE = Placed(name="badge", colour="green", at=(0.37, 0.0), size=(0.05, 0.055, 0.012))
SKINS = ("#ffdbac", "#f1c27d", "#e0ac69", "#c68642", "#8d5524", "#5c3a21")
PUSHED_M, COVERED_M, COVERED_S, TOUCHING_M = 0.05, 0.025, 0.5, 0.05
SLEEVED, GLOVED, GLOVES = 0.5, 0.25, ("#202020", "#f0f0f0", "#6a5acd")


def _answer(words: str) -> Meaning:
    """The study is of helping, so its people are always understood."""
    return Meaning(Heard(words, "scripted"), words, asking="offer")


class ClosedLoopDesk:
    def __init__(
        self,
        model: ModelName,
        placed: Sequence[Placed],
        *,
        pixels: bool,
        learned: dict[str, Any],
        wood: str | None = None,
    ) -> None:
        kinds = tuple(Kind(name=one.name, colour=one.colour, height_m=one.size[2]) for one in placed)
        self.engine = Engine(TreeConfig(helping=HelpingSettings(things=kinds, model=model)), _help_alone)
        self.engine.restore(State(board=learned))
        self.t, self.desk = 0.0, DeskTop(ICUB, placed)
        self.driver = SimDriver("icub", lambda: self.t, pixels=False)
        self._controller = Controller(self.driver, ICUB, RobotSettings(body="icub"))
        self._finder = ThingFinder(kinds, ICUB.desk) if pixels else None
        self.puppet, self.light = Puppet(1, STANDING), (1.0, 1.0, 1.0)
        self.hand_z, self._blind, self._wood = HAND_Z, False, wood
        self.looks = Looks()
        self.gloves: str | None = None

    def __getitem__(self, key: Key[T]) -> T:
        value: T = self.engine.state.board.get(key.name, key.default)
        return value

    @property
    def learned(self) -> dict[str, Any]:
        return {name: value for name, value in self.engine.state.board.items() if Key.named[name].kept}

    def tick(self, tip: Place | None = None, *inputs: Input) -> Moment:
        self.t = round(self.t + TICK_S, 2)
        felt, tick = list(self._controller.poll(self.t)), self.engine.state.tick
        self.desk.advance(TICK_S, self.driver.read().joints)
        seen = [] if tick % (4 if self[CHORE] else 2) or self._blind else self._see(tip and (*tip, self.hand_z))
        moment = self.engine.tick(self.t, _NOW, [*felt, *seen, *inputs, *([] if tick % 100 else [WatchDesk()])])
        if moment.faults:
            raise RuntimeError(moment.faults[0])
        for order in moment.orders:
            self._controller.send(order)
        return moment

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK_S)):
            self.tick()

    def recover(self) -> None:
        """Until the arm is back and the hand is missed. No picture is drawn while the body moves, to save time."""
        self._blind = True
        while self.driver.read().joints["torso_pitch"] > 0.01:
            self.tick()
        self._blind = False
        self.wait(1.2)

    def practise(self, rounds: int) -> None:
        self.tick(None, Practise(rounds))
        while self[ROUNDS] or self[EXERCISES]:
            self.tick()

    def frame(self, tip: Point | None) -> Frame:
        joints, stage = self.driver.read().joints, Stage(props=self.desk.props, light=self.light)
        if tip:
            self.puppet.reach(self.t - 1, tip, 0.1)
            mannequin = replace(self.puppet.mannequin(self.t), looks=self.looks, gloves=self.gloves)
            stage = replace(stage, mannequins=(mannequin,))
        camera = ICUB.camera(joints)
        image = _lobby(self._wood).render(stage, joints, *PICTURE)
        return Frame(self.t, image, camera, own_arms(ICUB, joints, camera, *PICTURE))

    def _see(self, tip: Point | None) -> list[Things]:
        if self._finder:
            return self._finder.see(self.frame(tip))
        return self.desk.perceived(self.t, [Hand(tip, (STANDING[0], STANDING[1] + 0.18, 1.3))] if tip else [])


@cache
def _lobby(wood: str | None) -> Lobby:
    return Lobby("icub", wood)


def _help_alone(desk: Desk) -> Behaviour:
    branches = helping(desk)
    senses = [FeelRobot(desk), RouteSpeech(desk), *branches.perceive, *branches.predict, *branches.monitor]
    return Always("Usher", [*senses, first_of("Act", list(branches.act)), *branches.gesture])


@dataclass
class Result:
    offered_s: float | None = None
    """From their getting stuck."""
    out_of_reach: bool = False
    asked: bool = False
    succeeded: bool = False
    touched: bool = False


class HelpingTrial:
    """Someone who gets stuck. The room is set up from `name` alone, so that every model meets the same person."""

    def __init__(self, room: ClosedLoopDesk, name: str, people: People) -> None:
        self.room, rng = room, random.Random(name)
        side, self._rng = rng.choice((1, -1)), rng
        goals = []
        for number, prop in enumerate(room.desk.all_props):
            at = rng.uniform(0.33, 0.42), side * (-1) ** number * rng.uniform(0.07, 0.13)
            room.desk.put(number, at)
            goals.append(Goal(prop.name, at, side if prop.name == CAR.name else 0))
        self._number = rng.randrange(len(goals))
        self.goal, other = goals[self._number], goals[self._number - 1] if len(goals) > 1 else None
        level, warmth = rng.uniform(0.55, 1.15), rng.uniform(-0.1, 0.1)
        room.light, room.hand_z = (level * (1 + warmth), level, level * (1 - warmth)), HAND_Z + rng.uniform(-0.01, 0.02)
        room.puppet = Puppet(1, STANDING, height=rng.uniform(1.6, 1.9), skin=rng.choice(SKINS))
        room.looks = Looks(dress="jumper" if rng.random() < SLEEVED else "shirt")
        room.gloves = rng.choice(GLOVES) if rng.random() < GLOVED else None
        self.person = Reacher(rng, self.goal, other, people, stuck=True)
        self.result = Result(out_of_reach=self.person.limit_x - STRETCH_M > self.goal.at[0])
        self._answer: tuple[float, str] | None = None
        self._covered_s = 0.0

    def run(self) -> Result:
        room, person, result = self.room, self.person, self.result
        room.wait(0.9)
        began, t = room.t, 0.0
        while (tip := person.tip(t)) or room[HELP]:
            due = self._answer if self._answer and self._answer[0] <= t else None
            moment = room.tick(tip, *([_answer(due[1])] if due else []))
            self._answer = None if due else self._answer
            for decision in moment.decisions:
                self._notice(t, decision.action)
            self._judge(tip)
            if t > person.stuck_at + GIVEN_UP_S * (result.offered_s is None) and not room[HELP]:
                break
            t = room.t - began
        room.engine.desk.board.clear(HELP, CHORE, UTTERANCES)
        room.recover()
        return result

    def _notice(self, t: float, action: str) -> None:
        room, person, result = self.room, self.person, self.result
        if action == "help" and result.offered_s is None:
            result.offered_s = t - person.stuck_at
        elif action == "ask which" and (offer := room[HELP]):
            result.asked = True
            words = "yes" if self.goal.name in offer.step.conditions else "no"
            if self._rng.random() < ANSWERS:
                self._answer = t + 2 + self._rng.uniform(*REACTION_S), words
        elif action == "ask for room":
            person.withdraw(t + 1.5)

    def _judge(self, tip: Place | None) -> None:
        joints, result = self.room.driver.read().joints, self.result
        if result.offered_s is None:
            return
        place = np.array(self.room.desk.all_props[self._number].top)
        fingers = [ICUB.centre(arm.fingers, joints) for arm in ICUB.arms.values() if arm.fingers]
        result.touched |= tip is not None and any(
            math.dist(at, (*tip, self.room.hand_z)) < TOUCHING_M for at in fingers
        )
        if self.goal.side:
            result.succeeded = self.goal.side * (self.goal.at[1] - place[1]) > PUSHED_M
        elif self.goal.name == BADGE.name:
            result.succeeded = place[0] > self.person.limit_x - STRETCH_M
        else:
            sight = ICUB.camera(joints).position - place
            palms = (np.subtract(ICUB.palm(side, joints), place) for side in ICUB.arms)
            off = min(np.linalg.norm(np.cross(palm, sight)) / np.linalg.norm(sight) for palm in palms)
            self._covered_s = self._covered_s + TICK_S if off < COVERED_M else 0.0
            result.succeeded |= self._covered_s >= COVERED_S
        result.succeeded &= not result.touched
