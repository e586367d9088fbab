"""Simulated people at a desk. The learner never sees these numbers."""

import math
import random
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from perception.settings import Section

Place = tuple[float, float]

SPEED_M_S, SPEED_SPREAD = 0.3, 0.4
"""Median and log-normal spread, as are the other pairs."""
SLOW, SLOW_M_S = 0.12, (0.06, 0.15)
"""The share of slow movers, and the range of their speeds."""
TREMOR_MM, TREMOR_HZ, SWAY_HZ, MOST_UNSEEN = (2.0, 8.0), (3.0, 12.0), (0.2, 1.0), 0.15
MANNERS = {"smooth": 0.6, "stepwise": 0.1, "creeping": 0.1, "hesitant": 0.1, "straining": 0.1}
CREEPING_M_S = (0.025, 0.05)
PAUSE_S, PAUSE_SPREAD = 0.45, 0.6
FUMBLE_S, FUMBLE_SPREAD = 0.25, 0.5
REPEATS, CHANGES_MIND, GIVES_UP = 0.15, 0.12, 0.05
OBSTACLE, STUCK_REPEATS = 0.3, 0.35
"""Of those who get stuck: the share that reach a thing to push and cannot shift it, and that try again and again."""
SHORT_M = (0.08, 0.2)
AIM_M, CURVE_M = 0.012, 0.02
BESIDE_M = (0.075, 0.12)
"""From the thing's middle, for a push from the side."""
STAYS_S = 20.0
ANSWERS, REACTION_S = 0.95, (0.5, 1.5)
"""The share of questions that get an answer that the robot can make out."""
EDGE_X = 0.87


class People(Section):
    """What is left unset is drawn anew for each person."""

    tremor_mm: float | None = Field(default=None, ge=0, le=20)
    """The standard deviation of the fingertip on each axis."""
    tremor: Literal["jitter", "rhythmic", "sway"] | None = None
    """New in every picture, as the learner assumes; a shake at 3 to 12 Hz; or mostly a slow wander."""
    speed_m_s: float | None = Field(default=None, ge=0.02, le=2)
    pauses: float = Field(default=0.35, ge=0, le=1)
    """The share who stop on the way, and then go on."""
    pause_s: float | None = Field(default=None, gt=0, le=10)
    manner: Literal["smooth", "stepwise", "creeping", "hesitant", "straining"] | None = None
    """One stroke; several with rests between; a crawl over the last part; a stop and a retreat before going on;
    or, once stuck, a slow stretch for two or three centimetres more."""
    unseen: float | None = Field(default=None, ge=0, le=0.5)
    """The share of pictures in which the hand is missed."""


@dataclass(frozen=True)
class Goal:
    name: str
    at: Place
    side: int = 0
    """Where the hand comes for a push: 1 at the robot's left of the thing, -1 at its right, and 0 for straight."""


