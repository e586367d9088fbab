"""A site's own `[words]`, which count as examples without anything being learned again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from knowledge.understanding.reader import Hint, Reader, SentenceScores
from knowledge.understanding.words import Phrases, Word, split

_ALIKE = 0.85
"""The cosine from which a sentence says the same as an example."""
_CLEAR, _IDLE = 0.6, ("none", "small_talk", "hello")
"""A sentence with such a score for any other intent says something of its own."""
_CUE = 4.0
"""Log odds that the word after a cue such as "here for" is a name, and that it is that person's."""


class OwnWords:
    def __init__(self, reader: Reader, words: Mapping[str, Sequence[str]]) -> None:
        """Keys that are neither a label nor "name" or "host" are ignored."""
        labels = {key: "emergency.other" if key == "emergency" else key for key in words}
        pairs = [(text, labels[key]) for key, texts in words.items() for text in texts if split(text)]
        examples = [(text, label) for text, label in pairs if label in reader.labels]
        self._cues = Phrases((text, role) for text, role in pairs if role in ("name", "host"))
        self._examples, self._labels = Phrases(examples), [label for _, label in examples]
        self._embeddings = np.array(
            [one.embedding for one in reader.read_all(tuple(tuple(split(text)) for text, _ in examples))]
        )

    def hints(self, words: Sequence[Word]) -> list[Hint]:
        return [Hint(range(places.stop, places.stop + 1), "person", _CUE) for places, _ in self._cues.find(words)]

    def weighed(self, reading: SentenceScores) -> SentenceScores:
        roles = {places.stop: _CUE if role == "host" else -_CUE for places, role in self._cues.find(reading.words)}
        hosts = {places: odds + roles.get(places.start, 0) for places, odds in reading.hosts.items()}
        if not (label := self._label(reading)):
            return replace(reading, hosts=hosts)
        # An emergency keeps its score: no site's wording hides one.
        labels = {one: x if one.startswith("emergency") else x / 4 for one, x in reading.labels.items()} | {label: 1.0}
        answers = {one: float(one == label) for one in reading.answers} if label in ("yes", "no") else reading.answers
        return replace(reading, hosts=hosts, labels=labels, answers=answers)

    def _label(self, reading: SentenceScores) -> str | None:
        """That of an example which is most of the sentence, is in one that says nothing else, or means the same."""
        found = sorted(self._examples.find(reading.words), key=lambda one: -len(one[0]))
        if alarm := next((label for _, label in found if label.startswith("emergency")), None):
            return alarm
        is_vague = all(score < _CLEAR for intent, score in reading.intents.items() if intent not in _IDLE)
        if found and (2 * len(found[0][0]) >= len(reading.plain) or is_vague):
            return found[0][1]
        if not self._labels:
            return None
        alike = self._embeddings @ reading.embedding
        return self._labels[alike.argmax()] if alike.max() >= _ALIKE and is_vague else None
