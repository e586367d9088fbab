"""Noticing that `usher visits --erase` has removed someone whom the console may still remember."""

import contextlib
import sqlite3
from datetime import datetime, timedelta

from deploy.office import front
from deploy.site.folder import Site
from perception.errors import InputError


class Erasures:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._arrivals: dict[int, datetime] = {}

    def happened(self, now: datetime) -> bool:
        """Whether a visit has left the log since the last call, before it was due to expire."""
        with contextlib.suppress(sqlite3.Error, InputError, OSError), front.opened(self._site) as log:
            before, self._arrivals = self._arrivals, {entry.id: entry.arrived for entry in log.entries()}
            kept = timedelta(days=self._site.settings.office.keep_days)
            return any(now - before[visit] < kept for visit in before.keys() - self._arrivals.keys())
        return False
