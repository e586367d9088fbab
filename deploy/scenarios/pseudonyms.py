"""Rewriting what people said so that it identifies nobody.

A word stays only if Usher's own sentences use it as an ordinary word, so a name that nobody recognised goes too.
"""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

from faker.providers.person import de_DE, en_GB, en_US, fr_FR
from rapidfuzz.fuzz import ratio

from behaviours.config import default_phrases
from deploy.site.languages import SHIPPED, shipped_phrases
from knowledge.explanations.vocabulary import FOLDER
from knowledge.receiving.names import sound
from knowledge.understanding.examples import read_examples
from knowledge.understanding.words import read_lexicon
from perception.text import fold

FREQUENT = 15
"""A word that so many example sentences use, such as "will", is kept where nothing marks it as a name."""
ALIKE = 75
"""Percent, for two words to be tries at one name."""
_TOKEN = re.compile(r"\S+@\S+|(?:https?://|www\.)\S+|\d+|(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+")
_BLANK = re.compile(r"\{[^{}]*\}")
_OPENS = re.compile(r"(?:^|[.!?…])[\s\"'\u201c\u201e\u00ab]*$")
_SPELT = re.compile(r"(?<![\w'\u2019])[^\W\d_](?:[ ,.-]+[^\W\d_](?![\w'\u2019])){2,}")
_TIME = re.compile(r"(?<![\d:.])(?:[01]?\d|2[0-3])(?:[:.h][0-5]\d)?(?![\d:])")


@dataclass(frozen=True)
class _Vocabulary:
    uses: Counter[str]
    """Of each word, other than as a name."""
    capitals: frozenset[str]
    """Words that have a capital within a sentence, such as "I", titles, weekdays and German nouns."""
    titles: frozenset[str]
    numbers: frozenset[str]
    letters: frozenset[str]
    """The words of spelling alphabets."""


