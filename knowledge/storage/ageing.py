"""How old a record is at least, when the dates on records and today's date may each be wrong.

The time for which the desk has run is certain, since setting the date does not move the clock that measures it. The
time for which it was off is known only from the dates, so it counts only if it is short, and the longest such pause
since a record was made is left out. No single mistake in the date, of any size, can then make a record seem older.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

LONGEST_PAUSE_S = 10 * 86_400.0
"""A longer one is as likely to be a wrong date."""
JUMP_S = 60.0
SLACK_S = 900.0
"""A record may be dated this far outside its stretch, whose end is stored only now and then."""


@dataclass(frozen=True)
class Stretch:
    """A time during which the desk ran and nobody set the date. Dates are timestamps, and the rest is seconds."""

    first: float
    last: float
    ran_s: float = 0.0
    pause_s: float = 0.0
    """What counts of the gap before it. Negative if the date went back."""


class History:
    """The stretches so far, oldest first. The last is the one under way."""

    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self.stretches = list(stretches)
        self._t: float | None = None

    @classmethod
    def reaching(cls, newest: float) -> "History":
        """For records from before there was a history, whose dates are believed up to that of the newest."""
        return cls([Stretch(0.0, newest, newest)])

    def advance(self, t: float, now: float) -> float | None:
        """Note the date at a time on the steady clock. If a stretch begins, returns the gap before it."""
        current, before, self._t = self.stretches[-1], self._t, t
        if before is None:
            gap = now - current.last
        else:
            ran_s = current.ran_s + t - before
            gap = now - current.first - ran_s
            self.stretches[-1] = replace(current, last=current.first + ran_s, ran_s=ran_s)
            if abs(gap) <= JUMP_S:
                return None
        # While the desk runs, a date that leaps forward is known not to be time passing.
        counts = abs(gap) <= LONGEST_PAUSE_S and (before is None or gap < 0)
        self.stretches.append(Stretch(now, now, pause_s=gap if counts else 0.0))
        return gap

    def admit(self, dates: Iterable[float]) -> None:
        """Records dated later than the desk has ever run begin to age from now."""
        current, known = self.stretches[-1], max(one.last for one in self.stretches) + SLACK_S
        if later := [date for date in dates if date > known]:
            self.stretches += [Stretch(min(later), max(later)), Stretch(current.last, current.last)]

    def ages(self, dates: Iterable[float]) -> list[float]:
        """In seconds. A date that the desk has seen more than once gets the least of its ages."""
        ended = list(self._ended())
        return [_age(date, ended) for date in dates]

    def trim(self, oldest_s: float) -> None:
        """Replace the stretches that ended longer ago than that by one, which stands for all earlier dates."""
        old = sum(ago_s > oldest_s for _, ago_s in self._ended())
        if old > 1:
            newest = min(self.stretches[old - 1].last, *(one.first for one in self.stretches[old:]))
            self.stretches[:old] = [Stretch(0.0, newest, newest)]

    def _ended(self) -> Iterator[tuple[Stretch, float]]:
        """Each stretch, newest first, with how long ago it ended."""
        ran_s = paused_s = longest_s = 0.0
        for stretch in reversed(self.stretches):
            yield stretch, ran_s + max(0.0, paused_s - longest_s)
            ran_s, paused_s = ran_s + stretch.ran_s, paused_s + stretch.pause_s
            longest_s = max(longest_s, stretch.pause_s)


def _age(date: float, ended: list[tuple[Stretch, float]]) -> float:
    holding = [pair for pair in ended if pair[0].first - SLACK_S <= date <= pair[0].last + SLACK_S]
    if not holding:
        # It was made while this desk was off, so it is at least as old as the next start.
        following = min((one.first for one, _ in ended if one.first > date), default=math.inf)
        holding = [pair for pair in ended if pair[0].first == following]
    return min((ago_s + min(one.ran_s, max(0.0, one.last - date)) for one, ago_s in holding), default=0.0)
