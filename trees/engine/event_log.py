"""The events that a chronicle has written so far, and how one is added."""

from collections.abc import Iterator

from knowledge.explanations.answers import Voice
from knowledge.explanations.case import EXPLAIN
from knowledge.explanations.events import Event, Record, Visitor
from knowledge.explanations.words import stems
from trees.engine.control import forced_note
from trees.engine.moment import Moment

HEARD_FOR_S = 3.0
"""How long a visitor's words count towards what the robot decides."""
RECENT = 40
"""Words and alerts are put down to one of the last so many events."""
AGAIN_WITHIN_S, REPEATED_S = 120.0, 60.0


def spaced(*texts: str) -> str:
    return f" {' '.join(sorted(frozenset().union(*map(stems, texts))))} "


def is_elsewhere(event: Event) -> bool:
    return bool(event.visitor and event.visitor.at_further_screen)


class EventLog:
    def __init__(self, record: Record, voice: Voice, source: str) -> None:
        self.record, self.voice, self._source = record, voice, source
        self.heard: tuple[float, str] = (0.0, "")
        """The last words of a visitor, and when."""

    def add(self, action: str, moment: Moment, visitor: Visitor | None, node: int | None = None) -> Event:
        record = self.record
        event = Event(action, moment.now.timestamp(), moment.t, moment.tick, node, visitor, record.serving)
        event.source, cause = self._source, self.voice.vocabulary.decision(action).reason_with.partition(": ")[0]
        if cause:
            # A repeat has the reason of the first.
            recent = [
                one for one in self.recent() if one.action == cause or (one.action == action and one.is_exception)
            ]
            event.is_exception = any(moment.t - one.t < (1 if one.action == cause else REPEATED_S) for one in recent)
        if is_elsewhere(event):
            event.during = None
        elif moment.t - self.heard[0] <= HEARD_FOR_S:
            event.context = spaced(self.heard[1])
        event.forced = "" if node is None else forced_note(record.shape, node, moment)
        record.events.append(event)
        return event

    def recent(self) -> Iterator[Event]:
        return reversed(self.record.events[-RECENT:])

    def classes(self, event: Event) -> frozenset[str]:
        return self.voice.vocabulary.decision(event.action).classes

    def is_repeated(self, event: Event) -> bool:
        earlier = (one for one in self.recent() if one is not event and event.t - one.t <= AGAIN_WITHIN_S)
        return any((one.action, one.visitor) == (event.action, event.visitor) for one in earlier)

    def is_answering(self, moment: Moment) -> bool:
        shape = self.record.shape
        return any(moment.statuses[shape.spec[node].parent or node] in "RS" for node in shape.taking(EXPLAIN))