class Reacher:
    """One person's fingertips, as minimum-jerk strokes. Times count from the hand's coming over the desk."""

    def __init__(self, rng: random.Random, goal: Goal, other: Goal | None, people: People, *, stuck: bool) -> None:
        self.rng, self.goal, self.stuck = rng, goal, stuck
        usual, slow = rng.lognormvariate(math.log(SPEED_M_S), SPEED_SPREAD), rng.uniform(*SLOW_M_S)
        self.speed = people.speed_m_s or (slow if rng.random() < SLOW else usual)
        self.manner = people.manner or rng.choices(list(MANNERS), list(MANNERS.values()))[0]
        self.unseen = rng.uniform(0, MOST_UNSEEN) if people.unseen is None else people.unseen
        self._tremor = _Tremor(random.Random(rng.random()), people)
        self.door = EDGE_X, goal.at[1] / 2 + rng.gauss(0.03, 0.08)
        self._times, self._places, self._bows = [0.0], [self.door], [0.0]
        self.stuck_at = self.acts_at = math.inf
        self.limit_x = 0.0
        aim = self._aim(goal)
        blocked = stuck and rng.random() < OBSTACLE and goal.side != 0
        end = self._short_of(self.door, aim, rng.uniform(*SHORT_M)) if stuck and not blocked else aim
        if other and rng.random() < CHANGES_MIND:
            self._stroke(_between(self.door, self._aim(other), rng.uniform(0.4, 0.7) * self._share(end, aim)))
            end = self._short_of(self._places[-1], aim, math.dist(end, aim))
        if rng.random() < people.pauses:
            self._stroke(_between(self._places[-1], end, rng.uniform(0.4, 0.85)))
            self._hold(people.pause_s or rng.lognormvariate(math.log(PAUSE_S), PAUSE_SPREAD))
        if not stuck and rng.random() < GIVES_UP:
            self._stroke(_between(self._places[-1], end, rng.uniform(0.3, 0.8)))
        else:
            self._finish(end, aim)
        self.leaves_at = self._times[-1]
        self._stroke((EDGE_X + 0.02, self.door[1]))

    def tip(self, t: float) -> Place | None:
        """None once the hand has gone."""
        if (i := bisect_right(self._times, t)) == len(self._times):
            return None
        share = (t - self._times[i - 1]) / (self._times[i] - self._times[i - 1])
        done = share**3 * (10 - 15 * share + 6 * share**2)
        x, y = _between(self._places[i - 1], self._places[i], done)
        return x + self._tremor.at(t, 0), y + self._bows[i] * math.sin(math.pi * done) + self._tremor.at(t, 1)

    def withdraw(self, t: float) -> None:
        """After a moment to react."""
        t += self.rng.uniform(*REACTION_S)
        if t < self.leaves_at and (place := self.tip(t)):
            kept = bisect_right(self._times, t)
            self._times[kept:], self._places[kept:], self._bows[kept:], self.leaves_at = [t], [place], [0.0], t
            self._stroke((EDGE_X + 0.02, self.door[1]))

    def _finish(self, end: Place, aim: Place) -> None:
        rng = self.rng
        if not self.stuck and rng.random() < REPEATS:
            self._stroke(self._short_of(self._places[-1], end, rng.uniform(0.02, 0.06)))
            self._stroke(_between(self._places[-1], self.door, rng.uniform(0.15, 0.3)))
        self._approach(end)
        if self.stuck:
            self.stuck_at, self.limit_x = self._times[-1], end[0]
            if self.manner == "straining" and end != aim:
                end = _between(end, aim, rng.uniform(0.02, 0.03) / max(math.dist(end, aim), 0.06))
                self._stroke(end, rng.uniform(0.008, 0.015))
                self.limit_x = end[0]
            for _ in range(3 * (rng.random() < STUCK_REPEATS)):
                self._hold(rng.uniform(0.2, 0.8))
                self._stroke(_between(end, self.door, rng.uniform(0.2, 0.4)))
                self._stroke(end)
            self._hold(STAYS_S)
            return
        self._hold(rng.lognormvariate(math.log(FUMBLE_S), FUMBLE_SPREAD))
        self.acts_at = self._times[-1]
        if self.goal.side:
            self._stroke((aim[0], aim[1] - 0.14 * self.goal.side))
        else:
            self._hold(1.2)

    def _approach(self, end: Place) -> None:
        rng = self.rng
        if self.manner == "stepwise":
            for left in range(rng.randint(3, 5), 1, -1):
                self._stroke(_between(self._places[-1], end, 1 / left))
                self._hold(rng.uniform(0.1, 0.5))
        elif self.manner == "hesitant":
            self._stroke(_between(self._places[-1], end, rng.uniform(0.5, 0.85)))
            self._hold(rng.uniform(0.1, 0.6))
            self._stroke(_between(self._places[-1], self.door, rng.uniform(0.1, 0.3)))
        elif self.manner == "creeping":
            self._stroke(self._short_of(self._places[-1], end, rng.uniform(0.05, 0.1)))
        self._stroke(end, rng.uniform(*CREEPING_M_S) if self.manner == "creeping" else None)

    def _aim(self, goal: Goal) -> Place:
        beside = goal.side * self.rng.uniform(*BESIDE_M)
        return goal.at[0] + self.rng.gauss(0, AIM_M), goal.at[1] + beside + self.rng.gauss(0, AIM_M)

    def _share(self, end: Place, aim: Place) -> float:
        return math.dist(self.door, end) / math.dist(self.door, aim)

    def _short_of(self, start: Place, aim: Place, short_m: float) -> Place:
        return _between(aim, start, min(short_m / max(math.dist(start, aim), 1e-6), 0.8))

    def _stroke(self, to: Place, speed: float | None = None) -> None:
        length = math.dist(self._places[-1], to)
        self._times.append(self._times[-1] + 0.2 + length / (speed or self.speed))
        self._places.append(to)
        self._bows.append(self.rng.gauss(0, CURVE_M) * length / 0.45)

    def _hold(self, seconds: float) -> None:
        self._times.append(self._times[-1] + seconds)
        self._places.append(self._places[-1])
        self._bows.append(0.0)


class _Tremor:
    """Jitter and waves, whose variances add up to that of the setting."""

    def __init__(self, rng: random.Random, people: People) -> None:
        size_m = (rng.uniform(*TREMOR_MM) if people.tremor_mm is None else people.tremor_mm) / 1000
        kind = people.tremor or rng.choice(("jitter", "rhythmic", "sway"))
        count, band = {"jitter": (0, SWAY_HZ), "rhythmic": (1, TREMOR_HZ), "sway": (3, SWAY_HZ)}[kind]
        in_waves = 0.75 if count else 0.0
        self._rng, self._jitter_m = rng, size_m * math.sqrt(1 - in_waves)
        self._wave_m = size_m * math.sqrt(2 * in_waves / max(count, 1))
        self._waves = [[(rng.uniform(*band), rng.random()) for _ in range(count)] for _ in "xy"]

    def at(self, t: float, axis: int) -> float:
        waves = sum(math.sin(math.tau * (hertz * t + phase)) for hertz, phase in self._waves[axis])
        return self._wave_m * waves + self._rng.gauss(0, self._jitter_m)


def _between(start: Place, end: Place, share: float) -> Place:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
