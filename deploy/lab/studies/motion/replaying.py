"""Moving opposite a replayed partner, and measuring the result in ways that selection does not use."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.stats import entropy

from knowledge.motion.angles import REST, skeletons_of
from knowledge.motion.cleaning import RATE_HZ
from knowledge.motion.improvising import COMMITTED, CONTEXT, Improviser
from knowledge.motion.methods import Method
from knowledge.motion.model import MotionModel
from perception.arrays import Floats
from perception.gestures.skeleton import HEAD, WRISTS

MIRROR_DELAY = RATE_HZ // 2
LAGS = np.arange(-3 * RATE_HZ, 3 * RATE_HZ + 1)
NEAR = np.abs(LAGS) <= RATE_HZ
KINDS_OF_POSTURE = 24


def opposite(model: MotionModel, partner: Floats, method: Method, rng: np.random.Generator) -> Floats:
    """The angles that the robot makes, knowing at each choice only the partner's past."""
    improviser, played = Improviser(model, rng), []
    for frame in range(0, len(partner), COMMITTED):
        if frame:
            improviser.observe(partner[np.arange(frame - CONTEXT + 1, frame + 1).clip(0)], COMMITTED)
        played.append(improviser.choose(method).postures[:COMMITTED])
    return np.vstack(played)[: len(partner)]


def mirrored(partner: Floats) -> Floats:
    return partner.take(np.arange(len(partner)) - MIRROR_DELAY, 0, mode="clip")


def speed(angles: Floats) -> Floats:
    """Of the head and hands together, in metres a second."""
    steps = np.linalg.norm(np.diff(skeletons_of(REST + angles), axis=0), axis=-1) * RATE_HZ
    return np.asarray(steps[:, HEAD] + steps[:, WRISTS].sum(1))


def correlations(own: Floats, partner: Floats) -> Floats:
    """Between the two speeds, with one's own later by each of `LAGS`. Coordination is their mean over `NEAR`."""
    one, other = ((v - v.mean()) / (v.std() + 1e-6) for v in map(speed, (own, partner)))
    return np.asarray(np.correlate(one, other, "full")[len(one) - 1 + LAGS] / len(one))


def extent(tracks: Sequence[Floats]) -> float:
    """How far the angles stray within a stretch, as a root mean square in radians."""
    return float(np.sqrt(np.mean(np.concatenate([track - track.mean(0) for track in tracks]) ** 2)))


def kinds_of(tracks: Sequence[Floats]) -> Floats:
    return np.asarray(kmeans(np.concatenate(tracks), KINDS_OF_POSTURE, iter=1, seed=0)[0])


def variety(tracks: Sequence[Floats], kinds: Floats) -> float:
    """The effective number of those kinds of posture that are used."""
    return float(np.exp(entropy(np.bincount(vq(np.concatenate(tracks), kinds)[0]))))