def _tokens(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """With whether each opens a sentence."""
    return (
        (found, bool(_OPENS.search(text[max(0, found.start() - 8) : found.start()]))) for found in _TOKEN.finditer(text)
    )


def _keys(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(fold(word) for text in texts for word in _TOKEN.findall(text))


@cache
def _vocabulary() -> _Vocabulary:
    folders = sorted(path.parent for path in SHIPPED.glob("*/words.toml"))
    lexicons = list(map(read_lexicon, folders))
    providers = (module.Provider for module in (en_GB, en_US, de_DE, fr_FR))
    names = _keys(name for one in providers for name in (*one.first_names, *one.last_names))
    names |= _keys(name for one in lexicons for name in one.names)
    texts = [(folder.name, one.text) for folder in folders for one in read_examples(folder)]
    phrases = {"en": default_phrases(), **shipped_phrases()}
    texts += [(code, text) for code, some in phrases.items() for text in some.values()]
    texts += [("en", re.sub("<.*?>", ". ", path.read_text("utf-8"))) for path in sorted(FOLDER.glob("*.owl"))]
    uses, capitals = Counter[str](), {"i"}
    for code, text in texts:
        for found, opens in _tokens(_BLANK.sub("x", text)):
            key = fold(found[0])
            if opens or not found[0][0].isupper():
                uses[key] += 1
            elif code == "de" and key not in names:
                capitals.add(key)
    titles = _keys(title for one in lexicons for title in one.titles)
    numbers = _keys(number for one in lexicons for number in one.numbers)
    ordinary = Counter({key: times for key, times in uses.items() if key not in names or times >= FREQUENT})
    ordinary.update(numbers)
    alphabets = _keys(word for one in lexicons for word in one.alphabet.values())
    letters = frozenset(word for word in alphabets if word[1:] and uses[word] < FREQUENT)
    return _Vocabulary(ordinary, frozenset(capitals) | titles, titles, numbers, letters)


class Pseudonyms:
    """Each word always gets the same stand-in, which depends only on the order in which the words are met."""

    def __init__(self, listed: Iterable[str], given: Iterable[str], texts: Iterable[str]) -> None:
        """`listed` names are the site's own spellings, and `given` ones are as they were heard. No stand-in is like
        any word of these or of `texts`."""
        listed, given = list(listed), list(given)
        self._words, self._chance = _vocabulary(), random.Random(0)
        self._taken = set(_keys([*listed, *given, *texts]))
        self._listed, self._names = _keys(listed), _keys([*listed, *given])
        self._stand_ins: dict[str, str] = {}
        self._sounds = set(map(sound, self._names))
        for name in listed:
            self.name(name)

    def name(self, text: str) -> str:
        """Text that is all personal, such as a name, a company or an entry on a form."""
        return _TOKEN.sub(lambda found: self._replaced(found[0], is_first=not found.start()), _composed(text))

    def spelt(self, name: str) -> str:
        return ", ".join(" ".join(word.upper()) for word in self.name(name).split())

    def text(self, text: str, names: Iterable[str] = (), *, has_time: bool = False) -> str:
        """A sentence, in which the desk found these `names` and perhaps a time of day."""
        text, own, words = _composed(text), _keys(names), self._words
        kept = [found.span() for found in _TIME.finditer(text)][-1:] if has_time else []
        spellings = list(_SPELT.finditer(text))
        tokens = [one for one in _tokens(text) if not any(s.start() <= one[0].start() < s.end() for s in spellings)]
        keys = ["", *(fold(found[0]) for found, _ in tokens), ""]
        changes = [(found.span(), self.spelt("".join(_TOKEN.findall(found[0])))) for found in spellings]
        for place, (found, opens) in enumerate(tokens):
            word, (before, key, after) = found[0], keys[place : place + 3]
            if any(start <= found.start() < end for start, end in kept):
                continue
            if key in words.numbers and words.numbers & {before, after} and not has_time:
                changes.append((found.span(), str(self._chance.randrange(10))))
            elif (
                key in own
                or (key in words.letters and words.letters & {before, after})
                or not self._is_ordinary(word, opens=opens, is_titled=before in words.titles)
            ):
                changes.append((found.span(), self._replaced(word)))
        for (start, end), new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def _is_ordinary(self, word: str, *, opens: bool, is_titled: bool) -> bool:
        key, words = fold(word), self._words
        if not word.isalpha() or not unicodedata.name(word[0], "").startswith("LATIN"):
            return False
        if key in words.titles or key == "i":
            return True
        is_marked = word[0].isupper() and (is_titled or not opens)
        if key in self._names or is_titled:
            return not is_marked and words.uses[key] >= FREQUENT
        return key in words.capitals or (not is_marked and key in words.uses)

    def _replaced(self, word: str, *, is_first: bool = False) -> str:
        key = fold(word) or word
        if key not in self._stand_ins:
            self._stand_ins[key] = self._invented(word, key, is_first=is_first)
        new = self._stand_ins[key]
        return new.lower() if word.islower() else new

    def _invented(self, word: str, key: str, *, is_first: bool) -> str:
        if word.isdecimal():
            return self.digits(word)
        if "@" in word or "." in word or "/" in word:
            return f"someone{len(self._stand_ins)}@example.com" if "@" in word else "example.com"
        if len(word) == 1:
            return self._chance.choice("JKPRT".replace(key.upper(), ""))
        alike = (one for one in self._stand_ins if one in self._listed and _is_alike(one, key))
        if key in self._names - self._listed and (meant := next(alike, None)):
            # A name that was misheard stays nearly right.
            return self._stand_ins[meant] + self._stand_ins[meant][-1]
        return self.fresh(is_first=is_first)

    def fresh(self, *, is_first: bool = False) -> str:
        """A first name or a surname that is like no other word here."""
        known = en_GB.Provider.first_names if is_first else en_GB.Provider.last_names
        pool = sorted(one for one in known if one.isalpha() and len(one) > 4)
        for tries in count():
            new = self._chance.choice(pool) + self._chance.choice(pool).lower() * (tries > 50)
            is_plain = fold(new) not in self._words.uses and sound(fold(new)) not in self._sounds
            if is_plain and not any(ratio(fold(new), one) >= ALIKE for one in self._taken):
                break
        self._taken.add(fold(new))
        return new

    def digits(self, old: str) -> str:
        """As many, and not the same."""
        while (new := "".join(self._chance.choices("123456789", k=len(old)))) == old and old:
            pass
        return new


def _is_alike(one: str, other: str) -> bool:
    return sound(one) == sound(other) or ratio(one, other) >= ALIKE


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
