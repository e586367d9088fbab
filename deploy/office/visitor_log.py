"""The log, for the console, the kiosk's server and the command line. Any process or thread may call these.

A running desk notices each change within a second.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from deploy.site.folder import Site
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import Answer, LoggedVisit
from knowledge.storage.database import connect, peek, transaction, wait_for_locks, wipe_journal


@contextmanager
def opened(site: Site) -> Iterator[VisitorLog]:
    """The log, inside a transaction."""
    with closing(VisitorLog(site.database, site.zone)) as log, transaction(log.database):
        yield log


def reading(site: Site) -> closing[VisitorLog]:
    """The log as it stands, for a command that must change nothing."""
    return closing(VisitorLog(site.database, site.zone, peek))


def wipe(site: Site) -> None:
    """Leave no trace of what has been deleted. Waiting for a reader would hold up check-ins, so that is not done."""
    with closing(connect(site.database)) as database:
        wait_for_locks(database, 0)
        wipe_journal(database)


def roll_call(site: Site) -> list[LoggedVisit]:
    """Everyone who has not signed out. `LoggedVisit.status` tells today's visitors from those of earlier days."""
    with opened(site) as log:
        return log.not_left()


def check_out(site: Site, visit: int, now: datetime) -> bool:
    with opened(site) as log:
        return log.check_out(visit, now)


def undo_check_out(site: Site, visit: int) -> bool:
    with opened(site) as log:
        return log.undo_check_out(visit)


def reply(site: Site, visit: int, answer: Answer, now: datetime) -> bool:
    """Give the host's answer, which the robot passes on."""
    with opened(site) as log:
        return log.answer(visit, answer, now)


def linked(site: Site, token: str, now: datetime) -> LoggedVisit | None:
    """The visit behind a host's link, or None if it is unknown or has expired. Opening a link changes nothing."""
    with opened(site) as log:
        return log.linked(token, now)


def redeem(site: Site, token: str, answer: Answer, now: datetime) -> bool:
    """The host pressed a button on their link's page."""
    entry = linked(site, token, now)
    return entry is not None and reply(site, entry.id, answer, now)
