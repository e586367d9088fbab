"""Show any py_trees tree in Usher's debugger: call `usher_probe.attach(tree)`, and run `usher debug`.

This one file needs only Python 3.8 and py_trees 2.2. It writes a line of JSON for each tick to a port on 127.0.0.1,
holding what differs from the line before. `trees/recording/probed.py` reads those lines.
"""

from __future__ import annotations

import array
import atexit
import base64
import collections.abc
import contextlib
import enum
import functools
import gc
import inspect
import itertools
import json
import logging
import os
import socket
import sys
import sysconfig
import threading
import time
import traceback
import uuid
from typing import Any, Iterator, List, Tuple

import py_trees
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client

__all__ = ["Probe", "attach"]

PORT, PROTOCOL = 8479, 1
MOST_ITEMS, MOST_VALUES, DEEPEST, LONGEST_TEXT = 100, 1000, 8, 2000
"""Of a blackboard value: the items of one list or object, all its values, its levels, and one text's characters."""
MOST_UNSENT, SEND_EVERY_S, RETRY_S, FAREWELL_S = 1 << 20, 0.02, 0.5, 2.0
SLOW_TICK_S, FIRST_TICKS, TIME_EVERY_S = 0.003, 20, 0.5
"""A slow tick has its nodes timed, and is sent at once. In a quick one that would show, so only some are timed."""
NODES_A_SECOND = 40_000
"""A report counts as 50 more, and a tick that follows the last at once as four, since the thread takes its time."""

log = logging.getLogger("usher_probe")
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_NOW = {"SUCCESS": "S", "FAILURE": "F", "RUNNING": "R", "INVALID": "-"}
_EARLIER = {status: letter.lower() for status, letter in _NOW.items()}
_KINDS = (
    (py_trees.composites.Sequence, "sequence"),
    (py_trees.composites.Selector, "selector"),
    (py_trees.composites.Composite, "parallel"),
    (py_trees.decorators.Decorator, "decorator"),
    (py_trees.behaviours.CheckBlackboardVariableExists, "condition"),
    (py_trees.behaviours.CheckBlackboardVariableValue, "condition"),
    (py_trees.behaviours.CheckBlackboardVariableValues, "condition"),
    (Behaviour, "action"),
)
_LEAVES = ("action", "condition")
_SETTINGS = ("duration", "num_failures", "num_success", "succeed_status", "policy", "condition")
_OPAQUE = (enum.Enum, Behaviour, Client, os.PathLike, uuid.UUID, logging.Logger, type, type(sys))
_LIBRARIES = (os.path.dirname(py_trees.__file__), __file__, *map(sysconfig.get_path, ("stdlib", "purelib")))
_Ran = Tuple[List[Behaviour], List[Any], List[float]]
"""The nodes of a tick as they finished, what each returned and, if it was timed, the clock before and after each."""


def attach(tree: Any, *, control: bool = False, paused: bool = False, port: int = PORT) -> Probe:
    """Report each tick of a `BehaviourTree` or a root behaviour to `usher debug`, whenever that is running.

    `control` lets the debugger pause, step and set breakpoints. `paused` does too, and holds the first tick until the
    debugger lets it go. `port` is the debugger's `--probe-port`.
    """
    return Probe(tree, control or paused, paused, port)


