"""The desk's hearing, as the tick's process knows it, and how the robot's own voice is kept out of it."""

import math
from collections.abc import Iterator

from behaviours.commands.base import Order, Outcome, Start
from behaviours.commands.robot import Say
from behaviours.kiosk.channels import Expect
from behaviours.perceiving.robot import ROBOT
from deploy.robots.robot import robot_of
from deploy.robots.sim.driver import speaking_time_s
from deploy.runtime.remote import Remote
from deploy.runtime.service import Ignoring, Service, Setup
from deploy.runtime.worker import Worker
from deploy.services.speech.hearing import listens, model_of
from perception.percepts.base import Input
from perception.percepts.speech import OwnVoice
from perception.speech.recogniser import prepare
from perception.speech.sound import Played
from trees.engine.moment import Moment

ECHO_S = 0.2
SLOW_VOICE = 1.5
"""How much longer than usual a sentence is allowed to take, when the robot cannot say that it has finished."""


class Deafness:
    """When a robot that speaks through its own loudspeaker can be heard. There is nothing to cancel that with."""

    def __init__(self, tail_s: float) -> None:
        """`tail_s` is how long it may go on after it is told to stop."""
        self.voice, self._tail_s = OwnVoice(), tail_s
        self._saying: int | None = None
        self._over_by = 0.0

    def follow(self, moment: Moment) -> bool:
        """Whether `voice` has changed."""
        before = self.voice
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Say):
                self._saying, self.voice = order.handle, OwnVoice(math.inf)
                self._over_by = moment.t + SLOW_VOICE * speaking_time_s(order.command.text)
        if self._saying is not None:
            holds = moment.after.held.values()
            if not any(hold.handle == self._saying and not hold.outcome for hold in holds):
                self._saying, self.voice = None, OwnVoice(self._quiet_at(moment))
        return self.voice != before

    def _quiet_at(self, moment: Moment) -> float:
        if any(isinstance(one, Outcome) and one.handle == self._saying and one.ok for one in moment.inputs):
            return moment.t + ECHO_S
        # Out of reach it cannot be told to stop, and its microphone has a link of its own that may still work.
        is_linked = moment.after.board.get(ROBOT.name, ROBOT.default).linked
        return moment.t + self._tail_s if is_linked else max(moment.t + self._tail_s, self._over_by)


class SpeechService(Remote):
    def __init__(self, setup: Setup, target: str = "deploy.services.speech.worker:serve") -> None:
        super().__init__(Worker(target, setup), (Expect.port,))
        robot, self._expect = robot_of(setup.site), Expect()
        self._deafness = None if "speaker" in robot.peripherals else Deafness(robot.speech_tail_s)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, Expect):
            self._expect = order.command
            self.worker.channel.send(self._expect)

    def hear_played(self, played: Played) -> None:
        self.worker.channel.send(played)

    def follow(self, moment: Moment) -> None:
        if self._deafness and self._deafness.follow(moment):
            self.worker.channel.send(self._deafness.voice)

    def lost(self) -> Iterator[Input]:
        self.worker.channel.send(self._expect)
        if self._deafness:
            self.worker.channel.send(self._deafness.voice)
        return super().lost()


def start(setup: Setup) -> Service:
    if setup.scripted or setup.virtual or not listens(setup.site):
        return Ignoring(Expect.port)
    prepare(model_of(setup.site))
    return SpeechService(setup)
