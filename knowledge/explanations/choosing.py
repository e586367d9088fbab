"""From the decisions that fit a question to the one event that it is about, or to what was not done."""

from collections.abc import Sequence
from dataclasses import replace

from knowledge.explanations import particulars, recital, replies
from knowledge.explanations.answers import PRIVATE, Answer, sentences
from knowledge.explanations.events import Event, Visitor
from knowledge.explanations.grounding import CLOSE, Reading
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.lexicon import NOT
from knowledge.explanations.people import ME, PLACES
from knowledge.explanations.words import LISTS, plain, stem, without

AS_NEAR = 0.05
"""How much nearer to a question, in cosine, a decision has to be if only one word names it."""
_GENERAL = frozenset(["nobody", "neither", "none", "anyone", "anybody", "either"])
_CONTRASTING = frozenset(["only", "just", "instead", "rather", "merely", "not"])


def about_decision(inquiry: Inquiry, best: Sequence[Reading]) -> Answer:
    question, scope = inquiry.question, inquiry.scope
    if best[0].takes_negation:
        question = inquiry.question = replace(question, form="why" if question.form == "why_not" else question.form)
    events = sorted((event for one in best for event in one.events), key=lambda event: event.when)
    wording = scope.voice.vocabulary.decision(best[0].action)
    involves_host = "{host}" in wording.does + wording.reason
    if scope.voice.asker and inquiry.mentions.anyone and not involves_host and "Inability" not in wording.classes:
        return Answer("why", PRIVATE)
    if inquiry.from_staff and wording.personal and _is_for_asker(inquiry) and "Alerting" not in wording.classes:
        inquiry.offered = events[-1:]
        offer = replies.unmatched(scope, (), events[-1], frozenset()) if events else Answer("why", replies.NO_RECORD)
        return replace(offer, text=offer.text.replace("of that", 'of that for you, as "me" here means staff'))
    negated = question.form == "why_not" or (question.form == "differ" and not question.main.negated)
    if events and negated and (missed := _missed(inquiry, best, events)):
        inquiry.scope = scope.about([missed])
        return replies.not_taken(inquiry.scope, best[0].action, question.form, missed)
    if events and question.form == "why_not" and question.is_present and _has_ended(inquiry, events[-1]):
        return replies.not_taken(scope, events[-1].action, "why_not", inquiry.visitor(events[-1].action), now=True)
    if question.form == "why" and question.main.negated and not best[0].takes_negation and events:
        inquiry.offered = events[-1:]
        return replies.unsure(scope, events[-1])
    is_anothers_deed = inquiry.is_anothers_deed
    is_doubtful = is_anothers_deed or not any(one.is_firm for one in best)
    if (is_doubtful and (not events or (question.form == "why_not" and "sooner" not in question.words))) or (
        is_anothers_deed and question.form == "whether"
    ):
        inquiry.offered = [one for one in events[-1:] if replies.is_notable(scope, one)]
        return replies.unsure(scope, next(iter(inquiry.offered), None))
    if events and question.form == "why_not" and question.again and particulars.happened_once(inquiry, events):
        once = replies.explained(scope, events[-1], "why")
        return replace(once, text=f"{particulars.ONLY_ONCE} {once.text} I have no record of why I did not repeat it.")
    if events and question.form == "why_not":
        is_late = any(without(question.main.words, phrase) is not None for phrase in LISTS["delay"])
        is_late |= any(clause.words[0] == "until" for clause in question.asides)
        is_timed = any(clause.words[0] in ("when", "before", "while") for clause in question.asides)
        first = next(one for one in events if one.visitor is events[-1].visitor)
        if (is_late or is_timed) and (delay := replies.held_up(scope, first)):
            if is_late:
                return delay
            # The question may mean that it was never done.
            if not delay.evidence or scope.voice.telling(one.fact for one in delay.evidence):
                return replace(delay, text=sentences(replies.explained(scope, first, "why_not").text, delay.text))
    if events:
        return recital.of_each(inquiry, events) or about_events(inquiry, events)
    if question.form == "why" and inquiry.mentions.hosts and not inquiry.mentions.names:
        # The host picked out a visit, which the asker never named. The deed may be on record with another host.
        inquiry.offered = [one for one in inquiry.everyone.events if one.action == best[0].action][-1:]
        if inquiry.offered or (not scope.voice.asker and len(scope.visitors) > 1):
            return replies.unmatched(scope, (), next(iter(inquiry.offered), None), frozenset())
    if "Inability" not in wording.classes and (rival := _likelier(inquiry, best)):
        inquiry.offered = [rival]
        return replies.unsure(scope, rival)
    if question.form == "why_not" and wording.personal and not scope.singled_out and _is_of_everyone(inquiry):
        return _for_each(inquiry, best[0].action)
    alike = [one.action for one in best[1:] if scope.voice.vocabulary.decision(one.action).in_tree]
    return untaken(inquiry, [best[0].action, *alike])


