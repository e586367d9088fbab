"""The changes that a desk has made and the server has yet to take. Triggers note them, whichever program makes them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, func, literal, select

from knowledge.storage.database import transaction
from knowledge.storage.tables import SHARED, changes, membership, outbox, unique_key, visits

ADDED, DELETED, OFFERED = "+", "-", "?"
"""What has happened to a row, if it is not the name of a column that was set. One offered may be there already."""
Journal = dict[str, set[str]]
"""What has happened to each row of one table, by its key."""


def key_of(table: Table) -> Column[Any]:
    return table.c[table.info["shared"]]


def shared_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if "local" not in column.info]


def join(database: Connection, place: str) -> None:
    """Start noting changes. A file that was copied from another `place` becomes a desk of its own."""
    with transaction(database, lock=True):
        if (before := database.scalar(select(membership.c.place))) != place:
            database.execute(membership.delete())
            database.execute(membership.insert().values(desk=unique_key(), place=place))
            if before:
                database.execute(visits.update().where(visits.c.left.is_(None)).values(here=False))
                database.execute(outbox.delete().where(outbox.c.copied))
        if _triggers_in(database) != (wanted := dict(_triggers())):
            _drop_triggers(database)
            for statement in wanted.values():
                database.exec_driver_sql(statement)


def leave(database: Connection) -> None:
    with transaction(database, lock=True):
        _drop_triggers(database)
        database.execute(membership.delete())
        database.execute(changes.delete())
        database.execute(outbox.update().values(copied=False))


def offer_all(database: Connection) -> None:
    """To a server that does not know this desk, or has forgotten some of what it was sent."""
    database.execute(changes.delete().where(changes.c.what == OFFERED))
    for table in SHARED:
        rows = select(literal(table.name), key_of(table), literal(OFFERED))
        database.execute(changes.insert().from_select(["table_name", "key", "what"], rows))


def has_changes(database: Connection) -> bool:
    return database.scalar(select(changes.c.id).limit(1)) is not None


def noted(database: Connection, table: Table, which: ColumnElement[bool]) -> Journal:
    found: Journal = defaultdict(set)
    for key, what in database.execute(
        select(changes.c.key, changes.c.what).where(changes.c.table_name == table.name, which)
    ):
        found[key].add(what)
    return found


@contextmanager
def unnoted(database: Connection) -> Iterator[None]:
    """A transaction whose changes come from the server, and are not to go back."""
    with transaction(database, lock=True):
        last = database.scalar(select(func.max(changes.c.id))) or 0
        yield
        database.execute(changes.delete().where(changes.c.id > last))


def _triggers() -> Iterator[tuple[str, str]]:
    for table in SHARED:
        events = {"added": ("INSERT", "new", ADDED), "deleted": ("DELETE", "old", DELETED)}
        for name in (column.name for column in shared_columns(table) if not column.primary_key):
            events[f"set_{name}"] = f'UPDATE OF "{name}"', "new", name
        for suffix, (event, row, what) in events.items():
            name, values = f"note_{table.name}_{suffix}", f"""'{table.name}', {row}."{key_of(table).name}", '{what}'"""
            note = f"INSERT INTO changes (table_name, key, what) VALUES ({values})"
            yield name, f"CREATE TRIGGER {name} AFTER {event} ON {table.name} BEGIN {note}; END"


def _triggers_in(database: Connection) -> dict[str, str]:
    found = database.exec_driver_sql(
        "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'note_*'"
    )
    return {row.name: row.sql for row in found}


def _drop_triggers(database: Connection) -> None:
    for name in _triggers_in(database):
        database.exec_driver_sql(f'DROP TRIGGER "{name}"')
