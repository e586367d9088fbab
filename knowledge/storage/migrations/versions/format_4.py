"""The front office: a visit's form, pre-registration, badges, accounts, evacuations, and desks that share a log."""

import hashlib
from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Integer, Text, false, text, true

from perception.text import fold

revision, down_revision = "4", "3"
Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    _visits()
    _outbox()
    _front_office()
    _sharing()


def _visits() -> None:
    for column in (
        *_texts("uid", "desk", "answer_key", "kind", "company", "agreement", "search"),
        Column("here", Boolean, nullable=False, server_default=true()),
        *(Column(name, Double, nullable=False, server_default="0") for name in ("noted", "pulled")),
        Column("details", JSON, nullable=False, server_default="[]"),
        Column("agreed_at", Double),
    ):
        op.add_column("visits", column)
    # Two copies of one file give a visit the same uid, so that it is not doubled when they are brought together.
    _fill(
        "UPDATE visits SET uid = :uid, search = :search, noted = arrived WHERE id = :id",
        [
            {"id": number, "uid": _key(token), "search": fold(f"{visitor} {host}")}
            for number, token, visitor, host in op.get_bind().execute(
                text("SELECT id, token, visitor, host FROM visits")
            )
        ],
    )
    op.create_index("visits_uid", "visits", ["uid"], unique=True)
    op.create_index("visits_search", "visits", ["arrived", "search", "kind", "noted", "due", "answered", "left"])
    op.create_index("visits_noted", "visits", ["noted"])
    op.create_index("visits_left", "visits", ["left", "noted"])


def _outbox() -> None:
    for column in (*_texts("details", "uid", "desk"), *_flags("copied")):
        op.add_column("outbox", column)
    messages = op.get_bind().execute(text("SELECT id, made FROM outbox"))
    _fill("UPDATE outbox SET uid = :uid WHERE id = :id", [{"id": row.id, "uid": _key(*row)} for row in messages])
    op.create_index("outbox_visit", "outbox", ["visit"])


def _front_office() -> None:
    op.create_table(
        "registrations",
        _primary("id"),
        *_texts("booking", "visitor", "email", "company", "host", "host_email", "room", "kind", "message", "language"),
        *_times("start", "end", "changed"),
        *_flags("invited", "cancelled"),
        *_counts("sequence"),
    )
    op.create_index("registrations_booking", "registrations", ["booking"])
    op.create_index("registrations_start", "registrations", ["start"])
    op.create_table(
        "badges",
        Column("id", Number, primary_key=True),
        Column("visit", Number, ForeignKey("visits.id", ondelete="CASCADE"), nullable=False),
        *_times("asked"),
        *_texts("job"),
        sqlite_autoincrement=True,
    )
    required = (Column(name, Text, nullable=False) for name in ("role", "password"))
    op.create_table("accounts", _primary("name"), *required, *_times("made"))
    op.create_table("sessions", _primary("key"), *_times("expires"))
    op.create_table("audit", _primary("id"), *_times("at"), *_texts("who", "action", "detail"))
    op.create_index("audit_at", "audit", ["at"])
    op.create_table(
        "evacuations", _primary("id"), *_times("began"), Column("ended", Double), *_flags("drill"), *_texts("secret")
    )
    op.create_table("roll_marks", _primary("id"), *_texts("evacuation", "visit", "who"), *_flags("safe"), *_times("at"))


def _sharing() -> None:
    mark = Column("mark", Text, nullable=False)
    op.create_table("erasures", _primary("id"), mark, *_times("made"), *_texts("visit", "name"), *_flags("done"))
    op.create_table(
        "membership",
        _primary("desk"),
        *_texts("place", "batch", "sending"),
        *_counts("pulled", "next_visit"),
        Column("keep_days", Double, nullable=False, server_default="0"),
    )
    op.create_table(
        "changes", Column("id", Number, primary_key=True), *_texts("table_name", "key", "what"), *_flags("sending")
    )
    op.create_index("changes_row", "changes", ["table_name", "key"])
    op.create_table("ledger", _primary("table_name"), _primary("key"), *_counts("version"))
    op.create_index("ledger_version", "ledger", ["version"])
    op.create_table(
        "desks",
        _primary("desk"),
        *_texts("name", "batch"),
        *_counts("number", "pulled"),
        *_times("seen", "keep_days"),
        *_flags("stopped"),
    )


def _fill(change: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(text(change), rows)


def _key(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def _primary(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _texts(*names: str) -> list[Column[Any]]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


def _times(*names: str) -> list[Column[Any]]:
    return [Column(name, Double, nullable=False) for name in names]


def _flags(*names: str) -> list[Column[Any]]:
    return [Column(name, Boolean, nullable=False, server_default=false()) for name in names]


def _counts(*names: str) -> list[Column[Any]]:
    return [Column(name, Number, nullable=False, server_default="0") for name in names]
