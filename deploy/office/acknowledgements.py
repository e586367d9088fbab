"""How staff acknowledge an emergency away from the console: by the link in the alert, or with `usher acknowledge`."""

import hmac
from collections.abc import Iterator
from contextlib import suppress

from behaviours.emergency.reports import Acknowledged, AllClear
from deploy.site.folder import Site, stored_key
from perception.percepts.base import Input

_NOTES: dict[type[Input], str] = {Acknowledged: ".acknowledged", AllClear: ".all-clear"}


def token(site: Site, subject: str) -> str:
    """The secret in the link, which acknowledges the alerts on that subject and no others."""
    return hmac.new(stored_key(site.state / "alerts.key").encode(), subject.encode(), "sha256").hexdigest()[:32]


def leave_for_desk(site: Site, kind: type[Input]) -> None:
    """The note is an empty file, for which even a full disk has room. A desk that is off finds it when it starts."""
    (site.state / _NOTES[kind]).touch(mode=0o600)


def collect(site: Site) -> Iterator[Input]:
    for kind, name in _NOTES.items():
        with suppress(OSError):
            (site.state / name).unlink()
            yield kind()
