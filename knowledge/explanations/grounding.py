"""Which decision a clause is about, among those that were recorded and those that the tree could have taken.

The sentence model and the ontology's phrases rank them. Then each word has to be accounted for by the decision's
wording, by what the robot said or weighed with it, or by its people and things. One that is not is handed back.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from knowledge.explanations.events import SEE, Event
from knowledge.explanations.lexicon import NOT, WEAK, Cue, Lexicon, Term
from knowledge.explanations.people import is_called
from knowledge.explanations.vocabulary import DecisionWording, Wording
from knowledge.explanations.words import AGAIN, stem, stems

CUE, SAID, WORDING, CONTEXT = 1.0, 0.8, 0.55, 0.35
"""How far a word counts for a decision, by where it is found."""
LIGHT_WEIGHT, ASIDE_WEIGHT, LIKENESS_WEIGHT = 0.4, 0.15, 0.5
HAPPENED, SLIGHT = 0.12, 0.1
"""What a decision gains by having been taken, and loses by being minor."""
TIE, NEAR = 0.05, 0.35
"""Events within these of the best are as likely to be meant; and likely enough to rule out a denial."""
SPEAKING = frozenset(map(stem, ("say", "tell", "ask", "mention")))
_LEADING_UP = frozenset(map(stem, ("decide", "choose", "bother", "fail", "refuse", "make", "need", "start", "keep")))


@dataclass
class Reading:
    action: str
    score: float
    events: list[Event] = field(default_factory=list)
    """Those that fit equally well, oldest first. None, for a decision that was not taken."""
    stray: list[Term] = field(default_factory=list)
    """The words that it does not account for."""
    cue: Cue = frozenset()
    found: frozenset[str] = frozenset()
    """The stems that it does account for."""
    is_firm: bool = False
    """The clause names this very deed. Nothing less will do for a denial or a correction."""

    @property
    def takes_negation(self) -> bool:
        """As "why did you not understand me?" asks about an apology that was made."""
        return NOT in self.cue


@dataclass(frozen=True)
class Query:
    terms: Sequence[Term]
    likeness: dict[str, float]
    negated: bool = False
    hosts: Sequence[str] = ()
    asides: Sequence[Term] = ()
    order: Sequence[str] = ()
    """The stems of all of the clause's words."""

    @property
    def is_about_words(self) -> bool:
        return any(term.stems & SPEAKING for term in self.terms)

    def has_in_order(self, wanted: Sequence[str]) -> bool:
        rest = iter(self.order)
        return all(one in rest for one in wanted)


