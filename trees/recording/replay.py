"""Running the tree again on a recording's inputs."""

from collections.abc import Iterator
from dataclasses import fields

from knowledge.reasons.records import Outline
from trees.engine.engine import Engine
from trees.engine.moment import Moment
from trees.engine.spec import same_shape
from trees.recording import format as fmt
from trees.recording.reader import Entry, Recording


def _rerun(recording: Recording, engine: Engine) -> Iterator[tuple[Entry, Moment]]:
    """Each recorded tick beside the same tick run now. After a gap, it goes on from the next that holds a state."""
    for entry in recording.entries():
        if fmt.Erased() in entry.inputs:
            continue
        if engine.state.tick != entry.tick.tick or entry.checkpoint:
            if not entry.reasons:
                continue
            engine.restore(entry.checkpoint or fmt.unpacked(entry.reasons.before))
        yield entry, engine.tick(entry.tick.t, entry.tick.now, entry.inputs, entry.tick)


def first_difference(recording: Recording, engine: Engine) -> tuple[int, str | None]:
    """How many ticks came out the same, and the first difference in words."""
    if not same_shape(recording.header.outline, engine.outline):
        return 0, "it was recorded with a different tree, and a check needs the same (--site adds a site's branches)"
    same = 0
    for entry, moment in _rerun(recording, engine):
        if (again := fmt.Tick.of(moment)) != entry.tick:
            return same, f"at {moment.t:.2f} s (tick {moment.tick}), {_describe(entry.tick, again, engine.outline)}"
        same += 1
    return same, None


def _describe(recorded: fmt.Tick, again: fmt.Tick, outline: Outline) -> str:
    for node, then, now in zip(outline, recorded.statuses, again.statuses, strict=True):
        if then != now and node.kind in ("condition", "action"):
            return f'"{node.name}" had status {then} and now has {now}'
    name = next(field.name for field in fields(recorded) if getattr(recorded, field.name) != getattr(again, field.name))
    return f"{name} was {getattr(recorded, name)} and is now {getattr(again, name)}"
