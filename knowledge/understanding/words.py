"""The words of an utterance, and the few closed lists that each language's `words.toml` holds."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from perception.errors import InputError
from perception.text import fold

T = TypeVar("T")
_LETTER = r"(?:[^\W_]|[\u0900-\u0dff])"
_WORD = re.compile(
    rf"(?!(?-i:[A-Z]'[A-Z][a-z]))(?:[cdjlmnst]|qu)'(?!s\b)(?={_LETTER})"  # An elided word, as in d'Anne but not D'Amato
    rf"|'s\b|{_LETTER}+(?:(?:-|'(?!s\b)|(?<=\d)[.:](?=\d)){_LETTER}+)*|[,.;:!?&]",
    re.IGNORECASE,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc\u00b4`", "'"))


@dataclass(frozen=True)
class Word:
    text: str
    spelt: bool = False

    @cached_property
    def key(self) -> str:
        """Without case or accents. A mark is its own key."""
        return fold(self.text) or self.text

    @property
    def is_mark(self) -> bool:
        return len(self.text) == 1 and not self.text.isalnum()


def tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))


def split(text: str) -> list[Word]:
    return list(map(Word, _WORD.findall(tidy(text))))


def key_of(words: Iterable[Word]) -> str:
    return " ".join(word.key for word in words if not word.is_mark)


class Phrases(Generic[T]):
    """Finds listed phrases among words, the longest first, whatever their case, accents and hyphens."""

    def __init__(self, values: Iterable[tuple[str, T]]) -> None:
        self._values = {key: value for phrase, value in values if (key := key_of(split(phrase)))}
        self._longest = max((key.count(" ") + 1 for key in self._values), default=0)

    def get(self, words: Sequence[Word]) -> T | None:
        return self._values.get(key_of(words))

    def at(self, words: Sequence[Word], start: int) -> tuple[int, T] | None:
        """Where the phrase that starts there ends, and its value."""
        for end in range(min(len(words), start + self._longest), start, -1):
            if (key := " ".join(word.key for word in words[start:end])) in self._values:
                return end, self._values[key]
        return None

    def find(self, words: Sequence[Word]) -> Iterator[tuple[range, T]]:
        start = 0
        while start < len(words):
            if found := self.at(words, start):
                yield range(start, found[0]), found[1]
            start = found[0] if found else start + 1


class Lexicon(BaseModel):
    """One `words.toml`. Every list may be left out. The English file says what each is for."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    locale: str = "en_GB"
    titles: tuple[str, ...] = ()
    negations: tuple[str, ...] = ()
    not_negations: tuple[str, ...] = ()
    denials: tuple[str, ...] = ()
    retractions: tuple[str, ...] = ()
    as_in: tuple[str, ...] = ()
    doubles: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    afternoon: tuple[str, ...] = ()
    times: tuple[str, ...] = ("10:30", "9:15", "14:00", "3")
    names: tuple[str, ...] = ()
    minutes: Mapping[str, int] = {}
    alphabet: Mapping[str, str] = {}
    letters: Mapping[str, str] = {}
    departments: Mapping[str, tuple[str, ...]] = {}


def read_lexicon(folder: Path) -> Lexicon:
    path = folder / "words.toml"
    try:
        return Lexicon.model_validate(tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def alternatives(table: Iterable[tuple[T, str]]) -> Iterator[tuple[str, T]]:
    """Each value with each of its spellings, which stand between commas."""
    return ((phrase, value) for value, phrases in table for phrase in phrases.split(","))
