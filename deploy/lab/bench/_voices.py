"""Synthesised visitors in a noisy, ringing lobby, before a microphone and the real tree and office."""

import math
import time
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import fftconvolve

from behaviours.commands.base import Cancel, Order, Outcome, Start
from behaviours.commands.robot import Say
from behaviours.emergency.reports import AllClear
from behaviours.kiosk.channels import Expect
from deploy.office.sources import Sources
from deploy.office.text_desk import TextDesk
from deploy.robots.voice import synthesis
from deploy.runtime.service import Service
from deploy.services.speech.hearing import names_in
from deploy.site.folder import Site
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Person
from perception.percepts.speech import Heard
from perception.speech.answers import DICTATION_S
from perception.speech.listener import Listener
from perception.speech.sound import RATE, Played, Sound
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment

Samples = NDArray[np.float64]
LEVEL = 1600.0
"""The root mean square of every voice, over the frames in which it can be heard."""
VISITOR = Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, Engagement.ENGAGED)
RINGING_S, ECHO_DELAY_S = 0.5, 0.06
"""The lobby's reverberation time, and how long the desk's voice takes from its reference to the microphone."""
_piper = cache(synthesis.Piper)


def overheard(kind: str) -> list[tuple[str, str]]:
    """The language and words of each held-out "chatter" or "cry". They are model-written."""
    lines = (Path(__file__).parent / "held_out" / "overheard.tsv").read_text("utf-8").splitlines()
    return [(language, text) for one, language, text in (line.split("\t") for line in lines) if one == kind]


def spoken(text: str, voice: str | Path = "en-us", speed: float = 1.0) -> Samples:
    """`voice` is one of eSpeak NG's, or a Piper voice's file."""
    parts = _piper().speak(text, voice, speed) if isinstance(voice, Path) else [synthesis.espeak(text, voice, speed)]
    sound = synthesis.resampled(np.concatenate(list(parts)), synthesis.RATE, RATE).astype(float)
    audible = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return levelled(sound[audible[0] : audible[-1]])


