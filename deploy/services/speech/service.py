"""The desk's hearing, as the tick's process knows it."""

from collections.abc import Iterator

from behaviours.commands.base import Order, Start
from behaviours.kiosk.channels import Expect
from deploy.robots.robot import robot_of
from deploy.runtime.remote import Remote
from deploy.runtime.service import Ignoring, Service, Setup
from deploy.runtime.worker import Worker
from deploy.services.speech.hearing import listens, model_of
from deploy.services.speech.own_voice import Deafness, OwnWords
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from perception.speech.recogniser import prepare
from perception.speech.sound import Played
from trees.engine.moment import Moment


class SpeechService(Remote):
    def __init__(self, setup: Setup, target: str = "deploy.services.speech.worker:serve") -> None:
        super().__init__(Worker(target, setup), (Expect.port,))
        robot, self._expect = robot_of(setup.site), Expect()
        self._deafness = None if "speaker" in robot.peripherals else Deafness(robot.speech_tail_s)
        self._own_words = OwnWords()

    def poll(self, t: float) -> Iterator[Input]:
        return (one for one in super().poll(t) if not (isinstance(one, Heard) and self._own_words.is_echo(one)))

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, Expect):
            self._expect = order.command
            self.worker.channel.send(self._expect)

    def hear_played(self, played: Played) -> None:
        self.worker.channel.send(played)

    def follow(self, moment: Moment) -> None:
        self._own_words.follow(moment)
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
