"""The voice gate: where an utterance begins and ends, over whatever noise the room has."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

Sound = NDArray[np.int16]
RATE, BLOCK = 16_000, 320
BLOCK_S = BLOCK / RATE
PAUSE_S = 0.16
"""After this much quiet the words may be over, so recognition starts."""
END_S = 0.44
"""After this much they are."""
LONGEST_S = 12.0
"""Nobody addresses a desk for this long without a pause."""
ONGOING_DB = (2.0, 6.0)
"""How far a voice has to be above the room's noise, if that is steady and if it is as restless as talk."""
ONSET_DB = 3.5
"""And how much further, to begin an utterance."""
QUIETEST_DB = 20.0
"""Over one step of a 16-bit sample. It stands in for the noise of a silent or muted input."""

_BANDS = np.array([150, 500, 1000, 2000, 4000, 7000]) * BLOCK // RATE
_WINDOW = np.hanning(BLOCK) / BLOCK * 2
_LEAD_IN, _PAUSE, _END, _LONGEST, _ROOM = (round(s / BLOCK_S) for s in (0.3, PAUSE_S, END_S, LONGEST_S, 6.0))
_SETTLING, _LEAST_LOUD = 15, 4


class VoiceActivityDetector:
    """Takes blocks of 20 ms. It holds the utterance under way, and otherwise only the last 0.3 s."""

    def __init__(self) -> None:
        self._room: deque[NDArray[np.float64]] = deque(maxlen=_ROOM)
        self._blocks: list[Sound] = []
        self._recent: deque[NDArray[np.float64]] = deque(maxlen=3)
        self._loud = self._quiet = self._taken = 0
        self._noise, self._ongoing_db = np.full(len(_BANDS) - 1, np.inf), ONGOING_DB[1]

    @property
    def paused(self) -> bool:
        """True for one block, when an utterance may have ended."""
        return self._is_utterance and self._quiet == _PAUSE

    @property
    def ended(self) -> bool:
        """True for one block, when the last pause has proved to be the end."""
        return self._is_utterance and self._quiet == _END

    @property
    def sound(self) -> Sound:
        return np.concatenate(self._blocks)

    def take(self, block: Sound) -> None:
        if self._quiet >= _END:
            self._loud = 0
        excess_db = self._excess_db(block)
        if not self._loud:
            del self._blocks[:-_LEAD_IN]
        if len(self._blocks) < _LONGEST:
            self._blocks.append(block)
        self._loud += excess_db > self._ongoing_db + ONSET_DB
        self._quiet = 0 if excess_db > self._ongoing_db else self._quiet + 1

    def forget(self) -> None:
        """Drop the utterance under way, and keep what is known of the room."""
        self._blocks.clear()
        self._recent.clear()
        self._loud = self._quiet = 0

    @property
    def _is_utterance(self) -> bool:
        return self._loud >= _LEAST_LOUD and len(self._blocks) < _LONGEST

    def _excess_db(self, block: Sound) -> float:
        spectrum = np.abs(np.fft.rfft((block - block.mean()) * _WINDOW)) ** 2
        self._recent.append(np.add.reduceat(spectrum, _BANDS)[:-1])
        power, self._taken = np.mean(self._recent, axis=0), self._taken + 1
        # An utterance counts for a tenth, so that it does not raise the floor but a fan that starts up does.
        if not self._loud or self._taken % 10 == 0 or len(self._blocks) >= _LONGEST // 2:
            self._room.append(power)
        if self._taken % _SETTLING == 0:
            room = np.array(self._room)
            self._noise = np.maximum(np.median(room, axis=0), 10 ** (QUIETEST_DB / 10))
            self._ongoing_db = float(np.clip(2.2 * np.percentile(self._over_noise_db(room), 75), *ONGOING_DB))
        return float(self._over_noise_db(power))

    def _over_noise_db(self, power: Any) -> Any:
        """The mean over five bands, so that a hum in one does not hide a voice in the others."""
        return 10 * np.log10(np.mean(power / self._noise, axis=-1) + 1e-9)
