"""Running on from a recorded tick with one thing changed, and where that first parts from the record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from itertools import takewhile, tee

from behaviours.config import TreeConfig
from knowledge.explanations.events import ForkError, Record, WhatIf
from knowledge.explanations.explainer import Explainer
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Change, Trace, TreeSpec
from perception.errors import InputError
from trees.engine.chronicle import Chronicle
from trees.engine.engine import TICK_S, Builder, Engine
from trees.engine.moment import LiveRecord, Moment
from trees.engine.spec import same_shape
from trees.recording.timeline import Timeline
from trees.root import usher

AHEAD_S = 120.0
_STRIDE_S = 4.0


def fork(engine: Engine, moments: Iterable[Moment], *changes: Change) -> Iterator[Moment]:
    """Go back to before the first of these moments, and give a spare engine the same times and inputs.

    To change a percept, pass moments with other inputs. Nothing is sent or stored.
    """
    engine.desk.changes = changes
    for count, moment in enumerate(moments):
        if count == 0:
            engine.restore(moment.before)
        yield engine.tick(moment.t, moment.now, moment.inputs, moment.live)


def what_if_for(config: TreeConfig, build: Builder = usher, recorded: TreeSpec | None = None) -> WhatIf:
    """It tries changes on a spare engine, which is built when it is first needed.

    Moments from a recording come with its `recorded` outline, and are forked only where today's tree decides as it did.
    """
    engine = cache(lambda: Engine(config, build))

    def what_if(trace: Trace, changes: Sequence[Change], ticks: int = 1) -> Trace:
        assert isinstance(trace, Moment)
        spare = engine()
        if recorded and not (same_shape(recorded, spare.spec) and repeats(spare, trace)):
            raise ForkError
        return onward(spare, trace, changes, ticks)

    return what_if


def onward(engine: Engine, moment: Moment, changes: Sequence[Change], ticks: int) -> Moment:
    """The fork of one tick, with the decisions of those after it, in which nothing comes in."""
    times = [(moment.t + n * TICK_S, moment.now + timedelta(seconds=n * TICK_S)) for n in range(1, ticks)]
    quiet = [replace(moment, t=t, now=now, inputs=(), live=LiveRecord()) for t, now in times]
    forked = list(fork(engine, [moment, *quiet], *changes))
    return replace(forked[0], decisions=tuple(decision for one in forked for decision in one.decisions))


def chronicle_for(
    config: TreeConfig, moments: Iterable[Moment] = (), build: Builder = usher, recorded: TreeSpec | None = None
) -> Chronicle:
    """Of these moments, and of any that it is told of later."""
    record = Record(Shape(recorded or Engine(config, build).spec), what_if_for(config, build, recorded))
    chronicle = Chronicle(record, config)
    for moment in moments:
        record.whole |= moment.tick == 0
        chronicle.note(moment)
    return chronicle


def explainer_for(
    config: TreeConfig, moments: Iterable[Moment] = (), build: Builder = usher, recorded: TreeSpec | None = None
) -> Explainer:
    chronicle = chronicle_for(config, moments, build, recorded)
    return Explainer(chronicle.record, chronicle.voice)


def repeats(engine: Engine, moment: Moment) -> bool:
    """Whether an engine of the same shape, with nothing changed, takes the decisions of that moment."""
    return decided(next(fork(engine, [moment]))) == decided(moment)


def decided(trace: Trace) -> list[tuple[str, int | None]]:
    return [(decision.action, decision.person) for decision in trace.decisions]


@dataclass(frozen=True)
class Divergence:
    moments: list[Moment]
    """The fork, up to the first tick that decides differently. After that the recorded world no longer fits it."""
    instead_of: Moment | None
    """The real run's same tick; None if no decision differed."""


def diverge(
    timeline: Timeline, t: float, engine: Engine, *changes: Change, wanted: Callable[[], bool] = lambda: True
) -> Divergence:
    """It breaks off once it is not `wanted`."""
    real, fed = tee(takewhile(lambda _: wanted(), _unbroken(timeline, t)))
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
