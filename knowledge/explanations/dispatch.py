"""Takes an inquiry to what can answer it, and sees that none of its clauses is passed over."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from rapidfuzz.fuzz import partial_ratio

from knowledge.explanations import (
    choosing,
    movements,
    ordering,
    recital,
    replies,
    rules,
    sightings,
    situation,
    supposing,
)
from knowledge.explanations.answers import NO_FORK, PRIVATE, UNKNOWN, Answer, listed
from knowledge.explanations.events import MATCH, SEE, Event, ForkError
from knowledge.explanations.grounding import NEAR, SPEAKING, Reading, chosen
from knowledge.explanations.inquiry import MOST_WEIGHED, Inquiry
from knowledge.explanations.lexicon import Term
from knowledge.explanations.people import Names
from knowledge.explanations.questions import Clause
from knowledge.explanations.words import AGAIN, LIGHT_STEMS, LISTS, plain, stem, stems, without
from perception.text import fold

NOBODY = "I have no record of seeing that person."
ONE_AT_A_TIME = "That names two visitors, and I keep my reasons visit by visit. Please ask about one at a time."
LEFT_ASIDE = "I have left aside"
SAME_WORDS = 88
"""How nearly a quotation has to fit what the robot said, out of 100."""
SUGGESTED = 0.6
"""The cosine from which a recorded decision is offered for a question that fits none."""
_IDLE = SPEAKING | frozenset(
    map(stem, ("make", "choose", "bother", "feel", "need", "want", "mean", "think", "decide", "know"))
)
"""What a question may hold that names no decision, and means the last."""
_OF_THE_RECORD = frozenset(["you", "did", "am", "was", "were", "has", "had", "been", "that", "who", "could"])
"""Without one of these, a question that asks whether is about the world at large."""


def answer(inquiry: Inquiry) -> Answer:
    if settled := recital.roll_asked_for(inquiry) or (not _own_wait(inquiry) and ordering.answer(inquiry, answer)):
        return settled
    if any(one.several for one in (inquiry.mentions, *inquiry.supposed)) and not inquiry.scope.voice.asker:
        return _in_two(inquiry) or Answer("why", ONE_AT_A_TIME, unmatched=True)
    if waits := _own_wait(inquiry):
        return replies.explained(inquiry.scope, waits[-1], "why")
    if inquiry.finds_nobody:
        is_known = inquiry.mentions.names or inquiry.mentions.hosts
        text = PRIVATE if inquiry.scope.voice.asker else replies.NO_RECORD if is_known else NOBODY
        return Answer("why", text, unmatched=True)
    try:
        found = _routed(inquiry)
    except ForkError:
        found = Answer("what_if", NO_FORK)
    if not found.unmatched:
        return _owning_up(inquiry, _contrasted(inquiry, found))
    # A denial stands, since the question took something for done.
    return found if found.follow_ups or found.event else rules.policy(inquiry) or recital.in_place_of(inquiry, found)


def _own_wait(inquiry: Inquiry) -> list[Event]:
    """A visitor who asks why someone else came before them is asking why they had to wait."""
    question, mentions = inquiry.question, inquiry.mentions
    if not inquiry.scope.voice.asker or question.form not in ("why", "why_not"):
        return []
    is_of_another = (
        mentions.another or mentions.anyone or question.capitals or not {"else", "someone"}.isdisjoint(mentions.words)
    )
    compares = any(without(question.words, phrase) is not None for phrase in LISTS["precedence"])
    if not (is_of_another and compares) or any(term.is_thing for term in inquiry.terms):
        return []
    return [one for one in inquiry.scope.events if one.action == ordering.WAIT]


def _routed(inquiry: Inquiry) -> Answer:
    form, scope = inquiry.question.form, inquiry.scope
    if form == "what_if":
        return supposing.answer(inquiry)
    if form == "whether" and {"will", "would"} & {*inquiry.mentions.words[:1]}:
        return UNKNOWN
    strong = [term for term in inquiry.terms if not term.is_light]
    if form in ("doing", "what_next", "saw", "did") and not strong:
        return _situation(inquiry)
    if form == "whether" and _OF_THE_RECORD.isdisjoint(inquiry.mentions.words):
        return UNKNOWN
    if form in ("why", "how_sure") and (matched := _matched(inquiry)):
        inquiry.asides, inquiry.question = [], replace(inquiry.question, asides=())
        return choosing.about_events(inquiry, matched)
    readings = inquiry.readings()
    if (about := sightings.asked_about(inquiry, readings)) is not None:
        return sightings.answer(inquiry, about)
    if quoted := _quoted(inquiry):
        return choosing.about_events(inquiry, quoted)
    if form in ("doing", "what_next", "saw") or form is None:
        return replies.unmatched(scope, strong, None, inquiry.question.capitals) if form else UNKNOWN
    verbs = {one for term in inquiry.terms if term.is_verb for one in term.stems} - _IDLE
    if not strong and not any(len(x.cue) > 1 or x.cue & verbs or "Minor" not in x.classes for x in readings if x.cue):
        return _bare(inquiry)
    best = chosen(readings) if readings else []
    if not best or best[0].stray:
        return _in_two(inquiry) or _less_its_setting(inquiry) or _unmatched(inquiry, readings, strong)
    return choosing.about_decision(inquiry, best)


def _situation(inquiry: Inquiry) -> Answer:
    form, scope = inquiry.question.form, inquiry.scope
    if form == "did" or (form == "doing" and scope.period):
        return replies.recent(scope)
    visitor = inquiry.visitor() if scope.singled_out else None
    if (case := scope.case(visitor)) is None:
        return Answer("what", replies.NO_RECORD, unmatched=True)
    if form == "what_next":
        try:
            return replies.named(situation.next_step(case), visitor or scope.record.serving)
        except ForkError:
            now = situation.doing(case)
            return replace(now, text=f"{NO_FORK} {now.text}")
    answer = situation.doing(case) if form == "doing" else situation.saw(case)
    return replies.named(answer, visitor or scope.record.serving)


def _bare(inquiry: Inquiry) -> Answer:
    """It names no decision, as in "why did you do that?"."""
    form, scope, given = inquiry.question.form, inquiry.scope, {one for term in inquiry.terms for one in term.stems}
    repeats = _repeats(inquiry, given) if inquiry.question.again and form == "why" else []
    idle = {"host", *(AGAIN | {"keep", "kept", "on"} if repeats else ()), *("see", "saw") * (form == "how_sure")}
    strong = (x for x in inquiry.terms if x.word not in idle and not (x.is_light and x.word.endswith("ly")))
    if stray := [term for term in strong if term.stems.isdisjoint(_IDLE)]:
        return replies.unmatched(scope, stray, None, inquiry.question.capitals)
    if repeats:
        return choosing.about_events(inquiry, repeats)
    if (
        (form == "why" or (form == "how_sure" and inquiry.mentions.names and "that" not in inquiry.mentions.words))
        and not given
        and inquiry.mentions.words[1:]
        and {"did", "do", "doing"}.isdisjoint(inquiry.mentions.words)
    ):
        return UNKNOWN
    events = [one for one in replies.notable(scope) if one.text or given.isdisjoint(SPEAKING)]
    if names := inquiry.mentions.hosts or (inquiry.mentions.names if given & SPEAKING else []):
        events = [
            one for one in scope.events if replies.is_notable(scope, one) and all(x in fold(one.text) for x in names)
        ]
        if not (events := events[:1]):
            return Answer("why", replies.NO_RECORD, unmatched=True)
    if form in ("how_sure", "differ"):
        # Doubt belongs to what was measured, and not to a step of the dialogue.
        events = [one for one in events[-12:] if _was_measured(inquiry, one)] or events
    seen = [one for one in scope.events if one.action == SEE and not (scope.voice.asker and one.details["blow"])]
    perceived = form == "how_sure" or stem("think") in given
    if seen and (not events or (perceived and seen[-1].when >= events[-1].when - 45)):
        return sightings.answer(inquiry, movements.Query(form))
    if form in ("why_not", "whether", "how_often"):
        return UNKNOWN
    if not events:
        return replies.recent(scope)
    return choosing.about_events(inquiry, events if scope.period else events[-1:])


def _repeats(inquiry: Inquiry, given: set[str]) -> list[Event]:
    """For "why ask twice?": each time that it said the last thing that it repeated."""
    said = [one for one in replies.notable(inquiry.scope) if one.text and ("ask" not in given or "?" in one.text)]
    last = next((one for one in reversed(said) if one.again), None)
    return [one for one in said if last and (one.action, one.visitor) == (last.action, last.visitor)]


def _was_measured(inquiry: Inquiry, event: Event) -> bool:
    case = None if event.source else inquiry.scope.case_of(event)
    return bool(case and (taken := case.taken(event)) and any(fact.unit for fact in case.grounds(taken[1])))


def _quoted(inquiry: Inquiry) -> list[Event]:
    """The events whose words the question quotes. Of a decision and its remark, the remark says more."""
    quote = fold(inquiry.question.quote)
    if not inquiry.scope.voice.asker and (named := [one for one in inquiry.scope.events if one.action == quote]):
        # Staff see the decisions' own names in the transcript.
        return named
    quoted = stems(inquiry.question.quote)
    # A verb that leads straight up to the quotation is some word for saying.
    quoted |= {stem(x.word) for x, then in pairwise(inquiry.terms) if x.is_verb and stem(then.word) in quoted}
    if len(quote) < 4 or any(term.is_needed and term.stems.isdisjoint(quoted) for term in inquiry.terms):
        return []
    found = [
        x
        for x in inquiry.scope.events
        if len(x.text) >= len(quote) and partial_ratio(quote, fold(x.text)) >= SAME_WORDS
    ]
    found = [one for one in found if not (inquiry.scope.voice.asker and "Discreet" in inquiry.classes(one.action))]
    return [one for one in found if "Minor" not in inquiry.classes(one.action)] or found


def _matched(inquiry: Inquiry) -> list[Event]:
    """A question that holds a name both as it was given and as it was listed asks how one became the other."""
    words = f" {' '.join(inquiry.question.words)} "

    def holds(names: str) -> bool:
        return any(f" {' '.join(plain(name))} " in words for name in names.split(" and "))

    def is_put_right(event: Event) -> bool:
        """The part that differs will do."""
        listed_as, given = ({*plain(event.details[which])} for which in ("names", "given"))
        return holds(event.details["names"]) or not (listed_as - given).isdisjoint(inquiry.question.words)

    matches = (one for one in inquiry.scope.events if one.action == MATCH and holds(one.details["given"]))
    return [one for one in matches if is_put_right(one) or inquiry.question.quote]


def _in_two(inquiry: Inquiry) -> Answer | None:
    """As in "why did you greet me and check me in?"."""
    words = inquiry.question.main.words
    for place in (place for place, word in enumerate(words) if word == "and"):
        halves = Clause(words[:place]), Clause(("you", *["not"] * inquiry.question.main.negated, *words[place + 1 :]))
        halves = _for_either(inquiry, place) or halves
        if all(half.names_something for half in halves):
            inquiries = [
                Inquiry(replace(inquiry.question, main=half, asides=()), inquiry.scope, inquiry.lexicon)
                for half in halves
            ]
            first, second = map(answer, inquiries)
            if not (first.unmatched and second.unmatched):
                return joined(first, second)
    return None


def _for_either(inquiry: Inquiry, place: int) -> tuple[Clause, Clause] | None:
    """Where the "and" at that place stands between two names, they share the rest."""
    words, names = inquiry.question.main.words, Names(inquiry.everyone.visitors).words
    first, second = (len([*takewhile(names.__contains__, side)]) for side in (words[:place][::-1], words[place + 1 :]))
    if not (first and second):
        return None
    return Clause(words[:place] + words[place + 1 + second :]), Clause(words[: place - first] + words[place + 1 :])


def _less_its_setting(inquiry: Inquiry) -> Answer | None:
    """In "why did you stop during the greeting?", the greeting only says when. It is checked as an aside."""
    question, words = inquiry.question, inquiry.question.main.words
    opens = (
        at for at in range(1, len(words)) for one in LISTS["settings"] if without(words[at:], f"^{one}") is not None
    )
    if (place := next(opens, None)) is None or not Clause(words[:place]).names_something:
        return None
    parted = replace(question, main=Clause(words[:place]), asides=(*question.asides, Clause(words[place:])))
    other = Inquiry(parted, inquiry.scope, inquiry.lexicon, from_staff=inquiry.from_staff)
    found = answer(other)
    if found.unmatched or not found.event or LEFT_ASIDE in found.text:
        return None
    inquiry.asides, inquiry.question, inquiry.offered = [], replace(question, asides=()), other.offered
    return found


def _unmatched(inquiry: Inquiry, readings: Sequence[Reading], strong: Sequence[Term]) -> Answer:
    scope = inquiry.scope
    if scope.voice.asker and inquiry.mentions.anyone:
        return Answer("why", PRIVATE)
    happened = [
        one for one in readings if one.events and not (scope.voice.asker and "Discreet" in inquiry.classes(one.action))
    ]
    near = [one for one in happened if one.cue - LIGHT_STEMS and one.score >= readings[0].score - 2 * NEAR]
    near = [one for one in near if one is readings[0] or "Minor" not in inquiry.classes(one.action)]
    # Failing that, what it did with the thing or the host that is named.
    things = {one for term in inquiry.terms if term.is_thing or term.word == "host" for one in term.stems}
    near = near or [one for one in happened if one.found & things and "Minor" not in inquiry.classes(one.action)]
    nearest = min(near, key=lambda one: any(term.is_verb for term in one.stray), default=None)
    inquiry.offered = nearest.events[-1:] if nearest else []
    stray = (nearest or readings[0]).stray if readings else [term for term in strong if term.is_needed] or strong
    thing = next((term for term in inquiry.terms if term.is_thing), None)
    is_only_the_thing = all(term is thing or not term.word for term in stray) and not inquiry.mentions.hosts
    form = inquiry.question.form
    if (
        nearest
        and thing
        and is_only_the_thing
        and (told := replies.another_thing(scope, thing, nearest.events[-1], form))
    ):
        return told
    names_a_stranger = scope.voice.asker and any(term.word in inquiry.question.capitals for term in stray)
    if nearest is None and ("you" in inquiry.mentions.words or scope.singled_out) and not names_a_stranger:
        # The model cannot be trusted with an answer, but it can be with a suggestion.
        likeness = inquiry.likeness()
        latest = {one.action: one for one in scope.events if replies.is_notable(scope, one)}
        likely = sorted((one for one in latest if likeness.get(one, 0) >= SUGGESTED), key=lambda one: -likeness[one])
        inquiry.offered = [latest[one] for one in likely]
    return replies.unmatched(scope, stray, next(iter(inquiry.offered), None), inquiry.question.capitals)


def _contrasted(inquiry: Inquiry, answer: Answer) -> Answer:
    """The second half of "why did you offer Ben a leaflet but not Ana?"."""
    for clause, other in zip(inquiry.question.asides, inquiry.asides, strict=True):
        is_contrast = clause.negated or clause.words[0] in ("instead", "rather")
        is_only_a_person = other.visitors and not Clause(tuple(other.words[1:])).names_something
        if is_contrast and is_only_a_person and answer.event and not inquiry.scope.voice.asker:
            scope = inquiry.scope = inquiry.everyone.about(other.visitors or ())
            inquiry.question = replace(inquiry.question, form="why_not")
            if theirs := [one for one in scope.events if one.action == answer.event.action]:
                return joined(answer, replies.explained(scope, theirs[-1], "why_not"))
            return joined(answer, choosing.untaken(inquiry, [answer.event.action]))
    return answer


def _owning_up(inquiry: Inquiry, answer: Answer) -> Answer:
    """A clause beside the question that the record does not bear out is not passed over in silence."""
    if not inquiry.asides or answer.text == PRIVATE:
        return answer
    wordings = inquiry.wordings() | (sightings.words(inquiry) if inquiry.gestures else frozenset())
    known, left, stated = inquiry.known(), [], []
    for clause, mentions, terms in zip(inquiry.question.asides, inquiry.asides, inquiry.aside_terms, strict=True):
        if answer.event and (rule := rules.beside(inquiry, mentions.words, answer.event)):
            stated.append(rule)
            continue
        terms = [term for term in terms if term.is_needed]
        stray = [x for x in terms if not (x.occurs(known) or (x.stems & wordings and not x.is_thing))]
        if clause.words[0] in ("when", "after", "before", "while") and answer.event:
            # A clause that says when has to fit this event, and not merely some part of the visit.
            own = answer.event.words + answer.event.context * inquiry.scope.is_open(answer.event)
            is_order = "no" in clause.words or clause.negated or inquiry.question.form == "whether"
            own += _leading_to(inquiry, answer.event) * (clause.words[0] == "after")
            stray = [x for x in terms if is_order or not x.occurs(own)]
        if clause.words[0] == "who" and answer.event and _is_of_another(inquiry, terms, answer.event):
            return replies.unsure(inquiry.scope, None)
        is_ranking = clause.words[0] in ("before", "after") and mentions.visitors and not terms
        if (stray or is_ranking or mentions.visitors == []) and not clause.is_exclamation:
            left.append(f'"{clause}"')
    # Aloud, a visitor's words are not repeated, or anyone could have the robot say anything.
    quoted = "the rest of what you said" if inquiry.scope.voice.asker else listed(left)
    note = f" {LEFT_ASIDE} {quoted}, which I cannot match to my record."
    return replace(answer, text=" ".join([answer.text, *dict.fromkeys(stated)]) + note * bool(left))


def _is_of_another(inquiry: Inquiry, terms: Sequence[Term], event: Event) -> bool:
    """Whether "the man who …" fits what was recorded with someone else, and nothing that was with this event."""
    fitting = [x for x in inquiry.scope.events if terms and all(term.occurs(x.words + x.context) for term in terms)]
    return bool(fitting) and all(x.when != event.when and (x.visitor or x) is not event.visitor for x in fitting)


def _leading_to(inquiry: Inquiry, event: Event) -> str:
    """The stems of what came before it."""
    earlier = [one for one in inquiry.scope.events[-MOST_WEIGHED:] if one.when <= event.when]
    return "".join(f"{one.words} {' '.join(inquiry.lexicon.own.get(one.action, ()))} " for one in earlier)


def joined(first: Answer, second: Answer) -> Answer:
    if first.text == second.text:
        return first
    whole = second if first.unmatched else first
    return replace(whole, text=f"{first.text} {second.text}", evidence=first.evidence + second.evidence)
