"""A site's `phrases.toml`: the phrases that it words differently."""

import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from behaviours.config import BLANK, default_phrases, flatten, phrase_files
from behaviours.languages.texts import ENGLISH, written
from deploy.site.toml import choices, read_toml, refusal, take_format, upgraded_settings
from knowledge.storage.formats import FORMAT

HEADING = f"""\
## All that the robot says and listens for. To reword a phrase, remove the "# " before each of its lines.
## The others keep their defaults, which improve from one version of Usher to the next.
## This file is in the site's first language. Another has its own, languages/CODE/phrases.toml: see docs/languages.md.

## The version of this file's layout. Leave it as it is.
format = {FORMAT}
"""
COPIED = Path(__file__).with_name("copied_phrases.toml")


def template() -> str:
    """Every default, as a comment under its heading."""
    lines = "\n".join(path.read_text("utf-8") for path in phrase_files()).splitlines()
    marks = ("" if line.startswith("[") or not line else "#" if line.startswith("#") else "# " for line in lines)
    return HEADING + "".join(f"\n{mark}{line}" for mark, line in zip(marks, lines, strict=True)) + "\n"


def read_added(defaults: dict[str, str], added: Sequence[Path]) -> dict[str, str]:
    """The defaults, and the phrases that extensions have `added`."""
    for file in added:
        more = _read(file)
        for key, text in more.items():
            _check(key, text, {key: str(text)} | defaults, file)
        defaults = defaults | more
    return defaults


def read_own(path: Path, defaults: Mapping[str, str], *, skip_unknown: bool = False) -> dict[str, str]:
    """A site's wording or translation of some of the defaults."""
    own = {key: text for key, text in _read(path).items() if key in defaults or not skip_unknown}
    for key, text in own.items():
        _check(key, text, defaults, path)
    return own


def _read(path: Path) -> dict[str, str]:
    tables = read_toml(path) if path.exists() else {}
    found = take_format(tables, path)
    for table, phrases in tables.items():
        if not isinstance(phrases, dict):
            raise refusal(path, [table], "must stand under a heading such as [greeting]")
    given = _edited(flatten(tables)) if found == 1 else flatten(tables)
    own: dict[str, str] = upgraded_settings({"phrases": given}, found, path)["phrases"]
    return own


def _edited(phrases: Mapping[str, Any]) -> dict[str, Any]:
    """In format 1, `usher init` copied every default into the file. Such a copy is not the site's choice."""
    copied = read_toml(COPIED)["checksums"].split()
    return {key: text for key, text in phrases.items() if f"{zlib.crc32(f'{key}={text}'.encode()):08x}" not in copied}


def _check(key: str, text: object, defaults: Mapping[str, str], path: Path) -> None:
    place = table, _ = key.split(".", 1)
    if key not in defaults:
        if known := [other for other in defaults if other.startswith(f"{table}.")]:
            raise refusal(path, place, f"is not known; {choices(key, known)}")
        headings = sorted({other.partition(".")[0] for other in defaults})
        raise refusal(path, [table], f"is not known; {choices(table, headings)}")
    if not isinstance(text, str):
        raise refusal(path, place, "must be text in quotes")
    allowed = sorted({"site", *BLANK.findall(defaults[key])})
    if wrong := [blank for blank in BLANK.findall(text) if blank not in allowed]:
        raise refusal(path, place, f"has no blank {{{wrong[0]}}}; {choices(wrong[0], allowed)}")
    if key in ("language.time", "language.date_and_time"):
        example = datetime(2000, 1, 1, tzinfo=UTC)
        try:
            written(example.time() if key == "language.time" else example, ENGLISH, {key: text})
        except (AttributeError, KeyError, TypeError, ValueError):
            raise refusal(path, place, f"is no pattern for that; write it like {default_phrases()[key]}") from None
