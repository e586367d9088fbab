"""Copying a recording: to mend one that was cut short, or to leave segments out."""

import contextlib
import os
import struct
from collections.abc import Callable, Iterator
from typing import IO

from mcap.exceptions import McapError
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import Writer
from zstandard import ZstdError, frame_content_size

from perception import limits
from perception.errors import InputError

DAMAGE = (McapError, ZstdError, struct.error, EOFError, ValueError, LookupError, OverflowError, MemoryError)
"""A damaged length asks for any amount of memory, and is refused it at once."""
MOST_PACKING = 300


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


def rewrite(source: IO[bytes], target: IO[bytes], keep: Callable[[int], bool] = lambda _: True) -> None:
    """Copy as far as the source can be read, with the messages whose time `keep` accepts, and index the copy."""
    writer = Writer(target, chunk_size=64 << 10)
    writer.start(library="usher")
    schemas: dict[int, int] = {}
    channels: dict[int, int] = {}
    with contextlib.suppress(*DAMAGE):
        for record in records(source):
            match record:
                case Metadata():
                    writer.add_metadata(record.name, record.metadata)
                case Schema():
                    schemas[record.id] = writer.register_schema(record.name, record.encoding, record.data)
                case Channel():
                    schema = schemas.get(record.schema_id, 0)
                    channels[record.id] = writer.register_channel(record.topic, record.message_encoding, schema)
                case Message() if keep(record.log_time):
                    writer.add_message(channels[record.channel_id], record.log_time, record.data, record.publish_time)
                case DataEnd():
                    break
    writer.finish()


def records(source: IO[bytes]) -> Iterator[McapRecord]:
    """In the file's order, with no use of its index."""
    unpacking = Unpacking(source)
    for record in StreamReader(source, emit_chunks=True, record_size_limit=limits.CHUNK.size).records:
        if isinstance(record, Chunk):
            unpacking.admit(record)
            yield from breakup_chunk(record, validate_crc=True)
        else:
            yield record
