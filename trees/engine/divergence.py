"""Where a fork first parts from the run that it was taken from."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee

from knowledge.reasons.records import Change
from perception.errors import InputError
from trees.engine.engine import Engine
from trees.engine.forking import decided, fork, repeats
from trees.engine.moment import Moment
from trees.recording.timeline import Timeline

AHEAD_S = 120.0
_STRIDE_S = 4.0


@dataclass(frozen=True)
class Divergence:
    moments: list[Moment]
    """The fork, up to the first tick that decides differently. After that the recorded world no longer fits it."""
    instead_of: Moment | None
    """The real run's same tick; None if no decision differed."""


def diverge(timeline: Timeline, t: float, engine: Engine, *changes: Change) -> Divergence:
    real, fed = tee(_unbroken(timeline, t))
    forked: list[Moment] = []
    for then, now in zip(real, fork(engine, fed, *changes), strict=True):
        forked.append(now)
        if decided(then) != decided(now):
            if not repeats(engine, then):
                raise InputError("This was recorded with a tree that decided differently, so it cannot be run again.")
            return Divergence(forked, then)
    if not forked:
        raise InputError("Nothing is kept from that time.")
    return Divergence(forked, None)


def _unbroken(timeline: Timeline, t: float) -> Iterator[Moment]:
    """Tick after tick from `t`, fetched as they are needed, until one is missing."""
    until, last = min(t + AHEAD_S, timeline.span[1]) + 1e-6, None
    while t <= until:
        for moment in timeline.between(t, min(t + _STRIDE_S, until)):
            if last is not None and moment.tick > last + 1:
                return
            if moment.tick != last:
                last = moment.tick
                yield moment
        t += _STRIDE_S
