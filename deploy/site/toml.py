"""Reading a TOML file that a person wrote, with errors that name the line and the choices."""

import json
import logging
import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from knowledge.storage.formats import checked, upgraded
from perception import limits
from perception.errors import InputError

log = logging.getLogger(__name__)
MOST_DOTS = 200
"""On a line. tomllib takes memory by the square of a dotted key's length."""
_LONGEST_VALUE_LINES = 10
_KEY = re.compile(r"[\w .-]{0,40}")
"""What stands in a key's place and looks otherwise may be a pasted address or password, and is not quoted."""
_ADDRESS = re.compile(r":/|//|@|\?\w+=")
_ZONE = re.compile(r"[A-Z][a-z]+(/[A-Z][A-Za-z_ -]+)+")
Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]
Origin = Path | str
"""A file, or an option such as "--set", which has no lines."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = unicodedata.normalize("NFC", limits.TOML.vet(path).read_text("utf-8-sig"))
        for number, line in enumerate(text.split("\n"), 1):
            if line.count(".") > MOST_DOTS:
                raise InputError(f"{path}, line {number}: more than the limit of {MOST_DOTS} full stops on a line.")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        said = re.sub(r"""(['"])(.*?)\1""", lambda key: key[0] if len(key[2]) < 5 else repr(_key(key[2])), str(error))
        raise InputError(f"{path}: not valid TOML: {said}{_lookalike(text, str(error))}.") from None


def take_format(tables: dict[str, Any], path: Path) -> int:
    """Remove the file's `format`. One that gives none is read from the first on, which leaves later names alone."""
    return checked(tables.pop("format", 1), path)


def upgraded_settings(tables: Mapping[str, Any], found: int, path: Origin) -> dict[str, Any]:
    def warn(place: str) -> None:
        log.warning("%s: %s has no effect in this version of Usher; delete it.", path, place.replace("/", "."))

    return upgraded("settings", tables, found, warn)


def _key(name: str) -> str:
    return name if _KEY.fullmatch(name) else "…"


def _lookalike(text: str, error: str) -> str:
    """Word processors and web pages put in curly quotes and spaces that look like the plain ones."""
    if place := re.search(r"at line (\d+), column (\d+)", error):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f"; retype the {unicodedata.name(character, 'character').lower()} there"
    return ""


def validate(
    model: type[Model], tables: Mapping[str, Any], path: Origin, within: Place = (), *, secrets: bool = False
) -> Model:
    """`tables` came from `path`, at the place `within`. If they hold `secrets`, one may stand at any wrong key."""
    try:
        return model.model_validate(tables)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        place, given, said = error["loc"], error["input"], error["msg"].removeprefix("Value error, ").rstrip(".")
        advice = said.replace("Input should be '", "choose '").replace("Input should", "it should")
        if error["type"] == "extra_forbidden":
            problem = f"is not known; {choices(str(place[-1]), _keys(model, place[:-1]))}"
        elif error["type"] == "missing":
            problem = "is missing"
        elif error["type"] in ("model_type", "dict_type") and isinstance(place[-1], str):
            heading = _name((*within, *place))
            wrong = f", not [[{heading}]]" if isinstance(given, list) else ""
            problem = f"must be a table; write it under the heading [{heading}]{wrong}"
            if isinstance(path, str):
                problem = f"is a table; add a full stop and one of {', '.join(_keys(model, place))}"
        elif error["type"] == "tuple_type" and secrets:
            problem = "must be a list, in square brackets or under headings in double ones"
        elif error["type"] == "too_short" and isinstance(given, str):
            problem = f"is too short; give at least {error['ctx']['min_length']} characters"
        elif isinstance(given, dict):
            problem = f"is wrong: {_without(given, said)}"
        elif _may_quote(error, secrets):
            problem = f"is {json.dumps(given, default=str, ensure_ascii=False)[:80]}; {advice}"
        else:
            problem = f"is wrong; {_without(given, advice)}"
        raise refusal(path, (*within, *place), problem) from None


def _may_quote(error: ErrorDetails, secrets: bool) -> bool:
    """Among secrets, only what is plainly an attempt at the right value. The line number shows the rest."""
    given, kind = error["input"], error["type"]
    if not secrets:
        return not re.search(rf"{_ADDRESS.pattern}|\{{", json.dumps(given, default=str))
    if not isinstance(given, str):
        return kind.startswith(("greater_than", "less_than"))
    if kind == "literal_error":
        return bool(get_close_matches(given.lower(), re.findall(r"'(.*?)'", error["msg"])))
    return kind == "zoneinfo_str" and bool(_ZONE.fullmatch(given))


def _without(given: object, message: str) -> str:
    """Some of pydantic's checks end their message with the value."""
    return message.removesuffix(f": {given}")


def refusal(path: Origin, place: Place, problem: str) -> InputError:
    line = isinstance(path, Path) and (_line(path, place) or _line(path, place[:-1]))
    return InputError(f"{path}{f', line {line}' if line else ''}: {_name(place) or 'the file'} {problem}.")


def _name(place: Place) -> str:
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{_key(part)}" for part in place).lstrip(".")


def choices(word: str, known: Sequence[str]) -> str:
    if not known:
        return "there are none to choose from"
    close = get_close_matches(word.lower(), known, n=1)
    return (f'did you mean "{close[0]}"? C' if close else "c") + f"hoose from {', '.join(known)}"


def _table(model: Any, place: Place) -> Any:
    """The innermost model on the way to that place."""
    for part in place:
        inside = [model.model_fields[part].annotation] if part in model.model_fields else []
        while inside and not hasattr(inside[0], "model_fields"):
            inside += get_args(inside.pop(0))
        model = inside[0] if inside else model
    return model


def _keys(model: Any, place: Place) -> list[str]:
    return [name for name, field in _table(model, place).model_fields.items() if not field.exclude]


def _defines(found: object, place: Place) -> bool:
    """A quoted key with full stops in it, such as "motion.method", counts as each of its parts."""
    if not place:
        return True
    if isinstance(found, list):
        return isinstance(place[0], int) and place[0] < len(found) and _defines(found[place[0]], place[1:])
    return isinstance(found, dict) and any(
        parts[: len(place)] == list(place[: len(parts)]) and _defines(inner, place[len(parts) :])
        for key, inner in found.items()
        for parts in ([key], key.split("."))
    )


def _line(path: Path, place: Place) -> int | None:
    """The first line by which the file has defined that place. tomllib keeps no positions."""
    lines = path.read_text("utf-8-sig").split("\n") if place else []

    def is_defined_by(number: int) -> bool:
        """Judged at the first line from this one on at which the file could end."""
        for end, closing in product(range(number, number + _LONGEST_VALUE_LINES), ("", "\n]")):
            try:
                return _defines(tomllib.loads("\n".join(lines[:end]) + closing), place)
            except (ValueError, RecursionError):
                continue
        return False

    number = bisect_left(range(len(lines) + 1), True, key=is_defined_by)
    return number if 0 < number <= len(lines) else None
