"""Copying a recording: to mend one that was cut short, or to leave segments out."""

import contextlib
import struct
from collections.abc import Callable
from typing import IO

from mcap.exceptions import McapError
from mcap.records import Channel, DataEnd, Message, Metadata, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import Writer
from zstandard import ZstdError

DAMAGE = (McapError, ZstdError, struct.error, EOFError, UnicodeDecodeError)


def rewrite(source: IO[bytes], target: IO[bytes], keep: Callable[[int], bool] = lambda _: True) -> None:
    """Copy as far as the source can be read, with the messages whose time `keep` accepts, and index the copy."""
    writer = Writer(target, chunk_size=64 << 10)
    writer.start(library="usher")
    schemas: dict[int, int] = {}
    channels: dict[int, int] = {}
    with contextlib.suppress(*DAMAGE):
        for record in StreamReader(source, validate_crcs=True, record_size_limit=256 << 20).records:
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
