"""A recording's messages as today's classes, whichever format they were written in."""

import json
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import ValidationError

import trees.root  # noqa: F401  Inputs and blackboard keys are known only once their modules have been imported.
from behaviours.config import Policy
from behaviours.phrasebook import default_phrases
from knowledge.storage.formats import FORMAT, upgraded
from perception.percepts.base import Input
from trees.engine.moment import State
from trees.recording import format as fmt

T = TypeVar("T")
MOST_REFUSED = 100
"""A header with more refused settings than this is damaged."""


class Decoder:
    """A setting or an input that today's code cannot read costs only itself, with a warning."""

    def __init__(self, written_in: int) -> None:
        self._format = written_in

    def header(self, data: str) -> fmt.Header:
        plain = upgraded("records", {"Header": json.loads(data)}, self._format)["Header"]
        policy = _policy(upgraded("settings", plain["policy"], self._format))
        policy = policy.model_copy(update={"phrases": default_phrases() | policy.phrases})
        header: fmt.Header = fmt.adapter(fmt.Header).validate_python(plain | {"policy": policy})
        return header

    def record(self, kind: type[T], data: bytes) -> T:
        if self._format < FORMAT:
            plain = upgraded("records", {kind.__name__: json.loads(data)}, self._format)[kind.__name__]
            if kind in (State, fmt.Reasons):
                state = plain if kind is State else plain["before"]
                state["board"] = upgraded("board", state["board"], self._format)
            data = json.dumps(plain).encode()
        record: T = fmt.adapter(kind).validate_json(data)
        return record

    def inputs(self, kind: str, data: bytes) -> Iterator[Input]:
        """One, or none. A kind that is not known is one that no loaded leaf reads, such as an extension's."""
        messages = {kind: data}
        if self._format < FORMAT:
            today = upgraded("inputs", {kind: json.loads(data)}, self._format)
            messages = {name: json.dumps(fields).encode() for name, fields in today.items()}
        for name in filter(Input.kinds.__contains__, messages):
            try:
                yield fmt.adapter(Input.kinds[name]).validate_json(messages[name])
            except ValidationError:
                fmt.left_out(f"the input {name!a}")


def _policy(settings: dict[str, Any]) -> Policy:
    """A setting that is refused today takes its default. Failing that, so does the table that it is in."""
    for _ in range(MOST_REFUSED):
        try:
            return Policy.model_validate(settings)
        except ValidationError as errors:
            table, place = settings, []
            for part in errors.errors()[0]["loc"]:
                if isinstance(table, dict) and part in table:
                    table = table[part]
                    place.append(str(part))
            del reduce(getitem, place[:-1], settings)[place[-1]]
            fmt.left_out(f"the setting {'.'.join(place)!a}")
    return Policy.model_validate(settings)
