"""Today's tables, which a desk's SQLite file and the server both have. Times are seconds since 1970.

A desk reads and writes only its own file. A table whose `info` names a `shared` key is kept alike at every desk: that
key is random or is derived from the row's meaning, and the table has no foreign key and no other unique column that two
desks could fill alike. Each change here needs the same change in a revision under `migrations/versions/`.
"""

import secrets
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    true,
)

metadata = MetaData()
Number = BigInteger().with_variant(Integer, "sqlite")
LOCAL = {"local": True}
"""For a column of a shared table that each desk fills for itself."""
CLOCKED = {"clocked": True}
"""For a time that is moved by the difference between the clocks when it passes from desk to desk."""


def unique_key() -> str:
    return secrets.token_hex(16)


def _text(name: str, **more: Any) -> Column[str]:
    return Column(name, Text, nullable=False, server_default="", **more)


def _flag(name: str, default: bool = False, **more: Any) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=true() if default else false(), **more)


def _count(name: str) -> Column[int]:
    return Column(name, Number, nullable=False, server_default="0")


visits = Table(
    "visits",
    metadata,
    Column("id", Number, primary_key=True),
    Column("visitor", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("host_key", Text, nullable=False),
    Column("room", Text, nullable=False),
    Column("token", Text, nullable=False, unique=True),
    Column("answer", Text),
    Column("arrived", Double, nullable=False),
    Column("due", Double),
    Column("answered", Double, info=CLOCKED),
    Column("left", Double),
    _flag("relayed", True, info=LOCAL),
    _flag("reminded", info=LOCAL),
    _text("uid", default=unique_key),
    _text("desk"),
    _flag("here", True, info=LOCAL),
    # The time of arrival by this computer's clock, where `arrived` is by that of the visitor's desk.
    Column("noted", Double, nullable=False, server_default="0", info=CLOCKED),
    # When a visit at another desk first came to this one.
    Column("pulled", Double, nullable=False, server_default="0", info=LOCAL),
    _text("answer_key"),
    _text("kind"),
    _text("company"),
    Column("details", JSON, nullable=False, server_default="[]"),
    _text("agreement"),
    Column("agreed_at", Double),
    _text("search"),
    Index("visits_uid", "uid", unique=True),
    Index("visits_search", "arrived", "search", "kind", "noted", "due", "answered", "left"),
    Index("visits_noted", "noted"),
    Index("visits_left", "left", "noted"),
    info={"shared": "uid"},
    sqlite_autoincrement=True,
)
registrations = Table(
    "registrations",
    metadata,
    Column("id", Text, primary_key=True, default=unique_key),
    *map(_text, ("booking", "visitor", "email", "company", "host", "host_email")),
    Column("start", Double, nullable=False),
    Column("end", Double, nullable=False),
    *map(_text, ("room", "kind", "message", "language")),
    _flag("invited"),
    _count("sequence"),
    _flag("cancelled"),
    Column("changed", Double, nullable=False),
    Index("registrations_booking", "booking"),
    Index("registrations_start", "start"),
    info={"shared": "id"},
)
accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("password", Text, nullable=False),
    Column("made", Double, nullable=False),
    info={"shared": "name"},
)
audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True, default=unique_key),
    Column("at", Double, nullable=False),
    *map(_text, ("who", "action", "detail")),
    Index("audit_at", "at"),
    info={"shared": "id"},
)
evacuations = Table(
    "evacuations",
    metadata,
    Column("id", Text, primary_key=True, default=unique_key),
    Column("began", Double, nullable=False, info=CLOCKED),
    Column("ended", Double, info=CLOCKED),
    _flag("drill"),
    _text("secret"),
    info={"shared": "id"},
)
roll_marks = Table(
    "roll_marks",
    metadata,
    Column("id", Text, primary_key=True),
    *map(_text, ("evacuation", "visit", "who")),
    _flag("safe"),
    Column("at", Double, nullable=False, info=CLOCKED),
    info={"shared": "id"},
)
erasures = Table(
    "erasures",
    metadata,
    Column("id", Text, primary_key=True, default=unique_key),
    Column("mark", Text, nullable=False),
    Column("made", Double, nullable=False, info=CLOCKED),
    _text("visit"),
    _text("name", info=LOCAL),
    _flag("done", info=LOCAL),
    info={"shared": "id"},
)

# Each desk's own.
outbox = Table(
    "outbox",
    metadata,
    Column("id", Number, primary_key=True),
    Column("recipient", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("urgent", Boolean, nullable=False),
    Column("made", Double, nullable=False, info=CLOCKED),
    _count("tries"),
    Column("visit", Number, ForeignKey("visits.id", ondelete="CASCADE")),
    *map(_text, ("kind", "subject", "host")),
    Column("waiting", JSON, nullable=False, server_default="[]"),
    Column("until", Double, info=CLOCKED),
    *map(_text, ("cause", "details")),
    _text("uid", default=unique_key),
    # At a desk: the server may have a copy. On the server: its desk has one.
    _flag("copied"),
    _text("desk"),
    Index("outbox_visit", "visit"),
    sqlite_autoincrement=True,
)
sources = Table(
    "sources", metadata, Column("name", Text, primary_key=True), Column("content", LargeBinary, nullable=False)
)
kept = Table("kept", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
refusals = Table("refusals", metadata, Column("address", Text, primary_key=True), Column("cause", Text, nullable=False))
questions = Table(
    "questions",
    metadata,
    Column("id", Number, primary_key=True),
    Column("text", Text, nullable=False),
    Column("day", Double, nullable=False),
    sqlite_autoincrement=True,
)
reported = Table("reported", metadata, Column("subject", Text, primary_key=True))
# Those that were ended by logging out, until they would have expired.
sessions = Table(
    "sessions",
    metadata,
    Column("key", Text, primary_key=True),
    Column("expires", Double, nullable=False),
)
badges = Table(
    "badges",
    metadata,
    Column("id", Number, primary_key=True),
    Column("visit", Number, ForeignKey("visits.id", ondelete="CASCADE"), nullable=False),
    Column("asked", Double, nullable=False),
    _text("job"),
    sqlite_autoincrement=True,
)

# How a desk keeps in step with the server.
membership = Table(
    "membership",
    metadata,
    Column("desk", Text, primary_key=True),
    *map(_text, ("place", "batch", "sending")),
    _count("pulled"),
    _count("next_visit"),
    Column("keep_days", Double, nullable=False, server_default="0"),
)
changes = Table(
    "changes",
    metadata,
    Column("id", Number, primary_key=True),
    *map(_text, ("table_name", "key", "what")),
    _flag("sending"),
    Index("changes_row", "table_name", "key"),
)

# The server's own.
ledger = Table(
    "ledger",
    metadata,
    Column("table_name", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _count("version"),
    Index("ledger_version", "version"),
)
desks = Table(
    "desks",
    metadata,
    Column("desk", Text, primary_key=True),
    *map(_text, ("name", "batch")),
    _count("number"),
    _count("pulled"),
    Column("seen", Double, nullable=False),
    Column("keep_days", Double, nullable=False),
    _flag("stopped"),
)
alembic_version = Table("alembic_version", metadata, Column("version_num", Text, primary_key=True))

SHARED = [table for table in metadata.tables.values() if "shared" in table.info]
