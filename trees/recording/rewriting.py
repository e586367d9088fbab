"""A recording as plain MCAP records, whole or damaged: reading them, dating them, and copying them with changes."""

import contextlib
import json
import os
import shutil
import struct
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO

from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import Writer
from zstandard import ZstdError, frame_content_size

from perception import limits
from perception.errors import InputError
from trees.recording import format as fmt

DAMAGE = (McapError, ZstdError, struct.error, EOFError, ValueError, LookupError, OverflowError, MemoryError)
"""A damaged length asks for any amount of memory, and is refused it at once."""
MOST_PACKING = 300
DRAFT = ".erasing"
_NO_FIELDS = b'{"type": "object", "properties": {}}'
Edit = Callable[[str, int, bytes], Iterable[tuple[str, bytes]]]
"""Given a message's topic, time and data, the topics and data to write in its place."""


class Unpacking:
    """Refuses a file whose chunks unpack to far more than a recording's do."""

    def __init__(self, file: IO[bytes]) -> None:
        self._name = file.name
        self._left = limits.CHUNK.size + MOST_PACKING * os.fstat(file.fileno()).st_size

    def admit(self, chunk: Chunk) -> None:
        """Its data may be cut short after the header."""
        if chunk.compression not in ("", "zstd"):
            raise InputError(f"{self._name}: not packed with zstd, as Usher's recordings are.")
        size = max(chunk.uncompressed_size, frame_content_size(chunk.data) if chunk.compression else 0)
        limits.CHUNK.hold(size, f"{self._name}, an unpacked chunk")
        self._left -= size
        if self._left < 0:
            raise InputError(f"{self._name}: unpacks to more than the limit of {MOST_PACKING} times its size.")


def rewrite(source: IO[bytes], target: IO[bytes], edit: Edit = lambda topic, _, data: [(topic, data)]) -> None:
    """Copy all that can be read of the source, with each message replaced as `edit` says, and index the copy."""
    writer = Writer(target, chunk_size=64 << 10)
    writer.start(library="usher")
    schemas: dict[int, int] = {}
    topics: dict[int, str] = {}
    channels: dict[str, int] = {}
    for record in records(source):
        match record:
            case Metadata():
                writer.add_metadata(record.name, record.metadata)
            case Schema():
                schemas[record.id] = writer.register_schema(record.name, record.encoding, record.data)
            case Channel():
                topics[record.id], schema = record.topic, schemas.get(record.schema_id, 0)
                if record.topic not in channels:
                    channels[record.topic] = writer.register_channel(record.topic, record.message_encoding, schema)
            case Message() if record.channel_id in topics:
                for topic, data in edit(topics[record.channel_id], record.log_time, record.data):
                    if topic not in channels:
                        schema = writer.register_schema(topic.rpartition("/")[2], "jsonschema", _NO_FIELDS)
                        channels[topic] = writer.register_channel(topic, "json", schema)
                    writer.add_message(channels[topic], record.log_time, data, record.publish_time)
    writer.finish()


def records(source: IO[bytes]) -> Iterator[McapRecord]:
    """In the file's order, with no use of its index. A damaged chunk is left out, and other damage ends them."""
    unpacking = Unpacking(source)
    with contextlib.suppress(*DAMAGE):
        for record in StreamReader(source, emit_chunks=True, record_size_limit=limits.CHUNK.size).records:
            if isinstance(record, DataEnd):
                return
            if not isinstance(record, Chunk):
                yield record
                continue
            with contextlib.suppress(*DAMAGE):
                unpacking.admit(record)
                yield from breakup_chunk(record, validate_crc=True)


def messages(path: Path) -> Iterator[tuple[str, int, bytes]]:
    """The topic, time and data of each of those records that is a message."""
    topics: dict[int, str] = {}
    with path.open("rb") as file:
        for record in records(file):
            if isinstance(record, Channel):
                topics[record.id] = record.topic
            elif isinstance(record, Message) and record.channel_id in topics:
                yield topics[record.channel_id], record.log_time, record.data


def first_time(path: Path) -> datetime | None:
    """The date of its first tick, if one can be read. This is far quicker than opening it as a whole."""
    with contextlib.suppress(*DAMAGE, TypeError, InputError, StopIteration):
        first = next(data for topic, _, data in messages(path) if topic == fmt.TICK)
        return datetime.fromisoformat(json.loads(first)["now"])
    return None


def duration_s(path: Path) -> float:
    """From its first message to its last, by the desk's steady clock."""
    with path.open("rb") as file, contextlib.suppress(*DAMAGE, OSError):
        summary = SeekingReader(file, record_size_limit=limits.CHUNK.size).get_summary()
        if summary and summary.statistics:
            return float(summary.statistics.message_end_time - summary.statistics.message_start_time) / 1e9
    with contextlib.suppress(InputError):
        times = [time for _, time, _ in messages(path)] or [0]
        return (times[-1] - times[0]) / 1e9
    return 0.0


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place, owner and permissions of this one once it is wholly on the disk."""
    path = path.resolve()
    draft, status = path.with_suffix(DRAFT), path.stat()
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if draft.stat().st_uid != status.st_uid and os.geteuid() == 0:
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copystat(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
