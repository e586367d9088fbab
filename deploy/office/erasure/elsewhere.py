"""Carrying out the erasures that other desks have made, whenever this one hears of them."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Row, select

from deploy.office import visitor_log
from deploy.office.erasure import files
from deploy.office.erasure.steps import erase_named
from deploy.office.last_good import last_good
from deploy.office.sharing.session import refresh
from deploy.office.sharing.standing import server_url
from deploy.site.folder import Site
from knowledge.storage.database import UNUSABLE
from knowledge.storage.sharing.rows import mark_of
from knowledge.storage.tables import erasures, registrations, visits
from perception.errors import InputError
from perception.text import fold
from trees.recording.reader import Recording

MOST_WORDS = 5
"""Of a name that is looked for in what was said."""


def is_asked(database: Connection) -> bool:
    return database.scalar(select(erasures.c.id).where(~erasures.c.done).limit(1)) is not None


def brought_up_to_date(site: Site) -> str:
    """Like `refresh`. With no desk running to do so, it also carries out the erasures that have come in."""
    caveat = refresh(site)
    if server_url(site) and not site.is_occupied:
        with suppress(*UNUSABLE), visitor_log.opened(site) as log:
            if is_asked(log.database):
                return " ".join([*erase_as_asked(site), refresh(site)]).strip()
    return caveat


def erase_as_asked(site: Site) -> list[str]:
    """Returns why one is not complete, in which case it stays to be done."""
    faults: list[str] = []
    try:
        with visitor_log.opened(site) as log:
            asked = log.database.execute(select(erasures).where(~erasures.c.done)).all()
        for erasure in asked:
            faults += _erase(site, erasure)
    except UNUSABLE as error:
        faults.append(str(error))
    return faults


def _erase(site: Site, erasure: Row[Any]) -> list[str]:
    name = erasure.name or next((one for one in _names(site) if mark_of(erasure.id, one) == erasure.mark), "")
    mine = erasures.update().where(erasures.c.id == erasure.id)
    with visitor_log.opened(site) as log:
        log.database.execute(mine.values(name=name))
        # The other desk did not know of those made while this one was away. A later one is a new visit.
        theirs = [] if erasure.visit or not name else log.named(name, visits.c.noted <= erasure.made)
    if name and (faults := erase_named(site, name, theirs, datetime.now(site.zone).date(), erasure.made).faults):
        return faults
    with visitor_log.opened(site) as log:
        log.database.execute(mine.values(name="", done=True))
    visitor_log.wipe(site)
    return []


def _names(site: Site) -> Iterator[str]:
    """Whatever may be a visitor's name at this desk, the likeliest first."""
    with visitor_log.opened(site) as log:
        logged = log.database.scalars(
            select(visits.c.visitor).where(visits.c.here).union(select(registrations.c.visitor))
        ).all()
    with last_good(site) as kept:
        expected = [one.visitor for one in kept.appointments]
    yield from chain(logged, expected)
    for path in files.recordings(site):
        with suppress(InputError, OSError), closing(Recording(path)) as recording:
            for words in map(str.split, {fold(line.text) for line in recording.lines() if line.kind != "decision"}):
                spans = ((at, at + count) for at in range(len(words)) for count in range(1, MOST_WORDS + 1))
                yield from {" ".join(words[start:end]) for start, end in spans}
