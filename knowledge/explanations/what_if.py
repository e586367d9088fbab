"""What comes of the changes that an asker names: shown by a fork, or else stated as one of the ontology's rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from knowledge.explanations import movements
from knowledge.explanations.answers import NO_FORK, Answer, Counterfactual, figures, listed, sentences
from knowledge.explanations.case import Case
from knowledge.explanations.events import Event, ForkError
from knowledge.explanations.forks import change_to, takes, undoing
from knowledge.explanations.questions import Clause
from knowledge.explanations.suppositions import Option, Supposition
from knowledge.explanations.words import stems
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change, Decision, Trace

ONWARD_TICKS = 4
"""An answer is noted in one tick, and acted on in the next few."""
UNTOLD = "I can't tell what"
Pairs = list[tuple[Fact, Fact]]


@dataclass(frozen=True)
class Part:
    clause: Clause
    supposition: Supposition


@dataclass(frozen=True)
class Query:
    parts: Sequence[Part]
    events: Sequence[Event]
    """Those whose grounds may be meant, oldest first."""
    case_of: Callable[[Event], Case]
    known: str
    """The stems of all that those events involved."""
    gesture_words: str
    named: Sequence[str] = ()
    """The decisions whose fate is asked about."""
    about_gesture: bool = False
    outcome: frozenset[str] = frozenset()
    """The stems by which those decisions go."""

    def is_settled_by(self, option: Option) -> bool:
        """Whether its rule speaks of what is asked about."""
        bears = not set(self.named).isdisjoint(option.wording.bears_on)
        is_arising = any(event.action in option.wording.bears_on for event in self.events)
        if "Circumstance" in option.wording.classes and option.wording.bears_on and not (self.outcome or is_arising):
            return False
        return bears or not self.outcome or not self.outcome.isdisjoint(stems(option.rule))


def answer(case: Case, query: Query) -> Answer:
    """No clause is dropped: each is tried, answered by a rule, or named as one that cannot be varied."""
    rules = {part: rule for part in query.parts if (rule := _rule(part, _foremost(part, query), query))}
    left = [part for part in query.parts if part not in rules]
    told: list[Answer] = []
    while left and (found := _tried(case, query, left)):
        if not found[0].claims and UNTOLD in found[0].text and all(_lesser_rule(one, query) for one in found[1]):
            rules |= {part: _lesser_rule(part, query) for part in found[1]}
        else:
            told.append(found[0])
        left = [part for part in left if part not in found[1]]
        if event := found[0].event:
            query = replace(query, events=[one for one in query.events if one.visitor in (event.visitor, None)])
    rules |= {part: rule for part in left if (rule := _lesser_rule(part, query))}
    left = [part for part in left if part not in rules]
    texts = [*(one.text for one in told), *dict.fromkeys(rules.values())]
    if left:
        unvaried = listed([f'"{part.clause}"' for part in left], "or")
        # Aloud, a visitor's words are not repeated.
        unvaried = ("all of that" if texts else "that") if case.voice.asker else unvaried
        texts = [f"I can't tell, because I cannot vary {unvaried} in my record", *texts]
        texts[1:2] = [
            f"taking the rest alone, {text if text.startswith('I ') else text[0].lower() + text[1:]}"
            for text in texts[1:2]
        ]
    elif len(told) > 1:
        texts = ["those bear on different moments, so I can only try them one at a time", *texts]
    evidence, claims = (item for one in told for item in one.evidence), (claim for one in told for claim in one.claims)
    event = next((one.event for one in told), None)
    return Answer("what_if", sentences(*texts), (*evidence,), (*claims,), event=event, unmatched=not (told or rules))


def _foremost(part: Part, query: Query) -> Sequence[Option]:
    """Of the facts that a clause names equally well, one that only a rule speaks of, or else the first."""
    options = [one for one in part.supposition.options if not one.rule or query.is_settled_by(one)]
    return [one for one in options if "Circumstance" in one.wording.classes] or options[:1]


def _lesser_rule(part: Part, query: Query) -> str:
    return _rule(part, part.supposition.lesser, query)


def _is_idle(pairs: Pairs, part: Part) -> bool:
    """In "if the stop had lasted longer", no fact that is only true or false can show the change."""
    return all(isinstance(fact.value, bool) for fact, _ in pairs) and part.clause.words[-1] in ("longer", "shorter")


def _rule(part: Part, options: Sequence[Option], query: Query) -> str:
    """No rule speaks of an amount."""
    if part.supposition.amount is not None and not part.supposition.is_quoting:
        return ""
    bearing = (one for one in options if one.rule and query.is_settled_by(one))
    return next((one.rule for one in bearing if not part.supposition.stray(one, query.known)), "")


def _resolved(case: Case, parts: Sequence[Part], facts: Mapping[str, Fact], known: str) -> dict[Part, Pairs]:
    found: dict[Part, Pairs] = {}
    for part in parts:
        fitting = (one for one in part.supposition.options if not part.supposition.stray(one, known))
        if pairs := next(
            filter(None, (part.supposition.applied(one, facts, case.voice.vocabulary) for one in fitting)), None
        ):
            found |= {} if _is_idle(pairs, part) else {part: pairs}
    return found


def _tried(case: Case, query: Query, parts: Sequence[Part]) -> tuple[Answer, list[Part]] | None:
    """The moment at which most of the changes bear, and what would have come of them there."""
    seen = movements.meant(case, None, aggression=True)
    measured = _resolved(case, parts, _by_name(movements.measured(case, seen[1])), query.gesture_words) if seen else {}
    if case.voice.asker and seen and case.voice.accuses(movements.label_of(seen[1])) and not query.about_gesture:
        measured = {}
    best = max(_weighed(query, parts), key=lambda found: found[0], default=None)
    if seen and measured and len(measured) >= len(best[2] if best else ()):
        pairs = _pairs(measured)
        verdict = movements.refitted(case, seen[1], [other for _, other in pairs])
        told = Answer("what_if", _if(case, pairs, verdict), case.evidence((fact for fact, _ in pairs), seen[0]))
        if best and best[2].keys() == measured.keys() and "I would" in (sequel := _about_event(query, *best[1:])).text:
            outcome = sequel.text[sequel.text.index("I would") :]
            told = replace(told, text=f"{told.text} {outcome}", claims=sequel.claims, event=sequel.event)
        return told, list(measured)
    if best:
        return _about_event(query, *best[1:]), list(best[2])
    for trace in () if case.elsewhere else _settings(case, query):
        facts = _by_name([fact for check in trace.checks for fact in check.facts if case.concerns(fact.person)])
        if found := _resolved(case, parts, facts, ""):
            return _about_tick(case, trace, _pairs(found)), list(found)
    return None


def _weighed(query: Query, parts: Sequence[Part]) -> Iterator[tuple[tuple[float, ...], Event, dict[Part, Pairs]]]:
    """Each event whose grounds the clauses change. Of one visit's the first ranks highest, since the rest followed."""
    wanted = {option.fact for part in parts for option in part.supposition.options}
    for event in query.events if wanted else ():
        case = query.case_of(event)
        if not (taken := case.taken(event)) or (case.voice.asker and _is_unspoken(case, event, query)):
            continue
        grounds = _by_name(case.grounds(taken[1]))
        facts = {**_unseen(case, taken[1]), **grounds}
        if found := _resolved(case, parts, facts, event.words + event.context):
            pairs = _pairs(found)
            changes = any(fact != other for fact, other in pairs)
            arrival = event.visitor.since if event.visitor else event.when
            weighed = sum(fact.name in grounds for fact, _ in pairs)
            is_major = not case.is_a(event.action, "Minor") or not event.text
            yield (
                (len(found), changes, event.action in query.named, arrival, is_major, weighed, -event.when),
                event,
                found,
            )


