"""The answer about one event, about a decision that was not taken, and to a question that nothing fitted."""

import re
from collections.abc import Sequence
from dataclasses import replace

from knowledge.explanations import causes, forks
from knowledge.explanations.answers import NO_FORK, PRIVATE, TYPED, Answer, listed, sentences
from knowledge.explanations.events import SEE, Event, ForkError, Visitor
from knowledge.explanations.lexicon import Term
from knowledge.explanations.questions import Form
from knowledge.explanations.scope import Scope
from knowledge.explanations.times import in_words
from knowledge.explanations.words import stems

NO_RECORD = "I have no record of that."
ONE_OFFER = "This desk gives me one thing at most to offer on each occasion."
LATELY_S = 600.0
"""Staff are told when anything older happened."""
PART_WITHIN_S = 60.0


def explained(scope: Scope, event: Event, form: Form | None, *, again: bool = False, knowing: bool = False) -> Answer:
    """With `knowing`, the question asked how the robot knew something."""
    wording, case = scope.voice.vocabulary.decision(event.action), scope.case_of(event)
    if case is None:
        return Answer("why", "The recording of that has gone.", unmatched=True)
    correcting, again = form == "why_not", again and event.again
    if (fallback := _fallback(scope, event)) and correcting:
        return explained(scope, fallback, "why")
    if (taken := case.taken(event)) is None:
        answer = causes.why_said(case, event, correcting=correcting, again=again)
        parent = whole_of(scope, event)
        if parent and (taken := case.taken(parent)):
            if form == "differ":
                return explained(scope, parent, form)
            answer = replace(answer, evidence=case.evidence(case.grounds(taken[1]), taken[0]))
        if form == "how_sure" and wording.reason:
            answer = replace(answer, text=f"I recorded no odds for it. {answer.text}")
    elif form == "how_sure":
        answer = causes.how_sure(case, *taken)
    else:
        answer = causes.why(case, *taken, correcting=correcting, again=again)
        if knowing and (context := [fact for fact in case.grounds(taken[1]) if case.voice.is_a(fact, "Context")]):
            answer = replace(answer, text=sentences(case.voice.clauses(context), answer.text))
        if form == "differ":
            try:
                answer = forks.to_prevent(case, *taken)
            except ForkError:
                answer = replace(answer, text=f"{NO_FORK} {answer.text}")
    if fallback:
        answer = replace(answer, text=sentences(answer.text, f"I only {case.voice.action(fallback.action, 'did')}"))
    return named(replace(answer, event=event), event.visitor)


def _fallback(scope: Scope, event: Event) -> Event | None:
    """As when the robot helped by pointing at a thing, where a question may take it to have moved the thing."""
    words_for = scope.voice.vocabulary.decision
    soon = (one for one in scope.events if 0 <= one.when - event.when <= PART_WITHIN_S)
    parts = (
        x for x in soon if "Fallback" in words_for(x.action).classes and event.action in words_for(x.action).part_of
    )
    return next((one for one in parts if whole_of(scope, one) is event), None)


def held_up(scope: Scope, event: Event) -> Answer | None:
    """Why it did not come sooner, and then why it came."""
    whole = event if event.node is not None else whole_of(scope, event)
    if whole is None or (case := scope.case(whole.visitor)) is None:
        return None
    case = replace(case, journal=case.journal.until(whole.t - 0.01), voice=scope.voice_for(event.visitor, event))
    if not case.journal or case.miss(whole.action) is None:
        return None
    before = causes.why_not(case, whole.action, opening=f"at first I did not {case.voice.action(event.action, 'does')}")
    after = explained(scope, event, "why")
    return named(replace(before, event=event, further=(after, *after.further)), event.visitor)


def whole_of(scope: Scope, event: Event) -> Event | None:
    """The decision that a remark was made with."""
    wording = scope.voice.vocabulary.decision(event.action)
    wholes = (one for one in reversed(scope.events) if one.action in wording.part_of and one.node is not None)
    found = next((one for one in wholes if 0 <= event.when - one.when <= PART_WITHIN_S), None)
    return None if "Resumption" in wording.classes else found


def name_of(visitor: Visitor) -> str:
    """Empty for someone who is known only by their number."""
    unseen = "" if visitor.person else "the visitor at the kiosk"
    return [*visitor.names[-1:], "the courier" if "delivery" in visitor.errands else unseen][0]


def named(answer: Answer, visitor: Visitor | None) -> Answer:
    """With their name in place of their number."""
    if visitor is None or not (name := name_of(visitor)):
        return answer
    text = re.sub(rf"\b[Pp]erson {visitor.person or TYPED}\b", lambda _: name, answer.text)
    return replace(answer, text=sentences(text), further=tuple(named(one, visitor) for one in answer.further))


