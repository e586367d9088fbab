"""The history of a probed tree, in memory and as a recording."""

import contextlib
import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from operator import attrgetter
from pathlib import Path

from mcap.records import Metadata
from mcap.writer import Writer

from knowledge.storage.formats import checked
from perception import limits
from perception.errors import InputError
from trees.engine.interventions import WORDS
from trees.engine.moment import Moment
from trees.engine.transcript import Line
from trees.recording import format as fmt
from trees.recording.probed import NO_TREE, ProbedMoment, Report, advanced
from trees.recording.rewriting import messages, records
from trees.recording.schemas import schema_of
from trees.recording.timeline import MOST_NOTABLE, Timeline, within

REPORT = "/report"
BLOCK, MOST_OPEN, MOST_AT_HAND = 200, 15, 2000
"""The reports in a block, the blocks whose moments stay in memory, and the moments that a page is given at once."""


@dataclass
class _Block:
    t: float
    before: ProbedMoment
    reports: list[bytes] = field(default_factory=list)
    size: int = 0


def _packed(report: Report) -> bytes:
    return fmt.adapter(Report).dump_json(replace(report, order=None, times=""), exclude_defaults=True)


class ProbedTimeline(Timeline):
    """It keeps the reports, which are small, and makes moments of them again when they are wanted."""

    def __init__(self, began: datetime, most_bytes: int = limits.RECORDING.size) -> None:
        self.began, self.newest = began, NO_TREE
        self._room, self._lock = most_bytes, threading.RLock()
        self._blocks: list[_Block] = []
        self._open: dict[float, list[Moment]] = {}
        self._notable: deque[Moment] = deque(maxlen=MOST_NOTABLE)
        self._lines: list[Line] = []

    def add(self, report: Report) -> list[Line]:
        """Its time must be later than the last's. A `ValueError` if it does not fit, and then nothing is added."""
        last, moment, packed = self.newest, self._advanced(self.newest, report), _packed(report)
        lines = list(_lines(last, moment, report))
        with self._lock:
            if not self._blocks or len(self._blocks[-1].reports) >= BLOCK:
                self._blocks.append(_Block(report.t, last))
            block = self._blocks[-1]
            self._moments(block).append(moment)
            block.reports.append(packed)
            block.size += len(packed)
            self._room -= len(packed)
            self._lines += lines
            if moment.notable:
                self._notable.append(replace(moment, costs={}))
            while self._room < 0 and len(self._blocks) > 1:
                self._room += self._blocks.pop(0).size
                self._lines = within(self._lines, self._blocks[0].t, moment.t)
            self.newest = moment
        return lines

    @property
    def span(self) -> tuple[float, float]:
        with self._lock:
            return self._blocks[0].t if self._blocks else 0.0, self.newest.t

    def at(self, t: float) -> Moment | None:
        if t >= self.newest.t:
            return self.newest
        with self._lock:
            found = [moment for block in self._covering(t, t) for moment in within(self._moments(block), 0.0, t)]
            return found[-1] if found else None

    def between(self, since: float, until: float) -> list[Moment]:
        with self._lock:
            return within([one for block in self._covering(since, until) for one in self._moments(block)], since, until)

    def at_hand(self, since: float, until: float) -> list[Moment]:
        with self._lock:
            latest = self._covering(since, until)[-MOST_AT_HAND // BLOCK :]
            return self.between(max(since, latest[0].t), until) if latest else []

    def notable(self, until: float) -> list[Moment]:
        with self._lock:
            return within(list(self._notable), self.span[0], until)

    def lines(self, until: float) -> list[Line]:
        return within(self._lines, 0.0, until)

    def _covering(self, since: float, until: float) -> list[_Block]:
        first, last = (bisect_right(self._blocks, t, key=attrgetter("t")) for t in (since, until))
        return self._blocks[max(0, first - 1) : last]

    def _moments(self, block: _Block) -> list[Moment]:
        if (moments := self._open.pop(block.t, None)) is None:
            moments, last = [], block.before
            for packed in block.reports:
                moments.append(last := self._advanced(last, fmt.adapter(Report).validate_json(packed)))
        self._open[block.t] = moments
        if len(self._open) > MOST_OPEN:
            del self._open[next(iter(self._open))]
        return moments

    def _advanced(self, last: ProbedMoment, report: Report) -> ProbedMoment:
        return advanced(last, report, self.began + timedelta(seconds=report.t))


def _lines(last: ProbedMoment, moment: ProbedMoment, report: Report) -> Iterator[Line]:
    t, shape = moment.t, moment.shape
    if report.script is not None:
        yield Line(t, "caption", f"{report.script or 'A script'} is attached.")
    elif shape is not last.shape and (change := _change(last, moment)):
        yield Line(t, "caption", f"The tree changed its shape: {change}.")
    if moment.notable:
        [before] = shape.aligned([last])
        for place in shape.leaves:
            if moment.statuses[place] == "R" and (report.script is not None or before.statuses[place] not in "Rr"):
                yield Line(t, "decision", f'run "{shape.spec[place].name}"', node=place)
        if report.faults != last.known.faults:
            yield from (
                Line(t, "fault", text, node=one.node) for text, one in zip(moment.faults, report.faults, strict=True)
            )
        now, then = moment.after.debugging, last.after.debugging
        if now.hit in now.breaks and (now.hit != then.hit or moment.tick != last.tick):
            name, word = shape.spec[now.hit].name, WORDS[now.breaks[now.hit]]
            yield Line(t, "intervention", f'paused at the breakpoint on {word} of "{name}"', node=now.hit)
        elif now.paused != then.paused and report.ended is None and not report.lost:
            yield Line(t, "intervention", "pause" if now.paused else "resume")
    if report.ended is not None or report.lost:
        yield Line(t, "fault" if report.ended or report.lost else "caption", ending(report))


def ending(report: Report) -> str:
    if report.lost:
        return "The script went without a word: it was killed, or it crashed."
    return f"The script failed at {report.ended}" if report.ended else "The script has ended."


def _change(last: ProbedMoment, moment: ProbedMoment) -> str:
    """The tops of the subtrees that came and went. Empty if it is only a name or a key that has changed."""

    def only_in(one: ProbedMoment, other: ProbedMoment) -> str:
        nodes, theirs = one.shape.nodes, other.shape.by_id
        tops = [n for n in nodes if n.id not in theirs and (n.parent is None or nodes[n.parent].id in theirs)]
        return ", ".join([f'"{node.name}"' for node in tops[:5]] + ["others"] * (len(tops) > 5))

    parts = {"added": only_in(moment, last), "removed": only_in(last, moment)}
    moved = list(last.shape.by_id) != list(moment.shape.by_id)
    return "; ".join(f"{verb} {names}" for verb, names in parts.items() if names) or "nodes moved" * moved


class ProbedRecorder:
    def __init__(self, path: Path, began: datetime) -> None:
        path.touch(mode=0o600)
        self._file, self._zero = path.open("wb"), round(began.timestamp() * 1e9)
        self._writer = writer = Writer(self._file)
        writer.start(library="usher")
        writer.add_metadata(fmt.PROBED, {"format": str(fmt.FORMAT), "began": began.isoformat()})
        self._channels = {
            kind: writer.register_channel(topic, "json", writer.register_schema(name, "jsonschema", schema_of(kind)))
            for topic, name, kind in ((REPORT, "Report", Report), (fmt.LINE, "Line", Line))
        }

    def write(self, report: Report, lines: list[Line]) -> None:
        time = self._zero + round(report.t * 1e9)
        self._writer.add_message(self._channels[Report], time, _packed(report), time)
        for line in lines:
            self._writer.add_message(self._channels[Line], time, fmt.adapter(Line).dump_json(line), time)

    def flush(self) -> None:
        self._writer.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()


def probed_metadata(path: Path) -> dict[str, str] | None:
    """None unless it is a recording of a probed tree."""
    with limits.RECORDING.vet(path).open("rb") as file:
        first = next((record for record in records(file) if isinstance(record, Metadata)), None)
    return first.metadata if first and first.name == fmt.PROBED else None


def read_probed(path: Path) -> ProbedTimeline | None:
    """None for any other file. One that is cut short or damaged opens as far as it is whole."""
    if (metadata := probed_metadata(path)) is None:
        return None
    try:
        checked(int(metadata["format"]), path)
        timeline = ProbedTimeline(datetime.fromisoformat(metadata["began"]))
    except (KeyError, ValueError) as error:
        raise InputError(f"{path}: the recording is damaged ({error}).") from error
    reports = (data for topic, _, data in messages(path) if topic == REPORT)
    with contextlib.suppress(ValueError, OverflowError):
        for data in reports:
            timeline.add(fmt.adapter(Report).validate_json(data))
    if timeline.newest is NO_TREE:
        raise InputError(f"{path}: the recording ends before its first tick.")
    return timeline
