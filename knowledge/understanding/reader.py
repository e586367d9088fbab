"""What the learned parts make of some words, before the open question and the site have their say."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from knowledge.understanding import features
from knowledge.understanding.encoder import PREPARED, Encoded, Encoder, Floats
from knowledge.understanding.features import Span
from knowledge.understanding.kernel import KernelClassifier
from knowledge.understanding.learning import learned_from
from knowledge.understanding.letters import Letters
from knowledge.understanding.network import Tagger, softmax
from knowledge.understanding.words import Word

_SPELT = "Martin"
"""What the model is shown for a spelt word, which is a name whatever else it may mean."""
_COMMON = 40
"""Examples."""
_ODDS = 8.0
"""Log odds to a difference of one between two scores."""


@dataclass(frozen=True)
class Hint:
    """What is known about some words from outside the sentence."""

    places: range
    field: str
    weight: float
    """Log odds."""
    is_guess: bool = False
    """It comes from the open question, and has no bearing on the intent: "Fire!" is an emergency at any time."""


@dataclass(frozen=True)
class SentenceScores:
    words: Sequence[Word]
    embedding: Floats
    labels: Mapping[str, float]
    """The score of each, from about 0 to about 1."""
    answers: Mapping[str, float]
    """Likewise of "yes", "no" and "neither", if it answers a read-back."""
    concerns: Mapping[str, float]
    """Likewise of "request", "cry" and "chatter", if it may have been overheard."""
    spans: Sequence[Span]
    hosts: Mapping[range, float]
    """For each person, the log odds that they are the host and not the speaker."""

    @property
    def intents(self) -> defaultdict[str, float]:
        scores = defaultdict[str, float](float)
        for label, score in self.labels.items():
            scores[label.partition(".")[0]] += score
        return scores

    def lead_over_chatter(self, concern: str) -> float:
        return self.concerns.get(concern, 0.0) - self.concerns.get("chatter", 0.0)

    def label(self, intent: str) -> str:
        """The best of that intent's."""
        labels = (label for label in self.labels if label.partition(".")[0] == intent)
        return max(labels, key=self.labels.__getitem__, default=intent)

    @property
    def plain(self) -> list[Word]:
        """The words that belong to no field, without marks."""
        taken = {place for places, _ in self.spans for place in places}
        return [word for place, word in enumerate(self.words) if place not in taken and not word.is_mark]


class Reader:
    def __init__(self, learned: Path) -> None:
        self._encoder, self._tags, self.letters = (
            Encoder(),
            Tagger.load(learned, "tags"),
            Letters.load(learned, "text"),
        )
        self._intents, self._answers, self._concerns, self._roles = (
            KernelClassifier.load(learned, name) for name in ("intents", "answers", "concerns", "roles")
        )
        self.labels: list[str] = self._intents.classes.tolist()
        self.read_all = lru_cache(8)(self._read_all)

    def read(
        self, sentences: Sequence[tuple[Sequence[Word], Sequence[Hint]]], *, answer: bool, overheard: bool = False
    ) -> list[SentenceScores]:
        """Several at once cost little more than one. `answer` says whether a yes or a no has been asked for."""
        texts = [[_SPELT if word.spelt else word.text for word in words] for words, _ in sentences]
        stream = zip(sentences, self._encoder.stream(texts), strict=True)
        return [self._read(words, hints, encoded, answer, overheard) for (words, hints), encoded in stream]

    def is_common(self, key: str) -> bool:
        """Whether the examples often use that word."""
        return self.letters.uses([Word(key)])[0] > _COMMON

    def _read_all(self, texts: tuple[tuple[Word, ...], ...]) -> list[SentenceScores]:
        """A site's own texts, in which no word is taken for a name."""
        return self.read([(words, [Hint(range(len(words)), "plain", 100)]) for words in texts], answer=False)

    def _read(
        self, words: Sequence[Word], hints: Sequence[Hint], encoded: Encoded, answer: bool, overheard: bool
    ) -> SentenceScores:
        tags = self._tags.scores(*features.of_words(words, encoded, self.letters.uses(words)))
        known, spans = self._spans(words, [x for x in hints if not x.is_guess], tags), self._spans(words, hints, tags)
        sentence = features.of_sentence(words, encoded, known)
        labels, concerns = self._intents.scores(*sentence), self._concerns.scores(*sentence) if overheard else {}
        answers = self._answers.scores(*features.of_answer(words, encoded, known)) if answer else {}
        hosts = {}
        for places, field in spans:
            if field == "person":
                roles = self._roles.scores(*features.of_person(words, encoded, spans, places))
                hosts[places] = _ODDS * (roles.get("host", 0) - roles.get("name", 0))
        return SentenceScores(words, encoded.embedding, labels, answers, concerns, spans, hosts)

    def _spans(self, words: Sequence[Word], hints: Sequence[Hint], scores: Floats) -> list[Span]:
        tags, scores = self._tags.classes, scores.copy()
        fields = np.char.rstrip(tags, "+")
        for hint in hints:
            scores[hint.places.start : hint.places.stop, fields == hint.field] += hint.weight
        chances, spans = softmax(scores), list[Span]()
        by_field = chances @ (fields[:, None] == fields)
        whole = [hint.places for hint in hints if hint.field == "person" and len(hint.places) > 1]
        for at, word in enumerate(words):
            field = str(fields[by_field[at].argmax()])
            last, last_field = spans[-1] if spans and spans[-1][0].stop == at else (range(0), "")
            # Without marks, two names may follow one another: "this is ana ruiz tom bell is expecting me".
            is_first = chances[at, tags == "person"].sum() > 0.5 * by_field[at].max()
            is_next = any(at in (one.start, one.stop) for one in whole) or (
                is_first and all(at not in x for x in whole)
            )
            if last_field == field and not (field == "person" and is_next and len(last) > 1):
                spans[-1] = range(last.start, at + 1), field
            elif field != "plain" and not word.is_mark:
                spans.append((range(at, at + 1), field))
        return spans


def reader_for(folders: Sequence[Path]) -> Reader:
    """The files are checked each time, and loaded once."""
    PREPARED.checked()
    return _loaded(learned_from(folders).checked())


_loaded = lru_cache(2)(Reader)
