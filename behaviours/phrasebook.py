"""Everything that the robot says. Each subject keeps its defaults in a `phrases.toml` beside its leaves."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from perception.text import fold

BLANK = re.compile(r"\{(\w+)\}")


def phrase_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*/phrases.toml"))


def flatten(tables: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {f"{table}.{name}": text for table, phrases in tables.items() for name, text in phrases.items()}


@cache
def default_phrases() -> dict[str, str]:
    return flatten(tomllib.loads("\n".join(path.read_text("utf-8") for path in phrase_files())))


def fill(phrase: str, values: Mapping[str, object]) -> str:
    """Fill each `{blank}` once, so that a value which looks like a blank stays as it is."""
    return BLANK.sub(lambda blank: str(values[blank[1]]), phrase)


def listed(phrase: str) -> list[str]:
    """The entries of a phrase that lists words to listen for, between commas."""
    return [entry.strip() for entry in phrase.split(",") if fold(entry)]
