"""What the letters of words tell: which language they are in, and whether they could be a name at all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.understanding.encoder import Floats
from knowledge.understanding.features import of_spelling
from knowledge.understanding.network import BUCKETS, Arrays, hashed
from knowledge.understanding.words import Word
from perception.text import fold

_TELLING = 1.5
"""The log odds at which words tell their language."""
_MIXED = 3
"""So many telling words of other languages make a mixture, if they are a good part of the whole."""


@dataclass(frozen=True)
class Letters(Arrays):
    languages: NDArray[np.str_]
    spellings: Floats
    """Naive Bayes: the log probability of each word and each run of letters, by language."""
    following: Floats
    """The log probability of each letter of a name, given the two before it."""
    vocabulary: NDArray[np.bytes_]
    counts: NDArray[np.int_]
    """The keys of the examples' words in order, and how many examples use each."""

    def uses(self, words: Sequence[Word]) -> list[int]:
        keys = np.array([word.key.encode() for word in words])
        places = np.searchsorted(self.vocabulary, keys).clip(max=len(self.vocabulary) - 1)
        return list(self.counts[places] * (self.vocabulary[places] == keys))

    def language(self, words: Sequence[Word], preferred: Sequence[str]) -> tuple[str, bool]:
        """Empty if the words do not tell; and whether they are a mixture of languages."""
        rows = [self._likelihood(word) for word in words if word.text[0].isalpha()]
        if not rows or len(self.languages) == 1:
            return str(self.languages[0]) if rows else "", False
        each = np.array(rows)
        each = np.maximum(each - each.max(axis=1, keepdims=True), -4)
        totals = each.sum(axis=0) + 0.3 * np.isin(self.languages, preferred)
        second, best = np.argsort(totals)[-2:]
        is_mixed = (each[:, best] < -_TELLING).sum() >= max(_MIXED, 0.35 * len(rows))
        is_clear = totals[best] - totals[second] > _TELLING and not is_mixed
        return str(self.languages[best]) if is_clear else "", bool(is_mixed)

    def _likelihood(self, word: Word) -> Floats:
        """By language. The whole word counts for more than any run of its letters."""
        whole = self.spellings[hashed([f"={word.text.lower()}"])[0]]
        likelihood: Floats = 0.75 * self.spellings[of_spelling(word)].mean(axis=0) + 0.25 * whole
        return likelihood

    def oddness(self, name: str) -> float:
        """Nats a letter: about 2.3 for a name, and over 4 for a hand dragged across a keyboard."""
        triples = _triples([name])
        return -float(self.following[tuple(triples)].mean()) if triples.size else 0.0


def count_letters(words: Sequence[tuple[str, Word]], names: Iterable[str], uses: Counter[str]) -> Letters:
    """Each word comes with its language."""
    languages = sorted({language for language, _ in words})
    counts = np.zeros((BUCKETS, len(languages)), np.float32)
    for language, word in words:
        counts[of_spelling(word), languages.index(language)] += 1
    # Smoothed after scaling, so that a language with few examples does not win every word that nobody has seen.
    spellings = np.log(counts / counts.sum(axis=0) + 1 / counts.sum(axis=0).max())
    triples = np.zeros((27, 27, 27), np.float32)
    np.add.at(triples, tuple(_triples(sorted(set(names)))), 1)
    pairs = triples.sum(axis=0) + 0.1
    triples += 5 * pairs / pairs.sum(axis=1, keepdims=True)
    following = np.log(triples / triples.sum(axis=2, keepdims=True))
    vocabulary, totals = zip(*sorted((key.encode(), count) for key, count in uses.items()), strict=True)
    return Letters(np.array(languages), spellings, following, np.array(vocabulary), np.array(totals))


def _triples(names: Iterable[str]) -> NDArray[np.int_]:
    """In three rows. 0 stands before and after a word, and the letters are 1 to 26."""
    words = (word for name in names for word in fold(name).split() if word.isalpha() and len(word) > 1)
    coded = ([0, 0, *(ord(letter) - 96 for letter in word), 0] for word in words)
    return np.array([word[at : at + 3] for word in coded for at in range(len(word) - 2)], int).reshape(-1, 3).T
