"""Reading a recording back as today's classes, whichever format it was written in."""

import contextlib
import io
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import IO, Any, TypeVar

from mcap.data_stream import ReadDataStream
from mcap.reader import SeekingReader
from mcap.records import Chunk
from pydantic import ValidationError

import trees.engine.engine  # noqa: F401 - defines every input and blackboard key of the tree
from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.config import TreeConfig, default_phrases
from knowledge.reasons.records import MOST_TRACES
from knowledge.storage.formats import FORMAT, checked, upgraded
from perception import limits
from perception.errors import InputError
from perception.percepts.base import Input
from trees.engine.moment import LiveRecord, Moment, State
from trees.engine.transcript import Line
from trees.recording import format as fmt
from trees.recording.rewriting import DAMAGE, Unpacking, rewrite

T = TypeVar("T")
MOST_REFUSED = 100
"""A header with more refused settings than this is damaged."""
_RECORD_HEADER, _CHUNK_HEADER = 9, 80
"""Bytes; the second with room for zstd's own."""


class Decoder:
    """A setting or an input that today's code cannot read costs only itself, with a warning."""

    def __init__(self, written_in: int) -> None:
        self._format = written_in

    def header(self, data: str) -> fmt.Header:
        plain = upgraded("records", {"Header": json.loads(data)}, self._format)["Header"]
        config = _config(upgraded("settings", plain["config"], self._format))
        config = config.model_copy(update={"phrases": default_phrases() | config.phrases})
        header: fmt.Header = fmt.adapter(fmt.Header).validate_python(plain | {"config": config})
        return header

    def record(self, kind: type[T], data: bytes) -> T:
        if self._format < FORMAT:
            plain = upgraded("records", {kind.__name__: json.loads(data)}, self._format)[kind.__name__]
            if kind in (State, fmt.Reasons):
                state = plain if kind is State else plain["before"]
                state["board"] = upgraded("board", state["board"], self._format)
            data = json.dumps(plain).encode()
        record: T = fmt.adapter(kind).validate_json(data)
        return record

    def inputs(self, kind: str, data: bytes) -> Iterator[Input]:
        """One, or none. A kind that is not known is one that no loaded leaf reads, such as an extension's."""
        messages = {kind: data}
        if self._format < FORMAT:
            today = upgraded("inputs", {kind: json.loads(data)}, self._format)
            messages = {name: json.dumps(fields).encode() for name, fields in today.items()}
        for name in filter(Input.kinds.__contains__, messages):
            try:
                yield fmt.adapter(Input.kinds[name]).validate_json(messages[name])
            except ValidationError:
                fmt.left_out(f"the input {name!a}")


def _config(settings: dict[str, Any]) -> TreeConfig:
    """A setting that is refused today takes its default. Failing that, so does the table that it is in."""
    for _ in range(MOST_REFUSED):
        try:
            return TreeConfig.model_validate(settings)
        except ValidationError as errors:
            table, place = settings, []
            for part in errors.errors()[0]["loc"]:
                if isinstance(table, dict) and part in table:
                    table = table[part]
                    place.append(str(part))
            del reduce(getitem, place[:-1], settings)[place[-1]]
            fmt.left_out(f"the setting {'.'.join(place)!a}")
    return TreeConfig.model_validate(settings)


@dataclass
class RecordedTick:
    """One recorded tick. `checkpoint` is set if it opens a segment, and `reasons` if it can be gone on from."""

    tick: fmt.Tick
    inputs: list[Input] = field(default_factory=list)
    checkpoint: State | None = None
    reasons: fmt.Reasons | None = None
    notable: bool = False
    live: LiveRecord = field(default_factory=LiveRecord)

    def moment(self) -> Moment:
        """Of its orders, only the alerts. An entry that has no reasons gives only its times, inputs and results."""
        tick, reasons = self.tick, self.reasons or fmt.Reasons(State(), (), (), None)
        before = fmt.unpacked(reasons.before)
        return Moment(
            tick=tick.tick,
            t=tick.t,
            now=tick.now,
            statuses=tick.statuses,
            decisions=tick.decisions,
            said=tick.said,
            addressees=tick.addressees,
            faults=tick.faults,
            orders=tuple(_alerts(tick)),
            inputs=tuple(self.inputs),
            before=before,
            after=before,
            checks=reasons.checks,
            people=reasons.people,
            serving=reasons.serving,
            notable=self.notable,
            feedback=self.live.feedback,
            live=self.live,
        )


def _alerts(tick: fmt.Tick) -> Iterator[Start]:
    for order in tick.orders:
        if order.get("command") == Alert.__name__:
            with contextlib.suppress(ValidationError, KeyError):
                yield Start(order["start"], fmt.adapter(Alert).validate_python(order["fields"]))


