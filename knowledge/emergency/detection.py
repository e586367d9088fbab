"""Whether a sentence reports an emergency, and of which kind. Each language's patterns are in a TOML file here.

A pattern is a regular expression over whole words, and a line may hold several, between semicolons. Case and accents
do not matter, an apostrophe is optional, `~` stands for up to four words, and `{name}` for an entry of `[words]`.

| Table | Its patterns |
|---|---|
| `signs` | Say that something is happening. They count unless their sentence is `unreal` and nothing in it is `now`. |
| `mentions` | Only name a danger. They also need the utterance to have nothing `routine` in it. |
| `harmless` | Are idioms, names and denials, which are cut out first. |
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

Kind = Literal["threat", "fire", "gas", "trapped", "medical", "other"]
"""Of two that fit, the earlier decides the advice."""

_GAP = r"(?: \w+){0,4}?"
_LONGEST_PARTICLE = 3
_GIVEN_NAMES = frozenset({"will", "ash", "ed", "guy", "don", "drew"})
"""Those that are also words, and so may be in a language's signs."""
_UMLAUTS = str.maketrans({"ä": "(?:ae?)", "ö": "(?:oe?)", "ü": "(?:ue?)"})
_MARKS = {".": ".", ";": ".", "!": "! .", "?": "? .", ",": ",", ":": ","}


@dataclass(frozen=True)
class _Language:
    signs: dict[Kind, re.Pattern[str]]
    mentions: dict[Kind, re.Pattern[str]]
    harmless: re.Pattern[str]
    unreal: re.Pattern[str]
    now: re.Pattern[str]
    routine: re.Pattern[str]
    spellings: tuple[str, ...]
    """Long words that count even when misspelt."""
    vocabulary: frozenset[str]
    """Every word of its signs, its mentions and their parts."""


@lru_cache(16)
def kind_of(text: str, own_words: tuple[str, ...] = ()) -> Kind | None:
    """None for harmless talk. `own_words` are a site's further words for an emergency, which always count."""
    languages, plain = load(), _plain(text)
    words = _respelt(plain, [word for language in languages for word in language.spellings])
    for language in languages:
        words = language.harmless.sub("_", words)
    sentences = [one for one in words.split(" .") if not _is_unreal(one, languages)]
    tables = [language.signs for language in languages]
    if not any(language.routine.search(words) for language in languages):
        tables += [language.mentions for language in languages]
    for kind in get_args(Kind):
        if any(table[kind].search(sentence.strip()) for table in tables if kind in table for sentence in sentences):
            return kind  # type: ignore[no-any-return]
    return "other" if any(f" {_plain(word)} " in f" {plain} " for word in own_words) else None


def may_be_a_name(text: str) -> bool:
    """Two to four words with capitals, of which one has nothing to do with danger: Sam Blood, and not Gas Leak."""
    words, known = text.split(), frozenset().union(*(language.vocabulary for language in load()))
    known -= _GIVEN_NAMES.intersection(map(_plain, words[:1]))
    others = [_plain(word) for word in words if not kind_of(word)]
    is_sentence = any(word in known and len(word) <= _LONGEST_PARTICLE for word in others) or text[-1:] in "!?"
    is_capitalised = 1 < len(words) <= 4 and not any(word[0].islower() for word in words)
    return is_capitalised and not is_sentence and any(word not in known for word in others)


@cache
def load() -> tuple[_Language, ...]:
    return tuple(
        _language(tomllib.loads(path.read_text("utf-8"))) for path in sorted(Path(__file__).parent.glob("*.toml"))
    )


def _plain(text: str) -> str:
    """Lower-case ASCII words and marks, with single spaces. A letter drawn out in a shout is written once."""
    tokens = re.findall(r"[a-z0-9]+|[.;!?,:]", re.sub(r"\b(mr|mrs|ms|dr|prof|mme)\.", r"\1", anyascii(text).lower()))
    return " ".join(_MARKS.get(token) or re.sub(r"([a-z])\1\1+", r"\1", token) for token in tokens)


def _respelt(words: str, spellings: list[str]) -> str:
    def nearest(word: re.Match[str]) -> str:
        slips = 1 if len(word[0]) < 10 else 2
        found = process.extractOne(word[0], spellings, scorer=DamerauLevenshtein.distance, score_cutoff=slips)
        return found[0] if found and not word[0].startswith(found[0]) else word[0]

    return re.sub(r"[a-z]{6,}", nearest, words)


def _is_unreal(sentence: str, languages: Iterable[_Language]) -> bool:
    return any(one.unreal.search(sentence) and not one.now.search(sentence) for one in languages)


def _language(tables: Mapping[str, Any]) -> _Language:
    def either(text: str) -> str:
        return "(?:" + "|".join(alternatives(text)) + ")"

    def alternatives(text: str) -> Iterator[str]:
        for pattern in filter(None, map(str.strip, re.split(r"[;\n]", re.sub(r"#.*", "", text)))):
            pattern = anyascii(pattern.translate(_UMLAUTS)).replace("'", " ?").replace(" ~", _GAP)
            yield re.sub(r"\{([a-z_]+)\}", lambda name: either(tables["words"][name[1]]), pattern)

    def compiled(text: str) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w){either(text)}(?!\w)")

    patterns = (text for name in ("signs", "mentions", "words") for text in tables[name].values())
    return _Language(
        vocabulary=frozenset(re.findall(r"[a-z]+", anyascii(re.sub(r"#.*", "", "\n".join(patterns))))),
        signs={kind: compiled(text) for kind, text in tables["signs"].items()},
        mentions={kind: compiled(text) for kind, text in tables["mentions"].items()},
        spellings=tuple(tables["spellings"].split()),
        **{name: compiled(tables[name]) for name in ("harmless", "unreal", "now", "routine")},
    )
