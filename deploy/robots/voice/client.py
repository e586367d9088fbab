"""This computer's voice, as a robot's driver knows it."""

import time
from collections.abc import Callable

from deploy.robots.voice.settings import VoiceSettings
from deploy.robots.voice.voices import installed_voices
from deploy.robots.voice.worker import Finished, SpeechOrder
from deploy.runtime.clock import Clock
from deploy.runtime.worker import Refusal, Worker
from deploy.site.folder import Site
from perception.speech.sound import Played

RETRY_S = 3.0
FROZEN_AFTER_S = 10.0


class VoiceClient:
    """Nothing here waits. `played` is called from another thread, with each sound before it is heard."""

    def __init__(self, site: Site, clock: Clock, played: Callable[[Played], None]) -> None:
        speaker, self._languages = site.table(VoiceSettings).speaker, list(site.config.spoken)
        name = speaker if isinstance(speaker, str) else None
        arguments = name, self._languages, installed_voices(site), _stock(site), clock
        self.worker = Worker("deploy.robots.voice.worker:serve", *arguments)
        self.worker.overhear = lambda message: played(message) if isinstance(message, Played) else None
        self.ready = self.speaking = False
        self.fault = ""
        """Why it cannot speak, in words for staff."""
        self._number = 0
        self._retry_at: float | None = None

    def poll(self) -> None:
        """Take in its news, and start it again every few seconds while it is down."""
        now, refused = time.monotonic(), False
        gone = not self.worker.alive or now - self.worker.channel.heard_at > FROZEN_AFTER_S
        for message in self.worker.channel.receive():
            if message == Finished(0):
                self.ready, self.fault = True, ""
            elif message == Finished(self._number):
                self.speaking = False
            elif isinstance(message, Refusal):
                self.fault, refused = message.message, True
        if self._retry_at is None and (gone or refused):
            self.ready = self.speaking = False
            self.fault, self._retry_at = self.fault or "The voice's process has ended.", now + RETRY_S
        elif self._retry_at is not None and now >= self._retry_at:
            self._retry_at = None
            self.worker.restart()

    def say(self, text: str, language: str = "") -> None:
        self._number += 1
        self.speaking = bool(text) and not self.fault
        if not self.fault:
            self.worker.channel.send(SpeechOrder(self._number, text, language or self._languages[0]))

    def hush(self) -> None:
        self.say("")

    def close(self) -> None:
        self.worker.stop(grace_s=1.0)


def _stock(site: Site) -> set[str]:
    """What the site and Usher have written."""
    texts = set[str]()
    for config in map(site.config.in_language, site.config.spoken):
        texts |= {*config.phrases.values(), *(config.local(topic.answer) for topic in config.reception.topics)}
    return set(map(str.strip, texts))


def voice_of(site: Site, clock: Clock, played: Callable[[Played], None]) -> VoiceClient | None:
    """None at a site that wants silence."""
    return None if site.table(VoiceSettings).speaker is False else VoiceClient(site, clock, played)