def _likelier(inquiry: Inquiry, best: Sequence[Reading]) -> Event | None:
    """Nothing is denied while the sentence model finds a deed on record as near to the question."""
    scope, likeness = inquiry.scope, inquiry.likeness()
    if (least := max(likeness[one.action] for one in best)) >= CLOSE:
        return None
    least -= AS_NEAR * all(len(one.cue - {NOT}) < 2 for one in best)
    latest = {one.action: one for one in scope.events if replies.is_notable(scope, one)}
    return max(
        (x for x in latest.values() if likeness.get(x.action, 0) >= least),
        key=lambda x: likeness[x.action],
        default=None,
    )


def _is_of_one(inquiry: Inquiry) -> bool:
    return inquiry.mentions.anyone and _GENERAL.isdisjoint(inquiry.mentions.words)


def _is_of_everyone(inquiry: Inquiry) -> bool:
    return not _GENERAL.isdisjoint(inquiry.mentions.words) and sum(one.engaged for one in inquiry.scope.visitors) > 1


def _for_each(inquiry: Inquiry, action: str) -> Answer:
    """As in "why was nobody checked in?". Of more than three, it speaks of the latest."""
    served = [one for one in inquiry.scope.visitors if one.engaged][-3:]
    answers = [replies.not_taken(inquiry.scope.about([one]), action, "why_not", one) for one in served]
    evidence = tuple(item for one in answers for item in one.evidence)
    return replace(answers[-1], text=" ".join(one.text for one in answers), evidence=evidence)


def untaken(inquiry: Inquiry, actions: Sequence[str]) -> Answer:
    """Of decisions that go by the same words, and of one person's visits, the one that was weighed came nearest."""
    scope, form = inquiry.scope, inquiry.question.form
    kind = inquiry.classes(actions[0]) & {"Alerting", *["Halting"] * (form == "why")}
    sent = [x for x in scope.events if kind & inquiry.classes(x.action) and (scope.is_open(x) or "Halting" in kind)]
    if sent:
        # One kind of alert or of standstill is never denied while another is on record.
        inquiry.offered = [] if scope.voice.asker and "Alerting" in kind else sent[-1:]
        return replies.unmatched(scope, (), next(iter(inquiry.offered), None), frozenset())
    visits: Sequence[Visitor | None] = scope.visitors[-3:][::-1] if scope.singled_out else ()
    if form in ("whether", "how_often") and not (scope.singled_out or _is_of_one(inquiry)):
        visits = [None]
    answers = [replies.not_taken(scope, x, form, one) for x in actions[:6] for one in visits or [inquiry.visitor(x)]]
    weighed = [
        one
        for one in answers
        if any(item.fact.person is not None or scope.voice.is_a(item.fact, "Conclusive") for item in one.evidence)
    ]
    if len(actions) > 1 and all("Alerting" in inquiry.classes(one) for one in actions) and not weighed:
        return _no_alert(inquiry, answers)
    return max(weighed or answers, key=lambda answer: len(answer.evidence))


def _no_alert(inquiry: Inquiry, answers: Sequence[Answer]) -> Answer:
    """It speaks of every kind of alert, since the question did."""
    scope = inquiry.scope
    if scope.voice.asker:
        return Answer("why", f"I have no record of calling staff about you. {PRIVATE}", unmatched=True)
    about = scope.voice_for(inquiry.visitor()).fill(" about {them}", None) * scope.singled_out
    if inquiry.question.form == "why_not" and scope.is_covered:
        text = sentences(f"I did not alert staff{about}, because none of my reasons for that came up")
        return replies.named(Answer("why_not", text, further=tuple(answers)), inquiry.visitor())
    sure = scope.is_covered and (scope.period or scope.singled_out)
    text = f"in fact I did not alert staff{about}" if sure else f"I have no record of alerting staff{about}"
    denial = Answer("why", sentences(text + " then" * bool(scope.period)), unmatched=True, denies=True)
    return replies.named(denial, inquiry.visitor())


def _is_for_asker(inquiry: Inquiry) -> bool:
    return (
        not ME.isdisjoint(set(inquiry.mentions.words) - {*plain(inquiry.question.quote)})
        and inquiry.mentions.visitors is None
        and not inquiry.mentions.anyone
    )


