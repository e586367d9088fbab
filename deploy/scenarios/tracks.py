"""One person's recorded places, as the few steps by which a mannequin goes the same way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from perception.percepts.people import Engagement

STRAY_M = 0.2
"""How far from where they were, at any time, the steps may leave them."""
SLOWEST_M_S = 0.15
SAMPLE_S = 0.25


class Sample(NamedTuple):
    t: float
    x: float
    y: float
    engagement: Engagement


@dataclass(frozen=True)
class TimedStep:
    start: float
    end: float
    step: dict[str, Any]


def place_of(sample: Sample) -> list[float]:
    return [round(min(max(metres, -20), 20), 2) + 0.0 for metres in (sample.x, sample.y)]


def movements(track: Sequence[Sample]) -> Iterator[TimedStep]:
    """Walks, and turns towards or away from the robot while standing."""
    walks = []
    here = track[0]
    for start, end in pairwise(_corners(track)):
        metres, seconds = math.dist(here[1:3], end[1:3]), end.t - start.t
        if metres > STRAY_M and (math.dist(start[1:3], end[1:3]) > SLOWEST_M_S * seconds or metres > 3 * STRAY_M):
            # A mannequin takes half a second to gather and lose speed.
            seconds = min(seconds, metres / SLOWEST_M_S)
            speed = round(min(max(metres / max(seconds - 0.5, 0.1), 0.1), 4), 1)
            walks.append(TimedStep(end.t - seconds, end.t, {"walk_to": place_of(end), "speed": speed}))
            here = end
    yield from walks
    for walk in walks:
        after = next((one for one in track if one.t >= walk.end + 1), None)
        is_standing = not any(walk.end <= other.start < walk.end + 1 for other in walks)
        if after and is_standing and after.engagement is Engagement.ENGAGED:
            yield TimedStep(walk.end, walk.end + 0.3, {"face": [0, 0]})
    for before, now in pairwise(track):
        is_walking = any(walk.start - 1 <= now.t <= walk.end + 1 for walk in walks)
        if not is_walking and before.engagement is not now.engagement and Engagement.ENGAGED in (before[3], now[3]):
            away = place_of(now._replace(x=now.x * 2, y=now.y * 2))
            yield TimedStep(now.t - 1, now.t, {"face": [0, 0] if now.engagement is Engagement.ENGAGED else away})


def _corners(track: Sequence[Sample]) -> list[Sample]:
    """Douglas and Peucker's simplification, with time as well as place."""
    kept, spans = {0, len(track) - 1}, [(0, len(track) - 1)]
    while spans:
        first, last = spans.pop()
        errors = ((_error(track[first], track[last], track[place]), place) for place in range(first + 1, last))
        error, worst = max(errors, default=(0.0, 0))
        if error > STRAY_M:
            kept.add(worst)
            spans += [(first, worst), (worst, last)]
    return [track[place] for place in sorted(kept)]


def _error(start: Sample, end: Sample, between: Sample) -> float:
    share = (between.t - start.t) / (end.t - start.t)
    return math.dist(between[1:3], (start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)))
