"""How staff acknowledge an emergency away from the console: by the link in the alert, or with `usher acknowledge`."""

from collections.abc import Iterator
from contextlib import suppress

from behaviours.emergency.reports import Acknowledged, AllClear
from deploy.site.folder import Site, stored_key
from perception.percepts.base import Input

_NOTES: dict[type[Input], str] = {Acknowledged: ".acknowledged", AllClear: ".all-clear"}


def token(site: Site) -> str:
    """The secret in the link."""
    return stored_key(site.state / "alerts.key")


def leave_for_desk(site: Site, kind: type[Input]) -> None:
    """The note is an empty file, for which even a full disk has room. A desk that is off finds it when it starts."""
    (site.state / _NOTES[kind]).touch(mode=0o600)


def collect(site: Site) -> Iterator[Input]:
    for kind, name in _NOTES.items():
        with suppress(OSError):
            (site.state / name).unlink()
            yield kind()
