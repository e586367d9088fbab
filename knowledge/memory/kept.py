"""Named values that outlast a run: what was learned, and whether staff have stopped the robot."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from knowledge.memory.database import connect
from perception.errors import InputError


def recall(path: Path) -> dict[str, Any]:
    with closing(connect(path)) as database:
        try:
            return {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM kept")}
        except (ValueError, TypeError, sqlite3.DatabaseError) as error:
            raise InputError(f"{path}: what the desk has learned cannot be read ({error}).") from error


def keep(path: Path, values: Mapping[str, Any]) -> None:
    with closing(connect(path)) as database, database:
        database.executemany("REPLACE INTO kept VALUES (?, ?)", [(n, json.dumps(v)) for n, v in values.items()])
