"""A question may fit a decision and still get a particular wrong: how often, how many, or what was said."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from knowledge.explanations import replies
from knowledge.explanations.answers import Answer
from knowledge.explanations.events import Event
from knowledge.explanations.grounding import SPEAKING
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.times import NUMBERS
from knowledge.explanations.words import stem, stems

ONLY_ONCE = "I have that on record only once."
_LOOSELY_AGAIN = frozenset(["again", "repeat", "repeated", "same", "second", "back", "more"])
"""They may refer to something that another decision did first."""
_AVOIDING = frozenset(map(stem, ("avoid", "stay", "keep", "skip", "stop")))
_TIMES = re.compile(r"\b(?:(\w+) times|(twice)|only (?:\w+ ){0,4}(once))\b")


def counted(count: int) -> str:
    return f"I have that on record {'once' if count == 1 else f'{count} times'}."


def happened_once(inquiry: Inquiry, events: Sequence[Event]) -> bool:
    """The same words may have been said as part of another decision."""
    echoes = {one.when for one in inquiry.scope.events if events[0].text and events[0].text in one.text}
    return len({one.details.get("offer", one.when) for one in events}) == 1 and len(echoes) < 2


def with_its_count(inquiry: Inquiry, answer: Answer, event: Event, events: Sequence[Event]) -> Answer:
    """Where the question gives another."""
    words = inquiry.mentions.words
    may_echo = "?" in event.text or not inquiry.classes(event.action).isdisjoint(("Resumption", "Minor"))
    is_loose = not _LOOSELY_AGAIN.isdisjoint(words) and (may_echo or not {"again", "second"} & {*words})
    if inquiry.question.again and not is_loose and happened_once(inquiry, events):
        return _only_once(inquiry, answer, event)
    found = _TIMES.search(" ".join(words))
    given = found and (2 if found[2] else 1 if found[3] else NUMBERS.get(found[1]))
    count = len({one.when for one in events if (one.action, one.visitor) == (event.action, event.visitor)})
    return replace(answer, text=f"{counted(count)} {answer.text}") if given and given != count > 1 else answer


def _only_once(inquiry: Inquiry, answer: Answer, event: Event) -> Answer:
    """With what became of an offer or of a thing."""
    scope, blank = inquiry.scope, "offer" if "offer" in event.details else "thing"
    same = (one for one in replies.notable(scope) if one.details.get(blank, one) == event.details.get(blank))
    later = [one for one in same if one.when > event.when and one.visitor is event.visitor]
    sequels = [replies.explained(scope, one, "why").text for one in later[-1:]]
    return replace(answer, text=" Then ".join([f"{ONLY_ONCE} {answer.text}", *sequels]))


def with_its_words(inquiry: Inquiry, answer: Answer, event: Event) -> Answer:
    """Where the question speaks of words that the answer does not show, they are quoted. They may be the opposite."""
    words, terms = inquiry.mentions.words, [term for term in inquiry.terms if term.is_needed]
    is_of_words = not SPEAKING.isdisjoint(map(stem, inquiry.question.words))
    if "Alerting" in inquiry.classes(event.action):
        is_asked_for = inquiry.question.form == "whether" and words[0] in ("which", "what", "where")
        is_quoted = event.text and not inquiry.scope.voice.asker and (is_asked_for or "say" in map(stem, words))
        return (
            replace(answer, text=f'{answer.text} The alert was: "{event.text.splitlines()[0]}"')
            if is_quoted
            else answer
        )
    has_a_number = any(word in NUMBERS and word != "one" for word in words) and re.search(r"\d", event.text)
    if has_a_number or (is_of_words and event.text and "topic" in event.details):
        return replace(answer, text=f'{answer.text} My words were: "{event.text}"')
    if SPEAKING.isdisjoint(map(stem, words)):
        return answer
    parts = re.split(r"(?<=[.?!]) ", event.text)
    said = max(parts, key=lambda part: (sum(bool(x.stems & stems(part)) for x in terms), part.startswith("Do not")))
    held = [term for term in terms if term.stems & stems(said)]
    is_ban = said.startswith("Do not") and any(term.is_thing or term.stems & stems(said.split()[2]) for term in held)
    if is_ban and "to" in words and not inquiry.question.main.negated and _AVOIDING.isdisjoint(map(stem, words)):
        text = f'In fact I said the opposite: "{said}"'
        return Answer("why", text, further=(answer, *answer.further), event=event, unmatched=True)
    is_unshown = any(term.stems.isdisjoint(stems(answer.text)) for term in held)
    # What follows the verb is given as the robot's words, so none of it is passed over.
    reported = [*dropwhile(lambda term: stem(term.word) not in ("say", "tell"), inquiry.terms)][1:]
    shown = stems(f"{answer.text} {event.text}")
    if event.text and not is_unshown and any(not x.is_light and x.stems.isdisjoint(shown) for x in reported):
        is_unshown, said = True, event.text
    return replace(answer, text=f'{answer.text} My words were: "{said}"') if is_unshown else answer
