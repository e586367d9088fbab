"""The desk's ears, as the tick's process knows them: a microphone on the PC or else the robot's own recogniser.

Never both, since each answer would then arrive twice.
"""

import math
from collections.abc import Iterator

from behaviours.commands.base import Order, Start
from behaviours.commands.robot import Ability, Listen
from behaviours.kiosk.channels import Expect
from behaviours.perceiving.robot import ROBOT
from deploy.robots.robot import robot_of
from deploy.robots.service import Relay
from deploy.runtime.remote import Remote
from deploy.runtime.service import Ignoring, Service, Setup, Ticking
from deploy.runtime.worker import Worker
from perception.percepts.base import Input
from perception.percepts.speech import OwnVoice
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


class RobotSpeechService(SpeechService):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, "deploy.services.speech.vocabulary:serve")
        self._relay = Relay()
        self._listen: Listen | None = None

    def meet(self, loop: Ticking) -> None:
        self._relay.services = loop.services

    def send(self, order: Order) -> None:
        super().send(order)
        self._relay.note(order)

    def notice(self, message: object) -> None:
        super().notice(message)
        if isinstance(message, Listen):
            self._listen = message

    def follow(self, moment: Moment) -> None:
        able = Ability.LISTEN in moment.after.board.get(ROBOT.name, ROBOT.default).abilities
        self._relay.keep(self._listen if able else None)


def start(setup: Setup) -> Service:
    settings = setup.site.settings
    if setup.rehearsal or setup.virtual:
        return Ignoring(Expect.port)
    if settings.speech.microphone is not False:
        return MicrophoneService(setup)
    return RobotSpeechService(setup) if Ability.LISTEN in robot_of(setup.site).abilities else Ignoring(Expect.port)
