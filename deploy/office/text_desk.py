"""The real tree and office, talked to in text. Benchmarks and tests use it in place of a robot and a camera."""

import time
from collections.abc import Iterator
from datetime import datetime

from behaviours.commands.base import Order, Outcome, Start
from behaviours.commands.robot import Ability, RobotState
from behaviours.emergency.reports import EMERGENCY
from behaviours.explanations.answering import ANSWER, QUESTION
from behaviours.nonverbal.offer import OFFER
from behaviours.receiving.visit import VISIT, Visit
from deploy.office import service
from deploy.runtime.clock import Clock
from deploy.runtime.extensions import builder
from deploy.runtime.loop import Loop
from deploy.runtime.service import Service, Setup
from deploy.site.folder import Site
from deploy.site.plugins import built_in
from perception.percepts.base import Input
from perception.percepts.people import Engagement, People, Person
from perception.percepts.speech import Heard, Meaning
from trees.engine.engine import TICK_S, Engine
from trees.engine.moment import Moment

LONGEST_TURN_S, MEANING_WITHIN_S = 60.0, 10.0


class _InstantRobot(Service):
    """A robot that finishes each command at once, and whoever stands before it."""

    ports = ("robot",)

    def __init__(self) -> None:
        self.inputs: list[Input] = [RobotState(True, tuple(Ability))]
        self.people: tuple[Person, ...] = ()

    def send(self, order: Order) -> None:
        if isinstance(order, Start):
            self.inputs.append(Outcome(order.handle))

    def poll(self, t: float) -> Iterator[Input]:
        inputs, self.inputs = self.inputs, []
        yield from (People(t, self.people), *inputs)


class TextDesk:
    """With a date it runs on a virtual clock. Without one, the office and the interpreter are processes."""

    def __init__(
        self, site: Site, began: datetime | None = None, *, rehearsal: bool = False, explains: bool = False
    ) -> None:
        self.engine, self.lobby = Engine(site.config, builder(site)), _InstantRobot()
        virtual, began = began is not None, began or datetime.now(site.zone)
        self.setup = Setup(site, self.engine.spec, Clock(), began, virtual=virtual, rehearsal=rehearsal)
        self.office = service.start(self.setup)
        names = ("understanding", "explanations") if explains else ("understanding",)
        starts = (plugin.hook("start") for plugin in built_in("service") if plugin.name in names)
        self._services: list[Service] = [self.office, *(start(self.setup) for start in starts if start)]
        self.loop = Loop(self.engine, self.setup, [self.lobby, *self._services])
        self.engine.setup()
        for one in self._services:
            one.meet(self.loop)
        self.t = 0.0
        self.moments: list[Moment] = []

    @property
    def visit(self) -> Visit | None:
        return self.engine.state.board.get(VISIT.name)

    def tick(self, step_s: float = TICK_S) -> Moment:
        if not self.setup.virtual:
            time.sleep(max(0.0, self.t + step_s - self.setup.clock()))
        self.t = round(self.t + step_s if self.setup.virtual else self.setup.clock(), 4)
        self.moments.append(self.loop.step(self.t))
        return self.moments[-1]

    def approach(self) -> str:
        """Someone comes up to the robot, and stays. Returns the greeting."""
        self.lobby.people = (Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, Engagement.ENGAGED),)
        return self._reply([*self.tick().said, *self.tick().said])

    def say(self, words: str | Input) -> str:
        """Returns all that the desk says until it waits for an answer, or is free."""
        while not all(one.ready for one in self._services):
            self.tick()
        self.lobby.inputs.append(message := Heard(words, "microphone") if isinstance(words, str) else words)
        said, until = list((moment := self.tick()).said), self.t + MEANING_WITHIN_S
        is_awaited = isinstance(message, Heard) and not self.setup.virtual
        while is_awaited and self.t < until and not any(isinstance(one, Meaning) for one in moment.inputs):
            said += (moment := self.tick()).said
        return self._reply(said)

    def _reply(self, said: list[str]) -> str:
        until = self.t + LONGEST_TURN_S
        while self.t < until:
            said += (moment := self.tick()).said
            if not moment.said and self._is_waiting():
                break
        return " ".join(said)

    def _is_waiting(self) -> bool:
        board = self.engine.state.board
        if QUESTION.name in board or ANSWER.name in board:
            return False
        if emergency := board.get(EMERGENCY.name):
            return bool(emergency.advised)
        asking = board.get(OFFER.name) or self.visit
        return asking is None or asking.asked_at is not None

    def close(self) -> None:
        for one in self._services:
            one.close()
        self.engine.shutdown()
