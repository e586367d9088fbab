"""A happy or a flat tone, from the pitch of a voice beside the same visitor's earlier words."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from perception.arrays import Floats
from perception.percepts.people import Cue, Cues
from perception.speech.sound import RATE, Sound

_FRAME, _HOP = 640, 320
_SHORTEST, _LONGEST = RATE // 500, RATE // 70
"""Periods, in samples."""
_LEAST_FRAMES = 10
_RAISED, _LIVELY = 2.0, 2.5
"""Semitones: of the median above the neutral one, and of a range that has any tune in it."""
_WINDOW = np.hanning(_FRAME)


def pitches(sound: Sound) -> Floats:
    """Semitones above 100 Hz in each voiced frame, by autocorrelation over that of the window (Boersma's method)."""
    if len(sound) < _FRAME:
        return np.empty(0)
    frames = sliding_window_view(sound.astype(float), _FRAME)[::_HOP]
    windowed = np.vstack([_WINDOW, (frames - frames.mean(1, keepdims=True)) * _WINDOW])
    correlations = np.fft.irfft(np.abs(np.fft.rfft(windowed, 1024)) ** 2)[:, :_LONGEST]
    energy = correlations[1:, 0] + 1e-9
    likeness = (correlations[1:] / energy[:, None] * correlations[0, 0] / correlations[0])[:, _SHORTEST:]
    periods = np.arange(_SHORTEST, _LONGEST)
    # A voice is as like itself two periods on as one, so the shorter is favoured.
    best = (likeness - 0.06 * np.log2(periods)).argmax(1)
    voiced = (likeness.max(1) > 0.6) & (energy > 0.02 * energy.max()) & (best > 0)
    return np.asarray(12 * np.log2(RATE / 100 / periods[best[voiced]]))


class ToneReader:
    """One for each visit. It keeps two numbers for each utterance."""

    def __init__(self) -> None:
        self._earlier: list[tuple[float, float]] = []

    def hear(self, sound: Sound) -> list[Cues]:
        if len(voiced := pitches(sound)) < _LEAST_FRAMES:
            return []
        low, middle, high = np.percentile(voiced, [15, 50, 85])
        earlier, self._earlier = self._earlier, [*self._earlier[-9:], (middle, high - low)]
        if not earlier:
            return []
        usual, usual_range = np.median(earlier, axis=0)
        cue: Cue
        if middle - usual > _RAISED and high - low >= max(0.8 * usual_range, _LIVELY):
            cue = "happy tone"
        elif middle - usual < _RAISED and usual_range > _LIVELY and high - low < 0.4 * usual_range:
            cue = "flat tone"
        else:
            return []
        return [Cues((cue,), "microphone")]
