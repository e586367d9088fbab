"""Whether a fingertip is at rest, judged over a window of sightings and against its own tremor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

Sighting = tuple[float, float, float]
"""Seconds, then x and y in metres."""

WINDOW_S, RECENT_S = 3.0, 1.5
"""Of the sightings that place a resting fingertip, and of those that give its tremor."""
LEAST_MOVE_M, STANDARD_ERRORS = 0.008, 1.4
"""A move is a shift of the mean place by this much, and this many of its standard errors."""
ASIDE = 0.55
"""A shift sideways or backwards counts for this much, since a waiting hand sways."""
USUAL_TREMOR_M, MOST_TREMOR_M = 0.004, 0.015
LONGEST_GAP_S = 0.35
"""A longer gap between sightings is no evidence that the hand kept still."""
STRIDE_S = 0.4
"""Speed is taken over this long."""
EASING_M, LONGEST_EASING_S = 0.09, 1.2
"""A hand eases into a stop and out of it, and seems still meanwhile: for as long as it takes to go this far."""
_MEDIAN_SPREADS = 0.6745


@dataclass(frozen=True)
class Trail:
    """A fingertip's latest sightings. Never altered: a sighting returns a new one."""

    sightings: tuple[Sighting, ...] = ()
    since: float = 0.0
    """When it last moved."""
    place: tuple[float, float] = (0.0, 0.0)
    """The mean of the sightings since then."""
    tremor_m: float = USUAL_TREMOR_M
    fastest_m_s: float = 0.0
    still_s: float = 0.0
    """For how long it has been watched at rest."""

    @property
    def rested_s(self) -> float:
        """`still_s`, less the part that may only be this hand's slow stop and start."""
        return max(self.still_s - min(EASING_M / max(self.fastest_m_s, 1e-3), LONGEST_EASING_S), 0.0)

    @property
    def error_m(self) -> float:
        """The standard error of `place`."""
        return self.tremor_m / math.sqrt(max(sum(one[0] >= self.since for one in self.sightings), 1))

    def to(self, t: float, x: float, y: float, heading: float) -> "Trail":
        if not self.sightings:
            return Trail(((t, x, y),), t, (x, y))
        step_s = t - self.sightings[-1][0]
        sightings = (*(one for one in self.sightings if t - WINDOW_S < one[0] < t), (t, x, y))
        tremor_m = tremor([one for one in sightings if one[0] > t - RECENT_S])
        rest = [one for one in sightings if one[0] >= self.since]
        since, still_s = self.since, self.still_s + min(step_s, LONGEST_GAP_S)
        while first := change_point(rest, tremor_m, heading):
            rest = rest[first:]
            since, still_s = rest[0][0], min(t - rest[0][0], still_s)
        place = tuple(round(sum(one[axis] for one in rest) / len(rest), 4) for axis in (1, 2))
        before = next((one for one in reversed(sightings) if t - one[0] >= STRIDE_S), sightings[0])
        speed = math.dist(before[1:], (x, y)) / max(t - before[0], STRIDE_S) if since != self.since else 0.0
        fastest = round(max(self.fastest_m_s, speed), 3)
        return Trail(sightings, since, (place[0], place[1]), round(tremor_m, 4), fastest, round(still_s, 3))


def tremor(sightings: Sequence[Sighting]) -> float:
    """The standard deviation on each axis, from how far sightings lie off the line between their neighbours."""
    misses: list[float] = []
    for (t0, x0, y0), (t, x, y), (t1, x1, y1) in zip(sightings, sightings[1:], sightings[2:], strict=False):
        late = (t - t0) / (t1 - t0)
        spread = math.sqrt(1 + late**2 + (1 - late) ** 2)
        misses += abs(x - x0 - late * (x1 - x0)) / spread, abs(y - y0 - late * (y1 - y0)) / spread
    return min(median(misses) / _MEDIAN_SPREADS, MOST_TREMOR_M) if len(misses) > 4 else USUAL_TREMOR_M


def change_point(sightings: Sequence[Sighting], tremor_m: float, heading: float) -> int:
    """The index at which the mean place shifts most clearly, or 0 if tremor explains every shift."""
    count, cos, sin = len(sightings), math.cos(heading), math.sin(heading)
    all_x, all_y = sum(one[1] for one in sightings), sum(one[2] for one in sightings)
    best, clearest, sum_x, sum_y = 0, 0.0, 0.0, 0.0
    for before, (_, x, y) in enumerate(sightings[:-1], 1):
        sum_x, sum_y, after = sum_x + x, sum_y + y, count - before
        x, y = (all_x - sum_x) / after - sum_x / before, (all_y - sum_y) / after - sum_y / before
        ahead, error = x * cos + y * sin, math.sqrt(1 / before + 1 / after)
        shift = math.hypot(max(ahead, -ASIDE * ahead), ASIDE * (y * cos - x * sin))
        if shift > LEAST_MOVE_M + STANDARD_ERRORS * tremor_m * error and shift / error > clearest:
            best, clearest = before, shift / error
    return best
