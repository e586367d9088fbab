"""A site's own texts in several languages, and what Babel knows of a language: its name, times and dates."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from typing import Any, Self

from babel import Locale
from babel.dates import format_datetime, format_time
from pydantic import SerializerFunctionWrapHandler, ValidatorFunctionWrapHandler, WrapSerializer, WrapValidator

ENGLISH = "en"
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)")


class Translated(str):
    """A text that was given as `{ en = "…", de = "…" }`. As a string it is the first of those."""

    __slots__ = ("versions",)
    versions: Mapping[str, str]

    @classmethod
    def of(cls, versions: Mapping[str, str]) -> Self:
        text = cls(next(iter(versions.values())))
        text.versions = versions
        return text


def versions_of(text: str) -> Mapping[str, str]:
    """By language. Empty for a plain text."""
    return text.versions if isinstance(text, Translated) else {}


def version_in(text: str, languages: Iterable[str]) -> str:
    """In the first of these languages that it has, or else as it stands."""
    versions = versions_of(text)
    return next((versions[code] for code in languages if code in versions), str(text))


def _read(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    if versions := value if isinstance(value, dict) else versions_of(value):
        return Translated.of({code: check(text) for code, text in versions.items()})
    return check(value)


def _write(text: str, plain: SerializerFunctionWrapHandler) -> Any:
    return dict(versions_of(text)) or plain(text)


TRANSLATABLE = WrapValidator(_read), WrapSerializer(_write)
"""Last in a text's `Annotated`, these let a setting hold a table with that text in each language."""


def own_name(code: str) -> str:
    """As its speakers write it: Deutsch, Français."""
    return (Locale.parse(code).display_name or code).capitalize()


def name_in(language: str, code: str) -> str:
    return Locale.parse(code).get_display_name(language) or code


def english_name(code: str) -> str:
    return name_in(ENGLISH, code)


def written(when: object, language: str, phrases: Mapping[str, str]) -> object:
    """A time of day, also one given as "14:30", or a date with its time. Anything else stays as it is."""
    if isinstance(when, str) and (clock := _TIME_OF_DAY.fullmatch(when)):
        when = time(int(clock[1]), int(clock[2]))
    if isinstance(when, datetime):
        return format_datetime(when, phrases["language.date_and_time"], locale=language)
    return format_time(when, phrases["language.time"], locale=language) if isinstance(when, time) else when
