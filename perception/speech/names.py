"""Today's names in a transcript.

A recogniser misspells most rare names. So each listed name that resembles some of the words is written in their place,
and stays if the recogniser finds the sentence nearly as likely as its own. The nearest name alone would refuse nobody.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from anyascii import anyascii
from rapidfuzz import fuzz, process

from perception.speech.recogniser import Hypotheses
from perception.text import fold

VISITOR, WITH_HOST, HOST, EXPECTED_HOST = 3.0, 7.0, 8.0, 14.0
"""How much log likelihood a name may cost: a visitor's, alone and beside their own host's; a host's, alone and beside
their own visitor's. A visitor's name is read out, so a stranger must not come by it. Whoever is refused can spell."""
SPELT = 4.0
"""The same for the letters of an expected name."""
RESEMBLANCE, PARTNERS_RESEMBLANCE = 60, 30
"""Per cent, for a name to be tried at all."""
_MOST_TRIED, _MOST_WORDS = 8, 5
_LEAD = 2.0
"""By which a visitor has to beat another who fits the same words."""
_WORD = re.compile(r"\w+(?:['\u2019-](?!s\b)\w+)*")
_SPELLING = re.compile(r"\w( \w)+")
_SAME_SOUND = (
    ("ph", "f"),
    ("ck|c(?![ehiy])|q", "k"),
    ("z", "s"),
    (r"(ie|ey|y)\b|y(?![aeiou])", "i"),
    (r"([^aeiou])\1", r"\1"),
)


class Names:
    def __init__(
        self, visitors: Sequence[str] = (), hosts: Sequence[str] = (), meetings: Collection[tuple[str, str]] = ()
    ) -> None:
        """`meetings` has each visitor with their host."""
        self.visitors, self.hosts, self.meetings = frozenset(visitors), frozenset(hosts), frozenset(meetings)
        self.all = sorted(self.visitors | self.hosts)
        self.keys = [_key(name) for name in self.all]

    def partners(self, names: Collection[str]) -> set[str]:
        """Whoever has a meeting with one of these."""
        return {other for pair in self.meetings for one, other in (pair, pair[::-1]) if one in names}


@dataclass(frozen=True)
class _Fit:
    cost: float
    name: str
    start: int
    end: int

    def overlaps(self, other: "_Fit") -> bool:
        return self.start < other.end and other.start < self.end


def with_listed_names(
    heard: Hypotheses, text: str, names: Names, earlier: Collection[str] = ()
) -> tuple[str, tuple[str, ...]]:
    """The text with the names that fit, written as they are listed, and those names.

    `earlier` are the ones that this visitor has already said.
    """
    if _SPELLING.fullmatch(text):
        return _as_expected(heard, text, names.partners(earlier)), ()
    fits = list(_fits(heard, text, names.all, names.keys, RESEMBLANCE))
    # Whom they have come to see, or who is coming to see that host, is worth trying however it was misheard.
    found = {fit.name for fit in fits}
    partners = sorted(names.partners({*earlier, *(fit.name for fit in fits if fit.cost <= WITH_HOST)}) - found)
    fits += _fits(heard, text, partners, [_key(name) for name in partners], PARTNERS_RESEMBLANCE)
    fits.sort(key=lambda fit: (fit.cost, fit.start - fit.end))
    kept: list[_Fit] = []
    for fit in fits:
        if not any(fit.overlaps(one) for one in kept) and _is_believed(fit, fits, names, earlier):
            kept.append(fit)
    for fit in sorted(kept, key=lambda fit: -fit.start):
        text = text[: fit.start] + fit.name + text[fit.end :]
    return text, tuple(fit.name for fit in sorted(kept, key=lambda fit: fit.start))


def _as_expected(heard: Hypotheses, spelling: str, expected: Collection[str]) -> str:
    """Letters such as D and T are hard to tell apart, so those of an expected name win if they are nearly as likely."""

    def likelihood(letters: str) -> float:
        return max(heard.likelihood(mark.join(letters) + end, floor=-40.0) for mark in " -" for end in ("", "."))

    said = spelling.replace(" ", "")
    words = sorted({word for name in expected for word in fold(name).upper().split()})
    near = [word for word, *_ in process.extract(said, words, scorer=fuzz.ratio, score_cutoff=RESEMBLANCE, limit=2)]
    if not near or said in near:
        return spelling
    best = max(near, key=likelihood)
    return " ".join(best) if likelihood(best) > likelihood(said) - SPELT else spelling


def _is_believed(fit: _Fit, fits: list[_Fit], names: Names, earlier: Collection[str]) -> bool:
    beside = [one for one in fits if not one.overlaps(fit)]
    if fit.name in names.hosts:
        visitors = {*earlier, *(one.name for one in beside if one.cost <= WITH_HOST)}
        return fit.cost <= (EXPECTED_HOST if any((one, fit.name) in names.meetings for one in visitors) else HOST)
    hosts = {*earlier, *(one.name for one in beside)} & names.hosts

    def is_expected(visitor: str) -> bool:
        return any((visitor, host) in names.meetings for host in hosts)

    rivals = [one for one in fits if one.overlaps(fit) and one.name != fit.name and one.cost < fit.cost + _LEAD]
    if is_expected(fit.name):
        return fit.cost <= WITH_HOST and not any(is_expected(one.name) for one in rivals if _is_as_long(one, fit))
    # Someone who asks for another host is more likely a stranger with a name much like theirs.
    asks_for_another = any(one.name in names.hosts and one.cost <= HOST for one in beside)
    return fit.cost <= VISITOR and not asks_for_another and not any(_is_as_long(one, fit) for one in rivals)


def _is_as_long(rival: _Fit, fit: _Fit) -> bool:
    return rival.start <= fit.start and rival.end >= fit.end


def _fits(heard: Hypotheses, text: str, names: list[str], keys: list[str], resemblance: int) -> Iterator[_Fit]:
    spans = list(_spans(text))
    if not (spans and names):
        return
    likeness = process.cdist([_key(text[start:end]) for start, end in spans], keys, scorer=fuzz.ratio)
    places = np.argwhere(likeness >= resemblance)
    tried: list[_Fit] = []
    for span, listed in sorted(places.tolist(), key=lambda place: -likeness[*place]):
        (start, end), name = spans[span], names[listed]
        fit = _Fit(0.0, name, start, end)
        rivals = [one for one in tried if one.overlaps(fit)]
        if len(tried) == _MOST_TRIED:
            return
        if len(rivals) < _MOST_TRIED // 2 and sum(one.name == name for one in rivals) < 2:
            tried.append(fit)
            cost = 0.0 if likeness[span, listed] == 100 else _cost(heard, text, fit)
            # Ordinary words are replaced only by a name that fits them as well.
            is_ordinary = " " in (words := text[start:end]) and words[start == 0 :].islower() and not text.islower()
            if cost <= (VISITOR if is_ordinary else EXPECTED_HOST):
                yield _Fit(cost, name, start, end)


def _cost(heard: Hypotheses, text: str, fit: _Fit) -> float:
    own = heard.likelihood(text)
    ways = {text[: fit.start] + written + text[fit.end :] for written in (fit.name, anyascii(fit.name))}
    return own - max(heard.likelihood(way, floor=own - EXPECTED_HOST) for way in ways)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Each run of words that could be a name. A spelling is left as it is."""
    words = list(_WORD.finditer(text))
    for first in range(len(words)):
        for last in range(first, min(first + _MOST_WORDS, len(words))):
            span = words[first].start(), words[last].end()
            if len(re.findall(r"(?<![\w'])\w(?![\w'])", text[slice(*span)])) < 2:
                yield span


def _key(name: str) -> str:
    """The same for spellings that cannot be told apart by ear, such as Kalman and Calmann."""
    key = fold(name)
    for letters, sound in _SAME_SOUND:
        key = re.sub(letters, sound, key)
    return key.replace(" ", "")
