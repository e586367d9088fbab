"""Which of a site's topics is asked for, given only each one's title, answer and other words."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from knowledge.understanding.encoder import Floats
from knowledge.understanding.network import softmax
from knowledge.understanding.reader import Reader, SentenceScores
from knowledge.understanding.words import Phrases, split
from perception.text import fold

_ROOM, _OTHER = "topic.room", "topic.other"
_LONGEST_ANSWER = 40
"""Words."""
_SHARPNESS = 20
"""Log odds to a difference of one between the scores of two common topics."""
_LIKE_NAME, _LIKE_ANSWER, _COMMON_NAME, _COMMON_ANSWER, _NAMED, _OTHER_ROOM = 0.3, 0.65, 0.6, 0.25, 0.2, 0.45
"""What each sign counts for."""


class Topics:
    """A topic fits by what it means, by being named, and by being one of the common ones that the examples teach."""

    def __init__(self, reader: Reader, topics: Mapping[str, Sequence[str]]) -> None:
        self._titles = list(topics)
        self._labels = [label for label in reader.labels if label.startswith("topic.")] or [_OTHER]
        names = [(name, place) for place, (title, texts) in enumerate(topics.items()) for name in (title, *texts[1:])]
        answers = [f"{title}: {texts[0]}" for title, texts in topics.items()]
        texts = (split(text)[:_LONGEST_ANSWER] or split(":") for text in (*answers, *(name for name, _ in names)))
        readings = reader.read_all(tuple(map(tuple, texts)))
        self._owners = np.array([place for _, place in names], int)
        self._embeddings = np.array([one.embedding for one in readings])
        self._kinds = np.array([self._chances(one) for one in readings])
        self._names = Phrases(reversed(names))
        # "Oak" tells the Oak Room from the Birch Room, and "room" does not.
        parts = {(word.key, place) for place, title in enumerate(topics) for word in split(title) if not word.is_mark}
        counts = Counter(key for key, _ in parts)
        self._parts = {key: place for key, place in parts if counts[key] == 1 and not reader.is_common(key)}

    def named(self, reading: SentenceScores) -> str:
        """The title, if the words are nothing but a topic's name."""
        place = self._names.get(reading.words)
        return "" if place is None else self._titles[place]

    def is_mentioned(self, reading: SentenceScores) -> bool:
        return any(word.key in self._parts for word in reading.words) or any(self._names.find(reading.words))

    def is_place(self, name: str) -> bool:
        """Whether what was taken for a person's name is that of a room, as in "Where's Darwin?"."""
        return fold(name) in self._parts

    def fits(self, reading: SentenceScores) -> list[tuple[float, str]]:
        """The two best, each with how well it fits: about 1 for the very question, and under 0.4 for another."""
        if not self._titles:
            return []
        count, chances, labels = len(self._titles), self._chances(reading), np.array(self._labels)
        alike = self._embeddings @ reading.embedding
        common = self._kinds**0.5 @ (chances * ~np.isin(labels, (_ROOM, _OTHER)))
        fits, named, rooms = np.zeros((3, count), np.float32)
        np.maximum.at(fits, self._owners, _LIKE_NAME * alike[count:] + _COMMON_NAME * common[count:])
        np.maximum.at(rooms, self._owners, self._kinds[count:] @ (chances * (labels == _ROOM)))
        named[[self._parts[word.key] for word in reading.words if word.key in self._parts]] = 0.5
        named[[place for _, place in self._names.find(reading.words)]] = 1
        fits += _LIKE_ANSWER * alike[:count] + _COMMON_ANSWER * common[:count] + _NAMED * named
        # All rooms mean much the same, so only its name can stand for one.
        fits += _OTHER_ROOM * rooms * np.where(named, 0.5, -1)
        return [(float(fits[place]), self._titles[place]) for place in np.argsort(-fits)[:2]]

    def _chances(self, reading: SentenceScores) -> Floats:
        return softmax(_SHARPNESS * np.array([reading.labels.get(label, 0) for label in self._labels], np.float32))
