"""Running the tree again on a recording's inputs: to check it, and to rebuild the moments between keyframes.

What they leave out between keyframes is rebuilt by running the tree again.
"""

import math
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path

from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from perception.percepts.people import People
from trees.engine.engine import Engine
from trees.engine.moment import Moment
from trees.engine.spec import same_shape
from trees.engine.transcript import Line
from trees.recording import format as fmt
from trees.recording.reader import RecordedTick, Recording
from trees.recording.timeline import Timeline, within

MOST_BLOCKS = 60
"""Kept in memory. A block is the moments from one keyframe to the next."""


class Archive(Timeline):
    """`files` lists one run's files in order; they may grow or be erased meanwhile.

    With no `engine`, or where it no longer does what was recorded, statuses and words are still exact, but checks
    and the blackboard are those of the last notable tick or keyframe.
    """

    def __init__(self, files: Callable[[], Sequence[Path]], engine: Engine | None) -> None:
        self._files, self._engine = files, engine
        self._lock = threading.RLock()
        self._starts: dict[Path, float] = {}
        self._open: Recording | None = None
        self._size = 0
        self._blocks: dict[int, list[Moment]] = {}
        self._lines = lru_cache(1)(Recording.lines)
        self._transcripts: dict[Path, tuple[int, list[Line]]] = {}
        self._span: tuple[float, float] | None = None

    @property
    def span(self) -> tuple[float, float]:
        if self._span is None:
            with self._lock:
                self._span = self._start(self._files()[0]), self._opened(self._files()[-1]).span[1]
        return self._span

    def at(self, t: float) -> Moment | None:
        block = _block_of(t)
        found = within(self._block(block), 0.0, t) or self._block(block - 1)
        return found[-1] if found else None

    def between(self, since: float, until: float) -> list[Moment]:
        return within([moment for block in _blocks_of(since, until) for moment in self._block(block)], since, until)

    def at_hand(self, since: float, until: float) -> list[Moment]:
        blocks = (self._blocks.get(block, ()) for block in _blocks_of(since, until))
        return within([moment for block in blocks for moment in block], since, until)

    def prepare(self, since: float, until: float) -> bool:
        missing = [block for block in _blocks_of(since, until) if block not in self._blocks]
        return any(self._block(block) and block in self._blocks for block in reversed(missing))

    def notable(self, until: float) -> list[Moment]:
        with self._lock:
            return [moment for recording in self._covering(until, until) for moment in recording.notable(until)]

    def lines(self, until: float) -> list[Line]:
        with self._lock:
            return [line for found in self._covering(until, until) for line in within(self._lines(found), 0.0, until)]

    def transcript(self) -> list[Line]:
        lines: list[Line] = []
        for path in self._begun():
            size = path.stat().st_size
            if (known := self._transcripts.get(path)) is None or known[0] != size:
                with closing(Recording(path)) as recording:
                    known = self._transcripts[path] = size, recording.lines()
            lines += known[1]
        return lines

    def outcomes(self, since: float) -> Iterator[Moment]:
        last, changed = None, True
        for path in self._begun():
            with closing(Recording(path)) as recording:
                for tick in recording.ticks(since):
                    if changed := last is None or tick.statuses != last.statuses:
                        yield RecordedTick(tick).moment()
                    last = tick
        if last and not changed:
            yield RecordedTick(last).moment()

    def _begun(self) -> Iterator[Path]:
        """The files that hold something. Open one apart to read all of it, so that no seek is held up."""
        for path in self._files():
            with self._lock:
                start = self._start(path)
            if start < math.inf:
                yield path

    def close(self) -> None:
        if self._open:
            self._open.close()

    def _block(self, block: int) -> list[Moment]:
        with self._lock:
            if (moments := self._blocks.pop(block, None)) is None:
                since, until = block * fmt.KEYFRAME_S, (block + 1) * fmt.KEYFRAME_S - 1e-6
                entries = [entry for found in self._covering(since, until) for entry in found.entries(since, until)]
                moments = list(self._rebuilt(entries))
                if self._span is None and (not self._open or self._open.span[1] < until):
                    return moments
            self._blocks[block] = moments
            if len(self._blocks) > MOST_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            return moments

    def _rebuilt(self, entries: list[RecordedTick]) -> Iterator[Moment]:
        engine, in_step, reasons = self._engine, False, None
        for entry in entries:
            reasons = entry.reasons or reasons
            if engine and entry.reasons and not in_step:
                engine.restore(fmt.unpacked(entry.reasons.before))
                engine.checks, in_step = entry.reasons.checks, True
            if engine and in_step:
                moment = engine.tick(entry.tick.t, entry.tick.now, entry.inputs, entry.live)
                if in_step := fmt.Tick.of(moment) == entry.tick:
                    yield replace(moment, notable=entry.notable)
                    continue
            seen = [message.people for message in entry.inputs if isinstance(message, People)]
            reasons = replace(reasons, people=seen[-1]) if reasons and seen else reasons
            yield replace(entry, reasons=reasons).moment()

    def _covering(self, since: float, until: float) -> Iterator[Recording]:
        files = self._files()
        first, last = (bisect_right(files, t, key=self._start) for t in (since, until))
        for path in files[max(0, first - 1) : last]:
            yield self._opened(path, until)

    def _start(self, path: Path) -> float:
        if path not in self._starts:
            try:
                recording = self._opened(path, math.inf)
            except InputError:
                # A segment that has only just been opened holds nothing yet.
                return math.inf
            self._starts[path] = recording.span[0]
        return self._starts[path]

    def _opened(self, path: Path, until: float = 0.0) -> Recording:
        """Opened afresh if it has grown since and `until` lies beyond what it then held."""
        size = path.stat().st_size
        if not self._open or self._open.path != path or (size != self._size and self._open.span[1] < until):
            recording = Recording(path)
            self.close()
            self._open, self._size = recording, size
        return self._open


