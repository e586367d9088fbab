"""Learning the light parts from the languages' folders. The result is cached by their content."""

import hashlib
import logging
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from knowledge.understanding import encoder, features
from knowledge.understanding.encoder import Encoded, Encoder, Floats
from knowledge.understanding.examples import (
    OVERHEARD,
    TrainingSentence,
    example_files,
    is_under,
    lessons_of,
    ordinary_words,
    read_examples,
    wordlike_lessons_of,
)
from knowledge.understanding.kernel import fit_kernel
from knowledge.understanding.letters import count_letters
from knowledge.understanding.network import Cues, fit_network
from knowledge.understanding.words import read_lexicon
from perception.errors import InputError
from perception.models import Prepared

METHOD = 8
"""Raise it with any change to the features, the lessons or the fitting, so that what was cached is learned again."""
_OTHERS_KEPT = 0.3
"""Of the sentences that are no answer, and of the words in those with no field. They would be most of the work."""
_CONCERNS = {
    f"{OVERHEARD}.chatter": ("chatter", 1),
    "none": ("chatter", 1),
    f"{OVERHEARD}.cry": ("cry", 1),
    "emergency": ("cry", 1),
    **dict.fromkeys((f"{OVERHEARD}.request", "sign_out", "why"), ("request", 1)),
    **dict.fromkeys(("check_in", "delivery", "staff", "human", "my_meeting", "language"), ("request", 3)),
    "topic": ("request", 8),
}
"""By heading: what its examples would be if overheard, and one in how many of them is used."""


def learned_from(folders: Sequence[Path]) -> Prepared:
    digest = hashlib.sha256(f"{METHOD} {encoder.PREPARED.name}".encode())
    for folder in filter(example_files, folders):
        fillers = read_lexicon(folder).model_dump_json(include={"locale", "times", "names", "departments", "numbers"})
        digest.update(f"{folder.name} {fillers}".encode())
        for path in example_files(folder):
            digest.update(path.read_bytes())
    return Prepared("what is learned from the languages' examples", f"understanding-{digest.hexdigest()[:16]}")


def prepare(folders: Sequence[Path], source: Path | None = None, *, thorough: bool = False) -> None:
    """Fetch and learn whatever is missing or damaged. `source` is a folder with the published files."""
    encoder.PREPARED.ensure(partial(encoder.convert, source), thorough=thorough)
    learned_from(folders).ensure(partial(_learn, folders), thorough=thorough)


@dataclass
class _Table:
    numbers: list[NDArray[np.float16]] = field(default_factory=list)
    cues: list[Cues] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def add(self, numbers: Floats, cues: Cues, label: str) -> None:
        self.numbers.append(numbers.astype(np.float16))
        self.cues.append(cues)
        self.labels.append(label)

    @property
    def columns(self) -> tuple[NDArray[np.float16], list[Cues], list[str]]:
        return np.stack(self.numbers), self.cues, self.labels


def _learn(folders: Sequence[Path], into: Path) -> None:
    taught = product((lessons_of, wordlike_lessons_of), filter(example_files, folders))
    lessons = [lesson for kind, folder in taught for lesson in kind(folder) if lesson.words]
    if not any(field in ("name", "host") for lesson in lessons for _, field in lesson.spans):
        raise InputError(f"{', '.join(map(str, folders))}: no example has a {{name}} or a {{host}} to learn from.")
    logging.getLogger(__name__).warning("Learning from the example sentences. This is done once, in a few minutes.")
    fitting = {"tags": fit_network} | dict.fromkeys(("roles", "answers", "concerns", "intents"), fit_kernel)
    tables, chance = {name: _Table() for name in fitting}, random.Random(0)
    uses = ordinary_words(example for folder in folders for example in read_examples(folder))
    stream = Encoder().stream([[word.text for word in lesson.words] for lesson in lessons])
    reading = zip(tqdm(lessons, "Reading the examples", leave=False, delay=2, disable=None), stream, strict=True)
    for number, (lesson, encoded) in enumerate(reading):
        for heading, (concern, step) in _CONCERNS.items():
            if is_under(lesson.label, heading) and number % step == 0:
                tables["concerns"].add(*features.of_sentence(lesson.words, encoded, lesson.spans), concern)
        if not is_under(lesson.label, OVERHEARD):
            _enter(lesson, encoded, uses, tables, chance)
    for name in tqdm(fitting, "Learning", leave=False, delay=2, disable=None):
        fitting[name](*tables.pop(name).columns).save(into, name)
    addressed = (one for one in lessons if not is_under(one.label, OVERHEARD))
    tagged = [(one, *pair) for one in addressed for pair in zip(one.words, _tags(one), strict=True)]
    plain = [(one.language, word) for one, word, tag in tagged if tag in ("plain", "time") and word.text[0].isalpha()]
    count_letters(plain, (word.key for _, word, tag in tagged if tag.startswith("person")), uses).save(into, "text")


def _enter(
    lesson: TrainingSentence, encoded: Encoded, uses: Counter[str], tables: Mapping[str, _Table], chance: random.Random
) -> None:
    words, spans = lesson.words, lesson.spans
    if lesson.label:
        # The tagger takes some rare words for names, so a name alone must not make a sentence a check-in.
        rare = [(range(at, at + 1), "person") for at, word in enumerate(words) if uses[word.key] == 1]
        slips = [chance.choice(rare)] if rare and not spans and len(words) > 3 and chance.random() < 0.2 else []
        tables["intents"].add(*features.of_sentence(words, encoded, [*spans, *slips]), lesson.label)
    if lesson.answer or (lesson.label and chance.random() < _OTHERS_KEPT):
        tables["answers"].add(*features.of_answer(words, encoded, spans), lesson.answer or "neither")
    tags = _tags(lesson)
    # Its own use is left out, so that a word which is new to the tagger is not always a name.
    elsewhere = [max(uses[word.key] - (tag == "plain"), 0) for word, tag in zip(words, tags, strict=True)]
    for numbers, cues, tag in zip(*features.of_words(words, encoded, elsewhere), tags, strict=True):
        if spans or len(words) < 5 or chance.random() < _OTHERS_KEPT:
            tables["tags"].add(numbers, cues, tag)
    for places, role in spans:
        if role in ("name", "host"):
            tables["roles"].add(*features.of_person(words, encoded, spans, places), role)


def _tags(lesson: TrainingSentence) -> list[str]:
    tags = ["plain"] * len(lesson.words)
    for places, kind in lesson.spans:
        for place in places:
            tags[place] = kind if kind not in features.PEOPLE else "person" if place == places.start else "person+"
    return tags
