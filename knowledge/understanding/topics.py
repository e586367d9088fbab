"""Which of a site's topics is asked for, given only each one's title, answer and other words."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from knowledge.understanding.encoder import Floats
from knowledge.understanding.reader import Reader, Reading
from knowledge.understanding.words import Phrases, split

_GENERAL = ("topic.room", "topic.other")
_LONGEST_ANSWER = 40
"""Words."""


class Topics:
    """A topic fits by what it means, by being named, and by being a common one that the examples teach."""

    def __init__(self, reader: Reader, topics: Mapping[str, Sequence[str]]) -> None:
        self.titles = list(topics)
        texts = [
            (place, is_answer, words)
            for place, (title, (answer, *others)) in enumerate((title, rest or [""]) for title, rest in topics.items())
            for is_answer, text in ((False, title), (True, f"{title}: {answer}"), *((False, one) for one in others))
            if (words := split(text)[:_LONGEST_ANSWER])
        ]
        readings = reader.read([(words, ()) for _, _, words in texts])
        self._owners = np.array([place for place, _, _ in texts], int)
        self._embeddings = np.array([one.embedding for one in readings])
        self._common = list(filter(_is_common, reader.labels))
        self._links = np.zeros((len(topics), len(self._common)), np.float32)
        for (place, is_answer, _), reading in zip(texts, readings, strict=True):
            share = self._chances(reading) / max(reading.chance("topic"), 0.25)
            self._links[place] = np.maximum(self._links[place], share * (0.8 if is_answer else 1))
        names = [(" ".join(word.text for word in words), at) for at, is_answer, words in texts if not is_answer]
        self._names = Phrases(reversed(names))
        # "Oak" tells the Oak Room from the Birch Room, and "room" does not.
        parts = {(word.key, at) for at, title in enumerate(topics) for word in split(title) if not word.is_mark}
        counts = Counter(key for key, _ in parts)
        self._parts = {key: at for key, at in parts if counts[key] == 1}

    def named(self, reading: Reading) -> str:
        """The title, if the words are nothing but a topic's name."""
        place = self._names.get(reading.words)
        return "" if place is None else self.titles[place]

    def fits(self, reading: Reading) -> list[tuple[float, str]]:
        """The two best."""
        if not len(self._owners):
            return []
        alike, named = np.zeros((2, len(self.titles)), np.float32)
        np.maximum.at(alike, self._owners, self._embeddings @ reading.embedding)
        for word in reading.words:
            if word.key in self._parts:
                named[self._parts[word.key]] = 0.5
        for _, place in self._names.find(reading.words):
            named[place] = 1
        fits = alike + 0.3 * named + 0.6 * self._links @ self._chances(reading)
        return [(float(fits[place]), self.titles[place]) for place in np.argsort(-fits)[:2]]

    def _chances(self, reading: Reading) -> Floats:
        return np.array([reading.labels[label] for label in self._common], np.float32)


def _is_common(label: str) -> bool:
    return label.startswith("topic.") and label not in _GENERAL
