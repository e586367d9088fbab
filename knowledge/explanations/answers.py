"""What a question gets back: facts and decisions as clauses, for staff or for one visitor."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from knowledge.explanations.events import Event
from knowledge.explanations.vocabulary import Wording
from knowledge.gestures.ontology import Ontology
from knowledge.reasons.facts import Fact, Value
from knowledge.reasons.records import Change

Kind = Literal["why", "why_not", "what_if", "what", "how_sure", "what_next", "unknown"]
GESTURE = "gesture"
"""The name of the fact that holds what S1 called a movement."""
TYPED = 0
"""Stands for a visitor at the kiosk, who has no number."""
_BLANKS = {"thing": "thing", "offer": "something", "room": "a room", "time": "another time", "topic": ""}
_BLANKS |= {"goal": "as I was shown", "words": "that", "language": "another language", "names": "a name on my lists"}
_BLANKS |= {"silence": "I had no voice for them", "given": "the name that I was given"}
"""For a decision whose particulars are not known, as when it was not taken."""
_PARTICIPLES = {"saw": "seen", "went": "gone", "came": "come", "shook": "shaken", "did": "done", "knew": "known"}
_PARTICIPLES |= {"took": "taken", "spoke": "spoken", "gave": "given", "was": "been", "were": "been"}
_VERB = re.compile(
    rf"\b(had|could|said|swung|bent|kept|\w\w+(?<!e)ed|{'|'.join(_PARTICIPLES)})\b( not)?( only| still| being)?"
)
_PERSON = re.compile(r"<(they|them|their) (\d+)>( was\b)?")
_SUBJECT = re.compile(r"(you|I|<they \d+>)( was| were| had not| had)? ")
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
    ticks: int = 1


@dataclass(frozen=True)
class Answer:
    kind: Kind
    text: str
    evidence: tuple[Evidence, ...] = ()
    claims: tuple[Counterfactual, ...] = ()
    further: tuple["Answer", ...] = ()
    """What each further "why?" gets."""
    event: Event | None = None
    """What it explains."""
    follow_ups: tuple[str, ...] = ()
    """Questions that are likely to come next."""
    unmatched: bool = False
    """Nothing on record fitted the question."""
    denies: bool = False
    """It was understood, and names a deed that is not on record."""


UNKNOWN = Answer(
    "unknown",
    "I don't know. You can ask why I did or didn't do something, what I saw, how sure I am, or what I'll do next.",
    unmatched=True,
)
PRIVATE = "I can only talk about your own visit."
NO_FORK = "This was recorded with a different tree, so I cannot run it again to see what I would have done."


@dataclass(frozen=True)
class Voice:
    vocabulary: Wording
    gestures: Ontology
    asker: Asker | None = None
    subject: int | None = None
    """Whom a clause means by "they" if its fact names nobody."""
    details: Mapping[str, str] = field(default_factory=dict)

    def may_tell(self, person: int | None) -> bool:
        return self.asker is None or person in (None, self.asker.person)

    def fill(self, template: str, person: int | None, nobody: str = "the visitor", **values: str) -> str:
        """Someone other than the asker is left as a mark, which `sentences` turns into words."""
        if self.asker and self.may_tell(person):
            words = {"they": "you", "them": "you", "their": "your", "were": "were", "host": "your host"}
        else:
            person = self.subject if person is None else person
            words = {"they": nobody, "them": nobody, "their": f"{nobody}'s"}
            words = words if person is None else {form: f"<{form} {person}>" for form in words}
            words |= {"were": "was", "host": "the host"}
        # Aloud, a visitor's words are not repeated.
        unspoken = {"given": "what you gave me"} if self.asker else {}
        return template.format(**{**_BLANKS, **words, **self.details, **unspoken, **values})

    def action(self, name: str, form: str, person: int | None = None, *, denied: bool = False) -> str:
        nobody = "the visitor" if form in ("did", "doing", "done") and not denied else "anyone"
        offer = self.details.get("offer", "something" if form in ("did", "done") else "anything")
        return self.fill(getattr(self.vocabulary.decision(name), form), person, nobody, offer=offer)

    def gesture(self, label: object) -> str:
        return self.gestures[str(label)].name if label in self.gestures else str(label)

    def is_a(self, fact: Fact, kind: str) -> bool:
        names = fact.name, f"{fact.name}: {fact.value}"
        return any(kind in self.vocabulary.fact(name).classes for name in names)

    def accuses(self, fact: Fact) -> bool:
        return fact.name == GESTURE and fact.value in self.gestures and self.gestures[str(fact.value)].aggressive

    def clause(self, fact: Fact, *, exact: bool = False) -> str:
        """In the past tense, and true of the value whether or not the fact holds. With `exact`, it has the figures."""
        if fact.name == GESTURE:
            return self._seen(fact)
        if words := self.gestures.wording(fact):
            return words
        value, threshold = figures(fact)
        if self.asker and is_a_chance(fact):
            value, threshold = sureness(fact), "what I need"
        template = self._template(fact, exact=exact and not (self.asker and is_a_chance(fact)))
        return self.fill(template, fact.person, name=fact.name, value=value, threshold=threshold)

    def telling(self, facts: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in facts if not self.is_a(fact, "Background")]

    def leading(self, facts: Sequence[Fact]) -> list[Fact]:
        """The three at most that an answer starts with. The last quality of a definition is its most particular."""
        telling = self.telling(facts) or list(facts)
        return telling if len(telling) <= 3 else [*telling[:2], telling[-1]]

    def clauses(self, facts: Sequence[Fact], *, exact: bool = False) -> str:
        clauses = [self.clause(fact, exact=exact) for fact in facts]
        if len(facts) > 1 and facts[0].name == GESTURE:
            return f"{clauses[0]}: {listed(clauses[1:])}"
        return listed(_elided(clauses))

    def supposing(self, facts: Iterable[Fact], *, exact: bool = False) -> str:
        """The same clauses, to follow "if"."""
        clauses = (self.clause(fact, exact=exact or fact.unit == "m").partition(", ")[0] for fact in facts)
        return listed(_elided([_perfect(clause) for clause in clauses]))

    def _seen(self, fact: Fact) -> str:
        if self.asker and self.accuses(fact):
            return "I saw a sudden movement, which I may have misread"
        seen = self.fill("I saw what looked like {name} from {them}", fact.person, name=self.gesture(fact.value))
        return seen if fact.holds else f"{seen}, not {self.gesture(fact.threshold)}"

    def _template(self, fact: Fact, *, exact: bool) -> str:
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
            plainly, fully, side = wording.plain_high, wording.when_high, "reaching"
        else:
            plainly, fully, side = wording.plain_low, wording.when_low, "within"
        return (not exact and plainly) or fully or f"the {{name}} was {{value}}, {side} my threshold of {{threshold}}"


def _perfect(clause: str) -> str:
    def had(found: re.Match[str]) -> str:
        verb, negation = found[1], found[2] or ""
        if verb == "had":
            return found[0]
        return f"had{negation} {'been able to' if verb == 'could' else _PARTICIPLES.get(verb, verb)}"

    return _VERB.sub(had, clause, 1).replace("had not done ", "had failed to ")


def _elided(clauses: Sequence[str]) -> list[str]:
    """As in "you smiled and leaned in"."""
    found, last = [], None
    for clause in dict.fromkeys(clauses):
        opening = _SUBJECT.match(clause)
        if opening and last and opening[1] == last[1] and "," not in last.string:
            clause = clause[
                opening.end() if opening[0] == last[0] and "had" not in opening[0] else opening.end(1) + 1 :
            ]
        found.append(clause)
        last = opening
    return found


def is_a_chance(fact: Fact) -> bool:
    return fact.name == "confidence" or (fact.unit == "%" and fact.name != "battery")


def sureness(fact: Fact) -> str:
    """A chance in everyday words, to go before "sure"."""
    share = float(fact.value or 0) / (100 if fact.unit == "%" else 1)
    return "very" if share >= 0.9 else "fairly" if share >= 0.7 else "not very"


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
    if fact.unit == "min" and value < 1:
        return f"{round(60 * value)} seconds"
    number, unit = round(value, digits), UNITS.get(fact.unit, fact.unit)
    if number == 1 and fact.unit in UNITS:
        unit = re.sub(r"s\b", "", unit, count=1)
    return f"{number:g} {unit}".strip()


def listed(items: Sequence[str], word: str = "and") -> str:
    *most, last = dict.fromkeys(items) or [""]
    if not most:
        return last
    return f"{', '.join(most)}{',' if ',' in most[-1] or ' and ' in most[-1] else ''} {word} {last}"


def sentences(*texts: str) -> str:
    """Joins those that are not empty. Where only one person is spoken of, they are named once and then are "they"."""
    text = " ".join(
        text if text[-1] in ".?" or text.endswith(('."', '?"', '!"')) else f"{text}." for text in texts if text
    )
    marks = list(_PERSON.finditer(text))
    alone = len({mark[2] for mark in marks}) == 1

    def words(mark: re.Match[str]) -> str:
        if alone and mark.start() > marks[0].start():
            return mark[1] + " were" * bool(mark[3])
        return f"person {mark[2]}" + "'s" * (mark[1] == "their") + (mark[3] or "")

    text = _PERSON.sub(words, text)
    return re.sub(r"(?:^|(?<=[.?] ))[a-z]", lambda letter: letter[0].upper(), text)