def levelled(voice: Samples) -> Samples:
    powers = (voice[: len(voice) // 320 * 320].reshape(-1, 320) ** 2).mean(axis=1)
    return np.asarray(voice * LEVEL / np.sqrt(powers[powers > powers.max() * 10**-2.5].mean()))


def noise_at(snr_db: float, noise: Samples | None = None) -> Samples:
    """That noise, or else twenty seconds of pink noise above 50 Hz."""
    if noise is None:
        spectrum, hertz = np.fft.rfft(np.random.default_rng(0).normal(size=20 * RATE)), np.arange(10 * RATE + 1) / 20
        noise = np.fft.irfft(spectrum * (hertz > 50) / np.sqrt(hertz + 1))
    return np.asarray(noise / noise.std() * LEVEL * 10 ** (-snr_db / 20))


def reverberant(sound: Samples, direct_db: float = 6.0) -> Samples:
    """With a tail of decaying noise, so many decibels under the direct sound."""
    t = np.arange(round(RINGING_S * RATE)) / RATE
    response = np.random.default_rng(1).normal(size=len(t)) * 10 ** (-3 * t / RINGING_S) * (t > 0.005)
    response = response * 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1.0
    return np.asarray(fftconvolve(sound, response / np.linalg.norm(response)))


def as_sound(samples: Samples) -> Sound:
    return np.asarray(samples.clip(-32768, 32767), np.int16)


class Room(Service):
    """The desk speaks aloud in it, as loudly as the visitor.

    Time is simulated, except that the processor time which the listener takes delays what it hears.
    """

    ports = (Expect.port, Say.port)

    def __init__(self, site: Site, now: datetime, listener: Listener, noise: Samples, *, timed: bool = True) -> None:
        self.desk, self.listener = TextDesk(site, now, rehearsal=True), listener
        self._noise, self._timed = noise, timed
        listener.names = names_in(Sources(site, now).directory)
        self._air: Samples = np.zeros(0)
        """What is still to reach the microphone, beside the noise and the desk's own voice."""
        self._echo: Samples = np.zeros(0)
        self._saying: int | None = None
        self._taken, self._busy_until = 0, 0.0
        self._pending: list[tuple[float, Input]] = []
        self.heard: list[Heard] = []
        self.delays_s: list[float] = []
        """From the end of each utterance that was understood to the start of the reply."""
        lobby: Service = self.desk.lobby
        lobby.ports = ()
        self.desk.loop.services = [*self.desk.loop.services, self]
        self.wait(1.0)

    def send(self, order: Order) -> None:
        match order:
            case Start(command=Expect() as expect):
                self.listener.expect(expect.asking, in_visit=expect.in_visit)
            case Start(command=Say() as say):
                voice = spoken(say.text, "en-gb+f3", 1.3)
                self._play(voice)
                self._saying = order.handle
                self._pending.append((self.desk.t + len(voice) / RATE, Outcome(order.handle)))
            case Cancel() if order.handle == self._saying:
                self._play(np.zeros(1))
            case _:
                self.desk.lobby.send(order)

    def poll(self, t: float) -> Iterator[Input]:
        count = round(t * RATE) - self._taken
        block = self._noise.take(np.arange(self._taken, self._taken + count), mode="wrap")
        block[: len(self._air)] += self._air[:count]
        block[: len(self._echo)] += self._echo[:count]
        self._air, self._echo = self._air[count:], self._echo[count:]
        self._taken, began = self._taken + count, time.process_time()
        found = self.listener.take(t, as_sound(block))
        self._busy_until = max(self._busy_until, t) + self._timed * (time.process_time() - began)
        self._pending += [(self._busy_until, heard) for heard in found]
        due = [message for at, message in self._pending if at <= t]
        self._pending = [(at, message) for at, message in self._pending if at > t]
        self.heard += [message for message in due if isinstance(message, Heard)]
        yield from due

    def _play(self, voice: Samples) -> None:
        self.listener.hear_played(Played(self._taken / RATE, as_sound(voice)))
        on_its_way = np.pad(self._echo, (0, RATE))[: round(ECHO_DELAY_S * RATE)]
        self._echo = np.concatenate([on_its_way, reverberant(voice, 12.0)])

    def sound(self, samples: Samples) -> None:
        self._air = np.pad(self._air, (0, max(0, len(samples) - len(self._air))))
        self._air[: len(samples)] += samples

    def wait(self, seconds: float) -> list[Moment]:
        moments = [self.desk.tick() for _ in range(math.ceil(seconds / TICK_S))]
        self.desk.moments.clear()
        return moments

    def settle(self) -> list[Moment]:
        """Wait until the desk has finished speaking."""
        moments = self.wait(0.4)
        while self._pending:
            while self._pending:
                moments += self.wait(TICK_S)
            moments += self.wait(0.3)
        return moments

    def hear(self, voice: Samples) -> str:
        """Someone speaks. Returns all that the desk says before it waits again."""
        earlier, ends_at = len(self.heard), self.desk.t + len(voice) / RATE
        self.sound(reverberant(voice))
        moments = self.wait(len(voice) / RATE)
        while self.desk.t < ends_at + DICTATION_S + 1 and (self.listener.speaking_since or not self.heard[earlier:]):
            moments += self.wait(TICK_S)
        replies = [moment for moment in moments + self.settle() if moment.said]
        if replies and self.heard[earlier:] and self.heard[-1].text and replies[0].t > ends_at:
            self.delays_s.append(replies[0].t - ends_at)
        return " ".join(words for moment in replies for words in moment.said)

    def leave(self) -> None:
        """Staff also end any emergency, so that it counts only once."""
        self.desk.lobby.inputs.append(AllClear())
        if self.desk.visit:
            self.desk.lobby.inputs.append(Heard("Cancel", "kiosk"))
        self.desk.lobby.people = ()
        self.settle()

    def close(self) -> None:
        self.desk.close()
