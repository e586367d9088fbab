"""Writing the recording, and reading and writing what the site has learned, off the tick's thread.

What cannot be read is saved aside, never dropped.
"""

import contextlib
import errno
import json
import logging
import re
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from behaviours.board import Key
from behaviours.kiosk.screens import SCREENS
from behaviours.motion.trials import SET_ASIDE
from behaviours.perceiving.robot import STOPPED
from behaviours.receiving.visit import VISIT
from deploy.runtime.service import Background
from knowledge.storage.kept import keep, recall
from perception.errors import InputError
from trees.engine.engine import Engine
from trees.engine.moment import Moment, State
from trees.recording.format import Header
from trees.recording.writer import Recorder

log = logging.getLogger(__name__)
NEARLY_FULL = 32 << 20
"""Bytes free, below which nothing is recorded."""
UNREAD = "unread"
"""The folder, beside the database, for values that today's code could not read whole."""
RETRY_S = 30.0
LONGEST_SEGMENT_S = 86_400.0
"""Only a finished file can expire, so one is cut between visits if the lobby never seems to empty."""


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


class RecordingService(Background):
    """A full disk stops the recording and not the desk. In a folder, recording resumes when there is room."""

    def __init__(self, path: Path, header: Header, *, erasable: bool = True) -> None:
        super().__init__()
        self._erasable = erasable
        try:
            self._recorder = Recorder(path, header)
        except OSError as error:
            raise InputError(f"{path}: cannot record there: {error.strerror}.") from error
        self._path, self._is_folder, self._resume_at, self._cut_at = path, path.is_dir(), 0.0, 0.0

    def follow(self, moment: Moment) -> None:
        self.later(lambda: self._write(moment))

    def forget(self, redact: Callable[[str], str]) -> Future[None] | None:
        """Finish a file under the site, so that it can be erased from. The next opens with the blackboard as it is."""
        return self._thread.submit(self._recorder.close) if self._erasable else None

    def _write(self, moment: Moment) -> None:
        if moment.t < self._resume_at:
            return
        try:
            if self._is_folder:
                self._mind_the_disk(moment)
            self._recorder.write(moment)
        except OSError as error:
            log.error("%s: recording has stopped: %s.", self._path, error.strerror)
            self._resume_at = moment.t + (RETRY_S if self._is_folder else float("inf"))
            with contextlib.suppress(OSError):
                self._recorder.close()

    def _mind_the_disk(self, moment: Moment) -> None:
        if shutil.disk_usage(self._path).free < NEARLY_FULL:
            raise OSError(errno.ENOSPC, "the room that is left on the disk is kept for the visitors' log")
        if not moment.before.personal:
            self._cut_at = moment.t
        elif (
            moment.t - self._cut_at > LONGEST_SEGMENT_S and not {VISIT.name, SCREENS.name} & moment.before.board.keys()
        ):
            self._cut_at = moment.t
            self._recorder.close()

    def close(self) -> None:
        super().close()
        self._recorder.close()


class Memory(Background):
    """Puts the site's kept values on the engine's blackboard, and stores the `stored` ones whenever they change."""

    def __init__(self, database: Path, engine: Engine, stored: Collection[Key[object]] | None = None) -> None:
        super().__init__()
        kept = {name: key for name, key in Key.named.items() if key.kept}
        # A rehearsal takes up what the site has learned, but nothing that concerns its real visitors.
        board = {name: value for name, value in learned(database).items() if stored is None or not kept[name].personal}
        engine.restore(State(board=board))
        self._database, self._engine, self._keys = database, engine, kept.values() if stored is None else stored
        self._unsaved: dict[str, object] = {}
        self._retry_at = 0.0

    def follow(self, moment: Moment) -> None:
        before, after = moment.before.board, self._engine.state.board
        # A trial that set learning aside must not replace it, even if the desk dies before the trial ends.
        aside = after.get(SET_ASIDE.name, ())
        changed = {
            key: after.get(key.name, key.default)
            for key in self._keys
            if before.get(key.name) != after.get(key.name) and key.name not in aside
        }
        if changed or (self._unsaved and moment.t >= self._retry_at):
            self._retry_at = moment.t + RETRY_S
            self.later(lambda: self._store(changed))

    def _store(self, changed: dict[Key[object], object]) -> None:
        self._unsaved |= {key.name: key.dump(value) for key, value in changed.items()}
        try:
            keep(self._database, self._unsaved)
            self._unsaved = {}
        except (sqlite3.Error, OSError, InputError) as error:
            log.error("%s: could not store %s: %s", self._database, ", ".join(self._unsaved), error)