def dated(scope: Scope, answer: Answer, event: Event, alike: Sequence[Event], *, always: bool = False) -> Answer:
    """Staff are told when it was, unless that goes without saying, and whether they could have meant another time."""
    classes = scope.voice.vocabulary.decision(event.action).classes
    alike = [one for one in alike if "Minor" not in classes and (one.action == event.action or "Alerting" in classes)]
    words_for = scope.voice.vocabulary.decision
    alike = [x for x in alike if x.action == event.action or "Alerting" in words_for(x.action).classes]
    times = sorted({(x.source, x.when) for x in alike if x.action == event.action}, key=lambda item: item[1])
    others = len({(one.source, one.when) for one in alike} - {*times})
    when = in_words(event.when, scope.now)
    if (len(times) > 1 or others) and not scope.voice.asker:
        if len(times) > 1:
            place = {times[0]: "the first", times[-1]: "the latest"}.get((event.source, event.when), "one")
            when += f", {place} of {len(times)} times"
        rest = f" I also sent {others} {'alert' if others == 1 else 'alerts'} about something else." * bool(others)
        return replace(answer, text=f"{answer.text} That was {when}.{rest}")
    is_old = scope.period or event.source or scope.now.timestamp() - event.when > LATELY_S
    return (
        replace(answer, text=f"{answer.text} That was {when}.")
        if always or (is_old and not scope.voice.asker)
        else answer
    )


def not_taken(scope: Scope, action: str, form: Form | None, visitor: Visitor | None, *, now: bool = False) -> Answer:
    """A question that takes it for done gets no reason. That is left for a further "why?"."""
    voice = scope.voice_for(visitor)
    wording = voice.vocabulary.decision(action)
    does, doing = voice.action(action, "does"), voice.action(action, "doing", denied=True)
    if "Inability" in wording.classes:
        return Answer("why_not", sentences(f"I did not {does}", wording.purpose))
    if voice.asker and wording.personal and not scope.visitors:
        return Answer("why_not", f"I can't tell who is asking, and {PRIVATE}")
    unknown = (one for one in scope.record.events if one.action == action and not (one.visitor or one.during))
    if scope.singled_out and wording.personal and "Discreet" not in wording.classes and any(unknown):
        whom = "you, and " + PRIVATE if voice.asker else "them."
        return Answer("why_not", f"I can't tell whether that was for {whom}")
    obstacle = _obstacle(scope, action, form, visitor, now=now)
    if form in ("why_not", "differ") and obstacle:
        return named(obstacle, visitor)
    is_sure = scope.is_covered and (scope.period or (scope.singled_out and not voice.asker))
    text = f"in fact I did not {does}" if is_sure else f"I have no record of {doing}"
    # It may have been done at another time.
    is_bounded = visitor and scope.singled_out and not (wording.personal or voice.asker)
    text = sentences(text + voice.fill(" during {their} visit", None) * bool(is_bounded))
    if voice.asker and "Discreet" in wording.classes:
        return Answer("why", f"{text} {PRIVATE}", unmatched=True)
    further = (obstacle, *obstacle.further) if obstacle else ()
    follow_ups = ("Why not?",) * bool(obstacle)
    return named(Answer("why", text, further=further, follow_ups=follow_ups, unmatched=True, denies=True), visitor)


def _obstacle(scope: Scope, action: str, form: Form | None, visitor: Visitor | None, *, now: bool) -> Answer | None:
    if (case := scope.case(visitor)) is None:
        return None
    voice, wording = case.voice, case.voice.vocabulary.decision(action)
    opening = f"I am not {voice.action(action, 'doing')}" if now else ""
    if not (now or scope.is_covered):
        opening = f"I have no record of {voice.action(action, 'doing')}. When I last weighed it I did not"
    if case.elsewhere:
        return Answer("why_not", sentences(f"I did not {voice.action(action, 'does')}", wording.purpose))
    if not wording.in_tree:
        opening = opening or f"I did not {voice.action(action, 'does')}"
        wholes = [one for one in wording.part_of if case.shape.taking(one) and "Resumption" not in wording.classes]
        if not wholes or any(event.action in wholes for event in scope.events):
            return Answer("why_not", sentences(opening.partition(". ")[0], wording.purpose))
        action = wholes[0]
    if form == "differ" and wording.in_tree:
        try:
            return forks.to_bring_about(case, action)
        except ForkError:
            told = causes.why_not(case, action, opening=opening)
            return replace(told, text=f"{NO_FORK} {told.text}")
    return causes.why_not(case, action, opening=opening, now=now)


