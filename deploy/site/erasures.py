"""Asking a running desk to forget someone, and telling its processes that it has.

The request is a file in the site's folder, which the desk deletes once it has obeyed.
"""

import json
import os
import time
from contextlib import suppress

from deploy.site.folder import Site
from knowledge.storage.redaction import Redactor

PATIENCE_S = 20.0


class Request:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._path, self._lock = site.folder / ".forget", site.folder / ".lock"

    def make(self, person: Redactor) -> bool:
        """Returns once the desk has obeyed or if none is running, and False if one is running and does not answer."""
        draft, deadline = self._path.with_suffix(".new"), time.monotonic() + PATIENCE_S
        try:
            if not self._site.is_occupied:
                return True
            draft.touch(mode=0o600)
            if os.geteuid() == 0:
                os.chown(draft, self._lock.stat().st_uid, -1)
            draft.write_text(json.dumps([person.name, person.nearest, person.ambiguous, person.quotes]))
            draft.replace(self._path)
            while self._path.exists() and self._site.is_occupied:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.05)
            return True
        finally:
            draft.unlink(missing_ok=True)
            self.close()

    def waiting(self) -> Redactor | None:
        """Whom the desk is asked to forget."""
        with suppress(OSError, ValueError):
            name, others, ambiguous, quotes = json.loads(self._path.read_text())
            person = Redactor(name, others, colleague=ambiguous)
            person.quotes |= quotes
            return person
        return None

    def close(self) -> None:
        self._path.unlink(missing_ok=True)


class Erasures:
    """The sign is the date of an empty file, for which even a full disk has room."""

    def __init__(self, site: Site) -> None:
        self._path = site.state / ".erased"
        self._seen = self._date()

    def announce(self) -> None:
        self._path.touch(mode=0o600)

    def happened(self) -> bool:
        """Since the last call."""
        before, self._seen = self._seen, self._date()
        return self._seen != before

    def _date(self) -> int | None:
        return self._path.stat().st_mtime_ns if os.access(self._path, os.F_OK) else None
