"""Synthesised visitors in a noisy lobby, before a microphone and the real tree and office."""

import io
import math
import os
import subprocess
import time
import wave
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from behaviours.commands.base import Order, Start
from behaviours.kiosk.channels import Expect
from deploy.office.sources import Sources
from deploy.office.text_desk import TextDesk
from deploy.runtime.service import Service
from deploy.services.speech.vocabulary import expectation, names_in
from deploy.services.speech.worker import listener_of
from deploy.site.folder import Site
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Person
from perception.percepts.speech import Heard
from perception.speech.vad import BLOCK, BLOCK_S, RATE
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment

Samples = NDArray[np.float64]
LEVEL = 2000.0
"""The root mean square of every utterance, from its first word to its last."""
CHATTER = (
    "did you watch the match last night",
    "I think the train was late again this morning",
    "we should get some coffee before the meeting",
    "she said the report would be ready by Friday",
    "can you send me the slides when you get back",
    "it has been raining all week",
    "my sister is coming to stay on Sunday",
    "he never answers his phone after lunch",
    "they moved the whole team to the third floor",
    "I left my keys in the car",
    "I am going to see a film with Daniel tonight",
    "let me check my calendar and get back to you",
)
VISITOR = Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, Engagement.ENGAGED)
PATIENCE_S = 1.5


def spoken(text: str, voice: str, pace: int = 165) -> Samples:
    """`voice` is one of eSpeak NG's, or a Piper voice's .onnx file. `pace` is in words a minute, for eSpeak NG."""
    if voice.endswith(".onnx"):
        chunks = list(_piper(voice).synthesize(text))
        rate, sound = chunks[0].sample_rate, np.concatenate([chunk.audio_float_array for chunk in chunks])
    else:
        command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(pace)]
        made = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
        with wave.open(io.BytesIO(made.stdout)) as file:
            rate, sound = file.getframerate(), np.frombuffer(file.readframes(60 * file.getframerate()), np.int16)
    sound = resample_poly(sound.astype(float), RATE, rate)
    audible = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return _at(LEVEL, sound[audible[0] : audible[-1]])


@cache
def noise(snr_db: float) -> Samples:
    """Twenty seconds of pink noise above 50 Hz."""
    size = 20 * RATE
    spectrum, hertz = np.fft.rfft(np.random.default_rng(0).normal(size=size)), np.fft.rfftfreq(size, 1 / RATE)
    sound = np.fft.irfft(spectrum * (hertz > 50) / np.sqrt(hertz + 1))
    return _at(LEVEL * 10 ** (-snr_db / 20), sound)


def _at(level: float, sound: Samples) -> Samples:
    scaled: Samples = sound * level / np.sqrt(np.mean(sound**2))
    return scaled


@cache
def _piper(path: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    return PiperVoice.load(path)


class Room(Service):
    """Time is simulated, except that, if `timed`, what the listener spends on a block delays what it hears next."""

    ports = (Expect.port,)

    def __init__(self, site: Site, now: datetime, noise: Samples, *, timed: bool = True) -> None:
        self._timed = timed
        self.desk, self.noise = TextDesk(site, now, rehearsal=True), noise
        self.listener = listener_of(site, names_in(Sources(site, now).directory))
        self._config = site.config
        self.listener.expect(expectation(Expect(), self._config), in_visit=False)
        self._voice: Samples = np.zeros(0)
        self._blocks, self._busy_until = 0, 0.0
        self._pending: list[tuple[float, Heard]] = []
        self.heard: list[Heard] = []
        self.delays_s: list[float] = []
        """From the end of each utterance that was understood to the start of the reply."""
        self.desk.loop.services = [*self.desk.loop.services, self]
        self.wait(1.0)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(expect := order.command, Expect):
            self.listener.expect(expectation(expect, self._config), in_visit=expect.in_visit)

    def poll(self, t: float) -> Iterator[Input]:
        while (end := (self._blocks + 1) * BLOCK_S) <= t:
            at, self._blocks = self._blocks * BLOCK % len(self.noise), self._blocks + 1
            voice, self._voice = self._voice[:BLOCK], self._voice[BLOCK:]
            block = self.noise[at : at + BLOCK] + np.pad(voice, (0, BLOCK - len(voice)))
            began = time.process_time()
            heard = self.listener.take(end, block.clip(-32768, 32767).astype(np.int16))
            self._busy_until = max(self._busy_until, end) + self._timed * (time.process_time() - began)
            self._pending += [(self._busy_until, heard)] if heard else []
        while self._pending and self._pending[0][0] <= t:
            self.heard.append(self._pending.pop(0)[1])
            yield self.heard[-1]

    def wait(self, seconds: float) -> list[Moment]:
        return [self.desk.tick() for _ in range(math.ceil(seconds / TICK_S))]

    def hear(self, voice: Samples) -> str:
        """Someone speaks, and stops if the robot does. Returns all that it says before it waits again."""
        desk, self._voice, earlier = self.desk, voice, len(self.heard)
        ends_at = desk.t + len(voice) / RATE
        while len(self.heard) == earlier and desk.t < ends_at + PATIENCE_S:
            moments = [desk.tick()]
        self._voice = np.zeros(0)
        moments += self.wait(0.6)
        replies = [moment for moment in moments if moment.said]
        if replies and self.heard[earlier:] and self.heard[earlier].text and replies[0].t > ends_at:
            self.delays_s.append(replies[0].t - ends_at)
        desk.moments.clear()
        return " ".join(words for moment in replies for words in moment.said)

    def leave(self) -> None:
        if self.desk.visit:
            self.desk.say(Heard("Cancel", "kiosk"))
        self.desk.lobby.people = ()
        self.wait(0.5)

    def close(self) -> None:
        self.desk.close()
