"""Bringing rows from a desk to the server and back.

Changes merge column by column, and the last to reach the server wins. A deletion beats a change. The server's ledger
has the number of each row's last change, so a key that is in the ledger and not in its table is one that was deleted.
"""

import hmac
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Table, func, select

from knowledge.receiving.names import sorted_words
from knowledge.storage.sharing import numbering
from knowledge.storage.sharing.journal import ADDED, DELETED, OFFERED, Journal, key_of, noted, shared_columns
from knowledge.storage.tables import SHARED, changes, erasures, ledger, visits

Values = dict[str, Any]
Rows = dict[str, Values]
"""By their keys."""
IN_ORDER = sorted(SHARED, key=lambda table: table is not erasures)
"""An erasure has to meet the person's rows before they go."""


def read(database: Connection, table: Table, keys: Collection[str], shift_s: float = 0.0) -> Rows:
    """With the times that follow the reader's clock moved by `shift_s`."""
    found = database.execute(select(*shared_columns(table)).where(key_of(table).in_(keys))) if keys else ()
    return {row._mapping[key_of(table)]: shifted(table, row._asdict(), shift_s) for row in found}


def shifted(table: Table, row: Values, shift_s: float) -> Values:
    """PostgreSQL's text cannot hold a null character either."""
    row = {name: value.replace("\0", "") if isinstance(value, str) else value for name, value in row.items()}
    return row | {name: row[name] + shift_s for name in _clocked(table) if row[name] is not None}


def newest(server: Connection) -> int:
    return server.scalar(select(func.max(ledger.c.version))) or 0


def in_ledger(server: Connection, table: Table, keys: Collection[str]) -> set[str]:
    return set(server.scalars(select(ledger.c.key).where(ledger.c.table_name == table.name, ledger.c.key.in_(keys))))


def enter(server: Connection, table: Table, keys: Collection[str]) -> None:
    if keys:
        numbered = enumerate(keys, newest(server) + 1)
        server.execute(ledger.delete().where(ledger.c.table_name == table.name, ledger.c.key.in_(keys)))
        server.execute(ledger.insert(), [{"table_name": table.name, "key": key, "version": n} for n, key in numbered])


def push(server: Connection, table: Table, journal: Journal, mine: Rows) -> None:
    theirs, known = read(server, table, journal), in_ledger(server, table, journal)
    added, deleted, changed = Rows(), list[str](), list[str]()
    for key, what in journal.items():
        # An account may be made again under its old name, but an erased visit stays erased.
        is_new = ADDED in what and table is not visits
        if key not in mine:
            deleted += [key] if DELETED in what else []
        elif key not in theirs:
            added |= {key: mine[key]} if is_new or key not in known else {}
        elif values := _winning(mine[key], theirs[key], set(mine[key]) if is_new else what, OFFERED in what):
            server.execute(table.update().where(key_of(table) == key).values(values))
            changed.append(key)
    if deleted:
        server.execute(table.delete().where(key_of(table).in_(deleted)))
    if added:
        server.execute(table.insert(), list(added.values()))
    enter(server, table, [*deleted, *added, *changed])


def pull(database: Connection, table: Table, keys: Collection[str], theirs: Rows, now: float) -> bool:
    """What has changed here meanwhile stays, and wins at the next push. Returns whether a row was deleted."""
    if table is visits:
        numbering.make_way(database, {row["id"]: uid for uid, row in theirs.items()})
    mine, unsent = read(database, table, keys), noted(database, table, changes.c.key.in_(keys))
    gone = [key for key in mine.keys() - theirs.keys() if ADDED not in unsent[key] or table is visits]
    if gone:
        _name_erasures(database, (mine[key].get("visitor", "") for key in gone))
        database.execute(table.delete().where(key_of(table).in_(gone)))
    own = {"here": False, "pulled": now} if table is visits else {}
    if added := [row | own for key, row in theirs.items() if key not in mine and DELETED not in unsent[key]]:
        database.execute(table.insert(), added)
    for key in mine.keys() & theirs.keys():
        if ADDED not in unsent[key]:
            _take(database, table, mine[key], {n: v for n, v in theirs[key].items() if n not in unsent[key]})
    return bool(gone)


def mark_of(erasure: str, name: str) -> str:
    """Another desk can tell from it whether a name that it holds is the one to erase, but cannot read the name."""
    return hmac.digest(erasure.encode(), " ".join(sorted_words(name)).encode(), "sha256")[:16].hex()


def _winning(mine: Values, theirs: Values, names: Collection[str], fills_gaps: bool) -> Values:
    """A row that is only offered adds what the server lacks, such as a sign-out that its backup is too old for."""
    wanted = (name for name in mine if name in names or (fills_gaps and theirs[name] is None))
    return {name: mine[name] for name in wanted if mine[name] != theirs[name]}


def _take(database: Connection, table: Table, mine: Values, theirs: Mapping[str, Any]) -> None:
    values = {name: value for name, value in theirs.items() if value != mine[name]}
    # A time that has been to the server and back differs a little, or a lot if a clock was set meanwhile.
    is_echo = not values.keys() - _clocked(table)
    for name in _clocked(table) & values.keys():
        if name == "noted" or (is_echo and None not in (values[name], mine[name])):
            del values[name]
    if table is visits and "id" in values:
        numbering.renumber(database, mine["id"], values.pop("id"))
    if table is visits and "answer_key" in values:
        values |= {"relayed": False, "reminded": False}
    if values:
        database.execute(table.update().where(key_of(table) == mine[key_of(table).name]).values(values))


def _name_erasures(database: Connection, names: Iterable[str]) -> None:
    """The desk still has to take the person out of its recordings, and keeps their name until it has."""
    waiting = database.execute(select(erasures.c.id, erasures.c.mark).where(~erasures.c.done)).all()
    for name in set(names) if waiting else ():
        for erasure in (erasure for erasure, mark in waiting if mark == mark_of(erasure, name)):
            database.execute(erasures.update().where(erasures.c.id == erasure).values(name=name))


def _clocked(table: Table) -> set[str]:
    return {column.name for column in table.c if "clocked" in column.info}
