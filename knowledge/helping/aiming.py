"""Which thing a hand is reaching for, and how."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

from knowledge.helping.graph import Step
from perception.percepts.base import Point
from perception.percepts.objects import Thing

STRAIGHT, FROM_THE_SIDE = "reach straight", "reach from the side"
FURTHEST_M = 0.26
"""A hand further than this from a thing is not reaching for it."""
BESIDE_M = 0.1
TREMOR_M = 0.015
TURNING_M = 0.1
"""A heading is taken over about this much of the path."""
LOYALTY = 2.0
UNFAMILIAR, AIMLESS = 0.1, 0.004
"""Weights, beside 1 for a known step: of a step never seen, and of reaching for nothing."""


@dataclass(frozen=True)
class Course:
    """Where a hand is, and where it has been heading."""

    tip: Point
    heading: float
    travelled_m: float = 0.0
    mark: Point | None = None
    """Where the heading was last taken."""

    def to(self, tip: Point) -> "Course":
        """The heading trails the tip like a cart its horse. Drawing back does not turn it."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        mark = self.mark or self.tip
        x, y = tip[0] - mark[0], tip[1] - mark[1]
        if math.hypot(x, y) < TREMOR_M:
            return Course(tip, self.heading, self.travelled_m, mark)
        ahead = x * cos + y * sin
        heading = self.heading if x > abs(y) else math.atan2(TURNING_M * sin + y, TURNING_M * cos + x)
        return Course(tip, heading, max(self.travelled_m + ahead, 0.0))

    def fit(self, x: float, y: float) -> float:
        """The likelihood, up to a constant, of this course for a hand that is bound for that place."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        x, y = x - self.tip[0], y - self.tip[1]
        ahead = max(x * cos + y * sin, 0.0)
        spread = 0.018 + ahead * (0.13 + 0.4 * math.exp(-self.travelled_m / TURNING_M))
        return 0.03 / spread * math.exp(-((math.hypot(x - ahead * cos, y - ahead * sin) / spread) ** 2) / 2)


@dataclass(frozen=True)
class Aim:
    thing: int
    step: Step
    sure: float = 1.0
    """That this is the thing."""
    rival: int | None = None
    """The next likeliest thing."""


def gap_m(tip: Point, thing: Thing) -> float:
    return math.dist(tip[:2], thing.position[:2])


def aim_by_place(tip: Point, things: Sequence[Thing]) -> Aim | None:
    """The paper's rule: the nearest thing, from the side unless the hand is in line with it."""
    nearest = min(things, key=lambda thing: gap_m(tip, thing), default=None)
    if nearest is None or gap_m(tip, nearest) > FURTHEST_M:
        return None
    beside = abs(tip[1] - nearest.position[1]) > BESIDE_M / 2
    return Aim(nearest.id, Step(FROM_THE_SIDE if beside else STRAIGHT, (nearest.name,)))


def aim_by_course(
    course: Course, things: Sequence[Thing], known: Container[str], held: Aim | None = None
) -> Aim | None:
    """Weigh each thing and way of reaching by the hand's path. `known` holds the keys of familiar steps.

    The aim `held` so far stands until another is clearly better, so that a tremor cannot toss it to and fro.
    """
    best: dict[int, tuple[float, Step]] = {}
    weights: dict[int, float] = {}
    for thing in things:
        if gap_m(course.tip, thing) <= FURTHEST_M:
            x, y, _ = thing.position
            beside = max(course.fit(x, y + BESIDE_M), course.fit(x, y - BESIDE_M))
            ways = (course.fit(x, y), Step(STRAIGHT, (thing.name,))), (beside / 2, Step(FROM_THE_SIDE, (thing.name,)))
            weighed = [(fit * (1.0 if step.key in known else UNFAMILIAR), step) for fit, step in ways]
            best[thing.id] = max(weighed, key=lambda pair: pair[0] * (LOYALTY if held and held.step == pair[1] else 1))
            weights[thing.id] = weighed[0][0] + weighed[1][0]
    ranked = sorted(weights, key=lambda id_: -weights[id_] * (LOYALTY if held and held.thing == id_ else 1))
    if not ranked or weights[ranked[0]] < AIMLESS:
        return None
    sure = weights[ranked[0]] / (sum(weights.values()) + AIMLESS)
    rival = ranked[1] if len(ranked) > 1 and weights[ranked[1]] > AIMLESS else None
    return Aim(ranked[0], best[ranked[0]][1], round(sure, 3), rival)
