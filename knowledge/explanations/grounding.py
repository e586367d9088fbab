"""Which decision a clause is about, among those that were recorded and those that the tree could have taken.

The sentence model and the ontology's phrases rank them. Then each word has to be accounted for by the decision's
wording, by what the robot said or weighed with it, or by its people and things. One that is not is handed back.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from knowledge.explanations.events import SEE, Event
from knowledge.explanations.lexicon import NOT, WEAK, Cue, Lexicon, Term
from knowledge.explanations.people import is_called
from knowledge.explanations.vocabulary import DecisionWording, Wording
from knowledge.explanations.words import AGAIN, ORDINARY_STEMS, has_in_order, stem, stems

CUE, SAID, WORDING, CONTEXT = 1.0, 0.8, 0.55, 0.35
"""How far a word counts for a decision, by where it is found."""
LIGHT_WEIGHT, ASIDE_WEIGHT, LIKENESS_WEIGHT = 0.4, 0.2, 0.5
HAPPENED, SLIGHT = 0.12, 0.1
"""What a decision gains by having been taken, and loses by being minor."""
TIE, NEAR = 0.05, 0.35
"""Events within these of the best are as likely to be meant; and likely enough to rule out a denial."""
CLOSE = 0.8
"""The cosine from which the sentence model can be trusted on a phrase."""
SPEAKING = frozenset(map(stem, ("say", "tell", "ask", "mention")))
_VOICING = SPEAKING | frozenset(map(stem, ("greet", "answer", "read", "put", "give", "advice", "announce")))
_LEADING_UP = frozenset(
    map(stem, ("decide", "choose", "bother", "fail", "refuse", "make", "need", "want", "let", "start", "keep"))
)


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
    classes: frozenset[str] = frozenset()
    is_bare_thing: bool = False
    """The clause is no more than a thing, as in "why the car park?", and so asks about a time when that came up."""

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
    told: frozenset[str] = frozenset()
    """Whom the robot's words may have been for, of "visitor", "host" and "staff". Empty if the clause does not say."""

    @property
    def negated_deed(self) -> bool:
        return NOT in takewhile(lambda word: word not in SPEAKING, self.order)

    @property
    def is_bare_thing(self) -> bool:
        return not self.negated and all(term.is_thing for term in self.terms)

    @property
    def is_about_words(self) -> bool:
        return any(term.stems & SPEAKING for term in self.terms)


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
        named = next((term for term in terms if term.is_needed and term.stems.isdisjoint(own)), None)
        return named is None or not named.stems.isdisjoint(stems(event.details.get("thing", "")))

    def _reading(self, query: Query, action: str, events: list[Event], key: Sequence[object]) -> Reading | None:
        fits, *places = key
        wording, lexicon = self._words.decision(action), self._lexicon
        given = frozenset({NOT} if query.negated else ()).union(*(term.stems for term in query.terms))
        given -= {"host"} if query.hosts and "{host}" not in wording.does else set()
        met = [one for one, order in lexicon.cues.get(action, ()) if one <= given and has_in_order(query.order, order)]
        met = [one for one in met if events or NOT not in one or one - WEAK]
        met = [one for one in met if one != {"host"} or not query.hosts]
        needed = (term for term in query.terms if term.is_needed)
        is_sole = sum(not term.is_thing for term in query.terms) == 1
        weak = WEAK.difference(*(term.stems for term in needed if not term.is_verb or is_sole))
        met = [one for one in met if one - weak or len(one) > 1 or all(term.is_light for term in query.terms)]
        if "Inability" in wording.classes and (verbs := [term for term in query.terms if term.is_verb]):
            # In "why did you ask who came with me?", the coming is not the robot's.
            met = [one for one in met if one - WEAK or any(one & term.stems for term in verbs)]
        own = lexicon.own.get(action, frozenset())
        if "Directed" in wording.classes and ("Silent" in wording.classes) != query.is_about_words:
            # Which deed it was is in the event, and not in the wording.
            named = [term.stems for term, place in zip(query.terms, places, strict=False) if place == SAID]
            met, own = met + [frozenset().union(*named)] * bool(named), own.union(*named)
        cued = frozenset().union(*met)
        levels, stray = [], []
        has_verb = any(term.is_verb for term in query.terms)
        first = next((term for term in query.terms if term.is_needed and not has_verb), None)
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
            if "Manner" in wording.classes and met and (place or term.stems & _VOICING):
                level = max(level, CONTEXT)
            levels.append(level)
            # What it never does, it does with nothing.
            is_moot = (
                "Inability" in wording.classes
                and term.is_thing
                and any(x.is_verb and x.stems & cued for x in query.terms)
            )
            stray += [term] * (term.is_needed and not (level or is_moot))
        likeness = query.likeness.get(action, 0.0)
        # What an alert went on to say is the robot's own words too.
        least = CONTEXT if events and "Alerting" in wording.classes and query.is_about_words else SAID
        anchored = any(level >= least and x.is_needed for level, x in zip(levels, query.terms, strict=True))
        if not (met or anchored):
            return None
        is_named = query.is_about_words or query.negated or any(x.is_verb and x.stems & cued for x in query.terms)
        if "Remark" in wording.classes and not events and not is_named:
            return None
        # A decision to tell staff nothing has no addressee.
        is_withholding = query.told == {"staff"} and any(NOT in one for one in met)
        is_misaddressed = not (is_withholding or _speaks_as_asked(query, wording, events))
        # To have named a thing is not to have done what the question says with it.
        unplaced = [term for term, level in zip(query.terms, levels, strict=True) if not level]
        is_by_things_alone = not (met or query.is_about_words) and any(term.stems & lexicon.deeds for term in unplaced)
        if not fits or is_misaddressed or is_by_things_alone:
            stray.append(Term("", frozenset(), is_thing=True))
        weights = [1.0 if term.is_needed else LIGHT_WEIGHT for term in query.terms]
        score = sum(map(float.__mul__, levels, weights)) / (sum(weights) or 1) + LIKENESS_WEIGHT * likeness
        asides = [
            bool(place or term.stems & own) for term, place in zip(query.asides, places[len(levels) :], strict=True)
        ]
        score += ASIDE_WEIGHT * sum(asides) / (len(asides) or 1)
        # "Why didn't you call an ambulance?" is about the robot's own calls, and not about what it told others to do.
        is_overriding = "Inability" in wording.classes or ("Manner" in wording.classes and bool(events))
        score += NEAR * (is_overriding and bool(met) and not query.is_about_words)
        score -= 2 * NEAR * is_misaddressed + 0.01 * (not events and not wording.in_tree)
        score += HAPPENED * bool(events) - SLIGHT * ("Minor" in wording.classes)
        found = frozenset().union(*(term.stems for term, level in zip(query.terms, levels, strict=True) if level))
        best = max(met, key=lambda one: (len(one), sorted(one)), default=frozenset())
        is_firm = _is_firm(query, wording, met, own) or "Inability" in wording.classes
        score += SLIGHT * (NOT in best) * (1 + bool(events))
        return Reading(action, score, events, stray, best, found, is_firm, wording.classes, query.is_bare_thing)


