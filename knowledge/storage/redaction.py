"""Finding one person in text however their name is written, and taking them out without touching anyone else."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA, Indel

from knowledge.receiving.directory import NEAR, SURE
from knowledge.receiving.names import TITLES, NameIndex, Words, is_same, likeness, sound, words_of
from perception.text import fold

ERASED = "[erased]"
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])*")
_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)*")
_NUMBER = re.compile(r"\+?\d(?:[ ,.-]{0,2}\d){5,}")
_QUOTED = re.compile(r'(?<=["\u201c\u201e\u00ab])[^"\u201c\u201d\u201e\u00ab\u00bb]+(?=["\u201c\u201d\u00bb])')
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST_NAME = 80
"""Letters."""
Span = tuple[int, int]


class _Word(NamedTuple):
    start: int
    end: int
    letters: str


class Redactor:
    """Knows one person's name and those of `others`, and learns the spellings and words that turn out to be theirs.

    A name of one word, or one that a colleague bears too, does not tell whom a text means. It is then `ambiguous`, and
    is taken out only of the person's own visits.
    """

    def __init__(self, name: str, others: Iterable[str] = (), *, colleague: bool = False) -> None:
        self.name, self._name = name, words_of(name)
        self._unspaced = "".join(name.split()) if name.lower() == name.upper() and not name.isascii() else ""
        """In a script without capitals, there may be no spaces around the name either."""
        self.ambiguous = colleague or (len(self._name) == 1 and not self._unspaced)
        self.quotes: dict[str, str] = {}
        """What they said, and what is left of it."""
        self._forms: set[str] = set()
        self._words: set[str] = set()
        for spelling in (name, name.lower().translate(_UMLAUTS)):
            self._learn(words_of(spelling))
        others = [other for other in set(others) if not is_same(other, name)]
        self.nearest = [other for other in others if self._words.intersection(words_of(other))]
        """The others who share a word of the name."""
        self._others, self._met = NameIndex(others), set[Words]()
        self._spared = {form for other in others for form in _orders(words_of(other))}

    def spare(self, name: str) -> None:
        """Someone else, unless it is their own name."""
        if not is_same(name, self.name):
            self._met.add(words_of(name))
            self._spared |= _orders(words_of(name))

    def is_them(self, name: str) -> bool:
        """Whether it is their name, or a slip for it that fits nobody else as well."""
        return is_same(name, self.name) or (not self.ambiguous and self._is_slip(words_of(name)))

    def is_part(self, name: str) -> bool:
        """Whether it is some of their name and nothing more, as a surname alone is."""
        words = words_of(name)
        return bool(words) and not self.ambiguous and set(words) <= self._words and self._fits_best(words)

    def is_named_in(self, text: str) -> bool:
        """In full, or with a slip."""
        if self.ambiguous:
            return False
        words = _words_in(text)
        taken = self._spared_in(words).union(*_runs(words, self._forms))
        for size in {2, len(self._name)}:
            for first in range(len(words) - size + 1):
                window = words[first : first + size]
                letters = tuple(word.letters for word in window)
                if taken.isdisjoint(range(first, first + size)) and self._is_slip(letters):
                    self._forms.add("".join(letters))
                    # In "Ruiz, and" a common word is one key away from "Ana".
                    self._words |= {word.letters for word in window if text[word.start].isupper()}
        return bool(self._whole(text))

    def may_be_in(self, text: str) -> bool:
        """False if no method here would find anything of them in it."""
        return self.is_named_in(text) or any(_runs(_words_in(text), self._words)) or self.anywhere(text) != text

    def learn(self, name: str) -> None:
        """A name that was given in their own visit. If it is at all like theirs, it was a try at it."""
        words = words_of(name)
        if self.is_them(name):
            self._learn(words)
        elif likeness(words, self._name) >= NEAR and self._fits_best(words):
            self._words |= {word for word in words if len(word) > 1}

    def whole_name(self, text: str) -> str:
        """Without their full name, a mail address made of it, or a title's surname that nobody else is known by."""
        if self.ambiguous:
            return text
        titled = [
            (word.start, word.end)
            for title, word in pairwise(_words_in(text))
            if title.letters in TITLES and word.letters == self._name[-1] and self._fits_best((word.letters,))
        ]
        return _cut(text, [*self._whole(text), *titled])

    def anywhere(self, text: str) -> str:
        """The same, and without what they said where that is repeated or quoted."""
        text = self.quotes.get(text) or _QUOTED.sub(lambda quoted: self.quotes.get(quoted[0], quoted[0]), text)
        return self.whole_name(text)

    def in_their_visit(self, text: str) -> str:
        """The same, and without any word of their name, spelt or not, any mail address, or any code or long number."""
        text = self.anywhere(text)
        words = _words_in(text)
        sounds, spared = set(map(sound, self._words)), self._spared_in(words)
        runs = [*_runs(words, self._words | self._forms), *self._spellings(words)]
        runs += [
            range(place, place + 1)
            for place, word in enumerate(words)
            if text[word.start].isupper() and len(word.letters) > 2 and sound(word.letters) in sounds
        ]
        spans = [(words[run[0]].start, words[run[-1]].end) for run in runs if not spared.issuperset(run)]
        return _cut(text, [*spans, *(found.span() for kind in (_ADDRESS, _NUMBER) for found in kind.finditer(text))])

    def _learn(self, words: Words) -> None:
        self._forms |= _orders(words) | _orders(words[:1] + words[1:][-1:]) or set(words)
        self._words |= {word for word in words if len(word) > 1}

    def _whole(self, text: str) -> list[Span]:
        words, addresses = _words_in(text), [found.span() for found in _ADDRESS.finditer(text)]
        spans = [found.span() for found in re.finditer(re.escape(self._unspaced), text)] if self._unspaced else []
        for run in _runs(words, self._forms):
            start, end = words[run[0]].start, words[run[-1]].end
            around = [span for span in addresses if span[0] <= start and end <= span[1]]
            # As one word, "Jo Ann" is somebody else's first name.
            is_joined = len(run) == 1 < len(self._name) and text[start:end].istitle()
            if (around or not is_joined) and not self._spared_in(words).issuperset(run):
                spans += around or [(start, end)]
        return spans

    def _spared_in(self, words: tuple[_Word, ...]) -> set[int]:
        return {place for run in _runs(words, self._spared) for place in run}

    def _spellings(self, words: tuple[_Word, ...]) -> Iterator[range]:
        """Runs of single letters that come near a word of the name."""
        for is_single, group in groupby(range(len(words)), lambda place: len(words[place].letters) == 1):
            places = list(group)
            spelt = "".join(words[place].letters for place in places)
            known = self._words | self._forms
            if is_single and len(spelt) > 2 and any(Indel.normalized_similarity(spelt, one) >= 0.6 for one in known):
                yield range(places[0], places[-1] + 1)

    def _is_slip(self, words: Words) -> bool:
        joined, forms = "".join(words), _orders(self._name)
        if len(words) < 2 or not any(Indel.normalized_similarity(joined, form) >= 0.5 for form in forms):
            return False
        one_key = len(joined) > 5 and any(OSA.distance(joined, form) <= 1 for form in forms)
        # A further word in the middle is a middle name, but one at either end makes another name of it.
        ends = words if len(words) <= len(self._name) else (words[0], words[-1])
        return (one_key or likeness(ends, self._name) >= SURE) and self._fits_best(words)

    def _fits_best(self, words: Words) -> bool:
        rivals = [score for score, _ in self._others.search(" ".join(words))[:1]]
        return likeness(words, self._name) > max([0.0, *rivals, *(likeness(words, other) for other in self._met)])


