"""Taking the desk's own voice out of what its microphone hears, with WebRTC's canceller."""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from perception.speech.sound import RATE, Played, Sound

EARLY_S = 0.08
"""The canceller finds any delay up to about half a second, but never an echo that comes before its reference."""
RINGING_S = 0.8
"""How long the canceller stays in the path after the last sound was due."""
ONSET_S = 0.3
"""How long nothing is heard after a reference that came too late for its first sound to be cancelled."""
_STEP, _SLIP_S, _BLOCKS_KEPT = RATE // 100, 0.02, 50


class Canceller:
    def __init__(self) -> None:
        self._canceller = EchoCanceller(RATE)
        self._due: list[Played] = []
        self._left = np.zeros(0, np.int16)
        self._taken = 0
        self._deaf_until = self._origin = -np.inf
        """When the microphone's first sample would have been taken, had it never lost one."""
        self._origins: deque[float] = deque(maxlen=_BLOCKS_KEPT)
        self.is_playing = False
        """The last block may have held the desk's voice."""

    def expect(self, played: Played) -> None:
        earlier = [one for one in self._due if one.t < played.t]
        is_new = len(played.sound) and all(_end(one) < played.t - _SLIP_S for one in earlier if len(one.sound))
        if is_new and played.t < self._due_from:
            self._deaf_until = self._due_from + ONSET_S
        self._due = [*(Played(one.t, one.sound[: round((played.t - one.t) * RATE)]) for one in earlier), played]

    def take(self, t: float, block: Sound) -> Sound:
        """`t` is the block's end. Up to 10 ms are held back for the next."""
        sound = np.concatenate([self._left, block])
        self._keep_time(t - (self._taken + len(sound)) / RATE)
        sound, self._left = np.split(sound, [len(sound) // _STEP * _STEP])
        start, self._taken = self._due_from, self._taken + len(sound)
        self._due = [one for one in self._due if _end(one) + RINGING_S > start]
        self.is_playing = any(one.t < start + len(sound) / RATE for one in self._due)
        if not (self.is_playing and len(sound)):
            return sound
        reference = np.zeros_like(sound)
        for played in self._due:
            at = round((played.t - start) * RATE)
            part = played.sound[max(0, -at) : max(0, len(sound) - at)]
            reference[max(0, at) :][: len(part)] = part
        left = np.array(self._canceller.process(sound, reference), np.int16)
        left[: round(max(0.0, self._deaf_until - start) * RATE)] = 0
        return left

    @property
    def _due_from(self) -> float:
        """The time of the reference that goes with the next sample."""
        return self._origin + EARLY_S + self._taken / RATE

    def _keep_time(self, origin: float) -> None:
        """Blocks arrive more or less late, so the earliest is believed. The reference never jumps mid-word."""
        self._origins.append(origin)
        if not self.is_playing and abs(min(self._origins) - self._origin) > _SLIP_S:
            self._origin = min(self._origins)


def _end(played: Played) -> float:
    return played.t + len(played.sound) / RATE
