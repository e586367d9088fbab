"""Questions that put two deeds in order, as in "why did you check Ben in before Ana?". The order is a premise too."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from knowledge.explanations import replies
from knowledge.explanations.answers import Answer, sentences
from knowledge.explanations.events import Event
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.questions import Clause
from knowledge.explanations.scope import Scope

WAIT = "ask to wait"
_JOINTS = {("before", "or", "after"): "", ("before",): "before", ("ahead", "of"): "before", ("after",): "after"}
_OTHERS = frozenset(["i", "he", "she", "they", "we", "it", "that", "someone", "nobody", "them", "host"])
_AUXILIARIES = frozenset(["is", "was", "were", "had", "has"])


def answer(inquiry: Inquiry, ask: Callable[[Inquiry], Answer]) -> Answer | None:
    """None unless both deeds are the robot's, and their order is wrongly given, asked for, or between two people."""
    if inquiry.question.form not in ("why", "whether") or not (parted := _parted(inquiry)):
        return None
    main, claimed, other = parted
    ours, theirs = _part(inquiry, main, inquiry.everyone), _part(inquiry, other, inquiry.everyone)
    is_only_a_person = _is_only_a_person(theirs)
    if not (is_only_a_person or _is_the_robots(theirs.mentions.words)):
        return None
    if not (first := ask(ours)).event:
        return first if is_only_a_person else None
    others = _other_deeds(ours, theirs, first.event, ask)
    own = _alike(ours, first.event)
    if first.unmatched or not others or not own:
        return None
    pairs = {
        "before" if one.when < two.when else "after": (one, two)
        for one in (own[-1], own[0])
        for two in (others[-1], others[0])
        if one.when != two.when
    }
    if claimed in pairs and is_only_a_person:
        return _in_turn(ours, *pairs[claimed], claimed)
    is_beside_the_point = claimed in pairs and inquiry.question.form == "why"
    if len(pairs) != 1 or is_beside_the_point or any(one.when == two.when for one in own for two in others):
        return None
    ((actual, (one, two)),) = pairs.items()
    deed, beside = _did(inquiry, one), _did(inquiry, two)
    told = f"{deed} {actual} {beside}" if deed != beside else f"that one came {actual} the other"
    is_wrong = claimed not in ("", actual)
    text = sentences("in fact " * is_wrong + told)
    return Answer("why", text, further=(first, *first.further), event=first.event, unmatched=is_wrong)


def _is_only_a_person(part: Inquiry) -> bool:
    return bool(part.mentions.visitors) and not any(term.is_needed for term in part.terms)


def _is_the_robots(words: Sequence[str]) -> bool:
    """As "you greeted me" and "greeting me" are, and "he left" and "the lesson was over" are not."""
    return bool(words) and (words[0] == "you" or (words[0] not in _OTHERS and _AUXILIARIES.isdisjoint(words[:4])))


def _other_deeds(ours: Inquiry, theirs: Inquiry, event: Event, ask: Callable[[Inquiry], Answer]) -> Sequence[Event]:
    """The same deed for another person or cause, or else another deed of the same visit."""
    if _is_only_a_person(theirs):
        return [one for one in theirs.scope.events if one.action == event.action]
    if theirs.question.main.words[-1] == "one":
        needed = [term for term in theirs.terms if term.is_needed]
        same = (one for one in ours.scope.events if one.action == event.action and needed)
        return [one for one in same if all(term.occurs(one.words + one.context) for term in needed)]
    if event.visitor and theirs.mentions.visitors is None and not theirs.scope.voice.asker:
        theirs = _part(theirs, theirs.question.main, theirs.everyone.about([event.visitor]))
    return _alike(theirs, ask(theirs).event)


def _in_turn(ours: Inquiry, one: Event, two: Event, order: str) -> Answer:
    """The reason for the deed and, if the later person was asked to wait, for that."""
    reason, later = replies.explained(ours.scope, one, "why"), two if order == "before" else one
    waits = [x for x in ours.everyone.events if x.action == WAIT and x.visitor is later.visitor]
    turn = [replies.explained(ours.everyone, x, "why").text for x in waits[-1:]]
    return replace(reason, text=sentences(reason.text, f"it came {order} {_did(ours, two)}", *turn))


def _parted(inquiry: Inquiry) -> tuple[Clause, str, Clause] | None:
    question = inquiry.question
    for clause in (question.main, *question.asides):
        words = clause.words
        for place in range(len(words)) if clause is question.main else (0,):
            for joint, claimed in _JOINTS.items():
                if words[place : place + len(joint)] == joint and (rest := words[place + len(joint) :]):
                    main = Clause(words[:place]) if clause is question.main else question.main
                    is_whole = len(question.asides) == (clause is not question.main) and not Clause(rest).negated
                    return (main, claimed, Clause(rest)) if main.words and is_whole else None
    return None


def _part(inquiry: Inquiry, clause: Clause, scope: Scope) -> Inquiry:
    question = replace(inquiry.question, form="why", main=clause, asides=(), others=())
    return Inquiry(question, scope, inquiry.lexicon, from_staff=inquiry.from_staff)


def _alike(inquiry: Inquiry, event: Event | None) -> Sequence[Event]:
    """Each time that it was done, for the cause that the question names."""
    if event is None:
        return []
    same = [one for one in inquiry.scope.events if one.action == event.action]
    named = [term for term in inquiry.terms if term.is_needed and term.occurs(event.words + event.context)]
    return [one for one in same if all(term.occurs(one.words + one.context) for term in named)]


def _did(inquiry: Inquiry, event: Event) -> str:
    did = inquiry.everyone.voice_for(event.visitor, event).action(event.action, "did")
    return replies.named(Answer("why", sentences(f"I {did}")), event.visitor).text.removesuffix(".")
