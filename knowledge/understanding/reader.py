"""What the learned parts make of some words, before the open question and the site have their say."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from knowledge.understanding import features
from knowledge.understanding.encoder import Encoded, Encoder, Floats
from knowledge.understanding.features import Span
from knowledge.understanding.learning import learned_from
from knowledge.understanding.network import Cues, Network, softmax
from knowledge.understanding.words import Word

_SPELT = "Martin"
"""What the model is shown for a spelt word, which is a name whatever else it may mean."""
_TELLING, _MIXED = 1.5, 3
"""The log odds at which words tell their language, and how many such words of a second language make a mixture."""


@dataclass(frozen=True)
class Hint:
    """What is known about some words from outside the sentence."""

    places: range
    field: str
    weight: float
    """Log odds."""


@dataclass(frozen=True)
class Reading:
    words: Sequence[Word]
    embedding: Floats
    labels: Mapping[str, float]
    """The probability of each."""
    answers: Mapping[str, float]
    """Likewise of "yes", "no" and "neither", if it answers a read-back."""
    spans: Sequence[Span]
    hosts: Mapping[range, float]
    """For each person, the log odds that they are the host and not the speaker."""

    def chance(self, intent: str) -> float:
        return sum(chance for label, chance in self.labels.items() if label.partition(".")[0] == intent)

    @property
    def is_vague(self) -> bool:
        """It is like none of the things that the examples ask of a desk."""
        vague = self.chance("none") + self.chance("small_talk") + self.labels.get("topic.other", 0)
        return vague > 0.4 or max(self.labels.values()) < 0.6

    @property
    def plain(self) -> list[Word]:
        """The words that belong to no field, without marks."""
        taken = {place for places, _ in self.spans for place in places}
        return [word for place, word in enumerate(self.words) if place not in taken and not word.is_mark]


class Reader:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._encoder, learned = Encoder(), learned_from(folders).checked()
        self._intents, self._answers, self._tags, self._roles = (
            Network.load(learned, name) for name in ("intents", "answers", "tags", "roles")
        )
        self.labels: list[str] = self._intents.classes.tolist()
        self._spellings = np.load(learned / "spellings.npy")
        self._languages: list[str] = json.loads((learned / "languages.json").read_text())

    def read(self, sentences: Sequence[tuple[Sequence[Word], Sequence[Hint]]]) -> list[Reading]:
        """Several at once cost little more than one. Each needs at least one word."""
        texts = [[_SPELT if word.spelt else word.text for word in words] for words, _ in sentences]
        return [self._read(*one, encoded) for one, encoded in zip(sentences, self._encoder.stream(texts), strict=True)]

    def language(self, words: Sequence[Word], preferred: Sequence[str]) -> tuple[str, bool]:
        """Empty if the words do not tell; and whether they are a mixture of languages."""
        rows = [self._spellings[features.of_spelling(word)].mean(axis=0) for word in words if word.text[0].isalpha()]
        if not rows or len(self._languages) == 1:
            return self._languages[0] if rows else "", False
        each = np.array(rows)
        each = np.maximum(each - each.max(axis=1, keepdims=True), -4)
        totals = each.sum(axis=0) + 0.3 * np.isin(self._languages, preferred)
        second, best = np.argsort(totals)[-2:]
        foreign = int((each[:, second] - each[:, best] > _TELLING).sum())
        is_mixed = foreign >= max(_MIXED, 0.3 * len(rows))
        return self._languages[best] if totals[best] - totals[second] > _TELLING and not is_mixed else "", is_mixed

    def _read(self, words: Sequence[Word], hints: Sequence[Hint], encoded: Encoded) -> Reading:
        spans = self._spans(words, hints, encoded)
        labels = _chances(self._intents, *features.of_sentence(words, encoded, spans))
        answers = _chances(self._answers, *features.of_answer(words, encoded, spans))
        hosts = {}
        for places, field in spans:
            if field == "person":
                roles = _chances(self._roles, *features.of_person(words, encoded, spans, places))
                hosts[places] = float(np.log((roles.get("host", 0) + 1e-4) / (roles.get("name", 0) + 1e-4)))
        return Reading(words, encoded.embedding, labels, answers, spans, hosts)

    def _spans(self, words: Sequence[Word], hints: Sequence[Hint], encoded: Encoded) -> list[Span]:
        scores, tags = self._tags.scores(*features.of_words(words, encoded)), self._tags.classes
        fields = np.char.rstrip(tags, "+")
        for hint in hints:
            scores[hint.places.start : hint.places.stop, fields == hint.field] += hint.weight
        chances, spans = softmax(scores), list[Span]()
        by_field = chances @ (fields[:, None] == fields)
        whole = [hint.places for hint in hints if hint.field == "person" and 1 < len(hint.places) < len(words)]
        for at, word in enumerate(words):
            field = str(fields[by_field[at].argmax()])
            last, last_field = spans[-1] if spans and spans[-1][0].stop == at else (range(0), "")
            if field == "plain" or (word.is_mark and last_field != field):
                continue
            begins = chances[at, tags == "person"].sum() > 0.6 * by_field[at].max() and len(last) > 1
            begins = any(at in (one.start, one.stop) for one in whole) or (begins and not any(at in x for x in whole))
            if last_field == field and not (field == "person" and begins):
                spans[-1] = range(last.start, at + 1), field
            elif not word.is_mark:
                spans.append((range(at, at + 1), field))
        return spans


def _chances(network: Network, numbers: Floats, cues: Cues) -> dict[str, float]:
    return dict(zip(network.classes.tolist(), softmax(network.scores(numbers[None], [cues]))[0].tolist(), strict=True))
