"""Bringing a SQLite file or the server up to date. Alembic's revisions are numbered as the formats are."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from knowledge.storage.tables import alembic_version, metadata

FORMAT = 4


def upgrade(database: Connection, found: int) -> None:
    """From the format that it is in, or from 0 if it is new. The caller locks it, and commits."""
    if not found:
        metadata.create_all(database)
        database.execute(alembic_version.insert().values(version_num=str(FORMAT)))
    elif found < FORMAT:
        # A file in format 1 holds only the tables that were used, so the first step is taken again.
        if found > 1 and not inspect(database).has_table(alembic_version.name):
            alembic_version.create(database)
            database.execute(alembic_version.insert().values(version_num=str(found)))
        revise(database, FORMAT)


def revise(database: Connection, to: int) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": database})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, str(to))
