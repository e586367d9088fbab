"""Checking what an extension hands the engine, so that the rest of the desk meets only values that it can record.

Messages name types and never values, which may be a visitor's words and would differ from tick to tick.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, get_args

import numpy as np
from pydantic import TypeAdapter, ValidationError

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from knowledge.reasons.facts import Fact, Relation, Value
from knowledge.reasons.records import Check, Decision

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_RELATIONS = ", ".join(f'"{relation}"' for relation in get_args(Relation))
_FORM = f"Fact(name, value, relation, threshold), where the relation is one of {_RELATIONS}"


def recordable(value: T, kind: Any, what: str) -> T:
    """The value as a recording would give it back, and so without numpy's scalars. A `TypeError` says why not."""
    try:
        adapter = _adapter(kind)
        again: T = adapter.validate_json(adapter.dump_json(value, warnings=False, fallback=_scalar))
    except ValidationError as errors:
        error = errors.errors()[0]
        field = f"its `{error['loc'][0]}`: " if error["loc"] else ""
        cause = "None, NaN and infinity do not fit" if error["input"] is None else error["msg"].lower()
        raise TypeError(f"{what} cannot be recorded ({field}{cause})") from errors
    except Exception as error:
        raise TypeError(f"{what} cannot be recorded; use numbers, text, tuples and dataclasses of those") from error
    return again


def vetted_message(message: T) -> T:
    """A command or an input."""
    kind = type(message)
    again = recordable(message, kind, kind.__name__)
    if lost := vars(message).keys() - vars(again).keys():
        raise TypeError(f"{kind.__name__} must be a frozen dataclass, with `{min(lost)}` as a field")
    return again


def vetted_command(command: object) -> Command:
    if not isinstance(command, Command):
        raise TypeError(f"only an instance of a Command can be run, and this is {named(command)}")
    if not isinstance(getattr(command, "port", None), str):
        raise TypeError(f"{type(command).__name__} needs a `port`: the name under which a service carries it out")
    command = vetted_message(command)
    if not (isinstance(command.parts, frozenset | set) and all(isinstance(part, str) for part in command.parts)):
        raise TypeError(f"the `parts` of {type(command).__name__} must be a frozenset of names")
    return command


def vetted_fact(fact: object) -> Fact:
    if not isinstance(fact, Fact):
        raise TypeError(f"a condition gives a Fact or a tuple of them, and this is {named(fact)}; write {_FORM}")
    if not isinstance(fact.name, str):
        raise TypeError(f"a fact's name is text, and this is {named(fact.name)}; write {_FORM}")
    what = f'the fact "{fact.name}"'
    if not isinstance(fact.relation, str) or fact.relation not in get_args(Relation):
        given = f'"{fact.relation}"' if isinstance(fact.relation, str) else named(fact.relation)
        raise ValueError(f"{what} has {given} as its relation; choose from {_RELATIONS}")
    value, threshold = (one.item() if isinstance(one, np.generic) else one for one in (fact.value, fact.threshold))
    for role, one in (("value", value), ("threshold", threshold)):
        if not isinstance(one, Value):
            raise TypeError(f"{what} has {named(one)} as its {role}; compare a number, text or a bool by {_RELATIONS}")
    fact = replace(fact, value=value, threshold=threshold)
    try:
        holds = fact.holds
    except TypeError:
        raise TypeError(f'{what} cannot tell whether {named(value)} is "{fact.relation}" {named(threshold)}') from None
    if _is_endless(threshold) or (holds and _is_endless(value)):
        raise ValueError(f"{what} cannot be recorded with NaN or infinity; give None for what was not measured")
    return recordable(fact, Fact, what)


def named(value: object) -> str:
    """What it is, for a message."""
    if value is None:
        return "None"
    if isinstance(value, type):
        return f"the class {value.__name__}"
    kind = type(value).__name__
    return f"{'an' if kind[0] in 'aeioAEIO' else 'a'} {kind}"


class Handover:
    """What is added to the desk from now on."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._board = desk, dict(desk.board.values)
        self._marks = len(desk.said), len(desk.decisions), len(desk.checks)

    def vet(self) -> None:
        """Take back all that cannot be recorded, and raise the first such mistake."""
        desk, mistakes = self._desk, []
        lists: tuple[list[Any], ...] = desk.said, desk.decisions, desk.checks
        for items, mark, vetted in zip(lists, self._marks, (_words, _decision, _check), strict=True):
            added, items[mark:] = items[mark:], []
            for item in added:
                try:
                    items.append(vetted(item))
                except (TypeError, ValueError) as error:
                    mistakes.append(error)
        values, before = desk.board.values, self._board
        for name in [name for name, value in values.items() if value is not before.get(name, ...)]:
            try:
                values[name] = _written(name, values[name])
            except TypeError as error:
                mistakes.append(error)
                values[name] = before.get(name)
                if name not in before:
                    del values[name]
        if mistakes:
            raise mistakes[0]


def _words(said: object) -> str:
    if not isinstance(said, str):
        raise TypeError(f"only text can be said, and this is {named(said)}")
    return recordable(said, str, "what it said")


def _decision(decision: object) -> Decision:
    if not isinstance(decision, Decision):
        raise TypeError(f"{named(decision)} is no decision; set `decision` on an Action to take one")
    if not isinstance(decision.person, int | np.integer | None):
        raise TypeError(f"whom() must give a person's id or None, and gave {named(decision.person)}")
    return recordable(decision, Decision, "its decision")


def _check(check: object) -> Check:
    if not isinstance(check, Check):
        raise TypeError(f"{named(check)} is no check; a Condition records one with holds()")
    return replace(check, facts=tuple(map(vetted_fact, check.facts)))


def _written(name: str, value: object) -> object:
    if not (key := Key.named.get(name)):
        raise TypeError(f'there is no blackboard key called "{name}"')
    what = f'what it wrote to "{name}", {named(value)},'
    again = recordable(value, key.type, what)
    adapter, looks_alike = _adapter(key.type), repr(again) == repr(value)
    with suppress(ValueError, TypeError):
        # One that needs no conversion stays the same object, or the tape would take a child's write for its parent's.
        adapter.dump_python(value, mode="json", warnings="error")
        if looks_alike:
            return value
    with suppress(ValueError):
        # A list may stand for a tuple, and a class need not define equality.
        if looks_alike or again == value or again == adapter.validate_python(value):
            return again
    raise TypeError(f"{what} would come back from a recording as something else; check the key's type")


def _scalar(value: object) -> object:
    if not isinstance(value, np.generic):
        raise TypeError
    return value.item()


def _is_endless(value: object) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