class Probe:
    """A tick only takes a snapshot. A thread sends those, connects, and takes the debugger's orders."""

    def __init__(self, tree: Any, control: bool, paused: bool, port: int) -> None:
        root = getattr(tree, "root", None) if isinstance(tree, py_trees.trees.BehaviourTree) else tree
        if not isinstance(root, Behaviour):
            raise TypeError(f"usher_probe needs a BehaviourTree or a Behaviour, not {type(tree).__name__}")
        if not isinstance(port, int) or not 0 < port < 65536:
            raise ValueError(f"usher_probe needs a port from 1 to 65535, not {port!r}")
        self._tree, self._port, self._control, self._pid = tree, port, control, os.getpid()
        self._brake, self._lock, self._closed = _Brake(paused), threading.Lock(), threading.Event()
        self._link: _Link | None = None
        self._count, self._ticking, self._due = 0, False, True
        self._time_from, self._ended_at, self._slow_ticks = 0.0, 0.0, 0
        self._last: _Ran = [], [], []
        self._error: dict[str, Any] | None = None
        self._board: dict[str, Any] = {}
        self._snapshots: collections.deque[tuple[Any, ...]] = collections.deque(maxlen=1000)
        self._reports, self._reading_s = _Allowance(NODES_A_SECOND, NODES_A_SECOND), _Allowance(0.02, 0.1)
        self._watch(root)
        self._shape = _Shape(root)
        if tree is not root:
            tree.add_pre_tick_handler(self._follow_root)
        self._connect()
        if paused and not self._link:
            log.warning("The tree is paused until `usher debug` lets it go.")
        self._snap(whole=True)
        self._send()
        self._thread = threading.Thread(target=self._attend, name="usher_probe", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def close(self) -> None:
        """Send what is left, and leave the tree as it was. The end of the program does this too."""
        if self._closed.is_set() or os.getpid() != self._pid:
            return
        self._closed.set()
        self._thread.join(FAREWELL_S)
        atexit.unregister(self.close)
        self._brake.release()
        self._unwatch()
        if self._follow_root in getattr(self._tree, "pre_tick_handlers", ()):
            self._tree.pre_tick_handlers.remove(self._follow_root)
        error = sys.exc_info()[1] or getattr(sys, "last_value", None)
        self._snap(whole=True, ended=_described(error) if isinstance(error, Exception) else "")
        self._send(FAREWELL_S)
        if link := self._link:
            link.close(FAREWELL_S)

    def _watch(self, root: Behaviour) -> None:
        self._root, self._watcher = root, functools.partial(self._tick, root.tick)
        root.tick = self._watcher  # type: ignore[method-assign]

    def _unwatch(self) -> None:
        if self._root.tick is self._watcher:
            self._root.tick = self._watcher.args[0]  # type: ignore[method-assign]

    def _follow_root(self, tree: Any) -> None:
        if tree.root is not self._root:
            self._unwatch()
            self._watch(tree.root)

    def _tick(self, tick: Any) -> Iterator[Behaviour]:
        if self._closed.is_set() or os.getpid() != self._pid:
            yield from tick()
            return
        self._brake.wait()
        self._ticking, root, clock = True, self._root, time.perf_counter
        seen: list[Behaviour] = []
        returned: list[Any] = []
        began = clock()
        times = [began] if began >= self._time_from else []
        try:
            for node in tick():
                seen.append(node)
                returned.append(node.status)
                if times:
                    times.append(clock())
                # Before the last yield, since some callers stop there.
                if node is root:
                    self._ticked((seen, returned, times), began, None)
                yield node
        except (Exception, KeyboardInterrupt) as error:
            nodes = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
            inside = [root, *(node for node in nodes if isinstance(node, Behaviour))]
            self._ticked((seen, returned, times), began, {"inside": inside, "text": _described(error)})
            raise
        finally:
            self._ticking = False

    def _ticked(self, ran: _Ran, began: float, error: dict[str, Any] | None) -> None:
        is_new_error = error and not self._error
        self._last, self._error, self._due = ran, error, True
        self._count += 1
        self._brake.check(*ran[:2])
        has_rested, self._ended_at = began - self._ended_at > SLOW_TICK_S / 3, time.perf_counter()
        # One slow tick may only have been pre-empted.
        self._slow_ticks = self._slow_ticks + 1 if self._ended_at - began > SLOW_TICK_S else 0
        is_slow = self._slow_ticks > 2
        if is_slow or ran[2]:
            self._time_from = began if is_slow else began + TIME_EVERY_S
        if self._link and (self._reports.is_left() or is_new_error):
            self._reports.spend(50 + len(self._shape.nodes) * (1 if has_rested else 4))
            self._snap(whole=bool(error) or self._brake.paused or self._count == 1)
            if is_slow or error or self._count <= FIRST_TICKS:
                self._send()

    def _snap(self, whole: bool, ended: str | None = None, idle_since: int | None = None) -> None:
        """The thread gives the count that the tree has been `idle_since`, and keeps nothing if a tick has begun."""
        link, count, ran, error = self._link, self._count, self._last, self._error
        if not link or link.is_ignored:
            return
        try:
            self._due = not (whole or self._reading_s.is_left())
            if not self._due:
                began = time.perf_counter()
                self._board = {str(key): _plain(value) for key, value in Blackboard.storage.copy().items()}
                self._reading_s.spend(min(time.perf_counter() - began, 0.02))
            if (shape := self._shape).has_changed(self._root, whole or bool(ran[2])):
                shape = self._shape = _Shape(self._root)
            final = [node.status for node in shape.nodes]
            feedback = [node.feedback_message for node in shape.nodes]
        except Exception:
            self._give_up(link)
            return
        if idle_since is not None and (self._ticking or idle_since != self._count):
            self._due = True
            return
        always = {"tick": count, "t": time.monotonic(), "ended": ended}
        self._snapshots.append((shape, (ran, final, feedback, error), self._board, self._brake.state(), always))

    def _send(self, wait_s: float = 0.0) -> None:
        link = self._link
        if not link or not self._lock.acquire(timeout=wait_s):
            return
        try:
            while self._snapshots:
                # While the debugger lags, only the newest is kept.
                is_full = len(link.unsent) > MOST_UNSENT
                if is_full and len(self._snapshots) == 1 and not wait_s:
                    break
                shape, nodes, board, debugging, always = self._snapshots.popleft()
                if not link.is_ignored and not (is_full and self._snapshots) and always["tick"] >= link.tick:
                    link.add({**shape.state(*nodes), "board": board, "debugging": debugging}, always)
            link.flush()
        except Exception:
            self._give_up(link)
        finally:
            self._lock.release()

    def _give_up(self, link: _Link) -> None:
        """Whatever is odd about a tree, watching it must not break it."""
        log.exception("The tree cannot be shown, and goes on without the debugger.")
        link.is_ignored = True
        self._brake.release()

    def _connect(self) -> None:
        with contextlib.suppress(OSError):
            script = os.path.basename(sys.argv[0]) if getattr(sys, "argv", None) else ""
            self._link = _Link(self._port, {"usher_probe": PROTOCOL, "script": script, "control": self._control})
            self._due = True

    def _attend(self) -> None:
        count = self._count
        while not self._closed.wait(SEND_EVERY_S if self._link else RETRY_S):
            before, count = count, self._count
            if not self._link:
                self._connect()
            if link := self._link:
                for order in link.receive():
                    if "refused" in order:
                        log.warning("%s", order["refused"])
                        link.is_ignored = True
                        self._brake.release()
                    elif self._control:
                        self._brake.obey(order, self._shape.nodes)
                        self._due = True
                if link.is_broken:
                    self._link = None
                    link.close(0.0)
                    self._brake.release()
                    continue
                if self._due and before == self._count and not self._ticking:
                    self._snap(whole=True, idle_since=before)
                self._send()


class _Allowance:
    """A token bucket, so that a tree which ticks very fast, or has a huge blackboard, is sampled and not slowed."""

    def __init__(self, each_second: float, most: float) -> None:
        self._each_second, self._most, self._left, self._at = each_second, most, most, time.monotonic()

    def is_left(self) -> bool:
        before, self._at = self._at, time.monotonic()
        self._left = min(self._most, self._left + (self._at - before) * self._each_second)
        return self._left > 0

    def spend(self, amount: float) -> None:
        self._left -= amount


class _Brake:
    """Pause, step and breakpoints. A pause holds the next tick before it begins."""

    def __init__(self, paused: bool) -> None:
        self.paused, self._steps, self._hit, self._changed = paused, 0, "", threading.Condition()
        self._breaks: dict[str, tuple[Behaviour, str]] = {}
        self._last: tuple[list[Behaviour], list[Any]] = [], []

    def wait(self) -> None:
        if self.paused:
            with self._changed:
                self._changed.wait_for(lambda: self._steps or not self.paused)
                self._steps = max(0, self._steps - 1)

    def check(self, seen: list[Behaviour], returned: list[Any]) -> None:
        last, self._last = self._last, (seen, returned)
        if breaks := self._breaks:
            before, now = (dict(zip(map(id, nodes), statuses)) for nodes, statuses in (last, self._last))
            for key, (node, letter) in breaks.items():
                status = now.get(id(node))
                if status is not before.get(id(node)) and _NOW.get(getattr(status, "value", "")) == letter:
                    with self._changed:
                        if key in self._breaks:
                            self.paused, self._steps, self._hit = True, 0, key

    def obey(self, order: dict[str, Any], nodes: list[Behaviour]) -> None:
        with self._changed:
            if "break" in order:
                breaks = {key: kept for key, kept in self._breaks.items() if key != order["break"]}
                wanted = [node for node in nodes if node.id.hex == order["break"] and order.get("status")]
                self._breaks = {**breaks, **{node.id.hex: (node, order["status"]) for node in wanted}}
            elif "step" in order:
                self.paused, self._steps, self._hit = True, self._steps + 1, ""
            elif "pause" in order:
                self.paused, self._steps, self._hit = bool(order["pause"]), 0, ""
            self._changed.notify_all()

    def release(self) -> None:
        self._breaks = {}
        self.obey({"pause": False}, [])

    def state(self) -> dict[str, Any]:
        breaks = {key: letter for key, (_, letter) in self._breaks.items()}
        return {"paused": self.paused, "breaks": breaks, "hit": self._hit}


class _Link:
    """A connection to the debugger. Only `close` waits."""

    def __init__(self, port: int, greeting: dict[str, Any]) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), 0.2)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setblocking(False)
        self.unsent, self._unread = bytearray(json.dumps(greeting).encode() + b"\n"), b""
        self._sent: dict[str, Any] = {}
        self.tick = 0
        # Where nothing listens, a connection to a high port can meet itself.
        self.is_broken, self.is_ignored = self._socket.getsockname()[1] == port, False

    def add(self, state: dict[str, Any], always: dict[str, Any]) -> None:
        sent, self._sent, self.tick = self._sent, state, always["tick"]
        news = {name: value for name, value in state.items() if value is not sent.get(name) and value != sent.get(name)}
        for name in news.keys() & {"board", "feedback"}:
            old, new = sent.get(name, {}), news[name]
            news[name] = {key: value for key, value in new.items() if key not in old or old[key] != value}
            news[f"{name}_gone"] = list(old.keys() - new.keys())
        self.unsent += _as_json({**news, **always, "faults": state["faults"]}).encode(errors="replace") + b"\n"

    def flush(self) -> None:
        try:
            if self.unsent:
                # A script that has put SIGPIPE back to its default must outlive the debugger.
                del self.unsent[: self._socket.send(self.unsent, getattr(socket, "MSG_NOSIGNAL", 0))]
        except BlockingIOError:
            pass
        except OSError:
            self.is_broken = True

    def receive(self) -> list[dict[str, Any]]:
        try:
            data = self._socket.recv(1 << 16)
            *lines, self._unread = (self._unread + data).split(b"\n")
            self.is_broken |= not data
            return [dict(json.loads(line)) for line in lines]
        except BlockingIOError:
            return []
        except (OSError, ValueError, TypeError):
            self.is_broken = True
            return []

    def close(self, within_s: float) -> None:
        with self._socket, contextlib.suppress(OSError):
            self._socket.settimeout(within_s)
            self._socket.sendall(self.unsent, getattr(socket, "MSG_NOSIGNAL", 0))


