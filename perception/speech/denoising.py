"""Taking a room's steady noise out of an utterance, since PocketSphinx's model learnt from clean speech."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import istft, stft

from perception.speech.vad import Sound

LEAST_GAIN = 0.25
MEMORY = 0.9
HISS = 0.035
"""Of the sound's level. The model has never met the pure silence that a noise-cancelling microphone gives."""
_FRAMES = {"nperseg": 512, "noverlap": 352}


def denoised(sound: Sound) -> Sound:
    """A square-root Wiener filter with a decision-directed estimate of each frequency's signal-to-noise ratio.

    The noise is measured in the quiet that the gate leaves at both ends.
    """
    hiss = np.random.default_rng(0).normal(0, HISS * sound.std(), len(sound))
    spectra = stft(sound + hiss, **_FRAMES)[2].T
    power = np.abs(spectra) ** 2
    over_noise = power / (uniform_filter1d(np.concatenate([power[2:20], power[-10:-2]]).mean(axis=0), 5) + 1e-3)
    gains, clean = np.empty_like(power), np.ones(power.shape[1])
    for frame, measured in enumerate(over_noise):
        ratio = MEMORY * clean + (1 - MEMORY) * np.maximum(measured - 1, 0)
        gains[frame] = ratio / (1 + ratio)
        clean = gains[frame] ** 2 * measured
    filtered = istft((spectra * np.maximum(np.sqrt(gains), LEAST_GAIN)).T, **_FRAMES)[1]
    return np.asarray(filtered.clip(-32768, 32767), np.int16)
