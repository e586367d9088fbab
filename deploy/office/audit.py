"""The audit: who changed what, and when. It names a visit by its number, and never a visitor."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import Connection, or_, select

from deploy.office import visitor_log
from deploy.site.folder import Site
from knowledge.storage.tables import audit

if TYPE_CHECKING:
    from deploy.office.erasure.steps import ErasureReport

TERMINAL = "the command line"
"""Who acted, when it was a command."""


@dataclass(frozen=True)
class AuditEntry:
    id: str
    at: datetime
    who: str
    action: str
    detail: str


def record(database: Connection, now: datetime, who: str, action: str, detail: str = "") -> None:
    """In the transaction that makes the change."""
    database.execute(audit.insert().values(at=now.timestamp(), who=who, action=action, detail=detail))


def note(site: Site, now: datetime, who: str, action: str, detail: str = "") -> None:
    """For a change that is made outside the database."""
    with visitor_log.opened(site) as log:
        record(log.database, now, who, action, detail)


def note_erasure(site: Site, now: datetime, who: str, report: "ErasureReport") -> None:
    """Only counts are kept."""
    if report.found or report.faults:
        counts = f"visits: {report.visits}, recordings: {report.recordings}" + ", not complete" * bool(report.faults)
        note(site, now, who, "Erased a person", counts)


def entries(site: Site, words: str, skip: int, most: int) -> list[AuditEntry]:
    """Those that hold all of the words, newest first."""
    texts = audit.c.who, audit.c.action, audit.c.detail
    holding = (or_(*(text.icontains(word, autoescape=True) for text in texts)) for word in words.split()[:10])
    with visitor_log.opened(site) as log:
        rows = log.database.execute(select(audit).where(*holding).order_by(audit.c.at.desc()).offset(skip).limit(most))
        return [AuditEntry(x.id, datetime.fromtimestamp(x.at, site.zone), x.who, x.action, x.detail) for x in rows]
