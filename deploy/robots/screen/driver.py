"""The screen robot's joints are numbers, which the kiosk's page draws."""

import time
from collections import deque
from collections.abc import Callable, Mapping

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver, Reading
from deploy.robots.peripherals import FaceState
from deploy.robots.screen.body import SCREEN
from deploy.robots.screen.expression import STEP_S, Mouth, pose
from deploy.robots.voice.client import VoiceClient, voice_of
from deploy.runtime.clock import Clock
from deploy.site.folder import Site
from perception.percepts.devices import DeviceState
from perception.speech.sound import Played

STARTING_S = 60.0
REPEAT_S = 2.0
"""The expression is sent again so often, for a kiosk that has been restarted."""


class ScreenDriver(Driver):
    """Without a voice it cannot speak, and the desk goes on by captions."""

    voices = None

    def __init__(self, abilities: frozenset[Ability]) -> None:
        self.abilities = self._most = abilities
        self._joints, self._before = dict(SCREEN.neutral), dict(SCREEN.neutral)
        self._awake, self._colour = True, ""
        self._mouth, self._played = Mouth(), deque[Played]()
        self._voice: VoiceClient | None = None
        self._clock = Clock()
        self._send: Callable[[object], None] = lambda _: None
        self._fault: str | None = None
        self._shown: object = None
        self._repeat_at = 0.0

    def attach(self, site: Site, clock: Clock, send: Callable[[object], None]) -> None:
        self._clock, self._send = clock, send
        self._voice = voice_of(site, clock, self._overhear)
        if self._voice is None:
            self.abilities = self._most - {Ability.SPEAK}

    def connect(self) -> None:
        """Waits for the voice, so that the first visitor is greeted aloud."""
        until = self._clock() + STARTING_S
        while (voice := self._voice) and not (voice.ready or voice.fault) and self._clock() < until:
            time.sleep(0.05)
            voice.poll()

    def close(self, *, hand_back: bool) -> None:
        if self._voice:
            self._voice.close()

    def read(self) -> Reading:
        if voice := self._voice:
            voice.poll()
            self.abilities = self._most if voice.ready else self._most - {Ability.SPEAK}
            if voice.fault != self._fault:
                self._fault = voice.fault
                self._send(DeviceState("speaker", voice.fault))
        self._express()
        return Reading(self._joints, self._awake, speaking=bool(voice and voice.speaking))

    def picture(self) -> None:
        return None

    def move(self, joints: Mapping[str, float]) -> None:
        self._joints = {**self._joints, **joints}

    def wake(self) -> None:
        self._awake = True

    def rest(self) -> None:
        self._awake = False

    def say(self, text: str) -> None:
        self.say_in(text, "")

    def say_in(self, text: str, language: str) -> None:
        if self._voice:
            self._voice.say(text, language)

    def hush(self) -> None:
        if self._voice:
            self._voice.hush()

    def light(self, colour: int | None) -> None:
        self._colour = "" if colour is None else f"#{colour:06x}"

    def _overhear(self, played: Played) -> None:
        self._send(played)
        self._played.append(played)

    def _express(self) -> None:
        now, mouth = self._clock(), self._mouth
        while self._played:
            mouth.follow(self._played.popleft(), now)
        levels = mouth.levels if now < mouth.since + STEP_S * len(mouth.levels) else []
        shown = self._before, self._joints, self._awake, self._colour, levels
        if shown != self._shown or now >= self._repeat_at:
            values = pose(self._joints, self._before) | {"awake": self._awake, "colour": self._colour}
            values["mouth"] = {"since": self._clock.origin + mouth.since, "step": STEP_S, "levels": levels}
            self._send(FaceState(values))
            self._shown, self._repeat_at = shown, now + REPEAT_S
        self._before = self._joints