def unmatched(scope: Scope, stray: Sequence[Term], nearest: Event | None, capitals: frozenset[str]) -> Answer:
    """It says which words it could not place, and offers the nearest thing that did happen."""
    words, events = [term for term in stray if term.word], scope.wider or scope.events
    named_ones = [term for term in words if term.is_thing or term.word in capitals]
    absent = [
        term
        for term in words
        if (term.is_noun or term in named_ones)
        and not any(term.occurs(one.words) or (scope.is_open(one) and term.occurs(one.context)) for one in events)
    ]
    quoted = listed([f'"{x.word.title() if x.word in capitals else x.word}"' for x in (absent or words)[:3]], "or")
    if scope.voice.asker:
        # A visitor's words are not repeated, or anyone could have the robot say anything.
        is_certain = named_ones or absent or not words
        text = "I have no record of that in your visit." if is_certain else "I can't match all of that to my record."
        text += f" {PRIVATE}" * any(term.word in capitals for term in words) * (nearest is None)
    elif absent:
        text = f"I find no {quoted} in my record."
    elif named_ones or not words:
        text = NO_RECORD
    else:
        text = f"I can't match {quoted} to {'that' if nearest else 'any decision'} in my record."
    if nearest is None:
        return Answer(
            "unknown",
            text if named_ones or not words or (absent and scope.voice.asker) else f"I don't know. {text}",
            unmatched=True,
        )
    did = scope.voice_for(nearest.visitor, nearest).action(nearest.action, "did")
    return named(Answer("why", sentences(text, _offer(scope, did)), unmatched=True), nearest.visitor)


def another_thing(scope: Scope, term: Term, event: Event, form: Form | None) -> Answer | None:
    """Where the deed was done, but with another thing than the one that is named."""
    voice = scope.voice_for(event.visitor, event)
    blank = next(
        (one for one in ("offer", "thing") if f"{{{one}}}" in voice.vocabulary.decision(event.action).does), ""
    )
    if not blank or term.stems & stems(event.details.get(blank, "")):
        return None
    asked = replace(voice, details={**voice.details, "offer": f"the {term.word}", "thing": term.word})
    denial, did = f"I have no record of {asked.action(event.action, 'doing')}", voice.action(event.action, "did")
    if form == "why_not":
        told = explained(scope, event, "why")
        rule = ONE_OFFER if blank == "offer" else voice.vocabulary.decision(event.action).purpose
        denial = named(Answer("why", sentences(denial, rule)), event.visitor).text
        return replace(told, text=f"{denial} {told.text}")
    return named(Answer("why", sentences(denial, _offer(scope, did)), unmatched=True), event.visitor)


def _offer(scope: Scope, did: str) -> str:
    """Aloud, a "yes" would go to whichever question of the visit is open."""
    return f"you can ask why I {did}" if scope.voice.asker else f"do you mean why I {did}?"


def unsure(scope: Scope, nearest: Event | None) -> Answer:
    """Where a question fits too loosely for its premise to be denied or corrected."""
    text = "I am not sure which of my decisions you mean, and I find none on record that clearly fits."
    if nearest is None:
        return Answer("why", text, unmatched=True)
    did = scope.voice_for(nearest.visitor, nearest).action(nearest.action, "did")
    return named(Answer("why", sentences(text, _offer(scope, did)), unmatched=True), nearest.visitor)


def or_else(scope: Scope, answer: Answer, rival: Event) -> Answer:
    """Where the question fitted another decision just as well."""
    did = scope.voice_for(rival.visitor, rival).action(rival.action, "did")
    offer = f"you can also ask why I {did}" if scope.voice.asker else f"or do you mean why I {did}?"
    return replace(answer, text=f"{answer.text} {named(Answer('why', sentences(offer)), rival.visitor).text}")


def question_about(scope: Scope, event: Event) -> str:
    """As the asker would put it."""
    voice = scope.voice_for(event.visitor, event)
    does = (
        voice.vocabulary.decision(event.action)
        .does.replace(" I ", " you ")
        .replace(" my ", " your ")
        .replace("myself", "yourself")
    )
    if voice.asker:
        for blank, word in (("{they} {were}", "I was"), ("{they}", "I"), ("{them}", "me"), ("{their}", "my")):
            does = does.replace(blank, word)
    return named(Answer("why", sentences(f"why did you {voice.fill(does, None)}?")), event.visitor).text


def is_notable(scope: Scope, event: Event) -> bool:
    classes = scope.voice.vocabulary.decision(event.action).classes
    is_hidden = classes & {"Minor", "Resumption", "Manner"} or (scope.voice.asker and "Discreet" in classes)
    return event.action != SEE and not is_hidden


def notable(scope: Scope) -> list[Event]:
    """The decisions that are worth bringing up unasked, oldest first. A remark counts only where it stands alone."""
    events = [event for event in scope.events if is_notable(scope, event)]
    decided = {(event.source, event.tick) for event in events if event.node is not None}
    return [event for event in events if event.node is not None or (event.source, event.tick) not in decided]


def recent(scope: Scope) -> Answer:
    """What the robot did."""
    if not (latest := notable(scope)[-3:]):
        text = "I have only been watching and waiting." if scope.is_covered else "I have no record of doing anything."
        return Answer("what", text, unmatched=True)
    deeds = [scope.voice_for(event.visitor, event).action(event.action, "did") for event in latest]
    reason = explained(scope, latest[-1], "why")
    answer = replace(reason, text=sentences(f"I {listed(deeds, 'and then')}"), further=(reason, *reason.further))
    for event in latest:
        answer = named(answer, event.visitor)
    return dated(scope, answer, latest[-1], ())