def with_texts(plain: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """Plain JSON with each text changed. `change` is given the text and the key that it stands under."""
    if isinstance(plain, str):
        return change(plain, key)
    if isinstance(plain, dict):
        return {name: with_texts(value, change, name) for name, value in plain.items()}
    return [with_texts(value, change, key) for value in plain] if isinstance(plain, list) else plain


def _orders(words: Words) -> set[str]:
    """Run together, with the surname first or last. A single word has none."""
    return {"".join(words[turn:] + words[:turn]) for turn in (0, 1, -1)} if len(words) > 1 else set()


@lru_cache(1 << 12)
def _words_in(text: str) -> tuple[_Word, ...]:
    return tuple(_Word(*found.span(), fold(found[0]).replace(" ", "")) for found in _WORD.finditer(text))


def _runs(words: tuple[_Word, ...], forms: set[str]) -> Iterator[range]:
    """The places of words that together spell one of the forms, whatever stands between them."""
    for first in range(len(words)):
        letters = ""
        for last in range(first, len(words)):
            letters += words[last].letters
            if letters in forms:
                yield range(first, last + 1)
            if len(letters) > _LONGEST_NAME:
                break


def _cut(text: str, spans: list[Span]) -> str:
    """Neighbouring spans leave one mark."""
    parts, done = list[str](), 0
    for start, end in sorted(spans):
        if not parts or text[done:start].strip():
            parts += [text[done:start], ERASED]
        done = max(done, end)
    return "".join(parts) + text[done:]
