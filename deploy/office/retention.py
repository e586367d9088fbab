"""Retention: visits, messages, questions and recordings go by their age, and recordings also at the disk's cap."""

import logging
import sqlite3
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from sqlalchemy import Column, select

from deploy.office.settings import OfficeSettings
from deploy.office.visitor_log import opened
from deploy.runtime.service import Setup
from deploy.site.folder import Site
from knowledge.storage.ageing import LONGEST_PAUSE_S, History, Stretch
from knowledge.storage.database import connect, wait_for_locks, wipe_journal
from knowledge.storage.kept import keep, recall
from knowledge.storage.tables import outbox, questions, visits
from perception.errors import InputError
from trees.recording.rewriting import duration_s, first_time
from trees.recording.writer import is_being_written

log = logging.getLogger(__name__)
DAY_S = 86_400.0
CAP_EVERY_S, STORE_EVERY_S, EXPIRY_EVERY_S = 60.0, 600.0, 3600.0
KEPT_AS = "retention"
Ages = Callable[[Iterable[float]], list[float]]
"""Gives the seconds that have passed since each of some timestamps."""


class Retention:
    """Keeps the history by which ages are told, and deletes what is too old on a thread of its own."""

    def __init__(self, setup: Setup) -> None:
        self._site, self._virtual = setup.site, setup.virtual
        self._recordings = _Recordings(self._site)
        self._history = self._recall(setup.began.timestamp())
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[list[float]] | None = None
        self._cap_due = self._store_due = self._expiry_due = 0.0

    def tend(self, t: float, now: datetime) -> None:
        """Call it often. It waits for nothing, and raises what has gone wrong on its thread."""
        if (gap_s := self._history.advance(t, now.timestamp())) is not None:
            self._store_due = t
            if gap_s > LONGEST_PAUSE_S:
                advice = "If the date is right, `usher visits --expire` deletes what is overdue"
                log.warning("the date has moved on by %d days, which expiry does not count. %s.", gap_s / DAY_S, advice)
        if self._job is None and t >= min(self._store_due, self._cap_due):
            storing, expiring = t >= self._store_due, t >= self._expiry_due
            self._cap_due = t + CAP_EVERY_S
            self._store_due = t + STORE_EVERY_S if storing else self._store_due
            self._expiry_due = t + EXPIRY_EVERY_S if expiring else self._expiry_due
            self._history.trim(2 * self._site.table(OfficeSettings).keep_days * DAY_S)
            self._job = self._thread.submit(self._work, History(self._history.stretches), now, storing, expiring)
        if self._job and (self._virtual or self._job.done()):
            job, self._job = self._job, None
            self._history.admit(job.result())

    def close(self) -> None:
        self._thread.shutdown()
        with suppress(sqlite3.Error, InputError):
            self._store(self._history)

    def _work(self, history: History, now: datetime, storing: bool, expiring: bool) -> list[float]:
        """Returns the dates of the records that it has looked at and left."""
        # The cap comes first, since the rest needs room on the disk.
        self._recordings.keep_within_cap(history.ages)
        if storing:
            self._store(history)
        if not expiring:
            return []
        _expire_log(self._site, history.ages, now)
        self._recordings.expire(history.ages)
        return [*self._recordings.dates().values(), *_arrivals(self._site)]

    def _store(self, history: History) -> None:
        keep(self._site.database, {KEPT_AS: [astuple(stretch) for stretch in history.stretches]})

    def _recall(self, began: float) -> History:
        """With no history, the newest record shows how far time has surely come."""
        with suppress(TypeError, ValueError):
            if stored := recall(self._site.database).get(KEPT_AS):
                return History(Stretch(*map(float, row)) for row in stored)
        # One of the last hour may be this run's, or that of a start that failed under the same date.
        recorded = [date for date in self._recordings.dates(latest=20).values() if date < began - 3600]
        return History.reaching(max([*recorded, *(at for at in _arrivals(self._site) if at <= began)], default=began))


def expire_by_date(site: Site, now: datetime) -> tuple[int, int]:
    """For someone who vouches for today's date. Returns how many visits and how many recordings went."""

    def ages(dates: Iterable[float]) -> list[float]:
        return [now.timestamp() - date for date in dates]

    return _expire_log(site, ages, now) if site.database.exists() else 0, _Recordings(site).expire(ages)


def _arrivals(site: Site) -> list[float]:
    with closing(connect(site.database)) as database:
        return list(database.scalars(select(visits.c.noted)))


def _expire_log(site: Site, ages: Ages, now: datetime) -> int:
    def expire(date: Column[float], spared: Iterable[int] = ()) -> int:
        dates = dict(log.database.execute(select(date.table.c.id, date)).all())
        pairs = zip(dates, ages(dates.values()), strict=True)
        old = {row for row, age_s in pairs if age_s > site.table(OfficeSettings).keep_days * DAY_S} - set(spared)
        for row in old:
            log.database.execute(date.table.delete().where(date.table.c.id == row))
        return len(old)

    with opened(site) as log:
        count = expire(visits.c.noted, (entry.id for entry in log.inside(now, visits.c.noted <= now.timestamp())))
        expire(outbox.c.made)
        expire(questions.c.day)
        log.database.commit()
        # Waiting for a reader would hold up check-ins. The next round tries again.
        wait_for_locks(log.database, 0)
        wipe_journal(log.database)
    return count


class _Recordings:
    """The site's recordings, each dated by its first tick. One with no tick to read goes by the file's date."""

    def __init__(self, site: Site) -> None:
        self._folder, self._office = site.recordings, site.table(OfficeSettings)
        self._dates: dict[Path, float] = {}

    def dates(self, latest: int = 0) -> dict[Path, float]:
        """Of the finished files: all, or only the last few by name."""
        found = {}
        for path in sorted(self._folder.glob("*.mcap"))[-latest:]:
            with suppress(OSError):
                if path in self._dates:
                    found[path] = self._dates[path]
                elif not is_being_written(path):
                    found[path] = first.timestamp() if (first := first_time(path)) else path.stat().st_mtime
        self._dates = found
        return found

    def expire(self, ages: Ages) -> int:
        """A file goes once its last tick is too old."""
        longest_s, count = self._office.keep_days * DAY_S, 0
        for age_s, path in self._oldest_first(ages):
            with suppress(FileNotFoundError):
                if age_s > longest_s and age_s - duration_s(path) > longest_s:
                    path.unlink()
                    count += 1
        return count

    def keep_within_cap(self, ages: Ages) -> None:
        """Delete the oldest until the rest fit. The newest stays."""
        sizes = {}
        for path in self._folder.glob("*.mcap"):
            with suppress(FileNotFoundError):
                sizes[path] = path.stat().st_size
        excess = sum(sizes.values()) - self._office.keep_gb * 1e9
        for _, path in self._oldest_first(ages) if excess > 0 else ():
            if excess > 0 and len(sizes) > 1:
                path.unlink(missing_ok=True)
                excess -= sizes.pop(path, 0)

    def _oldest_first(self, ages: Ages) -> list[tuple[float, Path]]:
        dates = self.dates()
        return sorted(zip(ages(dates.values()), dates, strict=True), key=lambda pair: (-pair[0], dates[pair[1]]))
