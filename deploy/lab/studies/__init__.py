"""The papers' experiments. Each subpackage has `figures(study)`, which yields what it measured.

One that simulates people also has `People`: their settings, which `--set` changes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from deploy.site.toml import choices
from perception.errors import InputError
from perception.settings import Section

P = TypeVar("P", bound=Section)


@dataclass(frozen=True)
class Study:
    seed: int = 0
    data: Path | None = None
    plots: Path | None = None
    """An existing folder to draw into."""
    model: Path | None = None
    quick: bool = False
    """Few trials: enough to see that it runs, too few to quote."""
    sweep: bool = False
    """Also repeat the paper's sweep over its settings, where it has one."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """What `--set` says of the simulated people."""

    def people(self, kind: type[P], **changes: object) -> P:
        given = {**self.settings, **changes}
        if unknown := [key for key in given if key not in kind.model_fields]:
            raise InputError(f"--set: {unknown[0]} is not known; {choices(unknown[0], list(kind.model_fields))}.")
        try:
            return kind.model_validate(given)
        except ValidationError as errors:
            error = errors.errors()[0]
            advice = error["msg"].removeprefix("Value error, ").rstrip(".")
            if not error["loc"]:
                raise InputError(f"--set: {advice}.") from None
            key = str(error["loc"][0])
            advice = _allowed(kind.model_json_schema()["properties"][key]) or advice
            raise InputError(f'--set: {key} is "{given[key]}"; {advice}.') from None


def assignments(given: Iterable[str]) -> dict[str, str]:
    """From `KEY=VALUE`. Of two for one key, the later counts."""
    settings = {}
    for one in given:
        key, equals, value = (part.strip() for part in one.partition("="))
        if not (key and equals):
            raise InputError(f'--set takes KEY=VALUE, not "{one}".')
        settings[key] = value.strip("\"'")
    return settings


def _allowed(schema: Mapping[str, Any]) -> str:
    """From a setting's JSON schema. One that may be left unset has its own first in `anyOf`."""
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return f"choose from {', '.join(map(str, schema['enum']))}"
    bounds = {"minimum": "at least", "exclusiveMinimum": "over", "maximum": "at most", "exclusiveMaximum": "under"}
    limits = " and ".join(f"{words} {schema[key]:g}" for key, words in bounds.items() if key in schema)
    kind = {"boolean": "true or false", "number": "a number", "integer": "a whole number"}.get(schema.get("type", ""))
    return f"give {kind}{f' that is {limits}' if limits else ''}" if kind else ""
