"""S2's account of what S1 called a movement. It speaks only of what was measured on that person."""

from dataclasses import replace

from knowledge.explanations.answers import GESTURE, Answer, Voice, figures, listed, sentences
from knowledge.explanations.case import Case
from knowledge.explanations.questions import Question
from knowledge.explanations.what_if import UNMEASURED, about_decision, flipped, supposed
from knowledge.gestures import ontology
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Trace
from perception.percepts.people import Gesture

ECHO_S = 1.0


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


def answer(case: Case, question: Question) -> Answer:
    voice, named = case.voice, question.gestures
    seen = list(case.gestures())
    if not seen:
        source = "" if case.person is None and not voice.asker else voice.fill(" from {them}", case.person)
        return Answer(
            "why", sentences(f"I have not seen {voice.gesture(named[0]) if named else 'any gesture'}{source}")
        )
    contrasted = named[-1] if named and (question.form == "why_not" or len(named) > 1) else None
    wanted = named[0] if named and (named[0] != contrasted or len(named) > 1) else None
    blows = [
        item for item in seen if voice.accuses(label_of(item[1])) and not named and "gesture" not in question.words
    ]
    latest = next((item for item in seen if item[1].label == wanted), (blows or seen)[0])[1]
    trace, gesture = max((item for item in seen if _echoes(latest, item[1])), key=lambda item: item[1].confidence)
    if question.form == "what_if":
        return _what_if(case, question, trace, gesture)
    other = contrasted or wanted
    if other and other != gesture.label:
        return _contrast(case, question, trace, gesture, other)
    if question.form == "differ":
        return _differ(case, trace, gesture)
    told = _why(case, trace, gesture)
    if question.form == "how_sure":
        return replace(told, text=_sureness(voice, gesture))
    if contrasted or (named and question.negated):
        return replace(told, text=told.text.replace("It looked", "In fact it did look", 1))
    if not named and "aggress" in question.words and not voice.accuses(label_of(gesture)):
        return replace(told, text=told.text.replace("It looked", "It was not aggressive; it looked", 1))
    return told


def _echoes(later: Gesture, earlier: Gesture) -> bool:
    """One movement can be reported twice, as when rising from a bow looks faintly like another."""
    return (later.person, later.label) == (earlier.person, earlier.label) and later.start - earlier.end < ECHO_S


def _confidence(voice: Voice, gesture: Gesture) -> Fact:
    return Fact("confidence", gesture.confidence, "at least", voice.gestures.least_confidence, person=gesture.person)


def _why(case: Case, trace: Trace, gesture: Gesture) -> Answer:
    voice, known = case.voice, case.voice.gestures
    facts = known.facts(gesture.label if gesture.label in known else known.nearest(gesture) or "", gesture)
    reports = (report for then in case.journal for report in then.inputs if isinstance(report, Gesture))
    alarmed = any(
        ontology.is_raised(r, known) for r in reports if (r.person, r.start) == (gesture.person, gesture.start)
    )
    evidence = case.evidence([*facts, _confidence(voice, gesture)], trace)
    numbers = [
        f"the {fact.name} was {figures(fact)[0]} where I look for {fact.relation} {figures(fact)[1]}"
        for fact in voice.leading([fact for fact in facts if isinstance(fact.value, int | float)])
    ]
    learnt = "I name a movement with a network that learnt from examples, and then check it against a definition"
    further = [sentences(listed(numbers)), sentences(learnt)]
    text = account(voice, gesture, alarmed=alarmed)
    return Answer("why", text, evidence, further=tuple(Answer("why", more, evidence) for more in further if more))


def _sureness(voice: Voice, gesture: Gesture) -> str:
    facts = voice.gestures.facts(gesture.label, gesture)
    doubts = [fact for fact in facts if not fact.holds][-2:]
    sure = f"I was {figures(_confidence(voice, gesture))[0]} sure that it looked like {voice.gesture(gesture.label)}"
    humble = "I may have misread it" if voice.asker and voice.accuses(label_of(gesture)) else ""
    return sentences(f"{sure}, though {voice.clauses(doubts)}" if doubts else sure, humble)


def _contrast(case: Case, question: Question, trace: Trace, gesture: Gesture, other: str) -> Answer:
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


def _what_if(case: Case, question: Question, trace: Trace, gesture: Gesture) -> Answer:
    voice, known = case.voice, case.voice.gestures
    if (found := supposed(question, measured(case, gesture), voice.vocabulary)) is None:
        return UNMEASURED
    fact, other = found
    changed = replace(gesture, qualities={**gesture.qualities, fact.name: other.value})
    fits = [label for label in known if not known.contradictions(label, changed)]
    name = voice.gesture(gesture.label)
    if gesture.label in fits:
        verdict = f"it would {'' if known.contradictions(gesture.label, gesture) else 'still '}have fitted {name}"
    else:
        instead = [label for label in fits if all(fact.holds for fact in known.facts(label, changed))]
        verdict = f"it would not have fitted {name}" + (f", but {voice.gesture(instead[0])}" if instead else "")
    told = Answer("what_if", sentences(f"if {voice.supposing([other])}, {verdict}"), case.evidence([fact], trace))
    for then, decision in case.decisions():
        if fact in case.grounds(decision) and case.is_a(decision.action, "Discreet"):
            sequel = about_decision(case, then, decision, fact, other)
            if sequel.claims:
                outcome = sequel.text[sequel.text.rindex("I would") :]
                return replace(told, text=f"{told.text} {outcome}", claims=sequel.claims)
    return told
