"""The stand-in's voice, eyes and tablet. Names are NAOqi's."""

import time
from typing import Any, Literal
from urllib.parse import urlsplit

from deploy.robots.pepper.standin.machine import Machine, NaoqiService, qi, require
from deploy.robots.sim.driver import speaking_time_s


class ALTextToSpeech(NaoqiService):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._queue: list[tuple[str, Any, str]] = []

    def getAvailableLanguages(self) -> list[str]:
        return list(self.machine.quirks.voices)

    def say(self, text: str, language: str = "English") -> Any:
        require(language in self.machine.quirks.voices, f"Language {language} is not installed")
        self._queue.append((text, promise := qi.Promise(), language))
        if len(self._queue) == 1:
            self._begin()
        return promise.future()

    def stopAll(self) -> None:
        while self._queue:
            self._queue.pop()[1].setValue(None)
        self.state.speaking = False
        self.machine.air.hush_robot(time.monotonic())

    def _begin(self) -> None:
        self.state.speaking = bool(self._queue)
        if not self._queue:
            return
        text, promise, language = self._queue[0]
        self.state.said.append(text)
        self.state.voices.append(language)

        if self.state.listeners:
            self.machine.air.play_robot(time.monotonic(), text, speaking_time_s(text))

        def end() -> None:
            if self._queue and self._queue[0][1] is promise:
                self._queue.pop(0)
                promise.setValue(None)
                self._begin()

        self.machine.later(speaking_time_s(text), end)


class ALLeds(NaoqiService):
    def fadeRGB(self, name: Literal["FaceLeds"], rgb: int, duration: float) -> None:
        self.state.eyes = rgb

    def reset(self, name: Literal["FaceLeds"]) -> None:
        self.state.eyes = 0xFFFFFF


class ALTabletService(NaoqiService):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._loaded: str | None = None

    def showWebview(self, url: str | None = None) -> bool:
        if url is not None:
            # The tablet is a computer of its own.
            if urlsplit(url).hostname in (None, "localhost", "127.0.0.1", "::1"):
                return False
            self._loaded = url
            self.state.page_loads += 1
        self.state.page = self._loaded
        return True

    def getWifiStatus(self) -> str:
        return "CONNECTED"

    def hideWebview(self) -> bool:
        self.state.page = None
        return True
