"""The one-euro filter (Casiez, Roussel and Vogel 2012): steady at rest, and without lag in fast motion."""

import math

import numpy as np

from perception.arrays import Floats


class OneEuro:
    def __init__(self, least_cutoff_hz: float, beta: float) -> None:
        self._least_cutoff_hz, self._beta = least_cutoff_hz, beta
        self._t = -math.inf
        self._raw = self._smooth = self._speed = np.zeros(0)

    def __call__(self, t: float, value: Floats, size: float = 1.0) -> Floats:
        """Speeds are measured in `size` a second, so that near and far things are smoothed alike."""
        elapsed, self._t = t - self._t, t
        if 0 < elapsed < 0.5:
            turn = 2 * math.pi * elapsed
            self._speed = self._speed + turn / (1 + turn) * ((value - self._raw) / (elapsed * size) - self._speed)
            rate = turn * (self._least_cutoff_hz + self._beta * np.abs(self._speed))
            self._smooth = self._smooth + rate / (1 + rate) * (value - self._smooth)
        else:
            self._smooth, self._speed = value, np.zeros_like(value)
        self._raw = value
        return self._smooth

    def shift(self, offset: Floats) -> None:
        """Move the past by `offset`, when the camera moved and not the thing."""
        if self._raw.size:
            self._raw, self._smooth = self._raw + offset, self._smooth + offset
