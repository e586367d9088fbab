"""The stand-in's voice, recogniser, eyes and tablet. Names are NAOqi's."""

from typing import Any, Literal
from urllib.parse import urlsplit

from deploy.robots.pepper.standin.machine import LANGUAGES, Machine, NaoqiService, qi, require
from deploy.robots.sim.driver import speaking_time_s

COMPILING_S = 0.001
"""For each phrase. The manual gives no figure."""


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

    def _begin(self) -> None:
        self.state.speaking = bool(self._queue)
        if not self._queue:
            return
        text, promise, language = self._queue[0]
        self.state.said.append(text)
        self.state.voices.append(language)

        def end() -> None:
            if self._queue and self._queue[0][1] is promise:
                self._queue.pop(0)
                promise.setValue(None)
                self._begin()

        self.machine.later(speaking_time_s(text), end)


class ALSpeechRecognition(NaoqiService):
    """A vocabulary outlives the client that set it, and blocks the next unless the contexts are pushed or popped.

    The robot's own dialogue is deaf while its contexts are pushed, and for good once the language has been switched.
    """

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._language, self._paused = LANGUAGES[0], False
        self._stack: list[list[str]] = []
        self._broken = self._compiling = False

    def getAvailableLanguages(self) -> list[str]:
        return LANGUAGES

    def getLanguage(self) -> str:
        return self._language

    def setLanguage(self, language: str) -> None:
        require(language in LANGUAGES, f"Language {language} is not installed")
        if language != self._language:
            self._language, self.state.vocabulary = language, []
            self._broken, self.state.dialogue = True, False

    def pushContexts(self) -> None:
        self._stack.append(self.state.vocabulary)
        self.state.vocabulary, self.state.dialogue = [], False

    def popContexts(self) -> None:
        require(self._stack, "No contexts have been pushed")
        self.state.vocabulary = self._stack.pop()
        self.state.dialogue = not (self._stack or self._broken)

    def pause(self, paused: bool) -> None:
        self._paused = paused

    def setVocabulary(self, vocabulary: list[str], enableWordSpotting: bool) -> Any:
        require(self._paused, "You need to stop or pause the ASR engine to be able to make this call.")
        require(vocabulary and all(vocabulary), "The vocabulary is empty")
        require(not self.state.vocabulary, 'A grammar named "modifiable_grammar" already exists.')
        self.state.vocabulary, self._compiling = vocabulary, True
        self.state.compiled += 1
        return self.machine.later(COMPILING_S * len(vocabulary), lambda: setattr(self, "_compiling", False))

    def removeAllContext(self) -> None:
        require(self._paused, "You need to stop or pause the ASR engine to be able to make this call.")

    def setAudioExpression(self, enabled: bool) -> None:
        require(not enabled, "The stand-in does not beep")

    def setVisualExpression(self, enabled: bool) -> None:
        require(not enabled, "The stand-in's eyes do not show that it listens")

    def subscribe(self, name: str) -> None:
        self.state.listeners.add(name)

    def unsubscribe(self, name: str) -> None:
        require(name in self.state.listeners, f"{name} is not subscribed")
        self.state.listeners.remove(name)

    def hear_phrase(self, phrase: str, confidence: float) -> None:
        if self.state.listeners and not (self._paused or self._compiling):
            known = phrase in self.state.vocabulary
            self.machine.raise_event("WordRecognized", [phrase, confidence] if known else ["", -3.0])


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
