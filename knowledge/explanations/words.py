"""From what people type or say to plain words: contractions, slang, endings and other languages' little words."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from anyascii import anyascii
from Stemmer import Stemmer

LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FRAME, LIGHT, COLOUR, DETERMINERS, AGAIN = (
    frozenset(LISTS[name].split()) for name in ("frame", "light", "colour", "determiners", "again")
)
THESAURUS = tomllib.loads(Path(__file__).with_name("thesaurus.toml").read_text("utf-8"))
_SLANG = {word: plain for plain, words in LISTS["slang"].items() for word in words.split()}
_GLOSSES = [
    {word: english for english, words in gloss.items() for word in words.split()} for gloss in LISTS["gloss"].values()
]
_REWRITES = (
    (r"\b(did|does|is|was|were|are|have|has|had|would|could|should)'?n'?t\b", r"\1 not"),
    (r"\b(why|how|what|where)'?d\b", r"\1 did"),
    (r"\b(you|he|they)(d|ve)\b", r"\1'\2"),
    (r"\b(there|he|she|who)s\b", r"\1's"),
    (r"\b(would|could|should) (you )?of\b", r"\1 \2have"),
    (r"'d\b(?= (not |never |still )?(have|like|be|say)\b)", " would"),
    (r"'d\b", " had"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"'re\b", " are"),
    (r"'s\b", " is"),
    (r"\bi'm\b", "i am"),
    *LISTS["idioms"].items(),
    ("'", ""),
)
_WORD = re.compile(r"\d+(?:[.:]\d+)?|[^\W\d_]+|[,.?!;]")
MARKS = frozenset(",.?!;")


def plain(text: str) -> list[str]:
    """Lower-case ASCII words, and the marks that end a clause."""
    text = re.sub("[\u2019`\u00b4]", "'", text.casefold())
    text = re.sub(r"\s[-\u2013\u2014]+\s|:\s", ", ", re.sub(r"(?<=\d),(?=\d)", ".", text))
    for short, full in _REWRITES:
        text = re.sub(short, full, text)
    words = (anyascii(word).lower() for word in _WORD.findall(text))
    return [part for word in words for part in _SLANG.get(word, word).split()]


def glossed(text: str) -> str:
    """With English for its little words, if it has more of another language's than of English ones."""
    words = _WORD.findall(text.lower())
    best = max(([_gloss(word, gloss) for word in words] for gloss in _GLOSSES), key=lambda found: -found.count(None))
    if len(best) - best.count(None) <= sum(word in FRAME for word in plain(text)):
        return text
    return " ".join(english or word for english, word in zip(best, words, strict=True))


def _gloss(word: str, gloss: dict[str, str]) -> str | None:
    return gloss.get(word) or next(
        (english for start, english in gloss.items() if start[-1] == "*" and word.startswith(start[:-1])), None
    )


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Snowball's English stem, which knows no irregular verbs. A stemmer holds state, so threads share none."""
    return str(Stemmer("english").stemWord(LISTS["irregular"].get(word, word)))


LIGHT_STEMS, COLOUR_STEMS = frozenset(map(stem, LIGHT)), frozenset(map(stem, COLOUR))


ORDINARY_STEMS = frozenset(map(stem, THESAURUS["ordinary"].split()))


def _alike() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for heads, words in THESAURUS["alike"].items():
        for word in map(stem, words.split()):
            found[word] = found.get(word, frozenset()).union(map(stem, heads.split()))
    return found


STANDS_FOR = _alike()
"""By stem."""


def has_in_order(words: Iterable[str], wanted: Iterable[str]) -> bool:
    rest = iter(words)
    return all(one in rest for one in wanted)


def telling(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in FRAME and word not in MARKS]


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    """Of the words that name something. A template's blanks are left out."""
    return frozenset(map(stem, telling(plain(re.sub(r"\{\w+\}", "", text)))))


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str]:
    core = "( .*?)?".join(" " + part.strip() for part in phrase.strip("^$").split("*"))
    return re.compile(f"{'^' * phrase.startswith('^')}{core}(?= {'$' * phrase.endswith('$')})")


def without(words: Sequence[str], phrase: str) -> list[str] | None:
    """Less the words of a phrase that is written as in words.toml; None if it is not among them."""
    text = f" {' '.join(words)} "
    if not (found := _pattern(phrase).search(text)):
        return None
    return " ".join([text[: found.start()], *filter(None, found.groups()), text[found.end() :]]).split()
