"""The voice's process. It ends when the speaker goes, since PortAudio looks for devices only when it starts."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deploy.robots.voice import synthesis
from deploy.robots.voice.speaker import Speaker
from deploy.robots.voice.synthesis import Synthesiser, VoiceError, resampled
from deploy.runtime.channel import Channel
from deploy.runtime.clock import Clock
from perception.speech.sound import RATE, Played

log = logging.getLogger(__name__)
POLL_S = 0.02
WARM_UP = "1"


@dataclass(frozen=True)
class SpeechOrder:
    """It cuts short the one before. One with no text does only that."""

    number: int
    text: str = ""
    language: str = ""


@dataclass(frozen=True)
class Finished:
    """That utterance is over. Number 0 comes first, once the voice is ready."""

    number: int


def serve(
    channel: Channel, name: str | None, languages: list[str], models: Mapping[str, Path], stock: set[str], clock: Clock
) -> None:
    """Receives each `SpeechOrder`, and sends what is `Played` and `Finished`."""
    speaker = Speaker(name, clock)
    with closing(Synthesiser(models, stock)) as synthesiser:
        # Loading a voice takes a second. A language after the first may do without one.
        list(synthesiser.speak(WARM_UP, languages[0]))
        for language in models.keys() - {languages[0]}:
            with suppress(VoiceError):
                list(synthesiser.speak(WARM_UP, language))
        speaker.check()
        channel.send(Finished(0))
        with closing(_Player(channel, speaker, synthesiser)) as player:
            while not channel.closed.is_set():
                for utterance in channel.receive(POLL_S):
                    player.start(utterance)
                speaker.check()
                player.report_end()


class _Player:
    """Synthesis has a thread of its own, so that speech stops at once."""

    def __init__(self, channel: Channel, speaker: Speaker, synthesiser: Synthesiser) -> None:
        self._channel, self._speaker, self._synthesiser = channel, speaker, synthesiser
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._number = 0
        self._making: Future[None] | None = None

    def start(self, utterance: SpeechOrder) -> None:
        with self._lock:
            self._number = utterance.number
            if self._speaker.playing:
                self._channel.send(Played(self._speaker.hush(), np.zeros(0, np.int16)))
        self._making = self._thread.submit(self._make, utterance) if utterance.text else None

    def report_end(self) -> None:
        if self._making and self._making.done() and not self._speaker.playing:
            self._making = self._making.result()
            self._channel.send(Finished(self._number))

    def close(self) -> None:
        """Waits for the piece that is being made, so that ending Piper is not taken for its failure."""
        self.start(SpeechOrder(-1))
        self._thread.shutdown()

    def _make(self, utterance: SpeechOrder) -> None:
        pieces = self._synthesiser.speak(utterance.text, utterance.language)
        try:
            while utterance.number == self._number and (sound := next(pieces, None)) is not None:
                reference = resampled(sound, synthesis.RATE, RATE)
                with self._lock:
                    if utterance.number == self._number and len(sound):
                        self._channel.send(Played(self._speaker.play(sound), reference))
        except VoiceError as error:
            log.warning("%s", error)