class Grounder:
    def __init__(self, words: Wording, lexicon: Lexicon) -> None:
        self._words, self._lexicon = words, lexicon

    def readings(self, query: Query, events: Iterable[Event], is_open: Callable[[Event], bool]) -> list[Reading]:
        """Best first. The context of an event counts only if it `is_open` to the asker."""
        groups: dict[tuple[object, ...], list[Event]] = {}
        terms = [*query.terms, *query.asides]
        for event in events:
            if event.action != SEE:
                context = event.context if is_open(event) else ""
                places = (SAID if x.occurs(event.words) else CONTEXT if x.occurs(context) else 0.0 for x in terms)
                fits = self._has_hosts(event, query.hosts) and self._has_thing(event, query.terms)
                groups.setdefault((event.action, fits, *places), []).append(event)
        # What was not done may still be asked about with a thing that something else was done with.
        latest = (group[-1].details for group in groups.values())
        things = frozenset().union(
            *(stems(details.get("offer", "") + " " + details.get("thing", "")) for details in latest)
        )
        elsewhere = (True, *(CONTEXT * bool(term.stems & things) for term in terms))
        untaken = self._words.decisions.keys() - {key[0] for key in groups}
        found = [self._reading(query, group[0].action, group, key[1:]) for key, group in groups.items()]
        found += [self._reading(query, action, [], elsewhere) for action in sorted(untaken)]
        return sorted(filter(None, found), key=lambda reading: -reading.score)

    def _has_hosts(self, event: Event, hosts: Sequence[str]) -> bool:
        """The event has to involve them, and not only belong to a visit of theirs."""
        if not hosts:
            return True
        wording = self._words.decision(event.action)
        involved = [event.text, *(event.visitor.hosts if event.visitor and "{host}" in wording.does else ())]
        return all(is_called(host.split(), involved) for host in hosts)

    def _has_thing(self, event: Event, terms: Sequence[Term]) -> bool:
        if "Handling" not in self._words.decision(event.action).classes:
            return True
        own = self._lexicon.own.get(event.action, frozenset())
        named = next((term for term in terms if not term.is_light and term.stems.isdisjoint(own)), None)
        return named is None or not named.stems.isdisjoint(stems(event.details.get("thing", "")))

    def _reading(self, query: Query, action: str, events: list[Event], key: Sequence[object]) -> Reading | None:
        fits, *places = key
        wording, lexicon = self._words.decision(action), self._lexicon
        given = frozenset({NOT} if query.negated else ()).union(*(term.stems for term in query.terms))
        given -= {"host"} if query.hosts and "{host}" not in wording.does else set()
        met = [one for one, order in lexicon.cues.get(action, ()) if one <= given and query.has_in_order(order)]
        met = [one for one in met if one != {"host"} or not query.hosts]
        met = [one for one in met if one - WEAK or len(one) > 1 or all(term.is_light for term in query.terms)]
        cued, own = frozenset().union(*met), lexicon.own.get(action, frozenset())
        levels, stray = [], []
        has_verb = any(term.is_verb for term in query.terms)
        first = next((term for term in query.terms if not (term.is_light or has_verb)), None)
        for term, place in zip(query.terms, places, strict=False):
            assert isinstance(place, float)
            level = max(CUE * bool(term.stems & cued), WORDING * bool(term.stems & own), place)
            if not level and term.stems & lexicon.related.get(action, frozenset()):
                level = CONTEXT
            if "Inability" in wording.classes and level == CONTEXT:
                level = 0.0
            if term.is_thing and events and not place and not _is_about(term, wording):
                level = 0.0
            # Having said "How can I help?" is not having helped.
            is_deed = term.is_verb or (
                term is first and level == CONTEXT and bool(events) and not (term.is_noun or term.is_thing)
            )
            if is_deed and not term.is_light and term.stems.isdisjoint(own if met else ()):
                level = 0.0
            levels.append(level)
            stray += [term] * (not (level or term.is_light))
        likeness = query.likeness.get(action, 0.0)
        anchored = any(level >= SAID and not x.is_light for level, x in zip(levels, query.terms, strict=True))
        if not (met or anchored):
            return None
        is_named = query.is_about_words or query.negated or any(x.is_verb and x.stems & cued for x in query.terms)
        if "Remark" in wording.classes and not events and not is_named:
            return None
        if not fits:
            stray.append(Term("", frozenset(), is_thing=True))
        weights = [LIGHT_WEIGHT if term.is_light else 1.0 for term in query.terms]
        score = sum(map(float.__mul__, levels, weights)) / (sum(weights) or 1) + LIKENESS_WEIGHT * likeness
        asides = [
            bool(place or term.stems & own) for term, place in zip(query.asides, places[len(levels) :], strict=True)
        ]
        score += ASIDE_WEIGHT * sum(asides) / (len(asides) or 1)
        # "Why didn't you call an ambulance?" is about the robot's own calls, and not about what it told others to do.
        score += NEAR * ("Inability" in wording.classes and bool(met) and not query.is_about_words)
        score -= 0.01 * (not events and not wording.in_tree)
        score += HAPPENED * bool(events) - SLIGHT * ("Minor" in wording.classes)
        found = frozenset().union(*(term.stems for term, level in zip(query.terms, levels, strict=True) if level))
        best = max(met, key=lambda one: (len(one), sorted(one)), default=frozenset())
        return Reading(
            action, score + SLIGHT * (NOT in best), events, stray, best, found, _is_firm(query, wording, met, own)
        )


def _is_firm(query: Query, wording: DecisionWording, met: Sequence[Cue], own: Cue) -> bool:
    """The robot's verb is the decision's, the phrase is a particular one, and a host who is named has a part in it."""
    named = frozenset().union(*met) | (stems(wording.does) & SPEAKING)
    named |= {"say", "tell"} if named & {"say", "tell"} or "Silent" not in wording.classes else set()
    verbs = [term for term in query.terms if term.is_verb and term.stems.isdisjoint(_LEADING_UP)]
    # In "why didn't you tell him you had called staff?", the deed is the telling.
    is_reported = query.is_about_words and query.order.count("you") > 1 and "Silent" in wording.classes
    return (
        any(one - WEAK or (len(one) > 1 and one.isdisjoint(("get", "go", "come"))) for one in met)
        and all(term.stems & (named if term.is_light else own) for term in verbs)
        and (not query.hosts or "{host}" in wording.does)
        and not is_reported
    )


def _is_about(term: Term, wording: DecisionWording) -> bool:
    """Whether the decision involves this thing whenever it is taken."""
    return not term.stems.isdisjoint(stems(f"{wording.does} {wording.reason} {wording.purpose}"))


def chosen(readings: Sequence[Reading]) -> list[Reading]:
    """The best and its equals. What happened is preferred to a denial, if it accounts for as much."""
    least = readings[0].score - (NEAR if readings[0].cue else 2 * NEAR)
    whole = [one for one in readings if not one.stray and one.score >= least]
    if not whole:
        return list(readings[:1])
    # The robot's words alone do not outweigh a phrase that names another decision.
    phrases = [one.cue for one in whole if len(one.cue) > 1]
    whole.sort(key=lambda one: not one.cue and any(not phrase <= one.found for phrase in phrases))
    needed = whole[0].cue - {NOT, *map(stem, AGAIN)}
    taken = [one for one in whole if one.events and (one is whole[0] or (one.cue and needed <= one.found))]
    pool = taken or [one for one in whole if not one.events]
    return [one for one in pool if one.score >= pool[0].score - TIE and one.takes_negation == pool[0].takes_negation]
