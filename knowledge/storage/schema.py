"""The tables of the site's database, as the steps that lead from each format to the next."""

import sqlite3
from itertools import chain

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE IF NOT EXISTS visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT, visitor TEXT NOT NULL, host TEXT NOT NULL, host_key TEXT NOT NULL,
            room TEXT NOT NULL, token TEXT NOT NULL UNIQUE, answer TEXT,
            arrived REAL NOT NULL, due REAL, answered REAL, left REAL)""",
        """CREATE TABLE IF NOT EXISTS outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT, recipient TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL,
            urgent INTEGER NOT NULL, made REAL NOT NULL, tries INTEGER NOT NULL DEFAULT 0,
            visit INTEGER REFERENCES visits ON DELETE CASCADE)""",
        "CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
        "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        "ALTER TABLE visits ADD COLUMN relayed INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE visits ADD COLUMN reminded INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN subject TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN host TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN waiting TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE outbox ADD COLUMN until REAL",
        "ALTER TABLE outbox ADD COLUMN cause TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE refusals (address TEXT PRIMARY KEY, cause TEXT NOT NULL)",
    ),
)
"""The statements at index n turn format n into format n + 1. A released step never changes."""
FORMAT = len(MIGRATIONS)


def upgrade(database: sqlite3.Connection) -> None:
    """Bring it up to date, wholly or not at all. Another process may be doing the same."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        (found,) = database.execute("PRAGMA user_version").fetchone()
        # A file in format 1 holds only the tables that were used, so the first step is taken again.
        for statement in chain.from_iterable(MIGRATIONS[found if found > 1 else 0 :]):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT}")
