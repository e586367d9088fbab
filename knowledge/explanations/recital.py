"""Questions of fact, which ask who or whether, and not for a reason. They get what the record holds, in order."""

from collections.abc import Sequence

from knowledge.explanations import replies
from knowledge.explanations.answers import PRIVATE, Answer, listed, sentences
from knowledge.explanations.events import Event, Visitor
from knowledge.explanations.grounding import SPEAKING
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.scope import Scope
from knowledge.explanations.times import in_words

MOST_LISTED = 6
CHECK_IN = "check in"
NOT_RECORDED = "I record my own doings, and can tell you only this."
_CROWD = frozenset(["people", "visitors", "guests", "anyone", "someone", "nobody"])


def roll_asked_for(inquiry: Inquiry) -> Answer | None:
    """As in "how many people came today?"."""
    names_a_deed = any(term.is_needed or term.is_verb or term.stems & SPEAKING for term in inquiry.terms)
    if not inquiry.question.asks_who or _is_of_now(inquiry):
        return None
    if inquiry.scope.voice.asker and (inquiry.question.form == "how_often" or not names_a_deed):
        return Answer("what", PRIVATE)
    if names_a_deed or inquiry.scope.singled_out:
        return None
    return Answer("what", _roll(inquiry.scope), unmatched=not inquiry.scope.visitors)


def of_each(inquiry: Inquiry, events: Sequence[Event]) -> Answer | None:
    """For "who was checked in?", where that was done for several."""
    scope = inquiry.scope
    theirs = {one.visitor: one for one in events if one.visitor}
    if not inquiry.question.asks_who or len(theirs) < 2 or scope.voice.asker:
        return None
    if _is_of_now(inquiry) and not {"still", "now", "currently"}.isdisjoint(inquiry.mentions.words):
        return Answer("what", "My decisions do not show that. The console's Today page lists who is here now.")
    shown = list(theirs.values())[-MOST_LISTED:]
    deeds = (_deed(scope, one) + _to_see(one) + f" {in_words(one.when, scope.now)}" for one in shown)
    lines = [_named(f"I {deed}", one.visitor) for deed, one in zip(deeds, shown, strict=True)]
    latest = f", of whom these are the latest {len(shown)}" * (len(theirs) > len(shown))
    inquiry.offered = shown[::-1]
    return Answer("what", " ".join([f"I have that on record for {len(theirs)} visits{latest}.", *lines]))


def in_place_of(inquiry: Inquiry, declined: Answer) -> Answer:
    """What others did is not recorded, but it often shows in what the robot did."""
    scope, mentions, question = inquiry.scope, inquiry.mentions, inquiry.question
    is_of_the_desk = (
        mentions.visitors
        or mentions.anyone
        or not _CROWD.isdisjoint(mentions.words)
        or any(term.is_thing for term in inquiry.terms)
        or (scope.voice.asker and "i" in mentions.words)
    )
    is_stranger = any(term.word in question.capitals and not term.is_thing for term in inquiry.terms)
    is_helpful = declined.denies or PRIVATE in declined.text or (inquiry.offered and not inquiry.is_anothers_deed)
    if question.form != "whether" or not is_of_the_desk or is_stranger or is_helpful or _is_of_now(inquiry):
        return declined
    served = [one for one in scope.visitors if one.engaged]
    told = _visit(scope, served[0]) if len(served) == 1 else "" if scope.voice.asker else _roll(scope)
    return Answer("what", f"{NOT_RECORDED} {told}", unmatched=True) if told else declined


def _is_of_now(inquiry: Inquiry) -> bool:
    """The record does not say who is in the building, or who anyone is."""
    return not {"is", "are"}.isdisjoint(inquiry.mentions.words[:3])


def _roll(scope: Scope) -> str:
    served = [one for one in scope.visitors if one.engaged]
    since = "for that time" if scope.period else f"from {_first(scope).removeprefix('at ')} on"
    since += ", which is not complete," * bool(scope.period and not scope.is_covered)
    if not served:
        return f"My record {since} has no visit to the desk."
    checked_in = {one.visitor: one for one in scope.events if one.action == CHECK_IN}
    entries = [
        _name(one) + (f" (checked in{_to_see(checked_in[one])})" if one in checked_in else "")
        for one in served[-MOST_LISTED:]
    ]
    count = "one visit" if len(served) == 1 else f"{len(served)} visits"
    return (
        f"My record {since} has {count}{', the latest being' if len(served) > len(entries) else ':'} {listed(entries)}."
    )


def _visit(scope: Scope, visitor: Visitor) -> str:
    events = [one for one in replies.notable(scope) if one.visitor is visitor]
    deeds = list(dict.fromkeys(_deed(scope, one) for one in events))[-MOST_LISTED:]
    nameless = scope.voice_for(visitor).fill("I have no name for {them}", None) * (not visitor.names)
    # Aloud, a visitor's words are not repeated.
    hosts = "".join(f"they asked for {host}" for host in visitor.hosts[-1:] if not scope.voice.asker)
    return _named(sentences(f"I {listed(deeds, 'and then')}", nameless, hosts), visitor) if deeds else ""


def _first(scope: Scope) -> str:
    return in_words(min([scope.record.since, *(one.since for one in scope.summaries)]), scope.now)


def _deed(scope: Scope, event: Event) -> str:
    return scope.voice_for(event.visitor, event).action(event.action, "did")


def _to_see(event: Event) -> str:
    return f" to see {event.visitor.host}" if event.action == CHECK_IN and event.visitor and event.visitor.host else ""


def _name(visitor: Visitor) -> str:
    return replies.name_of(visitor) or f"person {visitor.person} (no name given)"


def _named(text: str, visitor: Visitor | None) -> str:
    return replies.named(Answer("what", sentences(text)), visitor).text
