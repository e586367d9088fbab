"""iCub at a desk in closed loop: the Help branches, the pilot and the physics on a virtual clock."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from py_trees.behaviour import Behaviour

from behaviours.board import Key
from behaviours.config import Policy
from behaviours.desk import Desk
from behaviours.helping.deciding import CHORE
from behaviours.helping.practising import EXERCISES, ROUNDS, Practise
from behaviours.helping.settings import HelpingSettings
from behaviours.helping.things import WatchDesk
from behaviours.perceiving.robot import FeelRobot
from behaviours.perceiving.speech import HearSpeech
from deploy.lab.studies.helping.people import Place
from deploy.robots.controller import Pilot
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import SimDriver
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.scenarios.script import Placed
from deploy.scenarios.things import DeskTop
from knowledge.bodies.icub import ICUB
from knowledge.bodies.silhouette import own_arms
from perception.objects.finder import ThingFinder
from perception.objects.settings import Kind
from perception.percepts.base import Input, Point
from perception.percepts.frames import Frame
from perception.percepts.objects import Hand, Things
from trees.composites import Always, first_of
from trees.engine.engine import TICK_S, Engine
from trees.engine.moment import Moment, State
from trees.helping import helping

if TYPE_CHECKING:
    from deploy.robots.sim.lobby import Lobby

T = TypeVar("T")
PICTURE = (320, 240)
"""iCub's usual size. It takes ten a second, and five while it helps."""
HAND_Z = ICUB.desk.height + 0.04
STANDING = (1.08, 0.0)
_NOW = datetime.fromtimestamp(0, UTC)


class Room:
    def __init__(self, model: Any, placed: Sequence[Placed], *, pixels: bool, learned: dict[str, Any]) -> None:
        kinds = tuple(Kind(name=one.name, colour=one.colour, height_m=one.size[2]) for one in placed)
        self.engine = Engine(Policy(helping=HelpingSettings(things=kinds, model=model)), _help_alone)
        self.engine.restore(State(board=learned))
        self.t, self.desk = 0.0, DeskTop(ICUB, placed)
        self.driver = SimDriver("icub", lambda: self.t, pixels=False)
        self._pilot = Pilot(self.driver, ICUB, RobotSettings(body="icub"))
        self._finder = ThingFinder(kinds, ICUB.desk) if pixels else None
        self.puppet, self.light = Puppet(1, STANDING), (1.0, 1.0, 1.0)
        self.hand_z, self._blind = HAND_Z, False

    def __getitem__(self, key: Key[T]) -> T:
        value: T = self.engine.state.board.get(key.name, key.default)
        return value

    @property
    def learned(self) -> dict[str, Any]:
        return {name: value for name, value in self.engine.state.board.items() if Key.named[name].kept}

    def tick(self, tip: Place | None = None, *inputs: Input) -> Moment:
        self.t = round(self.t + TICK_S, 2)
        felt, tick = list(self._pilot.poll(self.t)), self.engine.state.tick
        self.desk.advance(TICK_S, self.driver.read().joints)
        seen = [] if tick % (4 if self[CHORE] else 2) or self._blind else self._see(tip and (*tip, self.hand_z))
        moment = self.engine.tick(self.t, _NOW, [*felt, *seen, *inputs, *([] if tick % 100 else [WatchDesk()])])
        if moment.faults:
            raise RuntimeError(moment.faults[0])
        for order in moment.orders:
            self._pilot.send(order)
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
            stage = replace(stage, mannequins=(self.puppet.mannequin(self.t),))
        camera = ICUB.camera(joints)
        return Frame(self.t, _lobby().render(stage, joints, *PICTURE), camera, own_arms(ICUB, joints, camera, *PICTURE))

    def _see(self, tip: Point | None) -> list[Things]:
        if self._finder:
            return self._finder.see(self.frame(tip))
        return self.desk.perceived(self.t, [Hand(tip, (STANDING[0], STANDING[1] + 0.18, 1.3))] if tip else [])


@cache
def _lobby() -> "Lobby":
    from deploy.robots.sim.lobby import Lobby

    return Lobby("icub")


def _help_alone(desk: Desk) -> Behaviour:
    branches = helping(desk)
    senses = [FeelRobot(desk), HearSpeech(desk), *branches.perceive, *branches.predict, *branches.monitor]
    return Always("Usher", [*senses, first_of("Act", list(branches.act)), *branches.gesture])
