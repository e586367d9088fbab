"""Reading a TOML file that a person wrote, with errors that name the line and the choices."""

import json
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

from perception import limits
from perception.errors import InputError

MOST_DOTS = 200
"""On a line. tomllib takes memory by the square of a dotted key's length."""
_LONGEST_VALUE_LINES = 10
Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]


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
        raise InputError(f"{path}: not valid TOML: {error}{_lookalike(text, str(error))}.") from error


def _lookalike(text: str, error: str) -> str:
    """Word processors and web pages put in curly quotes and spaces that look like the plain ones."""
    if place := re.search(r"at line (\d+), column (\d+)", error):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f"; retype the {unicodedata.name(character, 'character').lower()} there"
    return ""


def validate(model: type[Model], tables: Mapping[str, Any], path: Path, within: Place = ()) -> Model:
    """`tables` came from `path`, at the place `within`."""
    try:
        return model.model_validate(tables)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        place, said = error["loc"], error["msg"].removeprefix("Value error, ").rstrip(".")
        if error["type"] == "extra_forbidden":
            problem = f"is not known; {choices(str(place[-1]), _keys(model, place[:-1]))}"
        elif error["type"] == "missing":
            problem = "is missing"
        elif isinstance(error["input"], dict):
            problem = f"is wrong: {said}"
        else:
            advice = said.replace("Input should be '", "choose '").replace("Input should", "it should")
            shown = json.dumps(error["input"], default=str, ensure_ascii=False)[:80]
            problem = f"is {'wrong' if _is_secret(model, place) else shown}; {advice}"
        raise refusal(path, (*within, *place), problem) from None


def refusal(path: Path, place: Place, problem: str) -> InputError:
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    line = _line(path, place) or _line(path, place[:-1])
    return InputError(f"{path}{f', line {line}' if line else ''}: {name or 'the file'} {problem}.")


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


def _is_secret(model: Any, place: Place) -> bool:
    fields = _table(model, place).model_fields
    return any(not fields[part].repr or "Secret" in str(fields[part].annotation) for part in place if part in fields)


def _line(path: Path, place: Place) -> int | None:
    """The first line by which the file has defined that place. tomllib keeps no positions."""
    lines = path.read_text("utf-8-sig").split("\n") if place else []

    def is_defined_by(number: int) -> bool:
        """Judged at the first line from this one on at which the file could end."""
        for end, closing in product(range(number, number + _LONGEST_VALUE_LINES), ("", "\n]")):
            try:
                found: Any = tomllib.loads("\n".join(lines[:end]) + closing)
                for part in place:
                    found = found[part]
            except (LookupError, TypeError):
                return False
            except (ValueError, RecursionError):
                continue
            return True
        return False

    number = bisect_left(range(len(lines) + 1), True, key=is_defined_by)
    return number if 0 < number <= len(lines) else None
