"""How closely two people's motion is coupled: measuring that, and generating pairs in which it is known."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.ndimage import gaussian_filter1d

from deploy.lab.training.motion.stretches import Pair
from knowledge.motion.angles import RATE_HZ, REST, skeletons_of
from perception.arrays import Floats
from perception.gestures.skeleton import HEAD, WRISTS
from perception.settings import Section

LAGS = np.arange(-3 * RATE_HZ, 3 * RATE_HZ + 1)
NEAR = np.abs(LAGS) <= RATE_HZ
REAL_COUPLING = 0.18
"""With this, partners' log speeds correlate by 0.10 over 30 s, as in the odd-numbered pairs of Gaziv et al. 2017."""
STRETCH_S = 30
_REACH = np.array([0.03, 0.03, 0.12, 0.1, *(0.25, 0.14, 0.25, 0.45) * 2])
_RESTLESS = 0.12


class People(Section):
    """Each moves in bouts. Every pair draws its own delay, length of bout and rest, from half to 1.5 times these."""

    coupling: float = Field(default=REAL_COUPLING, ge=0, le=1)
    """The share of a person's bouts that are tied to one of their partner's."""
    manner: Literal["joining", "alternating", "mirroring"] = "joining"
    """A partner moves too, moves once the other has finished, or makes the very same motion."""
    delay_s: float = Field(default=0.5, ge=0, le=10)
    bout_s: float = Field(default=2.0, ge=0.25, le=10)
    between_s: float = Field(default=5.5, ge=1, le=60)
    """From the start of one bout to the next, on average."""
    jitter: float = Field(default=0.015, ge=0, le=1)
    """The tracker's noise, as a share of a bout's motion."""


def generated(seconds: float, people: People, rng: np.random.Generator) -> list[Pair]:
    """Whatever the coupling, each person taken alone moves as often."""
    return [Pair(f"generated {n}", _stretch(people, rng)) for n in range(int(seconds / STRETCH_S))]


def _stretch(people: People, rng: np.random.Generator) -> Floats:
    seconds = np.arange(STRETCH_S * RATE_HZ) / RATE_HZ
    delay_s, bout_s, between_s = rng.uniform(0.5, 1.5, 3) * (people.delay_s, people.bout_s, people.between_s)

    def wandering(frames: float) -> Floats:
        noise = gaussian_filter1d(rng.standard_normal((2, len(seconds), len(_REACH))), frames, axis=1, mode="wrap")
        return np.asarray(noise / noise.std())

    def starts(share: float) -> Floats:
        return np.asarray(rng.uniform(-STRETCH_S, STRETCH_S, rng.poisson(2 * STRETCH_S * share / between_s)))

    strengths, shapes = np.zeros((2, len(seconds))), wandering(2)

    def move(person: int, start: float, lasts: float) -> NDArray[np.bool_]:
        during = (seconds >= start) & (seconds < start + lasts)
        strengths[person, during] = rng.uniform(0.6, 1.2)
        return during

    for person in range(2):
        for start in starts(1 - people.coupling):
            move(person, start, bout_s * rng.uniform(0.5, 1.5))
    for start in starts(people.coupling):
        (leader, follower), (lasts, later) = rng.permutation(2), rng.uniform(0.5, 1.5, 2) * (bout_s, delay_s)
        move(leader, start, lasts)
        during = move(follower, start + later + lasts * (people.manner == "alternating"), lasts)
        if people.manner == "mirroring":
            shapes[follower, during] = np.roll(shapes[leader], round(later * RATE_HZ), 0)[during]
    bouts = gaussian_filter1d(strengths[..., None] * shapes, 1.0, axis=1)
    return np.asarray(_REACH * (bouts + _RESTLESS * wandering(8) + people.jitter * wandering(0.3)))


def speed(angles: Floats) -> Floats:
    """Of the head and hands together, in metres a second."""
    steps = np.linalg.norm(np.diff(skeletons_of(REST + angles), axis=0), axis=-1) * RATE_HZ
    return np.asarray(steps[:, HEAD] + steps[:, WRISTS].sum(1))


def correlations(own: Floats, partner: Floats) -> Floats:
    """Between the two speeds, with one's own later by each of `LAGS`."""
    one, other = ((v - v.mean()) / (v.std() + 1e-6) for v in map(speed, (own, partner)))
    return np.asarray(np.correlate(one, other, "full")[len(one) - 1 + LAGS] / len(one))


def coordination(own: Floats, partner: Floats) -> float:
    return float(correlations(own, partner)[NEAR].mean())
