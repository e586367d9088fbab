"""Answers and reminders that outlast a restart, messages that stop being true, and refused addresses."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Text, false, true

revision, down_revision = "2", "1"


def upgrade() -> None:
    op.add_column("visits", Column("relayed", Boolean, nullable=False, server_default=true()))
    op.add_column("visits", Column("reminded", Boolean, nullable=False, server_default=false()))
    for name in ("kind", "subject", "host", "cause"):
        op.add_column("outbox", Column(name, Text, nullable=False, server_default=""))
    op.add_column("outbox", Column("waiting", JSON, nullable=False, server_default="[]"))
    op.add_column("outbox", Column("until", Double))
    op.create_table("refusals", Column("address", Text, primary_key=True), Column("cause", Text, nullable=False))
