"""Which recorded fact a clause of a what-if changes, and to what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from knowledge.explanations.forks import pushed
from knowledge.explanations.lexicon import NOT, WEAK, Lexicon, Term, cue
from knowledge.explanations.questions import NEGATIONS
from knowledge.explanations.times import NUMBERS
from knowledge.explanations.vocabulary import FactWording, Wording
from knowledge.explanations.words import LIGHT_STEMS, has_in_order, plain, stem, stems, without
from knowledge.reasons.facts import Fact

_METRES: dict[str, float] = {
    "m": 1,
    "metr": 1,
    "meter": 1,
    "cm": 0.01,
    "centimetr": 0.01,
    "centimet": 0.01,
    "yard": 0.9144,
}
_METRES |= dict.fromkeys(("feet", "foot", "ft"), 0.3048)
_SECONDS = {"s": 1.0, "second": 1.0, "minut": 60.0}
_SCALES = {"m": _METRES, "s": _SECONDS, "min": {unit: seconds / 60 for unit, seconds in _SECONDS.items()}}
_MORE = frozenset(["more", "higher", "larger", "bigger", "greater", "longer", "later", "high"])
_LESS = frozenset(["less", "lower", "smaller", "fewer", "shorter", "sooner", "low"])
_HANDY = frozenset(
    map(stem, (*_MORE, *_LESS, "limit", "threshold", "percent", "stand", "stay", "move", "degrees", "type"))
)
"""Words that any supposition may hold."""
_ANSWER = re.compile(
    r"\b((?:sa[iy]|answer|press|tap|typ|hit|click)\w*(?: just| (?:had )?been| was)?) (no|yes)\b|\b(no) (?=thank)"
)


def _spoken(text: str) -> str:
    """A yes or a no that someone gives is a word like any other, and negates nothing."""
    return _ANSWER.sub(lambda found: f"{found[1] or ''} {'yep' if found[2] == 'yes' else 'nope'} ", text)


@cache
def _cues(wording: FactWording) -> list[tuple[frozenset[str], bool | None, str]]:
    sides = (wording.high_words, True), (wording.low_words, False), ((wording.name, *wording.synonyms), None)
    found = (
        (cue(_spoken(phrase)), side, " ".join(map(stem, plain(phrase))))
        for phrases, side in sides
        for phrase in phrases
    )
    return [one for one in found if one[0] - {NOT}]


def _weight(met: frozenset[str]) -> float:
    return sum(0.5 if one in LIGHT_STEMS | {NOT} else 1 for one in met)


@cache
def _vocabulary(wording: FactWording) -> frozenset[str]:
    clauses = stems(f"{wording.when_high} {wording.when_low} {wording.plain_high} {wording.plain_low}")
    return clauses.union(_HANDY, _METRES, _SECONDS, *(found for found, _, _ in _cues(wording)))


@dataclass(frozen=True)
class Option:
    wording: FactWording
    high: bool | None
    """None where the clause names the fact and no side of it."""

    @property
    def fact(self) -> str:
        return self.wording.name.partition(": ")[0]

    @property
    def rule(self) -> str:
        return self.wording.if_low if self.high is False else self.wording.if_high


class Supposition:
    """One clause, with the facts that it could be about."""

    def __init__(self, words: Sequence[str], facts: Iterable[FactWording], lexicon: Lexicon) -> None:
        self._terms = [term for term in lexicon.terms(plain(_spoken(" ".join(words)))) if not term.word[0].isdigit()]
        # What follows "when" only says which moment is meant.
        self._words = plain(_spoken(re.split(r" (?:when|after|as soon as) ", " ".join(words))[0]))
        self._locating = {term.word for term in self._terms} - set(self._words)
        self._terms = [x for x in self._terms if x.is_thing or not (x.word in self._locating and lexicon.knows(x.word))]
        self._negations = sum(word in NEGATIONS for word in self._words)
        self.amount, self._unit = self._amount()
        given = frozenset({NOT} if self._negations else ()).union(
            *(term.stems for term in self._terms if term.word not in self._locating)
        )
        given |= {stem("distance")} if self._unit in _METRES and "reach" not in given else set()
        order = [*map(stem, self._words)]
        found = [
            (_weight(met) * (0.4 if side is None else 1), Option(wording, self._side(met, side)))
            for wording in facts
            for met, side, phrase in _cues(wording)
            if met <= given and (met - WEAK or without(order, phrase) is not None)
            if "Policy" not in wording.classes or has_in_order(order, phrase.split())
        ]
        found.sort(key=lambda one: -one[0])
        self.options = [option for weight, option in found if weight >= found[0][0] - 0.15]
        """Those that its longest phrases name."""
        self.lesser = [option for weight, option in found if weight >= 1]

    @property
    def is_quoting(self) -> bool:
        """Its amount is someone's words, as in "if he had answered five minutes"."""
        order = [*map(stem, self._words)]
        return any(
            one in ("say", "answer", "repli") and two in NUMBERS
            for one, two in zip(order, self._words[1:], strict=False)
        )

    def _side(self, met: frozenset[str], side: bool | None) -> bool | None:
        if side is None and not (_MORE | _LESS).isdisjoint(self._words):
            side = _LESS.isdisjoint(self._words)
        negated = (self._negations - (NOT in met)) % 2 == 1
        return False if side is None and negated else side if side is None else side != negated

    def _amount(self) -> tuple[float | None, str]:
        words = self._words
        for place, word in enumerate(words):
            unit = next((stem(one) for one in words[place + 1 :] if one not in ("a", "an", "of")), "")
            if word[0].isdigit() and ":" not in word:
                return float(word), unit
            if (word in NUMBERS or word in ("a", "an")) and unit in _METRES | _SECONDS:
                return NUMBERS.get(word, 1), unit
        return None, ""

    def stray(self, option: Option, known: str) -> list[Term]:
        """Its words that are neither this fact's nor among the `known` stems of what happened."""
        own = _vocabulary(option.wording)
        return [
            term
            for term in self._terms
            if not (
                term.is_light
                or (term.is_ordinary and (term.is_noun or term.word.endswith("ly")))
                or (term.occurs(known) and (not option.rule or term.is_thing or term.is_noun))
                or (term.stems & own and (option.rule or not term.is_thing))
            )
        ]

    def applied(self, option: Option, facts: Mapping[str, Fact], words: Wording) -> list[tuple[Fact, Fact]]:
        """The fact as it was and as it is supposed to be, and any that it displaces. Empty if it cannot be changed."""
        if (fact := facts.get(option.fact)) is None or (other := self._changed(option, fact, words)) is None:
            return []
        displaced = [facts[name] for name in option.wording.excludes if name in facts and other.value is True]
        return [(fact, other), *((one, replace(one, value=False)) for one in displaced if one.value)]

    def _changed(self, option: Option, fact: Fact, words: Wording) -> Fact | None:
        high = option.high is not False
        if value := option.wording.name.partition(": ")[2]:
            if option.wording.excludes and f"{fact.name}: {fact.value}" not in option.wording.excludes:
                return None
            if high or fact.value != value:
                return replace(fact, value=value if high else fact.value)
            others = [one for one in (fact.threshold, *words.values(fact.name)) if one != value]
            return replace(fact, value=others[0]) if others else None
        if isinstance(fact.threshold, bool):
            return replace(fact, value=high)
        if not isinstance(fact.threshold, int | float):
            return None
        is_of_limit = any("threshold" in term.stems for term in self._terms)
        if (amount := self.amount) is None:
            other = None if option.high is None else pushed(fact, higher=high)
            return replace(fact, threshold=other.value) if other and is_of_limit else other
        if self._unit in _METRES | _SECONDS:
            if self._unit not in _SCALES.get(fact.unit, {}):
                return None
            amount *= _SCALES[fact.unit][self._unit]
        amount = amount / 100 if fact.name == "confidence" and amount > 1 else amount
        if is_of_limit:
            return replace(fact, threshold=amount)
        relative = any(word.endswith("er") and stem(word) not in _METRES for word in self._words)
        if relative and option.high is not None and "than" not in self._words and isinstance(fact.value, int | float):
            amount = max(0.0, round(fact.value + (amount if high else -amount), 2))
        return replace(fact, value=amount)
