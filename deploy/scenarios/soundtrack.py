"""The robot's voice, for a scenario's video."""

import logging

import numpy as np

from behaviours.commands.base import Start
from behaviours.commands.robot import Say
from deploy.robots.sim.driver import speaking_time_s
from deploy.robots.voice.synthesis import RATE, Synthesiser, VoiceError
from deploy.robots.voice.voices import installed_voices
from deploy.site.folder import Site
from perception.speech.sound import Sound
from trees.engine.moment import Moment

log = logging.getLogger(__name__)
MOST_TRIES = 3
_SILENCE: Sound = np.zeros(0, np.int16)


class Soundtrack:
    """Each utterance is fitted into the time that the simulator gives it, so a scenario runs alike with any voice."""

    def __init__(self, site: Site) -> None:
        self._synthesiser, self._language = Synthesiser(installed_voices(site)), site.config.spoken[0]
        self._sound, self._handle, self._warned = _SILENCE, -1, False

    def follow(self, moment: Moment) -> None:
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Say):
                self._sound, self._handle = self._spoken(order.command), order.handle
        if not any(hold.handle == self._handle and not hold.outcome for hold in moment.after.held.values()):
            self._sound = _SILENCE

    def take(self, seconds: float) -> Sound:
        """The next so many, at the voice's rate."""
        count = round(seconds * RATE)
        taken, self._sound = self._sound[:count], self._sound[count:]
        return np.pad(taken, (0, count - len(taken)))

    def close(self) -> None:
        self._synthesiser.close()

    def _spoken(self, say: Say) -> Sound:
        sound, speed = _SILENCE, 1.0
        try:
            for _ in range(MOST_TRIES):
                pieces = self._synthesiser.speak(say.text, say.language or self._language, speed)
                sound = np.concatenate([_SILENCE, *pieces])
                if (excess := len(sound) / RATE / speaking_time_s(say.text)) <= 1:
                    break
                speed *= excess + 0.05
        except VoiceError as error:
            if not self._warned:
                log.warning("%s Those words are silent in the video.", error)
            self._warned = True
        return sound
