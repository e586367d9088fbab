"""Named values that outlast a run: what was learned, and whether staff have stopped the robot."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from knowledge.memory.database import connect

_TABLE = "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value TEXT NOT NULL)"


def recall(path: Path) -> dict[str, Any]:
    with closing(connect(path)) as database:
        database.execute(_TABLE)
        return {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM kept")}


def keep(path: Path, values: Mapping[str, Any]) -> None:
    with closing(connect(path)) as database, database:
        database.execute(_TABLE)
        database.executemany("REPLACE INTO kept VALUES (?, ?)", [(n, json.dumps(v)) for n, v in values.items()])