class _Shape:
    """The nodes, depth first, for as long as they keep their places, names and keys."""

    def __init__(self, root: Behaviour) -> None:
        self.nodes: list[Behaviour] = []
        self._described: list[dict[str, Any]] = []
        self._remappings: list[dict[str, str]] = []
        waiting: list[tuple[Behaviour, int | None]] = [(root, None)]
        while waiting:
            node, parent = waiting.pop()
            waiting += [(child, len(self.nodes)) for child in reversed(node.children)]
            clients = _clients(node)
            self._remappings += [client.remappings for client in clients]
            self._described.append(_node(node, parent, clients))
            self.nodes.append(node)
        self._places = {id(node): place for place, node in enumerate(self.nodes)}
        self._children = [(node, list(node.children)) for node in self.nodes]
        self._parents = [pair for pair, about in zip(self._children, self._described) if about["kind"] not in _LEAVES]
        self._names_and_clients = [node.name for node in self.nodes], len(Blackboard.clients)
        self._keys = [dict(each) for each in self._remappings]
        self._seen: list[Behaviour] | None = None
        self._raw: object = None
        self._statuses: dict[str, Any] = {}
        self._messages: list[str] = []
        self._feedback: dict[int, str] = {}

    def has_changed(self, root: Behaviour, thorough: bool) -> bool:
        """Only a `thorough` look sees a new name, a new client, or a leaf that has gained children."""
        for node, children in self._children if thorough else self._parents:
            if node.children != children:
                return True
        if thorough and ([node.name for node in self.nodes], len(Blackboard.clients)) != self._names_and_clients:
            return True
        return root is not self.nodes[0] or self._remappings != self._keys

    def state(self, ran: _Ran, final: list[Any], feedback: list[Any], error: dict[str, Any] | None) -> dict[str, Any]:
        seen, returned, times = ran
        if seen != self._seen:
            self._seen, self._raw, self._order = seen, None, list(map(self._places.get, map(id, seen)))
            ticked = set(self._order)
            self._cases = [_NOW if place in ticked else _EARLIER for place in range(len(self.nodes))]
        if (returned, final) != self._raw:
            self._raw, self._statuses = (returned, final), self._lettered(returned, final)
        messages = [each if type(each) is str else _text(each, str) for each in feedback]
        if messages != self._messages:
            self._messages = messages
            self._feedback = {place: text[:LONGEST_TEXT] for place, text in enumerate(messages) if text}
        faults = []
        if error:
            inside = [self._places[id(node)] for node in error["inside"] if id(node) in self._places]
            faults = [{"node": (inside or [0])[-1], "text": error["text"]}]
        clock = base64.b64encode(array.array("d", times)).decode() if times else ""
        return {
            "nodes": self._described,
            **self._statuses,
            "feedback": self._feedback,
            "faults": faults,
            "times": clock,
        }

    def _lettered(self, returned: list[Any], final: list[Any]) -> dict[str, Any]:
        """A capital for a node that ran in this tick, and what one had returned if it was then stopped."""
        # By `_value_`, since an enum's hash and `value` run Python code.
        statuses = "".join([case[status._value_] for case, status in zip(self._cases, final)])
        ran = zip(self._order, returned) if "-" in statuses else ()
        stopped = {at: status for at, status in ran if at is not None and status is not final[at]}
        stopped = {at: _NOW[status._value_] for at, status in stopped.items() if statuses[at] == "-"}
        return {"statuses": statuses, "stopped": stopped, "order": self._order}


