"""Telling the desk's processes that `usher visits --erase` has removed someone whom they may still remember."""

from deploy.site.folder import Site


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
        return self._path.stat().st_mtime_ns if self._path.exists() else None
