"""What a question gets back: facts and decisions as clauses, for staff or for one visitor."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from knowledge.explanations.vocabulary import Wording
from knowledge.gestures.ontology import Ontology
from knowledge.reasons.facts import Fact, Value
from knowledge.reasons.records import Change

Kind = Literal["why", "why_not", "what_if", "what", "how_sure", "what_next", "unknown"]
GESTURE = "gesture"
"""The name of the fact that holds what S1 called a movement."""
_PERFECT = {"I saw": "I had seen", "went": "had gone", "came": "had come"}
UNITS = {"m": "metres", "s": "seconds", "%": "percent", "min": "minutes", "m/s": "metres a second"}


@dataclass(frozen=True)
class Asker:
    """A visitor, who is answered aloud and only about their own visit."""

    person: int | None
    """None for a voice that belongs to nobody in view."""


@dataclass(frozen=True)
class Evidence:
    fact: Fact
    t: float

    def plain(self) -> dict[str, Value]:
        fact = self.fact
        figures = {"value": fact.value, "threshold": fact.threshold, "relation": fact.relation, "unit": fact.unit}
        return {"fact": fact.name, **figures, "person": fact.person, "t": round(self.t, 2)}


@dataclass(frozen=True)
class Counterfactual:
    """A counterfactual that a fork has borne out: with these changes at this tick, the action is taken or is not."""

    tick: int
    changes: tuple[Change, ...]
    action: str
    person: int | None
    taken: bool


@dataclass(frozen=True)
class Answer:
    kind: Kind
    text: str
    evidence: tuple[Evidence, ...] = ()
    claims: tuple[Counterfactual, ...] = ()
    further: tuple["Answer", ...] = ()
    """What each further "why?" gets."""


UNKNOWN = Answer(
    "unknown",
    "I don't know. You can ask why I did or didn't do something, what I saw, how sure I am, or what I'll do next.",
)
PRIVATE = "I can only talk about your own visit."
NO_FORK = "This was recorded with a different tree, so I cannot run it again to see what I would have done."


@dataclass(frozen=True)
class Voice:
    vocabulary: Wording
    gestures: Ontology
    asker: Asker | None = None

    def may_tell(self, person: int | None) -> bool:
        return self.asker is None or person in (None, self.asker.person)

    def fill(self, template: str, person: int | None, nobody: str = "anyone", **values: str) -> str:
        if self.asker and self.may_tell(person):
            words = {"they": "you", "them": "you", "their": "your", "were": "were"}
        else:
            name = nobody if person is None else f"person {person}"
            words = {"they": name, "them": name, "their": f"{name}'s", "were": "was"}
        return template.format(**words, **values)

    def action(self, name: str, form: str, person: int | None) -> str:
        nobody = "the visitor" if form in ("did", "doing") else "anyone"
        return self.fill(getattr(self.vocabulary.decisions[name], form), person, nobody)

    def gesture(self, label: object) -> str:
        return self.gestures[str(label)].name if label in self.gestures else str(label)

    def is_a(self, fact: Fact, kind: str) -> bool:
        names = fact.name, f"{fact.name}: {fact.value}"
        return any(kind in self.vocabulary.fact(name).classes for name in names)

    def accuses(self, fact: Fact) -> bool:
        return fact.name == GESTURE and fact.value in self.gestures and self.gestures[str(fact.value)].aggressive

    def clause(self, fact: Fact) -> str:
        """In the past tense, and true of the value whether or not the fact holds."""
        if fact.name == GESTURE:
            return self._seen(fact)
        if words := self.gestures.wording(fact):
            return words
        value, threshold = figures(fact)
        return self.fill(self._template(fact), fact.person, name=fact.name, value=value, threshold=threshold)

    def leading(self, facts: Sequence[Fact]) -> list[Fact]:
        """The three at most that an answer starts with. The last quality of a definition is its most particular."""
        telling = [fact for fact in facts if not self.is_a(fact, "Background")] or list(facts)
        return telling if len(telling) <= 3 else [*telling[:2], telling[-1]]

    def clauses(self, facts: Sequence[Fact]) -> str:
        clauses = [self.clause(fact) for fact in facts]
        if len(facts) > 1 and facts[0].name == GESTURE:
            return f"{clauses[0]}: {listed(clauses[1:])}"
        return listed(clauses)

    def supposing(self, facts: Iterable[Fact]) -> str:
        """The same clauses, to follow "if"."""
        text = listed([self.clause(fact).partition(", ")[0] for fact in facts])
        text = re.sub(
            r"\b(I saw|swung|went|came|stayed|reached|bent)\b",
            lambda verb: _PERFECT.get(verb[0], f"had {verb[0]}"),
            text,
        )
        return re.sub(r"\b(?:was|were)( not)?(?: only| still)?(?: being)?\b", r"had\1 been", text)

    def _seen(self, fact: Fact) -> str:
        if self.asker and self.accuses(fact):
            return "I saw a sudden movement, which I may have misread"
        seen = self.fill("I saw what looked like {name} from {them}", fact.person, name=self.gesture(fact.value))
        return seen if fact.holds else f"{seen}, not {self.gesture(fact.threshold)}"

    def _template(self, fact: Fact) -> str:
        wording = self.vocabulary.fact(fact.name)
        if fact.value is None:
            return wording.when_unknown or "I could not measure the {name}"
        if isinstance(fact.value, str):
            worded = self.vocabulary.fact(f"{fact.name}: {fact.value}").when_high
            return worded or wording.when_high or "the {name} was {value}"
        if isinstance(fact.value, bool):
            return (wording.when_high if fact.value else wording.when_low) or '"{name}" was {value}'
        if fact.relation in ("is", "is not"):
            return "the {name} was {value}"
        if fact.holds == (fact.relation == "at least"):
            return wording.when_high or "the {name} was {value}, reaching my threshold of {threshold}"
        return wording.when_low or "the {name} was {value}, within my threshold of {threshold}"


def figures(fact: Fact) -> tuple[str, str]:
    """The value and the threshold as they are spoken, with enough digits to tell them apart."""
    digits = 1 if fact.unit in UNITS else 2
    if isinstance(fact.value, float) and isinstance(fact.threshold, int | float):
        gap = abs(fact.value - fact.threshold)
        digits = next((more for more in range(digits, 4) if gap >= 10**-more), 4)
    return _amount(fact, fact.value, digits), _amount(fact, fact.threshold, 3)


def _amount(fact: Fact, value: Value, digits: int) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, int | float):
        return str(value)
    if fact.name == "confidence":
        return f"{min(round(100 * value, digits - 2), 99):g} percent"
    number, unit = round(value, digits), UNITS.get(fact.unit, fact.unit)
    if number == 1 and fact.unit in UNITS:
        unit = re.sub(r"s\b", "", unit, count=1)
    return f"{number:g} {unit}".strip()


def listed(items: Sequence[str], word: str = "and") -> str:
    *most, last = dict.fromkeys(items) or [""]
    if not most:
        return last
    return f"{', '.join(most)}{',' if ',' in most[-1] else ''} {word} {last}"


def sentences(*texts: str) -> str:
    """Joins those that are not empty. Where only one person is spoken of, they are named once and then are "they"."""
    text = " ".join(f"{text[:1].upper()}{text[1:]}." for text in texts if text)
    if len(names := set(re.findall(r"[Pp]erson (\d+)", text))) != 1:
        return text
    name = f"[Pp]erson {names.pop()}"
    *first, rest = re.split(f"({name})", text, maxsplit=1)
    verb = r"(?= (?:\w+ed|had|did|said|shook)\b)"
    for ending, pronoun in ((" was", "they were"), (verb, "they"), ("'s", "their"), ("", "them")):
        rest = re.sub(rf"{name}{ending}\b", pronoun, rest)
    return "".join(first) + re.sub(r"\. they", ". They", rest)
