"""Visits, the outbox, the last good sources and what was learned."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision, down_revision = "1", None
Number = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "visits",
        Column("id", Number, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("visitor", "host", "host_key", "room")),
        Column("token", Text, nullable=False, unique=True),
        Column("answer", Text),
        Column("arrived", Double, nullable=False),
        *(Column(name, Double) for name in ("due", "answered", "left")),
        sqlite_autoincrement=True,
        if_not_exists=True,
    )
    op.create_table(
        "outbox",
        Column("id", Number, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("recipient", "title", "text")),
        Column("urgent", Boolean, nullable=False),
        Column("made", Double, nullable=False),
        Column("tries", Number, nullable=False, server_default="0"),
        Column("visit", Number, ForeignKey("visits.id", ondelete="CASCADE")),
        sqlite_autoincrement=True,
        if_not_exists=True,
    )
    for table, value in (
        ("sources", Column("content", LargeBinary, nullable=False)),
        ("kept", Column("value", Text, nullable=False)),
    ):
        op.create_table(table, Column("name", Text, primary_key=True), value, if_not_exists=True)
