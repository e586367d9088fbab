"""The blackboard: one for each tree, with typed keys and values that are replaced, never altered."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


class Key(Generic[T]):
    """A place on the blackboard. Its type must survive a round trip through JSON.

    A `personal` key says something about a visitor, and must go back to its default once they have gone: only then
    can the recording start a new segment. A `kept` key is stored in the site's memory, and survives restarts.
    """

    named: ClassVar[dict[str, "Key[Any]"]] = {}

    def __init__(self, name: str, type_: Any, default: T, *, personal: bool = False, kept: bool = False) -> None:
        if name in Key.named:
            raise ValueError(f'there is already a blackboard key called "{name}"')
        self.name, self.type, self.default, self.personal, self.kept = name, type_, default, personal, kept
        Key.named[name] = self

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.type)

    def dump(self, value: T) -> Any:
        return self._adapter.dump_python(value, mode="json")

    def load(self, plain: Any, *, whole: bool = False) -> T:
        """A field that the type does not have is left out or, if `whole`, refused."""
        return self._adapter.validate_python(plain, extra="forbid" if whole else None)


FROZEN: Key[tuple[str, ...]] = Key("frozen", tuple[str, ...], ())
"""The names of kept keys that ignore writes for now, which is how a trial stops every faculty from learning."""


class Board:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        """Only the keys that differ from their defaults."""
        self.user = 0
        """The node being ticked, to which reads and writes are credited."""
        self.reads: defaultdict[int, set[str]] = defaultdict(set)
        self.writes: defaultdict[int, set[str]] = defaultdict(set)
        self.looked_up: list[str] = []
        """The keys that this tick has gone by, in order."""
        self.stirs = 0
        """Counts each change, and each use of something other than the blackboard that may differ at the next tick."""

    def __getitem__(self, key: Key[T]) -> T:
        self.looked_up.append(key.name)
        self.reads[self.user].add(key.name)
        value: T = self.values.get(key.name, key.default)
        return value

    def __setitem__(self, key: Key[T], value: T) -> None:
        self.writes[self.user].add(key.name)
        is_default = value == key.default
        if is_default and key.name not in self.values:
            self.looked_up.append(key.name)
            return
        self.stirs += 1
        if key.kept and key.name in self.values.get(FROZEN.name, ()):
            return
        if is_default:
            del self.values[key.name]
        else:
            self.values[key.name] = value

    def present(self, key: Key[T | None]) -> T:
        """The value of a key that a condition above the reader has found to be set."""
        if (value := self[key]) is None:
            raise LookupError(f'there is no "{key.name}" on the blackboard')
        return value

    def amend(self, key: Key[Any], **changes: Any) -> None:
        """Change these fields of the key's dataclass, if it holds one."""
        if (value := self[key]) is not None:
            self[key] = replace(value, **changes)

    def clear(self, *keys: Key[Any]) -> None:
        for key in keys:
            self[key] = key.default
