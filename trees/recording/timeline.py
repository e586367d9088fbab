"""A run that can be looked at from any of its moments, and keeping many moments small.

One that has come from another process is a whole copy, however little changed.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check, TreeSpec
from trees.engine.moment import Moment, State
from trees.engine.transcript import Line, Transcriber

K = TypeVar("K")
V = TypeVar("V")
WHOLE_S = 120.0
"""How long every moment stays in memory. Notable ones, less their costs, and the transcript stay for `KEPT_S`."""
KEPT_S = 3600.0
MOST_NOTABLE = 2000
GAP_S = 0.075
"""Moments further apart than this may have a tick missing between them."""
STRIDE_S = 10
Timed = TypeVar("Timed", Moment, Line)
_TIME = attrgetter("t")


class Sharing:
    """It remembers only the last notable moment, so what is forgotten elsewhere does not linger here."""

    def __init__(self) -> None:
        self._facts: dict[tuple[Fact, ...], tuple[Fact, ...]] = {}
        self._last = State()

    def __call__(self, moment: Moment) -> Moment:
        """An equal moment. A notable one, which is kept for long, shares what it can with the last."""
        if not moment.notable:
            return moment
        before = self._state(moment.before)
        checks = tuple(map(self._check, moment.checks))
        self._facts = {check.facts: check.facts for check in checks}
        return replace(moment, before=before, checks=checks, after=self._state(moment.after))

    def _check(self, check: Check) -> Check:
        return Check(check.node, check.tick, self._facts.get(check.facts, check.facts))

    def _state(self, state: State) -> State:
        last = self._last
        self._last = replace(
            state,
            board=_sharing(state.board, last.board),
            held=_sharing(state.held, last.held),
            started=_sharing(state.started, last.started),
            grounds=_sharing(state.grounds, last.grounds),
        )
        return self._last


def _sharing(new: dict[K, V], old: dict[K, V]) -> dict[K, V]:
    if new == old:
        return old
    return {key: old[key] if key in old and old[key] == value else value for key, value in new.items()}


def within(items: Sequence[Timed], since: float, until: float) -> list[Timed]:
    """Of items in order of time, those from `since` to `until`, both included."""
    return list(items[bisect_left(items, since, key=_TIME) : bisect_right(items, until, key=_TIME)])


class Timeline(ABC):
    @property
    @abstractmethod
    def span(self) -> tuple[float, float]: ...

    @property
    def last(self) -> Moment | None:
        return self.at(self.span[1] + 1e-6)

    @abstractmethod
    def at(self, t: float) -> Moment | None:
        """The last moment by that time."""

    @abstractmethod
    def between(self, since: float, until: float) -> list[Moment]:
        """Every moment that can be had, however long that takes."""

    @abstractmethod
    def at_hand(self, since: float, until: float) -> list[Moment]:
        """The moments that can be had at once."""

    @abstractmethod
    def notable(self, until: float) -> list[Moment]:
        """What explanations are made of, oldest first."""

    @abstractmethod
    def lines(self, until: float) -> list[Line]:
        """The transcript up to then."""

    def transcript(self) -> list[Line]:
        """Of the whole run, however long that takes to read."""
        return self.lines(math.inf)

    def outcomes(self, since: float) -> Iterable[Moment]:
        """From then on, the last moment and each in which a status changes. Only their times and statuses need hold."""
        first, last = self.span
        for start in range(int(max(since, first)), int(last) + 1, STRIDE_S):
            yield from self.between(max(since, start), start + STRIDE_S - 1e-9)

    def prepare(self, since: float, until: float) -> bool:
        """Bring a little more of that time to hand. False when there is no more."""
        return False


class Recent(Timeline):
    """The moments that are added to it, and behind them a `recorded` timeline of the same run."""

    def __init__(self, recorded: Timeline | None = None, spec: TreeSpec = ()) -> None:
        self._recorded, self._shared, self._transcribe = recorded, Sharing(), Transcriber(spec)
        # Only ever appended to or replaced, since other threads read them.
        self._moments: list[Moment] = []
        self._lines: list[Line] = []
        self._first = self._thinned_at = 0.0

    def add(self, moment: Moment) -> None:
        self._first = self._first if self._moments else moment.t
        self._lines += self._transcribe(moment)
        self._moments.append(self._shared(moment))
        if moment.t - self._thinned_at > WHOLE_S / 4:
            self._thinned_at = t = moment.t
            # What led up to a pause stays for as long as that lasts.
            held = moment.after.debugging.held
            until = min(t - WHOLE_S, held.t - WHOLE_S / 4) if held else t - WHOLE_S
            older = [old for old in within(self._moments, t - KEPT_S, until - 1e-6) if old.notable]
            older = [replace(old, costs={}) if old.costs else old for old in older[-MOST_NOTABLE:]]
            latest = within(self._moments, until, t)
            self._moments = older + [one for one in latest if not held or not held.t < one.t < t - WHOLE_S]
            self._lines = within(self._lines, t - KEPT_S, t)

    @property
    def span(self) -> tuple[float, float]:
        moments = self._moments
        return (self._first if self._recorded else moments[0].t, moments[-1].t) if moments else (0.0, 0.0)

    def at(self, t: float) -> Moment | None:
        moments = self._moments
        place = bisect_right(moments, t, key=_TIME)
        found = moments[place - 1] if place else None
        if self._recorded and (found is None or t - found.t > GAP_S):
            return max(filter(None, (found, self._recorded.at(t))), key=_TIME, default=None)
        return found

    def between(self, since: float, until: float) -> list[Moment]:
        moments = within(self._moments, since, until)
        times = [max(since, self._first), *map(_TIME, moments), min(until, self.span[1])]
        whole = all(later - earlier <= GAP_S for earlier, later in pairwise(times))
        return moments if whole or not self._recorded else _merged(moments, self._recorded.between(since, until))

    def at_hand(self, since: float, until: float) -> list[Moment]:
        moments = within(self._moments, since, until)
        recorded = self._recorded.at_hand(since, until) if self._recorded else []
        return _merged(moments, recorded) if recorded else moments

    def notable(self, until: float) -> list[Moment]:
        if self._recorded and self._moments and until < self._moments[0].t:
            return self._recorded.notable(until)
        return [moment for moment in within(self._moments, 0.0, until) if moment.notable]

    def lines(self, until: float) -> list[Line]:
        if self._recorded and until < self.span[1] - KEPT_S:
            return self._recorded.lines(until)
        return within(self._lines, 0.0, until)

    def transcript(self) -> list[Line]:
        lines, (first, last) = self._lines, self.span
        if not self._recorded or (first < WHOLE_S and last - first < KEPT_S):
            return lines[:]
        since = max(first, last - KEPT_S)
        return [line for line in self._recorded.transcript() if line.t < since] + within(lines, since, last)

    def outcomes(self, since: float) -> Iterable[Moment]:
        """Only those in memory, which are whole."""
        return within(self._moments, since, math.inf)

    def prepare(self, since: float, until: float) -> bool:
        whole = len(within(self._moments, since, until)) >= (until - max(since, 0.0)) / GAP_S
        return self._recorded is not None and not whole and self._recorded.prepare(since, until)


def _merged(best: list[Moment], others: list[Moment]) -> list[Moment]:
    return sorted({moment.tick: moment for moment in (*others, *best)}.values(), key=_TIME)