def _block_of(t: float) -> int:
    return int(t // fmt.KEYFRAME_S)


def _blocks_of(since: float, until: float) -> range:
    return range(max(0, _block_of(since)), _block_of(until) + 1)


def _rerun(recording: Recording, engine: Engine) -> Iterator[tuple[RecordedTick, Moment]]:
    """Each recorded tick beside the same tick run now. After a gap, it goes on from the next that holds a state."""
    for entry in recording.entries():
        if fmt.Erased() in entry.inputs:
            continue
        if engine.state.tick != entry.tick.tick or entry.checkpoint:
            if not entry.reasons:
                continue
            engine.restore(entry.checkpoint or fmt.unpacked(entry.reasons.before))
        yield entry, engine.tick(entry.tick.t, entry.tick.now, entry.inputs, entry.live)


def first_difference(recording: Recording, engine: Engine) -> tuple[int, str | None]:
    """How many ticks came out the same, and the first difference in words."""
    if not same_shape(recording.header.spec, engine.spec):
        return 0, "it was recorded with a different tree, and a check needs the same (--site adds a site's branches)"
    same = 0
    for entry, moment in _rerun(recording, engine):
        if (again := fmt.Tick.of(moment)) != entry.tick:
            return same, f"at {moment.t:.2f} s (tick {moment.tick}), {_describe(entry.tick, again, engine.spec)}"
        same += 1
    return same, None


def _describe(recorded: fmt.Tick, again: fmt.Tick, spec: TreeSpec) -> str:
    for node, then, now in zip(spec, recorded.statuses, again.statuses, strict=True):
        if then != now and node.kind in ("condition", "action"):
            return f'"{node.name}" had status {then} and now has {now}'
    name = next(field.name for field in fields(recorded) if getattr(recorded, field.name) != getattr(again, field.name))
    return f"{name} was {getattr(recorded, name)} and is now {getattr(again, name)}"
