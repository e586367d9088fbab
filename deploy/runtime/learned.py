"""What a site has learned, as values for the blackboard. What cannot be read is saved aside, never dropped."""

import json
import logging
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from behaviours.board import Key
from behaviours.perceiving.robot import STOPPED
from knowledge.storage.kept import recall

log = logging.getLogger(__name__)
UNREAD = "unread"
"""The folder, beside the database, for values that today's code could not read whole."""


def learned(database: Path) -> dict[str, Any]:
    """A value whose key is not known, as when an extension is switched off, stays in the database."""
    board = {}
    for name, plain in recall(database).items():
        if (key := Key.named.get(name)) and key.kept and (value := _loaded(key, plain, database)) != key.default:
            board[name] = value
    return board


def _loaded(key: Key[Any], plain: Any, database: Path) -> Any:
    with suppress(ValueError, TypeError):
        return key.load(plain, whole=True)
    copy = _save_aside(key.name, plain, database.parent / UNREAD)
    try:
        value, outcome = key.load(plain), "with the part that it can read"
    except (ValueError, TypeError):
        # Only staff may lift a stop.
        value, outcome = key is STOPPED or key.default, "without it"
    log.error('%s: "%s" is not in the form that is expected; the desk goes on %s.', copy, key.name, outcome)
    return value


def _save_aside(name: str, plain: Any, folder: Path) -> Path:
    """Before the desk stores anything over it."""
    text, safe = json.dumps(plain, indent=1), re.sub(r"\W+", "-", name)
    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"{safe}-{zlib.crc32(text.encode()):08x}.json"
    path.touch(mode=0o600)
    path.write_text(text, "utf-8")
    return path