class Recording:
    """One MCAP file. One that a kill cut short opens as far as it goes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file, self._reader = _indexed(limits.RECORDING.vet(path))
        with self._reading():
            metadata = {item.name: item.metadata for item in self._reader.iter_metadata()}
            if fmt.PROBED in metadata:
                raise InputError(f"{path}: this is of a probed tree and not of a desk; `usher replay` shows it.")
            if (found := metadata.get(fmt.METADATA)) is None:
                raise InputError(f"{path}: not an Usher recording, or cut off before its first tick.")
            self._decode = Decoder(checked(int(found["format"]), path))
            self.header = self._decode.header(found["header"])

    def close(self) -> None:
        self._file.close()

    @property
    def span(self) -> tuple[float, float]:
        """The desk's time at the first and the last tick."""
        summary = self._reader.get_summary()
        assert summary and summary.statistics
        times = summary.statistics.message_start_time, summary.statistics.message_end_time
        first, last = (max(0.0, (time - self.header.nanoseconds(0)) / 1e9) for time in times)
        return first, last

    def times(self, *topics: str, since: float | None = None, until: float | None = None) -> list[float]:
        """The desk's time at each message on these topics, such as the start of each segment."""
        zero = self.header.nanoseconds(0)
        return [(time - zero) / 1e9 for _, time, _ in self._messages(topics, since, until)]

    def entries(self, since: float | None = None, until: float | None = None) -> Iterator[RecordedTick]:
        """Every tick from `since` to `until`, both included."""
        return self._entries(self._messages(None, since, until))

    def ticks(self, since: float | None = None) -> Iterator[fmt.Tick]:
        """Each tick's results alone, which is much quicker than `entries`."""
        with self._reading():
            for _, _, data in self._messages([fmt.TICK], since, None):
                yield self._decode.record(fmt.Tick, data)

    def missing(self, until: float | None = None) -> str | None:
        """Which ticks it lacks, in words. One that a kill cut in two, at its very end, does not count."""
        due, unfinished = None, set()
        for topic, time, data in self._messages(None, None, until):
            unfinished.add(time)
            if topic in (fmt.CHECKPOINT, fmt.TICK):
                with self._reading():
                    tick = int(json.loads(data)["tick"])
                if due is not None and tick != due:
                    return f"tick {due} is missing" if tick == due + 1 else f"ticks {due} to {tick - 1} are missing"
                due = tick + (topic == fmt.TICK)
                if topic == fmt.TICK:
                    unfinished.clear()
        is_empty = due is None and until is None
        return f"the ticks from {due or 0} on are missing" if is_empty or len(unfinished) > 1 else None

    def lines(self) -> list[Line]:
        """The whole transcript."""
        with self._reading():
            return [self._decode.record(Line, data) for _, _, data in self._messages([fmt.LINE], None, None)]

    def notable(self, until: float | None = None, most: int = MOST_TRACES, since: float | None = None) -> list[Moment]:
        """The latest notable moments, oldest first: what explanations are made of."""
        return list(self._moments_at(self.times(fmt.REASONS, since=since, until=until)[-most:]))

    def every_notable(self) -> Iterator[Moment]:
        """One at a time, since a busy day's do not fit in memory."""
        return self._moments_at(self.times(fmt.REASONS))

    def _moments_at(self, times: list[float]) -> Iterator[Moment]:
        stamps = set(map(self.header.nanoseconds, times))
        messages = self._messages(None, times[0], times[-1]) if times else ()
        with self._reading():
            yield from (entry.moment() for entry in self._entries(item for item in messages if item[1] in stamps))

    def _messages(
        self, topics: Iterable[str] | None, since: float | None, until: float | None
    ) -> Iterator[tuple[str, int, bytes]]:
        start = None if since is None else self.header.nanoseconds(since)
        end = None if until is None else self.header.nanoseconds(until)
        with self._reading():
            for _, channel, message in self._reader.iter_messages(topics, starting_at=start, ending_at=end):
                yield channel.topic, message.log_time, message.data

    def _entries(self, messages: Iterable[tuple[str, int, bytes]]) -> Iterator[RecordedTick]:
        parts: dict[str, Any] = {"inputs": []}
        live = LiveRecord()
        with self._reading():
            for topic, _, data in messages:
                if topic == fmt.TICK:
                    yield RecordedTick(self._decode.record(fmt.Tick, data), live=live, **parts)
                    parts = {"inputs": []}
                elif topic == fmt.CHECKPOINT:
                    parts["checkpoint"] = fmt.unpacked(self._decode.record(State, data))
                elif topic in (fmt.REASONS, fmt.KEYFRAME):
                    parts.update(reasons=self._decode.record(fmt.Reasons, data), notable=topic == fmt.REASONS)
                    live = LiveRecord()
                elif topic == fmt.LIVE:
                    live = self._decode.record(LiveRecord, data)
                elif topic.startswith(fmt.INPUT):
                    parts["inputs"] += self._decode.inputs(topic.removeprefix(fmt.INPUT), data)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (*DAMAGE, TypeError, AttributeError, RecursionError) as error:
            cause = (str(error) or type(error).__name__).splitlines()[0][:200]
            raise InputError(f"{self.path}: the recording is damaged ({cause}).") from error


def _indexed(path: Path) -> tuple[IO[bytes], SeekingReader]:
    with contextlib.ExitStack() as unless_kept:
        file = unless_kept.enter_context(path.open("rb"))
        with contextlib.suppress(*DAMAGE, OSError):
            reader = SeekingReader(file, validate_crcs=True, record_size_limit=limits.CHUNK.size)
            summary = reader.get_summary()
            if summary and summary.statistics and summary.chunk_indexes:
                unpacking = Unpacking(file)
                for index in summary.chunk_indexes:
                    start = os.pread(file.fileno(), _CHUNK_HEADER, index.chunk_start_offset + _RECORD_HEADER)
                    unpacking.admit(Chunk.read(ReadDataStream(io.BytesIO(start))))
                unless_kept.pop_all()
                return file, reader
        file.seek(0)
        rewrite(file, mended := io.BytesIO())
    mended.seek(0)
    return mended, SeekingReader(mended, validate_crcs=True)