def _clients(node: Behaviour) -> list[Client]:
    """Also those that it has made for itself. From Python 3.11, `vars(node)` would slow the node for good."""
    held = gc.get_referents(node)
    held += [value for part in held if type(part) is dict for value in list(part.values())]
    return [*node.blackboards, *(value for value in held if type(value) is Client)]


def _node(node: Behaviour, parent: int | None, clients: list[Client]) -> dict[str, Any]:
    def keys(*sets: str) -> dict[str, str]:
        """Each key on the blackboard, and the name by which the node knows it."""
        return {c.remappings.get(key, key): key for c in clients for name in sets for key in list(getattr(c, name))}

    about = _class(type(node))
    own = {name: getattr(node, name, None) for name in (*_SETTINGS, "memory") if about["base"] != "Behaviour"}
    settings = {name: _setting(own[name]) for name in _SETTINGS if own.get(name) is not None}
    where = {"id": node.id.hex, "name": _text(node.name, str), "parent": parent, "memory": own.get("memory") is True}
    return {**about, **where, "settings": settings, "reads": keys("read"), "writes": keys("write", "exclusive")}


@functools.lru_cache(1024)
def _class(kind: type) -> dict[str, str]:
    members = (member for each in kind.__mro__ for member in (vars(each).get("update"), *vars(each).values()))
    code = next(member.__code__ for member in members if inspect.isfunction(member))
    return {
        "kind": next(name for base, name in _KINDS if issubclass(kind, base)),
        "base": next(base.__name__ for base in kind.__mro__ if base.__module__.startswith("py_trees.")),
        "source": f"{kind.__module__}:{kind.__qualname__}",
        "place": f"{code.co_filename}:{code.co_firstlineno}",
        "description": inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].replace("\n", " "),
    }