def _speaks_as_asked(query: Query, wording: DecisionWording, events: Sequence[Event]) -> bool:
    """What the robot told someone to do is not what it did itself, and to tell one person is not to tell another."""
    if query.told and wording.addressee not in query.told and "Manner" not in wording.classes:
        return False
    verb = next((stem(term.word) for term in query.terms if term.is_verb), "")
    if verb not in ("say", "tell", "ask") or query.negated_deed or wording.addressee != "visitor":
        return True
    if not wording.classes.isdisjoint(("Inability", "Manner")):
        return False
    if any(pair[0] == "ask" and pair[1] in ("who", "what", "where") for pair in pairwise(query.order)) or any(
        has_in_order(query.order, ("ask", word)) for word in ("if", "whether")
    ):
        return "ask" in wording.does.split() or any("?" in event.text for event in events)
    if verb == "ask" and re.search(r"\bask (me|them|him|her) to\b", " ".join(query.order)):
        is_request = any("?" in event.text or "please" in event.text.lower() for event in events)
        return is_request or bool(stems(wording.does) & SPEAKING)
    return "Silent" not in wording.classes or any(event.text for event in events)


def _is_firm(query: Query, wording: DecisionWording, met: Sequence[Cue], own: Cue) -> bool:
    """The robot's verb is the decision's, the phrase is a particular one, and a host who is named has a part in it."""
    named = frozenset().union(*met) | (stems(wording.does) & SPEAKING)
    named |= {"say", "tell"} if named & {"say", "tell"} or "Silent" not in wording.classes else set()
    verbs = [term for term in query.terms if term.is_verb and term.stems.isdisjoint(_LEADING_UP)]
    # In "why didn't you tell him you had called staff?", the deed is the telling.
    is_reported = query.is_about_words and query.order.count("you") > 1 and "Silent" in wording.classes
    sure = frozenset({NOT}).union(*(term.stems for term in query.terms if not term.is_guessed))
    # "Finish" alone does not name "finish the arrangement".
    deed = stems(wording.does) - WEAK - ORDINARY_STEMS
    is_partial = len(deed) > 1 and sum(term.is_needed for term in query.terms) == 1 and named - WEAK < deed
    is_partial &= all(len(one) == 1 for one in met) and wording.does.split()[0] in named
    return (
        any(one - WEAK or (len(one) > 1 and one.isdisjoint(("get", "go", "come"))) for one in met)
        and all(term.stems & (named if term.is_light else own) for term in verbs)
        and (not query.hosts or "{host}" in wording.does)
        and (any(one <= sure for one in met) or query.likeness.get(wording.name, 0) >= CLOSE)
        and not (is_reported or is_partial or query.is_bare_thing)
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
    # "Why didn't you help me?" is about being asked to wait only if that happened.
    if any(one.events or "Remark" not in one.classes for one in whole if not one.takes_negation):
        whole = [one for one in whole if one.events or not one.takes_negation]
    # The robot's words alone do not outweigh a phrase that names another decision.
    phrases = [one.cue for one in whole if len(one.cue) > 1]
    whole.sort(key=lambda one: not one.cue and any(not phrase <= one.found for phrase in phrases))
    if whole[0].is_bare_thing and not whole[0].events:
        whole = [one for one in whole if one.events] or whole
    if "Inability" in whole[0].classes:
        # To have told people to set off the fire alarm is not to have set it off.
        return whole[:1]
    needed = whole[0].cue - {NOT, *map(stem, AGAIN), "make", "get"}

    def will_do(one: Reading) -> bool:
        """People do not tell one kind of standstill from another."""
        return one is whole[0] or bool(one.cue and (needed <= one.found or "Halting" in one.classes & whole[0].classes))

    taken = [one for one in whole if one.events and will_do(one)]
    pool = taken or [one for one in whole if not one.events]
    return [one for one in pool if one.score >= pool[0].score - TIE and one.takes_negation == pool[0].takes_negation]
