"""py_trees has one blackboard and one clock for the whole process. This gives each tree its own."""

import re
import reprlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from py_trees import decorators, timers
from py_trees.blackboard import Blackboard, KeyMetaData

LONGEST_TEXT = 2000
_PARTS = ("storage", "metadata", "clients", "activity_stream")
_PROCESS = {part: getattr(Blackboard, part) for part in _PARTS}
_LOCK = threading.RLock()
_TREE_TIME: ContextVar[float] = ContextVar("tree time")
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = LONGEST_TEXT
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxdict = _BRIEF.maxset = 30


class _Clock:
    """Stands for the `time` module in `Timer` and `Timeout`. Outside an engine it tells the real time."""

    def time(self) -> float:
        return _TREE_TIME.get(time.time())

    def monotonic(self) -> float:
        return _TREE_TIME.get(time.monotonic())


vars(timers)["time"] = vars(decorators)["time"] = _Clock()


class _Storage(dict[str, Any]):
    used: Callable[[], object] = staticmethod(lambda: None)

    def __getitem__(self, key: str) -> Any:
        self.used()
        return super().__getitem__(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self.used()
        super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        self.used()
        super().__delitem__(key)


class Scope:
    """It starts with a copy of what was put on the process's blackboard, as by an extension's import."""

    def __init__(self) -> None:
        self._storage = _Storage(_PROCESS["storage"])
        self._parts: dict[str, Any] = {
            "storage": self._storage,
            "metadata": {key: KeyMetaData() for key in _PROCESS["metadata"]},
            "clients": dict(_PROCESS["clients"]),
            "activity_stream": None,
        }
        self._t = self._paused_s = 0.0
        self._stays = False

    def on_use(self, used: Callable[[], object]) -> None:
        """Say that the tree has nodes which may use the blackboard, and what to call when one does."""
        self._storage.used, self._stays = used, True

    def advance(self, t: float, last_t: float, *, paused: bool) -> None:
        """Timers stand still during a pause, as `elapsed_s` does."""
        self._paused_s += (t - last_t) * paused
        self._t = t - self._paused_s

    @contextmanager
    def entered(self, *, live: bool) -> Iterator[None]:
        """A live tree's blackboard stays in place afterwards, for the threads and callbacks that its nodes start."""
        with _LOCK:
            is_in_place = Blackboard.storage is self._storage
            outer, token = None if is_in_place else _install(self._parts), _TREE_TIME.set(self._t)
            try:
                yield
            finally:
                _TREE_TIME.reset(token)
                self._parts["activity_stream"] = Blackboard.activity_stream
                if outer and not (live and self._stays):
                    _install(outer)

    def close(self) -> None:
        with _LOCK:
            if Blackboard.storage is self._storage:
                _install(_PROCESS)

    def texts(self) -> tuple[tuple[str, str], ...]:
        return tuple((str(key), as_text(value)) for key, value in list(self._storage.items()))

    def forget(self, redact: Callable[[str], str]) -> None:
        for key, value in list(self._storage.items()):
            if redact(key) != key:
                del self._storage[key]
            elif _mentions(value, redact):
                self._storage[key] = _redacted(value, redact)


def as_text(value: object) -> str:
    """A value as py_trees would print it, kept short. Words stay whole and apart, so that erasure finds them."""
    try:
        text = re.sub(r"\\[nrt]", " ", _BRIEF.repr(value)) if type(value) in (list, tuple, set, dict) else str(value)
    except Exception:
        return f"<{type(value).__name__}>"
    text = text.encode(errors="replace").decode()
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT].rsplit(" ", 1)[0] + " ..."


def _install(parts: dict[str, Any]) -> dict[str, Any]:
    """Returns the parts that were there."""
    outer = {part: getattr(Blackboard, part) for part in _PARTS}
    for part in _PARTS:
        setattr(Blackboard, part, parts[part])
    return outer


def _mentions(value: object, redact: Callable[[str], str]) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return any(_mentions(item, redact) for item in (value.items() if isinstance(value, dict) else value))
    text = value if isinstance(value, str) else as_text(value)
    return redact(text) != text


def _redacted(value: Any, redact: Callable[[str], str]) -> Any:
    """An object that cannot be taken apart, and that names the person, becomes None."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {_redacted(key, redact): _redacted(item, redact) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(_redacted(item, redact) for item in value)
    return None if _mentions(value, redact) else value
