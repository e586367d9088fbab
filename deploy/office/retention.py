"""Retention: visits, messages, questions and recordings go by their age, and recordings also at the disk's cap."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import astuple
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, cast, func, select

from deploy.office.settings import OfficeSettings
from deploy.office.visitor_log import wipe
from deploy.runtime.service import Setup
from deploy.site.folder import Site
from knowledge.receiving.visits import inside_since
from knowledge.storage.ageing import LONGEST_PAUSE_S, History, Stretch
from knowledge.storage.database import connect, transaction
from knowledge.storage.kept import keep, recall
from knowledge.storage.tables import erasures, membership, outbox, questions, registrations, roll_marks, visits
from perception.errors import InputError
from trees.recording import index
from trees.recording.rewriting import duration_s, first_time
from trees.recording.writer import is_being_written

log = logging.getLogger(__name__)
DAY_S = 86_400.0
CAP_EVERY_S, STORE_EVERY_S, EXPIRY_EVERY_S = 60.0, 600.0, 3600.0
ERASURES_LAST_S = 400 * DAY_S
"""For a desk that has been away, or is restored from a backup, to carry them out."""
SPAN_S, AT_ONCE = 600, 500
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

    return _expire_log(site, ages, now, trusting=True) if site.database.exists() else 0, _Recordings(site).expire(ages)


def _arrivals(site: Site) -> list[float]:
    """The first and the last of every few minutes."""
    with closing(connect(site.database)) as database:
        return [date for span in _spans(database, visits.c.noted) for date in span]


def _spans(database: Connection, date: Column[float]) -> list[tuple[float, float]]:
    spans = select(func.min(date), func.max(date)).group_by(cast(date / SPAN_S, BigInteger))
    return [(first, last) for first, last in database.execute(spans)]


def _overdue(
    database: Connection, dates: Sequence[Column[float]], ages: Ages, longest_s: float, *which: Any
) -> list[Any]:
    """The ids of the rows whose dates are all too old. Only those spans of the first are read in which one is."""
    spans, old = _spans(database, date := dates[0]), []
    for span, age_s in zip(spans, ages(first for first, _ in spans), strict=True):
        if age_s > longest_s:
            rows = database.execute(select(date.table.c.id, *dates).where(date.between(*span), *which)).all()
            old += [row for row, *stamps in rows if min(ages(stamps)) > longest_s]
    return old


def _expire_log(site: Site, ages: Ages, now: datetime, *, trusting: bool = False) -> int:
    def expire(date: Column[float], longest_s: float, *which: Any, also: Sequence[Column[float]] = ()) -> int:
        old = _overdue(database, (date, *also), ages, longest_s, *which)
        # A few at a time, so that a check-in need not wait.
        for start in range(0, len(old), AT_ONCE):
            with transaction(database):
                database.execute(date.table.delete().where(date.table.c.id.in_(old[start : start + AT_ONCE])))
        return len(old)

    own_s = site.table(OfficeSettings).keep_days * DAY_S
    with closing(connect(site.database)) as database:
        # A deletion reaches every desk, so one with a shorter limit must not cut short the others' history.
        shared_s = max(own_s, (database.scalar(select(membership.c.keep_days)) or 0.0) * DAY_S)
        is_gone = visits.c.left.is_not(None) | ~visits.c.noted.between(inside_since(now), now.timestamp())
        count = expire(visits.c.noted, own_s, is_gone, visits.c.here)
        # Another desk's date may have been wrong at the check-in, and only that desk's history would show it.
        count += expire(visits.c.noted, shared_s, is_gone, ~visits.c.here, also=() if trusting else (visits.c.pulled,))
        expire(outbox.c.made, own_s)
        expire(questions.c.day, own_s)
        expire(registrations.c.end, shared_s)
        expire(roll_marks.c.at, shared_s)
        expire(erasures.c.made, ERASURES_LAST_S, erasures.c.done)
    wipe(site)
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
        index.prune(self._folder)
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
        index.prune(self._folder)

    def _oldest_first(self, ages: Ages) -> list[tuple[float, Path]]:
        dates = self.dates()
        return sorted(zip(ages(dates.values()), dates, strict=True), key=lambda pair: (-pair[0], dates[pair[1]]))
