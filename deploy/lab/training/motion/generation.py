"""Made-up pairs whose coupling is known."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from deploy.lab.training.motion.recordings import Pair
from knowledge.motion.cleaning import RATE_HZ
from perception.arrays import Floats

STRETCH_S, BETWEEN_S = 30, 11.0
LASTS_S, DELAY_S = (1.0, 3.0), (0.2, 0.8)
_REACH = np.array([0.03, 0.03, 0.12, 0.1, *(0.25, 0.14, 0.25, 0.45) * 2])
_RESTLESS, _JITTER = 0.12, 0.015


def generated(seconds: float, coupled: bool, rng: np.random.Generator) -> list[Pair]:
    """Each person moves in bouts, and joins in with a partner's after a short delay.

    Unless they are `coupled`, the partner whom each joins is someone else, so only the pairing differs.
    """
    stretches = [_stretch(rng) for _ in range(int(seconds / STRETCH_S) + 1)]
    partners = stretches if coupled else stretches[1:]
    return [Pair(f"generated {n}", np.stack([one[0], partners[n][1]])) for n, one in enumerate(stretches[:-1])]


def _stretch(rng: np.random.Generator) -> Floats:
    seconds = np.arange(STRETCH_S * RATE_HZ) / RATE_HZ
    bouts = np.zeros((2, len(seconds)))
    for start in rng.uniform(-LASTS_S[1], STRETCH_S, rng.poisson(2 * (STRETCH_S + LASTS_S[1]) / BETWEEN_S)):
        lasts = rng.uniform(*LASTS_S)
        for person, begins in zip(rng.permutation(2), (start, start + rng.uniform(*DELAY_S)), strict=True):
            bouts[person, (seconds >= begins) & (seconds < begins + lasts)] = rng.uniform(0.6, 1.2)

    def wandering(frames: float) -> Floats:
        noise = gaussian_filter1d(rng.standard_normal((2, len(seconds), len(_REACH))), frames, axis=1, mode="wrap")
        return np.asarray(noise / noise.std())

    strength = gaussian_filter1d(bouts, 1.5, axis=1)[..., None]
    return np.asarray(_REACH * (strength * wandering(2) + _RESTLESS * wandering(8) + _JITTER * wandering(0.3)))
