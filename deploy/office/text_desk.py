"""The real tree and office, talked to in text. Benchmarks and tests use it in place of a robot and a camera."""

import time
from collections.abc import Iterator
from datetime import datetime

from behaviours.commands.base import Order, Outcome, Start
from behaviours.commands.robot import Ability, RobotState
from behaviours.receiving.visit import VISIT, Visit
from deploy.office import service
from deploy.runtime.clock import Clock
from deploy.runtime.loop import Loop
from deploy.runtime.service import Service, Setup
from deploy.site.folder import Site
from perception.percepts.base import Input
from perception.percepts.people import People, Person
from perception.percepts.speech import Heard
from trees.engine.engine import TICK_S, Engine
from trees.engine.moment import Moment

LONGEST_TURN_S = 60.0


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
    """With a date it runs on a virtual clock. Without one, the office has its own process and time is real."""

    def __init__(self, site: Site, began: datetime | None = None, *, rehearsal: bool = False) -> None:
        self.engine, self.lobby = Engine(site.config), _InstantRobot()
        virtual, began = began is not None, began or datetime.now(site.zone)
        self.setup = Setup(site, self.engine.spec, Clock(), began, virtual=virtual, rehearsal=rehearsal)
        self.office = service.start(self.setup)
        self.loop = Loop(self.engine, self.setup, [self.lobby, self.office])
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

    def say(self, words: str | Input) -> str:
        """Returns all that the desk says until it waits for an answer, or is free."""
        self.lobby.inputs.append(Heard(words, "microphone") if isinstance(words, str) else words)
        said, until = list(self.tick().said), self.t + LONGEST_TURN_S
        while self.t < until:
            said += self.tick().said
            if self.visit is None or self.visit.asked_at is not None:
                break
        return " ".join(said)

    def close(self) -> None:
        self.office.close()
