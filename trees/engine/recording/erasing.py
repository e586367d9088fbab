"""Removing the segments in which someone appears."""

import math
from contextlib import closing, suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from mcap.records import Channel, Message

from trees.engine.recording import format as fmt
from trees.engine.recording.reader import Recording
from trees.engine.recording.rewriting import DAMAGE, records, rewrite


def first_time(path: Path) -> datetime | None:
    """That of its first tick, if it can be read. This takes a tenth of the time that opening it as a whole does."""
    ticks = None
    with path.open("rb") as file, suppress(*DAMAGE):
        for record in records(file):
            if isinstance(record, Channel) and record.topic == fmt.TICK:
                ticks = record.id
            elif isinstance(record, Message) and record.channel_id == ticks:
                tick: fmt.Tick = fmt.adapter(fmt.Tick).validate_json(record.data)
                return tick.now
    return None


def erase(path: Path, start: datetime, end: datetime) -> int:
    """Delete every segment that overlaps that time, and the file if none is left. Returns how many went."""
    with closing(Recording(path)) as recording:
        header, starts = recording.header, recording.times(fmt.CHECKPOINT)
        segments = list(pairwise([*starts, math.inf]))
        doomed = [
            (header.nanoseconds(first), header.nanoseconds(min(after, recording.span[1] + 1)))
            for first, after in segments
            if any(start <= entry.tick.now <= end for entry in recording.entries(first, min(after - 1e-6, 1e9)))
        ]
    if len(doomed) == len(segments) and doomed:
        path.unlink()
    elif doomed:
        shorter = path.with_suffix(".erasing")
        shorter.touch(mode=0o600)
        with path.open("rb") as source, shorter.open("wb") as target:
            rewrite(source, target, lambda time: not any(first <= time < after for first, after in doomed))
        shorter.replace(path)
    return len(doomed)
