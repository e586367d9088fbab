"""Expiry, and the erasure of one visitor, from the log and the recordings alike."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from deploy.office.erasures import Erasures
from deploy.office.front import opened
from deploy.site.folder import Site
from knowledge.desk.visits import Entry
from trees.engine.recording.erasing import erase, first_time

MARGIN = timedelta(seconds=1)
"""The office's clock and the tick's are read at slightly different moments."""


def expire(site: Site, now: datetime) -> None:
    before = now - timedelta(days=site.settings.office.keep_days)
    with opened(site) as log:
        log.expire(before)
    for path in site.recordings.glob("*.mcap"):
        if path.stat().st_mtime < before.timestamp():
            path.unlink(missing_ok=True)


def keep_within_cap(site: Site) -> None:
    """Delete the oldest recordings until the rest fit. The newest may be being written, and stays."""
    found = []
    for path in site.recordings.glob("*.mcap"):
        with suppress(FileNotFoundError):
            found.append(((status := path.stat()).st_mtime, path, status.st_size))
    excess = sum(size for *_, size in found) - site.settings.office.keep_gb * 1e9
    for _, path, size in sorted(found)[:-1]:
        if excess > 0:
            path.unlink(missing_ok=True)
            excess -= size


def erase_visits(site: Site, entries: Sequence[Entry]) -> int:
    """Erase the segments in which they checked in or out, and count them. The log goes last, so it can be redone."""
    moments = [at for entry in entries for at in (entry.arrived, entry.left) if at]
    erased = 0
    for path in sorted(site.recordings.glob("*.mcap")):
        for at in _may_hold(path, moments):
            if path.exists():
                erased += erase(path, at - MARGIN, at + MARGIN)
    with opened(site) as log:
        log.erase(entries)
    Erasures(site).announce()
    return erased


def _may_hold(path: Path, moments: Sequence[datetime]) -> list[datetime]:
    """A quick test, which saves reading a month of recordings."""
    with suppress(FileNotFoundError):
        status = path.stat()
        earlier = [at for at in moments if status.st_size and (at - MARGIN).timestamp() <= status.st_mtime]
        first = first_time(path) if earlier else None
        return [at for at in earlier if first is None or first <= at + MARGIN]
    return []
