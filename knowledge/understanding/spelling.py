"""Names that are given letter by letter: "R U I Z", "r-u-i-z", "V wie Viktor, O, G, T", "Oscar Kilo Alfa"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from knowledge.understanding.words import Lexicon, Phrases, Word, alternatives
from perception.text import fold

_SAME_WORD = 0.6
"""How alike a word and the spelling after it are, if that spells it."""


class _Letters(NamedTuple):
    end: int
    text: str
    evidence: float
    """That someone is spelling. Three are enough in any sentence."""


class SpellingReader:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._alphabet = Phrases(alternatives(pair for one in lexicons for pair in one.alphabet.items()))
        self._names = Phrases(alternatives(pair for one in lexicons for pair in one.letters.items()))
        self._as_in = Phrases((phrase, True) for one in lexicons for phrase in one.as_in)
        self._doubles = Phrases((phrase, True) for one in lexicons for phrase in one.doubles)

    def joined(self, words: Sequence[Word], *, asked: bool) -> list[Word]:
        """With each spelling as one word, in place of the words before it if that is what it spells."""
        words, joined, at = list(_unhyphenated(words)), list[Word](), 0
        while at < len(words):
            run = list(self._run(words, at, asked))
            is_all = bool(run) and at == 0 and all(word.is_mark for word in words[run[-1].end :])
            if len(run) > 1 and sum(one.evidence for one in run) >= (1.5 if asked else 2 if is_all else 3):
                _append(joined, "".join(one.text for one in run))
                at = run[-1].end
            else:
                joined.append(words[at])
                at += 1
        return joined

    def _run(self, words: Sequence[Word], at: int, asked: bool) -> Iterator[_Letters]:
        started = False
        while at < len(words) and (letters := self._letters(words, at, asked, started=started)):
            yield letters
            at, started = letters.end, True
            while at < len(words) and words[at].is_mark:
                at += 1

    def _letters(self, words: Sequence[Word], at: int, asked: bool, *, started: bool) -> _Letters | None:
        text, named = words[at].text, self._names.at(words, at)
        coded = self._alphabet.at(words, at)
        if (double := self._doubles.at(words, at)) and not (named and asked) and double[0] < len(words):
            twice = self._letters(words, double[0], asked, started=True)
            return twice and _Letters(twice.end, twice.text * 2, twice.evidence + 1)
        if coded and coded[0] > at + 1:
            return _Letters(*coded, 1)
        if len(text) == 1 and text.isalpha():
            # In "il y a", "I" and "a" are words, so such letters count for less.
            return self._explained(words, _Letters(at + 1, text, 0.75 if fold(text) in "aiy" and not asked else 1))
        if coded:
            # A first name that is also in an alphabet may be just that: "Paula, P A U L A".
            return _Letters(*coded, 0.75) if started or not _is_spelt_next(words, at) else None
        if named and (started if not named[1].isalpha() else asked):
            return self._explained(words, _Letters(*named, 0.5))
        is_chunk = text.isalpha() and len(text) <= 3 and (text.isupper() or (started and _is_letter(words, at + 1)))
        return _Letters(at + 1, text, 0.5) if asked and is_chunk else None

    def _explained(self, words: Sequence[Word], letter: _Letters) -> _Letters:
        """In "B as in Victor" the word decides, since it is the easier to hear."""
        link = self._as_in.at(words, letter.end)
        if not link or link[0] == len(words) or len(word := words[link[0]].text) < 2:
            return letter
        if coded := self._alphabet.at(words, link[0]):
            return _Letters(*coded, 2)
        return _Letters(link[0] + 1, letter.text, 2) if fold(word[0]) == fold(letter.text) else letter


def _is_letter(words: Sequence[Word], at: int) -> bool:
    return at < len(words) and len(words[at].text) == 1 and words[at].text.isalpha()


def _is_spelt_next(words: Sequence[Word], at: int) -> bool:
    following = "".join(word.key for word in words[at + 1 :] if not word.is_mark)
    return following.startswith(words[at].key[:3])


def _unhyphenated(words: Sequence[Word]) -> Iterator[Word]:
    for word in words:
        if re.fullmatch(r"[^\W\d](-[^\W\d])+", word.text):
            yield from map(Word, word.text[::2])
        else:
            yield word


def _append(words: list[Word], spelling: str) -> None:
    """ "Lena Vogt, V O G T" and "Lena Fogt, that's L E N A V O G T" both leave "Lena Vogt" where it stood."""
    places = [at for at, word in enumerate(words) if not word.is_mark][-6:]
    runs = [places[at : at + size] for size in (1, 2, 3) for at in range(len(places) + 1 - size)]
    runs = [run for run in runs if not any(words[at].spelt for at in run)]
    scored = [(_alike("".join(words[at].text for at in run), spelling), run) for run in runs]
    score, run = max(scored, default=(0.0, []))
    if score < _SAME_WORD:
        words += [Word(part.title(), spelt=True) for part in spelling.split()]
        return
    parts = spelling.split() if " " in spelling else _cut(spelling, [words[at].text for at in run])
    words[run[0] : run[-1] + 1] = [Word(part.title(), spelt=True) for part in parts]
    while words[-1].is_mark:
        words.pop()


def _cut(spelling: str, said: list[str]) -> list[str]:
    """Into as many words as were said."""
    if len(said) == 1 or len(spelling) < 2:
        return [spelling]
    rest = "".join(said[1:])
    cut = max(range(1, len(spelling)), key=lambda at: _alike(said[0], spelling[:at]) + _alike(rest, spelling[at:]))
    return [spelling[:cut], *_cut(spelling[cut:], said[1:])]


def _alike(one: str, other: str) -> float:
    return Indel.normalized_similarity(fold(one).replace(" ", ""), fold(other).replace(" ", ""))
