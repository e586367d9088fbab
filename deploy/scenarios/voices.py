"""A scenario's lines as sound, which the desk's own hearing has to make out."""

import time
from collections import deque
from collections.abc import Callable, Iterator

from behaviours.commands.base import Order, Start
from behaviours.kiosk.channels import Expect
from deploy.desk import RunningDesk
from deploy.office.sources import Sources
from deploy.robots.sim.air import Air, Voiced, spoken
from deploy.robots.standin import StandIn
from deploy.runtime.service import Background, Setup
from deploy.scenarios.script import Scenario
from deploy.services.speech.hearing import listener_of, model_of, names_in
from deploy.services.speech.service import SpeechService
from perception.percepts.base import Input
from perception.percepts.speech import VoiceBegan
from perception.speech.recogniser import prepare
from perception.speech.sound import RATE, Sound

LONGEST_BLOCK_S = 1.0
SPEED = 0.85
"""At its usual pace eSpeak NG runs names together."""


class Voices:
    """Every line is synthesised at the start, so that no tick waits, and by eSpeak NG, which always sounds alike."""

    def __init__(self, scenario: Scenario, language: str, play: Callable[[str, Sound], None]) -> None:
        self._play = play
        scripts = [(visitor.voice, visitor.steps) for visitor in scenario.visitor] + [("", scenario.staff.steps)]
        lines = {(step.say, voice) for voice, steps in scripts for step in steps if step.say is not None}
        self._sounds = {(text, voice): spoken(text, voice or language, SPEED) for text, voice in lines}

    def say(self, who: str, text: str, voice: str) -> float:
        """Gives how many seconds it takes."""
        self._play(who, sound := self._sounds[text, voice])
        return len(sound) / RATE


class SimulatedMicrophone(Background):
    """The desk's listener on the lobby's sound. On a virtual clock the tick waits for it."""

    ports = (Expect.port,)

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._listener, self._air, self._at_once = listener_of(setup.site), Air(), setup.virtual
        self._listener.names = names_in(Sources(setup.site, setup.began).directory)
        self._t, self._expect, self._voice = 0.0, Expect(), VoiceBegan(-1.0)
        self._heard: deque[Input] = deque()

    def play(self, who: str, sound: Sound) -> None:
        self._air.play(Voiced(who, self._t, sound))

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, Expect):
            self._expect = order.command

    def poll(self, t: float) -> Iterator[Input]:
        began, self._t = max(self._t, t - LONGEST_BLOCK_S), t
        block = self._air.record(began, round((t - began) * RATE))
        if self._at_once:
            self._listen(t, block)
        else:
            self.later(lambda: self._listen(t, block))
        while self._heard:
            yield self._heard.popleft()

    def _listen(self, t: float, block: Sound) -> None:
        self._listener.expect(self._expect.asking, in_visit=self._expect.in_visit)
        self._heard += self._listener.take(t, block)
        if (since := self._listener.speaking_since) is not None and since != self._voice.t:
            self._voice = VoiceBegan(since)
            self._heard.append(self._voice)


def voiced(scenario: Scenario, desk: RunningDesk, stand_in: StandIn | None) -> Voices:
    """Gives the desk its hearing: through a stand-in's own microphones, or else through a simulated one."""
    site = desk.setup.site
    prepare(model_of(site))
    if stand_in is None:
        return Voices(scenario, site.config.spoken[0], desk.add(SimulatedMicrophone(desk.setup)).play)
    desk.add(SpeechService(desk.setup))
    return Voices(
        scenario, site.config.spoken[0], lambda who, sound: stand_in.play(Voiced(who, time.monotonic(), sound))
    )