def _missed(inquiry: Inquiry, best: Sequence[Reading], events: Sequence[Event]) -> Visitor | None:
    """In "why didn't you greet her?", she is someone who was not greeted."""
    scope, actions = inquiry.scope, {one.action for one in best}
    first = "first" in inquiry.mentions.words
    if scope.singled_out or not (inquiry.mentions.anyone or first) or not any(one.visitor for one in events):
        return None
    had = {event.visitor for event in scope.events if event.action in actions}
    return next((one for one in (scope.visitors[:1] if first else scope.visitors[::-1]) if one not in had), None)


def _has_ended(inquiry: Inquiry, event: Event) -> bool:
    """Whether it is something that lasts, and the robot is not at it."""
    case = inquiry.scope.case()
    is_lasting = "Minor" in inquiry.classes(event.action) or "Halting" in inquiry.classes(event.action)
    return bool(case and is_lasting and all(one.action != event.action for _, one in case.running(case.working())))


def about_events(inquiry: Inquiry, events: Sequence[Event]) -> Answer:
    question, scope, words = inquiry.question, inquiry.scope, inquiry.mentions.words
    spoken = {one.action for one in events if one.text}
    events = [one for one in events if one.text or one.action not in spoken]
    # Where doing it again has a reason of its own, the question says which is meant.
    words_for = scope.voice.vocabulary.decision
    repeated = [one for one in events if one.again == question.again or not words_for(one.action).again] or events
    if question.again:
        repeated = [one for one in events if one.again] or events
        repeated = [one for one in repeated if sum(x.visitor is one.visitor for x in events[-40:]) > 1] or repeated
    elif repeated[-1].visitor and not (scope.period or question.is_present):
        # The reason for a past deed is why it was first done.
        repeated = repeated[: max((place for place, one in enumerate(repeated, 1) if not one.again), default=1)]
    if scope.period and scope.period.around:
        instant = scope.period.around.timestamp()
        event = min(reversed(repeated), key=lambda one: abs(one.when - instant))
    else:
        is_first = any(without(question.words, phrase) is not None for phrase in LISTS["outset"]) or "first" in words
        at = repeated[0 if is_first else -1].when
        fresh = sorted({one.when for one in repeated if not one.again})
        if not question.again and (place := next((n for n, x in enumerate(PLACES) if x in words), 0)) < len(fresh):
            at = fresh[place] if place else at
        event = [one for one in repeated if one.when == at][-1]
    if not scope.voice.asker and (parts := _alerts_of(inquiry, event)):
        # The alert itself says what it was about, and how the robot came to know.
        event = parts[-1]
        events = [one for one in scope.events if one.action == event.action] + [*events]
    if "Fallback" in inquiry.classes(event.action) and _CONTRASTING.isdisjoint(question.words):
        # Unless it is set against another way, "why did you point at it?" asks why the robot stepped in.
        event = replies.whole_of(scope, event) or event
    knowing = any(stem(word) in ("know", "think", "guess", "predict", "expect") for word in words)
    answer = replies.explained(scope, event, question.form, again=question.again, knowing=knowing)
    others = {(one.action, one.visitor): one for one in events if one.when != event.when}
    others.pop((event.action, event.visitor), None)
    inquiry.offered = [*others.values()][::-1]
    if question.form == "how_often":
        return replace(answer, text=f"{particulars.counted(len({one.when for one in events}))} {answer.text}")
    answer = particulars.with_its_count(inquiry, answer, event, events)
    if (answer := particulars.with_its_words(inquiry, answer, event)).unmatched:
        return answer
    alike = [one for one in events if one.action == event.action] if question.again else events
    answer = replies.dated(scope, answer, event, alike, always=question.asks_when)
    rivals = (one for one in inquiry.offered if not _is_akin(inquiry, one, event))
    return replies.or_else(scope, answer, rival) if (rival := next(rivals, None)) else answer


def _alerts_of(inquiry: Inquiry, event: Event) -> list[Event]:
    if event.node is None or "Alerting" not in inquiry.classes(event.action) or inquiry.question.form != "why":
        return []
    wordings = ((one, inquiry.scope.voice.vocabulary.decision(one.action)) for one in inquiry.scope.events)
    return [
        x for x, its in wordings if x.when == event.when and event.action in its.part_of and "Alerting" in its.classes
    ]


def _is_akin(inquiry: Inquiry, one: Event, other: Event) -> bool:
    """Whether an answer about either would do for the other, as for two alerts or two steps of one offer."""
    first, second = (inquiry.scope.voice.vocabulary.decision(event.action) for event in (one, other))
    is_same_step = not {first.name, *first.part_of}.isdisjoint({second.name, *second.part_of})
    is_same_offer = one.details.get("offer", one) == other.details.get("offer")
    is_hidden = inquiry.scope.voice.asker is not None and "Discreet" in first.classes
    return is_same_step or is_same_offer or is_hidden or "Alerting" in first.classes & second.classes
