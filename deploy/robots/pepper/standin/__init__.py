"""A Pepper to rehearse on: NAOqi's services over real qi on loopback, in a process of their own."""

import os
import signal
from typing import TypeVar

from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.pepper.standin.messages import DoublePress, Inspect, Observation, PortOpened, Quirks
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.air import Voiced
from deploy.robots.sim.stage import Stage
from deploy.runtime.worker import Worker
from perception.errors import InputError

T = TypeVar("T")


class PepperStandIn:
    """It starts as a real one does: awake, with Autonomous Life running.

    Without `pixels` its camera shows a plain colour, which spares loading the simulator.
    """

    def __init__(self, *, pixels: bool = True, quirks: Quirks | None = None) -> None:
        self._pixels, self._quirks, self._stage = pixels, quirks or Quirks(), Stage()
        self._port = 0
        self._start()
        self.settings = RobotSettings(kind="pepper").with_table(PepperSettings(host="127.0.0.1", port=self._port))

    def stage(self, stage: Stage) -> None:
        self._stage = stage
        self._worker.channel.send(stage, newest_only=True)

    def misbehave(self, quirks: Quirks) -> None:
        self._quirks = quirks
        self._worker.channel.send(quirks)

    def play(self, voiced: Voiced) -> None:
        self._worker.channel.send(voiced)

    def press_chest_twice(self) -> None:
        self._worker.channel.send(DoublePress())

    def report(self) -> Observation:
        self._worker.channel.send(Inspect())
        return self._answer(Observation)

    def kill(self) -> None:
        self._worker.stop(grace_s=0.0)

    def freeze(self) -> None:
        self._worker.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._worker.process.pid, os.WSTOPPED | os.WNOWAIT)

    def revive(self) -> None:
        if self._worker.process.poll() is None:
            self._worker.process.send_signal(signal.SIGCONT)
        else:
            self._start()

    def close(self) -> None:
        self._worker.process.send_signal(signal.SIGCONT)
        self._worker.stop()

    def _start(self) -> None:
        self._worker = Worker(f"{__name__}.server:serve", self._port, self._pixels, self._quirks, self._stage)
        try:
            self._port = self._answer(PortOpened).port
        except BaseException:
            self.kill()
            raise

    def _answer(self, kind: type[T]) -> T:
        if (answer := self._worker.answer(kind)) is None:
            raise InputError("The Pepper stand-in does not answer; see the messages above.")
        return answer


def stand_in(pixels: bool) -> PepperStandIn:
    return PepperStandIn(pixels=pixels)
