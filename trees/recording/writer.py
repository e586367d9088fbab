"""Writing moments down."""

import fcntl
import os
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from pydantic import PydanticUserError

from trees.engine.moment import LiveRecord, Moment
from trees.engine.transcript import Transcriber
from trees.recording import format as fmt
from trees.recording.schemas import schema_of

FLUSH_S = 1.0
LONGEST_IDLE_SEGMENT_S = 3600.0


def is_being_written(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class Recorder:
    """Writes to one file or, given a folder, to a file for each segment.

    A segment ends when the lobby empties, so the checkpoint that opens the next holds nothing personal.
    """

    def __init__(self, path: Path, header: fmt.Header) -> None:
        self._path, self._header = path, header
        self._writer: Writer | None = None
        self._opened_at: float | None = None
        self._flushed_at = 0.0
        self._visited = False
        self._live = LiveRecord()
        if not path.is_dir():
            self._open(path)

    def write(self, moment: Moment) -> None:
        t, personal = moment.t, moment.before.personal
        if self._opened_at is None or (
            not personal and (self._visited or t - self._opened_at > LONGEST_IDLE_SEGMENT_S)
        ):
            self._open_segment(moment)
        self._visited |= personal
        for message in moment.inputs:
            try:
                self._add(fmt.INPUT + type(message).__name__, message, t)
            except (ValueError, TypeError, PydanticUserError):
                fmt.unrecorded(f"the input {type(message).__name__}")
        for line in self._transcribe(moment):
            self._add(fmt.LINE, line, t)
        if moment.notable or t // fmt.KEYFRAME_S != moment.before.t // fmt.KEYFRAME_S or t == self._opened_at:
            reasons = fmt.Reasons(fmt.packed(moment.before), moment.checks, moment.people, moment.serving)
            self._add(fmt.REASONS if moment.notable else fmt.KEYFRAME, reasons, t)
            self._live = LiveRecord()
        if moment.live != self._live:
            self._live = moment.live
            self._add(fmt.LIVE, moment.live, t)
        self._add(fmt.TICK, fmt.Tick.of(moment), t)
        if self._writer and t - self._flushed_at >= FLUSH_S:
            self._flushed_at = t
            self._writer.flush()
            if not os.fstat(self._file.fileno()).st_nlink:
                # It has been replaced or deleted, and whatever else went into it would be lost.
                self.close()

    def close(self) -> None:
        """Finish the file. The next moment written starts another: in the folder, or beside the one file."""
        writer, self._writer, self._opened_at = self._writer, None, None
        if writer:
            with self._file:
                writer.finish()

    def _open_segment(self, moment: Moment) -> None:
        if self._path.is_dir():
            self.close()
            self._open(self._path / fmt.segment_name(self._header.began, moment.tick))
        elif not self._writer:
            self._open(self._path.with_stem(f"{self._path.stem}_{moment.tick:09}"))
        self._opened_at, self._visited = moment.t, False
        self._add(fmt.CHECKPOINT, fmt.packed(moment.before), moment.t)

    def _open(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._file = path.open("wb")
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self._writer, self._channels = Writer(self._file), dict[str, int]()
        # Afresh, so that each segment has a line for a fault that lasts.
        self._transcribe = Transcriber(self._header.spec)
        self._writer.start(library="usher")
        header = fmt.adapter(fmt.Header).dump_json(self._header).decode()
        self._writer.add_metadata(fmt.METADATA, {"format": str(fmt.FORMAT), "header": header})

    def _add(self, topic: str, message: object, t: float) -> None:
        assert self._writer
        kind: Any = type(message)
        if topic not in self._channels:
            schema = self._writer.register_schema(kind.__name__, "jsonschema", schema_of(kind))
            self._channels[topic] = self._writer.register_channel(topic, "json", schema)
        time = self._header.nanoseconds(t)
        self._writer.add_message(self._channels[topic], time, fmt.adapter(kind).dump_json(message), time)
