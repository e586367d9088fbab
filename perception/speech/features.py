"""Mel spectrograms, as both kinds of recogniser were trained on them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from perception.speech.sound import RATE, Floats

HOP = 160


def mel_power(padded: Floats, window: Floats, bands: int) -> Floats:
    """By frame and band."""
    spectra = rfft(sliding_window_view(padded, len(window))[::HOP] * window)
    return np.asarray(np.abs(spectra) ** 2 @ _filters(len(window), bands), np.float32)


@cache
def _filters(size: int, bands: int) -> Floats:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz, or 15 mels, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    low, middle, high, hertz = edges[:-2], edges[1:-1], edges[2:], np.fft.rfftfreq(size, 1 / RATE)[:, None]
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(0)
    return np.asarray(triangles * 2 / (high - low), np.float32)
