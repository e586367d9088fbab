"""How alike two names are, by their letters and by their sound."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from perception.sources.calendars.appointment import mailbox_words
from perception.text import fold

Words = tuple[str, ...]

SHORTLIST = 25
_SHORT_FORM, _INITIAL, _ROUGHLY = 0.85, 0.7, 0.55
TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "doctor", "prof", "professor", "sir", "phd", "jr"})
PARTICLES = frozenset(
    [
        "al",
        "bin",
        "da",
        "de",
        "del",
        "della",
        "den",
        "der",
        "di",
        "do",
        "dos",
        "du",
        "el",
        "la",
        "le",
        "st",
        "ten",
        "ter",
        "van",
        "von",
        "zu",
    ]
)
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|\|.*| [-\u2013] .*")
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in (
        (r"^kn", "n"),
        (r"ph|w(?=[aeiou])|v", "f"),
        (r"x", "ks"),
        (r"sch|sh|sz|cz|ch(?![rl])", "x"),
        (r"c(?=[eiy])|z", "s"),
        (r"[cq]", "k"),
        (r"gh|(?<=.)h|(?<=[^aeiou]{2})e$|(?<=[aeiou][^aeiou])e$", ""),
        (r"a[eiy]|e[iy](?=.)", "e"),
        (r"ee|ea|ie|ey|y", "i"),
        (r"oo|ou|ue", "u"),
        (r"oe|ow|oa", "o"),
        (r"(.)\1+", r"\1"),
    )
]


def as_spoken(name: str) -> str:
    """ "Bell, Tom (Sales)" and "Tom Bell | Acme" as "Tom Bell"."""
    parts = [part for part in _ASIDE.sub("", name).split(",") if set(fold(part).split()) - TITLES]
    return " ".join(" ".join(parts[::-1] if len(parts) == 2 else parts).split()) or name


@lru_cache(1 << 17)
def words_of(name: str) -> Words:
    """Without accents, case, punctuation or titles."""
    words = fold(as_spoken(name) if "," in name or _ASIDE.search(name) else name).split()
    return tuple([word for word in words if word not in TITLES] or words)


def is_partial(name: str) -> bool:
    """One word, or a surname with its particles."""
    words = words_of(name)
    return bool(words) and PARTICLES.issuperset(words[:-1])


def sorted_words(name: str) -> Words:
    return tuple(sorted(words_of(name)))


def is_same(one: str, other: str) -> bool:
    """Whatever the accents, case and order."""
    return sorted_words(one) == sorted_words(other)


@lru_cache(1 << 17)
def sound(word: str) -> str:
    """The same for most spellings of one sound: Katherine and Catherine, Müller and Mueller, Li and Lee."""
    for letters, replacement in _SOUNDS:
        word = letters.sub(replacement, word)
    return word


def likeness(given: Words, known: Words, *, alone: float = 0.9) -> float:
    """From 0 to 1, whatever the order and the middle names. One right word of a longer name scores `alone`."""
    if not given or not known:
        return 0.0
    best = 0.0
    for order in _orders(given):
        if "".join(order) == "".join(known):
            return 1.0
        if len(order) != len(known):
            best = max(best, _alike("".join(order), "".join(known), whole=True))
        else:
            best = max(best, sum(map(_alike, order, known)) / len(known))
        if len(order) != len(known) and min(len(order), len(known)) > 1:
            surname = max(_alike(word, other) for word in order[1:] for other in known[1:])
            best = max(best, 0.95 * (_alike(order[0], known[0]) + surname) / 2)
    if 1 < len(given) < len(known):
        # "Van der Meulen", or "Wei Ling".
        ends = (known[: len(given)], known[-len(given) :])
        best = max(best, alone * max(min(map(_alike, given, end)) for end in ends))
    if min(len(given), len(known)) == 1 and len(given) != len(known):
        best = max(best, alone * max(_alike(word, other) for word in given for other in known))
    return best


def has_surname_of(given: str, known: str) -> bool:
    """Whether the surname was given as it sounds. Forster is somebody else than Foster, and Mayer may be Meyer."""
    words, theirs = words_of(given), words_of(known)
    surnames, said = theirs[1:] or theirs, (*words, *map("".join, pairwise(words)))
    is_whole = any("".join(order) == "".join(theirs) for order in _orders(words))
    return is_whole or not set(map(sound, said)).isdisjoint(sound(word) for word in surnames if word not in PARTICLES)


def fits_address(name: str, mail: str) -> bool:
    """Whether that could be the address of someone so called: kbrown@, kate.b@, brown@ or kb@ for Kate Brown."""
    words, box = words_of(name), "".join(mailbox_words(mail))
    if not words:
        return False
    first, last = words[0], words[-1]
    forms = {"".join(words), "".join(word[0] for word in words), first[0] + "".join(words[1:])}
    for one, other in ((first, last), (last, first)):
        forms |= {one, one + other, one[0] + other, one[:2] + other, other + one[0], one[0] + other[0]}
    return box in forms or sound(box) in {sound(form) for form in forms if len(form) > 3}


def respelt(name: str, spelling: str) -> str:
    """The name, given that `spelling` is one word of it, or all of it with no space."""
    words = name.split()
    if len(spelling.split()) > 1 or not words:
        return spelling
    scores = [_letters_alike(word, spelling) for word in words]
    if len(words) == 1:
        head, tail = name[: -len(spelling)], name[-len(spelling) :]
        if len(head) > 1 and _letters_alike(tail, spelling) >= 0.7:
            return f"{head} {spelling}"
        return spelling if scores[0] >= 0.7 else f"{name} {spelling}"
    order = max(_orders(tuple(words)), key=lambda order: _letters_alike("".join(order), spelling))
    is_long = len(spelling) > (max(map(len, words)) + len("".join(words))) / 2
    if is_long and _letters_alike("".join(order), spelling) > max(scores):
        first, rest = order[0], "".join(order[1:])
        cuts = range(1, len(spelling))
        cut = max(cuts, key=lambda at: _letters_alike(first, spelling[:at]) + _letters_alike(rest, spelling[at:]))
        return f"{spelling[:cut]} {spelling[cut:].capitalize()}"
    words[max(reversed(range(len(words))), key=scores.__getitem__)] = spelling
    return " ".join(words)


def _letters_alike(one: str, other: str) -> float:
    return Indel.normalized_similarity(fold(one), fold(other))


def _orders(words: Words) -> list[Words]:
    return list(dict.fromkeys([words, words[1:] + words[:1], words[-1:] + words[:-1]]))


def _alike(one: str, other: str, *, whole: bool = False) -> float:
    if one == other:
        return 1.0
    letters, heard = OSA.normalized_similarity(one, other), OSA.normalized_similarity(sound(one), sound(other))
    score = max(letters, (letters + 3 * heard) / 4)
    if whole:
        # Run together, a long first name would hide a different surname.
        return max(0.0, 1 - 1.5 * (1 - score))
    short, long = sorted((sound(one), sound(other)), key=len)
    if min(len(one), len(other)) == 1 and one[0] == other[0]:
        return max(score, _INITIAL)
    return max(score, _SHORT_FORM) if len(short) >= 3 and long.startswith(short) else score


class NameIndex:
    """Many names, searched in two passes: a rough one in native code, then `likeness` on the few that it leaves."""

    def __init__(self, names: Iterable[str]) -> None:
        self._holders: dict[Words, list[int]] = {}
        for place, name in enumerate(names):
            self._holders.setdefault(words_of(name), []).append(place)
        self._names = list(self._holders)
        self._sounds = ["".join(map(sound, words)) for words in self._names]
        self._with_word: dict[str, list[Words]] = {}
        for words in self._names:
            for word in words:
                self._with_word.setdefault(sound(word), []).append(words)
        self._word_sounds = list(self._with_word)

    def has(self, word: str) -> bool:
        """Whether that is a word of one of the names."""
        return any(fold(word) in words for words in self._with_word.get(sound(fold(word)), ()))

    def search(self, name: str, *, alone: float = 0.9, everyone: bool = False) -> list[tuple[float, int]]:
        """The likeness and place of the nearest names, best first. With `everyone`, one word finds all bearers."""
        given = words_of(name)
        whole = ["".join(map(sound, order)) for order in _orders(given)]
        near = {self._names[place] for place in _nearest(whole, self._sounds, SHORTLIST)}
        # By single words too, for a name that is given without its other parts.
        for place in _nearest(list(map(sound, given)), self._word_sounds, 3):
            holders = self._with_word[self._word_sounds[place]]
            near.update([words for words in holders if len(given) == 1 or len(words) != len(given)][:SHORTLIST])
        if everyone and len(given) == 1:
            near.update(self._with_word.get(sound(given[0]), ()))
        found = [(likeness(given, words, alone=alone), words) for words in near]
        return sorted(((score, place) for score, words in found for place in self._holders[words]), reverse=True)


def _nearest(queries: list[str], choices: list[str], most: int) -> list[int]:
    """The places of the choices that are nearest to any query."""
    scores = process.cdist(queries, choices, scorer=Indel.normalized_similarity).max(axis=0, initial=0)
    places = np.flatnonzero(scores >= _ROUGHLY)
    return [int(place) for place in places[np.argsort(-scores[places], kind="stable")[:most]]]
