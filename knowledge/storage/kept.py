"""Named values that outlast a run: what was learned, and whether staff have stopped the robot."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from knowledge.storage.database import connect, transaction
from knowledge.storage.formats import FORMAT, checked, upgraded
from knowledge.storage.tables import kept
from perception.errors import InputError

_FORMAT = "format"
"""The row that gives the format of all the others. Format 1 has none."""


def recall(path: Path) -> dict[str, Any]:
    """In today's format."""
    with closing(connect(path)) as database:
        return _read(database, path)


def keep(path: Path, values: Mapping[str, Any]) -> None:
    with closing(connect(path)) as database, transaction(database, lock=True):
        if database.scalar(select(kept.c.value).where(kept.c.name == _FORMAT)) != str(FORMAT):
            values = {**_read(database, path), **values, _FORMAT: FORMAT}
            database.execute(kept.delete())
        for name, value in values.items():
            database.execute(kept.delete().where(kept.c.name == name))
            database.execute(kept.insert(), {"name": name, "value": json.dumps(value)})


def _read(database: Connection, path: Path) -> dict[str, Any]:
    try:
        values = {name: json.loads(value) for name, value in database.execute(select(kept))}
    except (ValueError, TypeError, sqlite3.DatabaseError) as error:
        raise InputError(f"{path}: what the desk has learned cannot be read ({error}).") from error
    found = checked(values.pop(_FORMAT, 1), path)
    return upgraded("board", values, found)
