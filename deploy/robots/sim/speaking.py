"""The simulated robot on a real clock, where it speaks aloud."""

from collections.abc import Callable
from dataclasses import replace

from deploy.robots.driver import Reading
from deploy.robots.sim.driver import SimDriver
from deploy.robots.voice.client import VoiceClient, voice_of
from deploy.runtime.clock import Clock
from deploy.site.folder import Site


class SpeakingSimDriver(SimDriver):
    """Sound is a bonus: on a computer without a speaker or a voice it is silent, and nobody is told."""

    _voice: VoiceClient | None = None

    def attach(self, site: Site, clock: Clock, send: Callable[[object], None]) -> None:
        self._voice = voice_of(site, clock, send)

    def close(self, *, hand_back: bool) -> None:
        super().close(hand_back=hand_back)
        self._fall_silent()

    def read(self) -> Reading:
        reading = super().read()
        if self._voice:
            self._voice.poll()
            if self._voice.fault:
                self._fall_silent()
        return replace(reading, speaking=True) if self._voice and self._voice.speaking else reading

    def say(self, text: str) -> None:
        self.say_in(text, "")

    def say_in(self, text: str, language: str) -> None:
        super().say(text)
        if self._voice:
            self._voice.say(text, language)

    def hush(self) -> None:
        super().hush()
        if self._voice:
            self._voice.hush()

    def _fall_silent(self) -> None:
        if self._voice:
            self._voice.close()
        self._voice = None
