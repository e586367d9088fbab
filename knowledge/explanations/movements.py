"""S2's account of what S1 called a movement. It speaks only of what was measured on that person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from knowledge.explanations.answers import GESTURE, Answer, Voice, figures, listed, sentences, sureness
from knowledge.explanations.case import Case
from knowledge.explanations.forks import flipped
from knowledge.explanations.questions import Form
from knowledge.gestures import ontology
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Trace
from perception.percepts.people import Gesture

ECHO_S = 1.0


@dataclass(frozen=True)
class Query:
    form: Form | None
    named: tuple[str, ...] = ()
    """The labels, in order."""
    negated: bool = False
    aggression: bool = False
    """It speaks of violence, without saying which kind."""


def label_of(gesture: Gesture, wanted: str | None = None) -> Fact:
    return Fact(GESTURE, gesture.label, "is", wanted or gesture.label, person=gesture.person)


def account(voice: Voice, gesture: Gesture, *, alarmed: bool) -> str:
    """Two sentences at most on why a movement has its name."""
    known, name = voice.gestures, voice.gesture(gesture.label)
    if gesture.label not in known:
        opening = f"it looked like {name}, which I have no definition of"
        if (nearest := known.nearest(gesture)) is None or (voice.asker and known[nearest].aggressive):
            return sentences(opening)
        met = voice.leading([fact for fact in known.facts(nearest, gesture) if fact.holds])
        return sentences(opening, f"the nearest that I know is {voice.gesture(nearest)}: {voice.clauses(met)}")
    facts, aggressive = known.facts(gesture.label, gesture), known[gesture.label].aggressive
    if against := known.contradictions(gesture.label, gesture):
        sequel = "so I held back the alarm" if aggressive and not alarmed else "so I may have been wrong"
        return sentences(f"it looked like {name} at first, but {voice.clauses(against[:2])}, {sequel}")
    target = ontology.target(gesture)
    if aggressive and target.value is not None and not target.holds and not alarmed:
        return sentences(f"it looked like {name}, but {voice.clause(target)}, so I held back the alarm")
    met = voice.leading([fact for fact in facts if fact.holds])
    caveats = [voice.clause(fact) for fact in facts if fact.value is None][-2:]
    if aggressive and target.name in gesture.qualities and target.value is None:
        caveats = [*caveats[-1:], f"{voice.clause(target)}, so I judged the movement alone"]
    caveats += ["I may have misread it"] * bool(voice.asker and aggressive)
    fit = f", and what I measured fits: {voice.clauses(met)}" if met else ""
    return sentences(f"it looked like {name}{fit}", listed(caveats))


def meant(case: Case, label: str | None, *, aggression: bool) -> tuple[Trace, Gesture] | None:
    """The latest with that label. Of blows, one that raised the alarm comes before a later one that did not."""
    seen, voice = list(case.gestures()), case.voice
    blows = [item for item in seen if aggression and voice.accuses(label_of(item[1]))]
    fitting = [item for item in seen if item[1].label == label] or blows or seen
    alarming = [item for item in fitting if (label or aggression) and _alarmed(case, item[1])]
    if not fitting:
        return None
    latest = (alarming or fitting)[0][1]
    return max((item for item in seen if _echoes(latest, item[1])), key=lambda item: item[1].confidence)


def answer(case: Case, question: Query) -> Answer:
    voice, named = case.voice, question.named
    contrasted = named[-1] if named and (question.form == "why_not" or len(named) > 1) else None
    wanted = named[0] if named and (named[0] != contrasted or len(named) > 1) else None
    if (found := meant(case, wanted, aggression=question.aggression)) is None:
        source = "" if case.person is None and not voice.asker else voice.fill(" from {them}", case.person)
        text = f"I have no record of seeing {voice.gesture(named[0]) if named else 'any gesture'}{source}"
        return Answer("why", sentences(text), unmatched=True)
    trace, gesture = found
    other = contrasted or wanted
    if other and other != gesture.label:
        return replace(_contrast(case, question, trace, gesture, other), unmatched=contrasted is None)
    if question.form == "differ":
        return _differ(case, trace, gesture)
    told = _why(case, trace, gesture)
    if question.form == "how_sure":
        return replace(told, text=_sureness(voice, gesture))
    if contrasted or (named and question.negated):
        return replace(told, text=told.text.replace("It looked", "In fact it did look", 1))
    if not named and question.aggression and not voice.accuses(label_of(gesture)):
        text = told.text.replace("It looked", "I did not take it for aggression; it looked", 1)
        return replace(told, text=text, unmatched=True)
    return told


def _alarmed(case: Case, gesture: Gesture) -> bool:
    reports = (report for then in case.journal for report in then.inputs if isinstance(report, Gesture))
    same = (report for report in reports if (report.person, report.start) == (gesture.person, gesture.start))
    return any(ontology.is_raised(report, case.voice.gestures) for report in same)


def _echoes(later: Gesture, earlier: Gesture) -> bool:
    """One movement can be reported twice, as when rising from a bow looks faintly like another."""
    return (later.person, later.label) == (earlier.person, earlier.label) and (
        later.start - earlier.end < ECHO_S and earlier.start <= later.end
    )


def _confidence(voice: Voice, gesture: Gesture) -> Fact:
    return Fact("confidence", gesture.confidence, "at least", voice.gestures.least_confidence, person=gesture.person)


def _why(case: Case, trace: Trace, gesture: Gesture) -> Answer:
    voice, known = case.voice, case.voice.gestures
    facts = known.facts(gesture.label if gesture.label in known else known.nearest(gesture) or "", gesture)
    evidence = case.evidence([*facts, _confidence(voice, gesture)], trace)
    numbers = [
        f"the {fact.name} was {figures(fact)[0]} where I look for {fact.relation} {figures(fact)[1]}"
        for fact in voice.leading([fact for fact in facts if isinstance(fact.value, int | float)])
    ]
    learnt = "I name a movement with a network that learnt from examples, and then check it against a definition"
    further = [sentences(learnt), "" if voice.asker else sentences(listed(numbers))]
    text = account(voice, gesture, alarmed=_alarmed(case, gesture))
    return Answer("why", text, evidence, further=tuple(Answer("why", more, evidence) for more in further if more))


def _sureness(voice: Voice, gesture: Gesture) -> str:
    facts = voice.gestures.facts(gesture.label, gesture)
    doubts = [fact for fact in facts if not fact.holds][-2:]
    confidence = _confidence(voice, gesture)
    degree = sureness(confidence) if voice.asker else figures(confidence)[0]
    sure = f"I was {degree} sure that it looked like {voice.gesture(gesture.label)}"
    humble = "I may have misread it" if voice.asker and voice.accuses(label_of(gesture)) else ""
    return sentences(f"{sure}, though {voice.clauses(doubts)}" if doubts else sure, humble)


def _contrast(case: Case, question: Query, trace: Trace, gesture: Gesture, other: str) -> Answer:
    voice = case.voice
    facts, name = voice.gestures.facts(other, gesture), voice.gesture(other)
    against = voice.gestures.contradictions(other, gesture)
    unseen = [fact for fact in facts if fact.value is None]
    looked = f"looked more like {voice.gesture(gesture.label)}"
    if voice.asker and voice.accuses(label_of(gesture)):
        looked = "looked like something else, though I may have misread it"
    if against and question.form == "differ":
        needed = voice.supposing(filter(None, map(flipped, against)))
        text = sentences(f"what I measured would have fitted {name} if {needed}")
    elif against:
        text = sentences(f"I did not take it for {name}, because {voice.clauses(against[-2:])}", f"it {looked}")
    else:
        why = voice.clauses(unseen[-2:]) or "what I measured fits that too"
        text = sentences(f"I cannot rule out {name}, because {why}", f"it only {looked}")
    told = _why(case, trace, gesture)
    return Answer("why_not", text, case.evidence(against or unseen or facts, trace), further=(told, *told.further))


def _differ(case: Case, trace: Trace, gesture: Gesture) -> Answer:
    voice = case.voice
    met = [fact for fact in voice.gestures.facts(gesture.label, gesture) if fact.holds and flipped(fact)]
    if not met:
        return _why(case, trace, gesture)
    facts = list(dict.fromkeys([met[0], met[-1]]))
    conditions = ", or if ".join(voice.supposing([flipped(fact) or fact]) for fact in facts)
    text = sentences(f"it would not have fitted {voice.gesture(gesture.label)} if {conditions}")
    return Answer("what_if", text, case.evidence(facts, trace))


def measured(case: Case, gesture: Gesture) -> list[Fact]:
    """Every quality of every definition, those of its own label first."""
    known = case.voice.gestures
    return [fact for label in (gesture.label, *known) for fact in known.facts(label, gesture)]


def refitted(case: Case, gesture: Gesture, others: Sequence[Fact]) -> str:
    """What the movement would have fitted with these qualities in place of its own."""
    voice, known = case.voice, case.voice.gestures
    changed = replace(gesture, qualities={**gesture.qualities, **{other.name: other.value for other in others}})
    fits = [label for label in known if not known.contradictions(label, changed)]
    name = voice.gesture(gesture.label)
    if gesture.label in fits:
        return f"it would {'' if known.contradictions(gesture.label, gesture) else 'still '}have fitted {name}"
    instead = [label for label in fits if all(fact.holds for fact in known.facts(label, changed))]
    return f"it would not have fitted {name}" + (f", but {voice.gesture(instead[0])}" if instead else "")
