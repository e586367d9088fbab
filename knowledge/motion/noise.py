"""Perlin noise on the joint angles, which is the paper's control condition."""

import numpy as np

from perception.arrays import Floats

WAVELENGTH_S = 1.5


class Perlin:
    """Gradient noise in time, with this standard deviation for each angle."""

    def __init__(self, spread: Floats, rng: np.random.Generator) -> None:
        self._slopes = rng.standard_normal((512, len(spread))) * spread / 0.26
        self._phases = rng.random(len(spread))

    def at(self, seconds: Floats) -> Floats:
        cell, along = np.divmod(seconds[:, None] / WAVELENGTH_S + self._phases, 1)
        before, after = (np.take_along_axis(self._slopes, (cell.astype(int) + n) % 512, 0) for n in (0, 1))
        fade = along**3 * (along * (6 * along - 15) + 10)
        return np.asarray(before * along * (1 - fade) + after * (along - 1) * fade)
