"""Erasing a person from the database, and leaving word for the desks that share it."""

import json
from collections.abc import Collection
from contextlib import closing

from sqlalchemy import Connection, inspect, select

from deploy.office import visitor_log
from deploy.site.folder import Site
from knowledge.receiving.visitor_log import search_words
from knowledge.receiving.visits import LoggedVisit
from knowledge.storage.database import connect, transaction, wipe_journal
from knowledge.storage.redaction import Redactor
from knowledge.storage.sharing.rows import mark_of
from knowledge.storage.tables import erasures, unique_key, visits
from trees.recording.erasing import redacted

_NO_VISITORS = {"accounts", "sessions", "evacuations", "erasures", "membership", "changes", "alembic_version"}
_PEOPLE = {"visitor", "host", "host_key", "host_email", "recipient", "who"}
"""Columns that say whose a row is. A row that is the person's goes as a whole."""
_KEYS = {"id", "uid", "token", "answer_key", "booking", "evacuation", "visit", "desk", "search"}


def tell_other_desks(site: Site, name: str, visit: str, now: float) -> None:
    """With the uid of a `visit`, the person's other visits stay."""
    key = unique_key()
    with visitor_log.opened(site) as log:
        log.database.execute(
            erasures.insert().values(id=key, mark=mark_of(key, name), made=now, visit=visit, done=True)
        )


def erase(site: Site, person: Redactor, theirs: Collection[LoggedVisit], others: Collection[LoggedVisit]) -> int:
    """Returns how many other rows named them. Of the visits, only those of `others` can."""
    with visitor_log.opened(site) as log:
        database, rows = log.database, {"visits": f"id IN ({','.join(str(entry.id) for entry in others)})"}
        tables = set(inspect(database).get_table_names()) - _NO_VISITORS
        with transaction(database, lock=True):
            log.erase(theirs)
            changed = {table: _redact(database, table, rows.get(table, "1"), person) for table in tables}
            for row in database.execute(select(visits).where(visits.c.id.in_(changed["visits"]))).all():
                words = search_words(row.visitor, row.host, row.company, row.details)
                database.execute(visits.update().where(visits.c.id == row.id).values(search=words))
    return sum(map(len, changed.values()))


def wipe(site: Site) -> list[str]:
    """Returns what kept it from leaving no trace."""
    with closing(connect(site.database)) as database:
        # Another program may have left deleted rows in free pages.
        database.exec_driver_sql("PRAGMA temp_store = MEMORY")
        database.exec_driver_sql("VACUUM")
        if wipe_journal(database):
            return []
    cause = "another program is reading it, and keeps the old pages from being wiped"
    return [f"{site.database}: {cause}; close that program and erase again."]


def _redact(database: Connection, table: str, which: str, person: Redactor) -> set[int]:
    """In plain SQL, since an extension may have tables of its own."""
    quote = database.dialect.identifier_preparer.quote_identifier
    rows, changed = database.exec_driver_sql(f"SELECT rowid, * FROM {quote(table)} WHERE {which}"), set()
    columns = [None if column in _PEOPLE | _KEYS else column for column in list(rows.keys())[1:]]
    for row, *values in rows.all():
        for column, value in zip(columns, values, strict=True):
            if column and value and isinstance(value, str) and (left := _redact_cell(value, person)) != value:
                database.exec_driver_sql(f"UPDATE {quote(table)} SET {quote(column)} = ? WHERE rowid = ?", (left, row))
                changed.add(row)
    return changed


def _redact_cell(text: str, person: Redactor) -> str:
    try:
        plain = json.loads(text)
    except ValueError:
        return person.anywhere(text)
    return text if (left := redacted(plain, person, theirs=False)) == plain else json.dumps(left)
