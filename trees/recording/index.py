"""What each recording holds in brief, so that a question about any kept day has to open only one of them.

An entry is made from one segment and named for that file's size and date. So it lapses when the segment expires or
someone is erased from it, and `prune` deletes it.
"""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import astuple, fields
from pathlib import Path

from knowledge.explanations.events import Event, Record, Summary, Visitor
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal
from perception.errors import InputError
from trees.engine.chronicle import Chronicle
from trees.engine.engine import Builder
from trees.engine.forking import what_if_for
from trees.recording.reader import Recording
from trees.recording.writer import is_being_written
from trees.root import usher

log = logging.getLogger(__name__)
FOLDER, VERSION = ".index", 2
MOST_RECALLED = 400
"""Ticks, the latest of those asked for."""


def folder_of(recordings: Path) -> Path:
    return recordings.parent / FOLDER


def _entry_of(segment: Path) -> str:
    status = segment.stat()
    return f"{segment.stem}.{status.st_size}.{status.st_mtime_ns}.{VERSION}.json"


def _entries(segments: Sequence[Path]) -> dict[str, Path]:
    found = {}
    for segment in segments:
        with suppress(FileNotFoundError):
            found[_entry_of(segment)] = segment
    return found


def prune(recordings: Path) -> None:
    """Delete the entries whose segment has gone or changed."""
    stored = list(folder_of(recordings).glob("*"))
    current = _entries(list(recordings.glob("*.mcap")))
    for path in stored:
        if path.name not in current:
            path.unlink(missing_ok=True)


def update(recordings: Path, most: int) -> None:
    """Make entries for so many of the finished segments that lack one, the latest first."""
    prune(recordings)
    stored = {path.name for path in folder_of(recordings).glob("*")}
    lacking = [item for item in _entries(sorted(recordings.glob("*.mcap"))).items() if item[0] not in stored]
    for name, segment in [item for item in lacking if not is_being_written(item[1])][-most:]:
        _store(_summarised(segment), segment, name)


def _summarised(path: Path) -> Summary:
    """One that cannot be read covers no time, so that nothing is denied on its word."""
    try:
        with closing(Recording(path)) as recording:
            header, (first, last) = recording.header, recording.span
            record = Record(Shape(header.spec), what_if_for(header.config))
            chronicle = Chronicle(record, header.config, path.name, events_only=True)
            zero = header.began.timestamp()
            for number, moment in enumerate(recording.every_notable()):
                zero = zero if number else moment.now.timestamp() - moment.t
                chronicle.note(moment)
    except (InputError, OSError) as error:
        log.warning("%s", error)
        return Summary(0.0, 0.0, 0.0, (), ())
    return Summary(zero + first, zero + last, zero, record.events, record.visitors)


def _store(summary: Summary, segment: Path, name: str) -> None:
    places: dict[object, int] = {visitor: place for place, visitor in enumerate(summary.visitors)}
    values = ([getattr(event, field.name) for field in fields(Event)] for event in summary.events)
    events = [[places[one] if isinstance(one, Visitor) else one for one in row] for row in values]
    text = json.dumps([summary.since, summary.until, summary.zero, events, [*map(astuple, summary.visitors)]])
    path = folder_of(segment.parent) / name
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(text, "utf-8")
        if os.geteuid() == 0:
            for made in (path.parent, path):
                os.chown(made, segment.parent.stat().st_uid, -1)
    # An erasure may have come and gone while the segment was being read.
    if name not in _entries([segment]):
        path.unlink(missing_ok=True)


def _loaded(path: Path) -> Summary | None:
    with suppress(OSError, ValueError, TypeError, IndexError):
        since, until, zero, rows, people = json.loads(path.read_bytes())
        visitors, events = [Visitor(*row) for row in people], [Event(*row) for row in rows]
        for event in events:
            event.visitor, event.during = (None if at is None else visitors[at] for at in (event.visitor, event.during))  # type: ignore[call-overload]
        return Summary(since, until, zero, events, visitors)
    return None


class Index:
    """Of a site's folder of recordings, or of one file, for which nothing is stored."""

    def __init__(self, path: Path, build: Builder = usher, *, open_segments: bool = True) -> None:
        """Without `open_segments` it passes over one that is being written, as a running desk has that in memory."""
        self._path, self._build, self._open_segments = path, build, open_segments
        self._known: dict[str, Summary] = {}
        self._lock = threading.Lock()

    def _segments(self) -> list[Path]:
        return [self._path] if self._path.is_file() else list(self._path.glob("*.mcap"))

    def summaries(self, progress: Callable[[list[str]], Iterable[str]] = list) -> list[Summary]:
        with self._lock:
            entries = _entries(self._segments())
            known = {name: self._known[name] for name in entries if name in self._known}
            for name in progress([name for name in entries if name not in known]):
                if summary := self._summary(entries[name], name):
                    known[name] = summary
            self._known = known
            return sorted(known.values(), key=lambda summary: summary.since)

    def _summary(self, segment: Path, name: str) -> Summary | None:
        if self._path.is_dir() and (summary := _loaded(folder_of(self._path) / name)):
            return summary
        is_open = is_being_written(segment)
        if is_open and not self._open_segments:
            return None
        summary = _summarised(segment)
        if not is_open and self._path.is_dir():
            _store(summary, segment, name)
        return summary

    def recall(self, source: str, since: float, until: float) -> Record | None:
        path = self._path if self._path.is_file() else self._path / source
        summary = next((self._known.get(name) for name in _entries([path])), None)
        if summary is None:
            return None
        with suppress(InputError, OSError), closing(Recording(path)) as recording:
            header = recording.header
            moments = recording.notable(until - summary.zero, MOST_RECALLED, since=max(since - summary.zero, 0.0))
            return Record(Shape(header.spec), what_if_for(header.config, self._build, header.spec), Journal(moments))
        return None