def _is_unspoken(case: Case, event: Event, query: Query) -> bool:
    return case.is_a(event.action, "Discreet") and event.action not in query.named


def _unseen(case: Case, decision: Decision) -> dict[str, Fact]:
    """The facts that the decision would have weighed, had they occurred."""
    bearing = (one.name for one in case.voice.vocabulary.facts.values() if decision.action in one.bears_on)
    bearing = (name for name in bearing if "Circumstance" not in case.voice.vocabulary.fact(name).classes)
    parts = (name.partition(": ") for name in bearing)
    return {
        name: Fact(name, "" if value else False, "is", value or True, person=decision.person)
        for name, _, value in parts
    }


def _by_name(facts: Sequence[Fact]) -> dict[str, Fact]:
    return {fact.name: fact for fact in reversed(facts)}


def _pairs(found: Mapping[Part, Pairs]) -> Pairs:
    return list({fact.name: (fact, other) for pairs in found.values() for fact, other in pairs}.values())


def _changes(pairs: Pairs) -> tuple[Change, ...]:
    return tuple(
        change_to(other) if other.threshold == fact.threshold else Change(fact.name, other.threshold, "threshold")
        for fact, other in pairs
    )


def _about_event(query: Query, event: Event, found: Mapping[Part, Pairs]) -> Answer:
    case, pairs = query.case_of(event), _pairs(found)
    taken, voice = case.taken(event), case.voice
    assert taken
    trace, decision = taken
    evidence = case.evidence((fact for fact, _ in pairs if fact in case.grounds(decision)), trace)
    try:
        if case.is_a(decision.action, "Minor") and decision.action not in query.named:
            return replace(_about_tick(case, trace, pairs), event=event)
        claim = undoing(case, decision, _changes(pairs))
    except ForkError:
        # The record shows what becomes of these comparisons, but not what else the tree would have done.
        verb = "still" if all(other.holds for _, other in pairs) else "not"
        told = _if(case, pairs, f"that reason to {voice.action(decision.action, 'does')} would {verb} have held")
        return Answer("what_if", f"{told} {NO_FORK}", evidence, event=event)
    if claim is None:
        return Answer("what_if", f"{UNTOLD} I would have done then.", evidence, event=event)
    done, claims = voice.action(decision.action, "done", decision.person), [claim]
    outcome = f"I would still have {done}" if claim.taken else f"I would not have {done} then"
    if not claim.taken and claim.tick == trace.tick:
        gained, lost = (_differences(case, trace, claim.changes, 1, taken=taken) for taken in (True, False))
        claims += [one for one in lost if case.is_a(one.action, "Alerting") and one.action != decision.action]
        outcome = f"I would not have {listed([done, *filter(None, [_deeds(case, claims[1:])])], 'or')} then"
        outcome += f", and would have {_deeds(case, gained)}" * bool(gained)
        claims += gained
    return Answer("what_if", _if(case, pairs, outcome), evidence, tuple(claims), event=event)


