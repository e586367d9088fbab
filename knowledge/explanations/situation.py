"""What the robot is doing, has seen, and will do next."""

from itertools import islice

from knowledge.explanations import movements
from knowledge.explanations.answers import Answer, figures, listed, sentences
from knowledge.explanations.case import Case
from knowledge.explanations.causes import why
from knowledge.explanations.forks import as_changed, enabling
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Trace


def doing(case: Case) -> Answer:
    voice, trace = case.voice, case.working()
    allowed = {id(decision) for _, decision in case.decisions()}
    if under_way := [item for item in case.running(trace) if id(item[1]) in allowed]:
        reason = why(case, *under_way[0])
        text = listed([voice.action(decision.action, "doing", decision.person) for _, decision in under_way])
        return Answer("what", sentences(f"I am {text}"), reason.evidence, further=(reason, *reason.further))
    return Answer("what", sentences(f"I am {_standing_by(case, trace)}"))


def saw(case: Case) -> Answer:
    voice = case.voice
    views = ((trace, [seen for seen in trace.people if case.concerns(seen.id)]) for trace in case.journal)
    trace, people = next((view for view in views if view[1]), (None, []))
    if trace is None:
        return Answer("what", "I have not seen you." if voice.asker else "I have seen nobody.")
    facts = [Fact("distance", seen.distance_m, "is", None, "m", seen.id) for seen in people[:3]]
    places = [f"{voice.fill('{them}', fact.person)} at a distance of {figures(fact)[0]}" for fact in facts]
    texts, evidence = [f"I last saw {listed(places)}"], case.evidence(facts, trace)
    for then, gesture in islice(case.gestures(), 1):
        label = movements.label_of(gesture)
        texts.append(voice.clause(label))
        evidence += case.evidence([label], then)
    return Answer("what", sentences(*texts), evidence)


def next_step(case: Case) -> Answer:
    voice, trace = case.voice, case.working()
    if trace.serving is not None and case.concerns(trace.serving):
        steps = (item for item in case.decisions() if item[1].person == trace.serving)
        for then, decision in steps:
            if sequel := voice.vocabulary.decisions[decision.action].sequel:
                return Answer("what_next", sequel, why(case, then, decision).evidence)
    usual = [name for name in voice.vocabulary.decisions if not case.is_a(name, "Contingency")]
    waiting = [seen.id for seen in trace.people if case.concerns(seen.id)]
    person = trace.serving if case.concerns(trace.serving) and trace.serving else next(iter(waiting), None)
    options = [
        found
        for action in usual
        if person is not None and not any(d.person == person for _, d in case.decisions([action]))
        if (found := enabling(case, action, trace, person))
    ]
    if options:
        facts, claim = min(options, key=lambda option: len(option[0]))
        condition = listed([voice.clause(fact, exact=True).partition(", ")[0] for fact in as_changed(facts, claim)])
        text = f"next I would {voice.action(claim.action, 'does', person)}, if {condition}"
        return Answer("what_next", sentences(text), case.recorded(facts, trace), (claim,))
    now = doing(case)
    return Answer("what_next", f"{now.text[:-1]}, and will carry on until something changes.", now.evidence)


def _standing_by(case: Case, trace: Trace) -> str:
    if trace.serving is None:
        return "waiting for a visitor to come up"
    if not case.voice.may_tell(trace.serving):
        return "serving another visitor"
    return case.voice.fill("looking after {them}", trace.serving)
