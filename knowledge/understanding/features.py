"""What each light part is shown: numbers from the sentence model, and cues from the words themselves."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from knowledge.understanding.encoder import Encoded, Floats
from knowledge.understanding.network import Cues, hashed
from knowledge.understanding.words import Word

Span = tuple[range, str]
"""Some words, and their field or "person"."""
PEOPLE = ("name", "host", "person")


def of_words(words: Sequence[Word], encoded: Encoded, uses: Sequence[int]) -> tuple[Floats, list[Cues]]:
    """For the tagger. The last layers are left out, since there every word has taken on the sentence's meaning.

    `uses` says in how many other examples each word is an ordinary one.
    """
    has_capitals = any(word.text[0].isupper() for word in words)
    keys = ["^", "^", *(_rough(word) for word in words), "$", "$"]
    shapes = ["^", *(_shape(word.text) if has_capitals else "?" for word in words), "$"]
    familiar = [min(count, 1) + (count > 2) + (count > 20) for count in uses]
    kinds = ["^", *map("{}{}".format, shapes[1:-1], familiar), "$"]
    cues = []
    for at in range(len(words)):
        far, before, key, after, beyond = keys[at : at + 5]
        around = [f"-2 {far}", f"-1 {before}", f"0 {key}", f"+1 {after}", f"+2 {beyond}", f"-2-1 {far} {before}"]
        around += [f"+1+2 {after} {beyond}", f"-1+1 {before} {after}", f"-10 {before} {key}", f"0+1 {key} {after}"]
        around += [kinds[at + 1], " ".join(kinds[at : at + 3]), f"<{kinds[at]} {kinds[at + 1]}"]
        around += [f">{kinds[at + 1]} {kinds[at + 2]}", f"before {after} {kinds[at + 1]}"]
        shape = shapes[at + 1]
        cues.append(
            hashed([*around, f"end {key[-3:]}", shape, "/".join(shapes[at : at + 3]), f"after {before} {shape}"])
        )
    middle = encoded.words(6)
    earlier = np.vstack([np.zeros_like(middle[:1]), middle[:-1]])
    case = np.array([[shape == one for one in ("Xx", "x", "X", "?")] for shape in shapes[1:-1]], np.float32)
    return np.hstack([middle, encoded.words(9), earlier, *[case, np.eye(4, dtype=np.float32)[familiar]] * 4]), cues


def of_person(words: Sequence[Word], encoded: Encoded, spans: Sequence[Span], person: range) -> tuple[Floats, Cues]:
    """For telling the speaker's name from the host's."""
    before = ["^", "^", *_masked(words[: person.start], spans)]
    after = [*_masked(words, spans, person.stop), "$", "$"]
    people = [places for places, field in spans if field in PEOPLE]
    cues = [f"{people.index(person)} of {len(people)}", f"between {before[-1]} {after[0]}"]
    for size in (1, 2, 3):
        cues += [f"before {' '.join(before[-size:])}", f"after {' '.join(after[:size])}"]
    cues += [f"earlier {key}" for key in before] + [f"later {key}" for key in after]
    cues += [f"just before {key}" for key in before[-4:]] + [f"just after {key}" for key in after[:4]]
    states = encoded.words(9)
    padded = np.vstack([encoded.states[9][:1], states, encoded.states[9][-1:]])
    sides = padded[max(person.start - 2, 0) : person.start + 1], padded[person.stop + 1 : person.stop + 4]
    parts = *sides, states[person.start : person.stop], encoded.states[12]
    return np.concatenate([part.mean(axis=0) for part in parts]), hashed(cues)


def of_sentence(words: Sequence[Word], encoded: Encoded, spans: Sequence[Span]) -> tuple[Floats, Cues]:
    """For the intent."""
    keys = ["^", *_masked(words, spans), "$"]
    cues = [*keys, *map(" ".join, pairwise(keys)), *(f"~{part}" for key in keys for part in _parts(key, 4))]
    last, middle = encoded.states[12], encoded.states[6]
    return np.concatenate([last.mean(axis=0), middle.mean(axis=0), encoded.states[9].max(axis=0)]), hashed(cues)


def of_answer(words: Sequence[Word], encoded: Encoded, spans: Sequence[Span]) -> tuple[Floats, Cues]:
    """For a yes or a no, which mostly comes first, whatever follows."""
    keys = ["^", *_masked(words, spans), "$"]
    cues = [*keys, *map(" ".join, pairwise(keys)), *(f"early {key}" for key in keys[:5])]
    cues += [f"{turn} opens {' '.join(keys[:size])}" for size in (2, 3) for turn in range(4)]
    parts = encoded.words(6)[:2], encoded.states[12], encoded.words(9)[:4]
    return np.concatenate([part.mean(axis=0) for part in parts]), hashed(cues)


def of_spelling(word: Word) -> Cues:
    """For the language."""
    text = word.text.lower()
    return hashed([f"={text}", f"={word.key}", *_parts(text, 3), *_parts(text, 4)])


def _masked(words: Sequence[Word], spans: Sequence[Span], start: int = 0) -> Iterator[str]:
    """The words' keys, with one for the whole of each field and none for commas and stops."""
    fields = {place: (places, field) for places, field in spans for place in places}
    for at in range(start, len(words)):
        if at not in fields:
            if words[at].text not in ",.;:":
                yield _rough(words[at])
        elif at == fields[at][0].start:
            yield "@" if fields[at][1] in PEOPLE else f"@{fields[at][1][:2]}"


def _parts(key: str, size: int) -> list[str]:
    return [f"<{key}>"[at : at + size] for at in range(len(key) + 3 - size)]


def _rough(word: Word) -> str:
    return "".join("0" if letter.isdigit() else letter for letter in word.key)


def _shape(text: str) -> str:
    return "0" if not text[0].isalpha() else "x" if text[0].islower() else "X" if text.isupper() else "Xx"