def _setting(value: Any) -> str:
    if isinstance(value, py_trees.common.ParallelPolicy.Base):
        return type(value).__name__
    if isinstance(value, enum.Enum):
        return value.name
    return _text(getattr(getattr(value, "func", value), "__name__", value), str)


def _described(error: BaseException) -> str:
    """With the last line of the user's own that it passed through."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if not place[0].startswith(_LIBRARIES) and "-packages" not in place[0]]
    where = [f"{os.path.basename(file)}:{line}" for file, line in (own or places)[-1:]]
    return ": ".join(filter(None, (*where, type(error).__name__, _text(error, str))))


def _text(value: object, how: Any = repr) -> str:
    try:
        text: str = "" if value is None and how is str else how(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "..."


def _plain(value: Any, room: int = MOST_VALUES, depth: int = DEEPEST) -> Any:
    """A copy as JSON. An object's fields come with its `__class__`, and one that has none is its `__repr__`."""
    kind = type(value)
    if kind is float or kind is int:
        return value if -1e15 < value < 1e15 else {"__repr__": _text(value)}
    if kind is str:
        return value if len(value) <= LONGEST_TEXT else _text(value, str)
    if kind is bool or value is None:
        return value
    try:
        form, slots = _form(kind)  # type: ignore[arg-type]
        if form == "array" and getattr(value, "size", None) in range(min(room, MOST_ITEMS) + 1) and depth > 0:
            return _plain(value.tolist(), room, depth - 1)
        is_list, is_mapping = form == "list", form == "mapping"
        parts = value if is_list or is_mapping else _fields(value, slots) if form == "object" else None
        if parts is None:
            return {"__repr__": _text(value, str if isinstance(value, enum.Enum) else repr)}
        if parts and (room < 2 or depth <= 0):
            return {"__repr__": f"<{kind.__name__} of {len(parts)}>"}
        shown = min(len(parts), MOST_ITEMS, room)
        room, depth, more = room // (shown or 1), depth - 1, len(parts) - shown
        rest = {"__repr__": f"and {more} more"} if more else None
        if is_list:
            return [_plain(item, room, depth) for item in itertools.islice(parts, shown)] + [rest] * bool(more)
        copy = {} if is_mapping else {"__class__": kind.__name__}
        for key, item in itertools.islice(parts.items(), shown):
            name = key if type(key) is str else _text(key)
            copy[f"{name} ({type(key).__name__})" if name in copy else name] = _plain(item, room, depth)
        return {**copy, "...": rest} if more else copy
    except Exception:  # Such as when another thread changes it meanwhile.
        return {"__repr__": f"<{kind.__name__}>"}


def _fields(value: Any, slots: list[str]) -> dict[str, Any] | None:
    """What an object stores, without running its properties. A ROS 2 message keeps its `x` in a slot named `_x`."""
    stored = getattr(value, "__dict__", {}).copy()
    for name in slots:
        with contextlib.suppress(AttributeError):
            stored[name] = getattr(value, name)
    for name in [name for name in stored if name[:1] == "_"]:
        item = stored.pop(name)
        if isinstance(getattr(type(value), name[1:], None), property):
            stored[name[1:]] = item
    return stored or None


@functools.lru_cache(1024)
def _form(kind: type) -> tuple[str, list[str]]:
    """How to take a value of this class apart, and its slots."""
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return "object", list(kind._fields)
    forms = {
        "list": issubclass(kind, (list, tuple, set, frozenset, collections.deque)),
        "mapping": issubclass(kind, collections.abc.Mapping),
        "array": hasattr(kind, "tolist"),
        "opaque": issubclass(kind, _OPAQUE),
        "object": True,
    }
    slotted = [vars(base) for base in kind.__mro__ if "__slots__" in vars(base)]
    slots = [name for members in slotted for name, each in members.items() if inspect.ismemberdescriptor(each)]
    return next(form for form, fits in forms.items() if fits), slots
