"""The desk's ears, as the tick's process knows them: a microphone on the PC or else the robot's own recogniser.

Never both, since each answer would then arrive twice.
"""

import math
from collections.abc import Iterator

from behaviours.commands.base import Order, Start
from behaviours.kiosk.channels import Expect
from deploy.robots.robot import robot_of
from deploy.runtime.remote import Remote
from deploy.runtime.service import Ignoring, Service, Setup
from deploy.runtime.worker import Worker
from deploy.services.speech.hearing import model_of
from perception.percepts.base import Input
from perception.percepts.speech import OwnVoice
from perception.speech.recogniser import prepare
from trees.engine.moment import Moment

ECHO_S = 0.2


class SpeechService(Remote):
    def __init__(self, setup: Setup, target: str) -> None:
        super().__init__(Worker(target, setup), (Expect.port,))
        self._expect = Expect()

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, Expect):
            self._expect = order.command
            self.worker.channel.send(self._expect)

    def lost(self) -> Iterator[Input]:
        self.worker.channel.send(self._expect)
        return super().lost()


class MicrophoneService(SpeechService):
    def __init__(self, setup: Setup, target: str = "deploy.services.speech.worker:serve") -> None:
        super().__init__(setup, target)
        self._cut_short_s = robot_of(setup.site).speech_tail_s
        self._voice, self._saying = OwnVoice(), set[int]()

    def follow(self, moment: Moment) -> None:
        saying = {hold.handle for hold in moment.after.held.values() if "voice" in hold.parts and not hold.outcome}
        if saying and not self._saying:
            self._tell(OwnVoice(math.inf))
        elif self._saying and not saying:
            finished = any(getattr(message, "handle", None) in self._saying for message in moment.inputs)
            self._tell(OwnVoice(moment.t + (ECHO_S if finished else self._cut_short_s)))
        self._saying = saying

    def lost(self) -> Iterator[Input]:
        self._tell(self._voice)
        return super().lost()

    def _tell(self, voice: OwnVoice) -> None:
        self._voice = voice
        self.worker.channel.send(voice)


def start(setup: Setup) -> Service:
    settings = setup.site.settings
    if setup.rehearsal or setup.virtual:
        return Ignoring(Expect.port)
    if settings.speech.microphone is False:
        return Ignoring(Expect.port)
    prepare(model_of(setup.site))
    return MicrophoneService(setup)