def _differences(
    case: Case, trace: Trace, changes: Sequence[Change], ticks: int, *, taken: bool
) -> list[Counterfactual]:
    """The decisions that the changes would have brought about or, without `taken`, prevented."""
    real, forked = (case.what_if(trace, given, ticks) for given in ((), changes))
    more, less = (forked, real) if taken else (real, forked)
    return [
        Counterfactual(trace.tick, tuple(changes), one.action, one.person, taken, ticks)
        for one in more.decisions
        if not takes(case, less, one.action, one.person)
        and case.concerns(one.person)
        and case.may_volunteer(one.action)
    ]


def _deeds(case: Case, claims: Sequence[Counterfactual], word: str = "and") -> str:
    return listed([case.voice.action(claim.action, "done", claim.person) for claim in claims], word)


def _about_tick(case: Case, trace: Trace, pairs: Pairs) -> Answer:
    changes, evidence = _changes(pairs), case.recorded((fact for fact, _ in pairs), trace)
    if case.what_if(trace, changes).faults or any(case.voice.is_a(fact, "Presence") for fact, _ in pairs):
        return Answer("what_if", "That would depend on what else I saw.", evidence)
    gained, lost = (_differences(case, trace, changes, ONWARD_TICKS, taken=taken) for taken in (True, False))
    outcomes = [f"not have {_deeds(case, lost, 'or')} then" * bool(lost), f"have {_deeds(case, gained)}" * bool(gained)]
    outcome = ", and would ".join(filter(None, outcomes))
    outcome = f"I would {outcome}" if outcome else f"{UNTOLD} would have come of it in the end"
    return Answer("what_if", _if(case, pairs, outcome), evidence, (*lost, *gained))


def _settings(case: Case, query: Query) -> Iterator[Trace]:
    """The ticks at which a change to some other fact could have mattered."""
    yield from (
        taken[0] for event in query.events[::-1] if event.action in query.named and (taken := case.taken(event))
    )
    known = case.voice.vocabulary.decisions
    usual = [name for name in known if case.person is not None and not case.is_a(name, "Contingency")]
    misses = (case.miss(action) for action in query.named or usual if not any(case.decisions([action])))
    yield from (miss.trace for miss in sorted(filter(None, misses), key=lambda m: -m.obstacles[0].progress))
    yield case.working()


def _if(case: Case, pairs: Pairs, outcome: str) -> str:
    voice = case.voice
    if all(fact == other for fact, other in pairs):
        return sentences(f"that is how it was: {voice.clauses([fact for fact, _ in pairs if fact.value != ''])}")
    limits = [
        f"my limit for the {fact.name} had been {figures(other)[1]}"
        for fact, other in pairs
        if other.threshold != fact.threshold
    ]
    values = voice.supposing(other for fact, other in pairs if other.threshold == fact.threshold and other.value != "")
    return sentences(f"if {listed([*filter(None, [values]), *limits])}, {outcome}")
