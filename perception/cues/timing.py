"""Turning a stream of measurements into single events."""

import math
from collections import deque
from collections.abc import Iterable
from statistics import median

_SAMPLE_S, _LEAST_SAMPLES = 0.09, 4
_RELEASE_S, _UNSEEN_S = 0.4, 3.0
_HABIT_S = 5.0
"""What has been shown for this long is how they are."""


class Neutral:
    """The running median of some measurements."""

    def __init__(self, seconds: float) -> None:
        self._samples: deque[tuple[float, ...]] = deque(maxlen=round(seconds / _SAMPLE_S))
        self._sampled_at = -math.inf
        self.values: tuple[float, ...] = ()
        """Empty until there are enough."""

    def note(self, t: float, values: tuple[float, ...], showing: Iterable["EdgeTrigger"] = ()) -> None:
        """Nothing is learned while one of those cues is showing."""
        if t - self._sampled_at >= _SAMPLE_S and not any(t - latch.since < _HABIT_S for latch in showing):
            self._samples.append(values)
            self._sampled_at = t
            if len(self._samples) >= _LEAST_SAMPLES:
                self.values = tuple(map(median, zip(*self._samples, strict=True)))


class EdgeTrigger:
    """Fires once for a cue, however long it lasts, and again only after it has been seen to end."""

    def __init__(self, hold_s: float) -> None:
        self._hold_s = hold_s
        self.since = -math.inf
        """When the cue that is showing began."""
        self._shown_at = self._seen_at = -math.inf
        self._fired = False

    def fires(self, t: float, showing: bool) -> bool:
        """Call it only when the cue could be seen."""
        gap, self._seen_at = t - self._seen_at, t
        if not self._fired:
            ended = not showing or gap > _RELEASE_S
        else:
            ended = gap > _UNSEEN_S or (not showing and t - self._shown_at >= _RELEASE_S)
        if ended:
            self.since, self._fired = -math.inf, False
        if not showing:
            return False
        self._shown_at = t
        if self.since == -math.inf:
            self.since = t
        fires = not self._fired and t - self.since >= self._hold_s - 1e-6
        self._fired |= fires
        return fires


class Swings:
    """The recent to and fro of one measurement."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._recent: deque[tuple[float, float]] = deque()

    def note(self, t: float, value: float) -> None:
        self._recent.append((t, value))
        while t - self._recent[0][0] > self._seconds:
            self._recent.popleft()

    @property
    def span(self) -> float:
        values = [value for _, value in self._recent]
        return max(values) - min(values)

    def legs(self, least: float) -> str:
        return legs((value for _, value in self._recent), least)


def legs(values: Iterable[float], least: float) -> str:
    """A "+" or a "-" for each movement of at least that size, in order."""
    found, low, high = "", math.inf, -math.inf
    for value in values:
        low, high = min(low, value), max(high, value)
        if value - low >= least and not found.endswith("+"):
            found, high = found + "+", value
        elif high - value >= least and not found.endswith("-"):
            found, low = found + "-", value
    return found
