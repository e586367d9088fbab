"""Unanswered questions, and the troubles that staff have been told of."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text

revision, down_revision = "3", "2"


def upgrade() -> None:
    op.create_table(
        "questions",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("text", Text, nullable=False),
        Column("day", Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table("reported", Column("subject", Text, primary_key=True))
