"""The events and people that one question may be about: those of its time, as far as the asker may know them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from knowledge.explanations.answers import TYPED, Asker, Voice
from knowledge.explanations.case import Case
from knowledge.explanations.events import Event, Past, Record, Summary, Visitor
from knowledge.explanations.people import is_called
from knowledge.explanations.times import Period
from knowledge.reasons.records import Journal

UNSEEN_VISIT_S = 300.0
"""How long someone who asks from out of view is taken to have been there."""
GAP_S = 5.0
"""Recordings that lie closer than this leave nothing out."""
LEAD_UP_S = 30.0


@dataclass(frozen=True)
class Scope:
    record: Record
    voice: Voice
    now: datetime
    events: Sequence[Event]
    visitors: Sequence[Visitor]
    """Both in order of time."""
    past: Past | None = None
    summaries: Sequence[Summary] = ()
    period: Period | None = None
    singled_out: bool = False
    """`visitors` are those whom the question is about, and not merely all that there are."""
    wider: Sequence[Event] | None = None
    """The events before they were narrowed to a time or a person."""
    _recalled: dict[tuple[str, float, float], Record | None] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record, voice: Voice) -> "Scope":
        assert record.now
        return cls(record, voice, record.now, record.events, record.visitors)

    def with_past(self, past: Past) -> "Scope":
        """What the recordings hold from before the run at hand, or from before its part in memory."""
        since, now, summaries = self.record.since, self.now.timestamp() + GAP_S, past.summaries()
        events = [event for summary in summaries for event in summary.events if not since <= event.when <= now]
        visitors = [
            visitor for summary in summaries for visitor in summary.visitors if not since <= visitor.since <= now
        ]
        events, visitors = [*events, *self.events], [*visitors, *self.visitors]
        return replace(self, events=events, visitors=visitors, past=past, summaries=summaries)

    def during(self, period: Period | None) -> "Scope":
        if period is None:
            return self
        since, until = period.since.timestamp(), period.until.timestamp()
        events = [event for event in self.events if since <= event.when <= until]
        involved = {event.visitor for event in events}
        visitors = [one for one in self.visitors if (one.since <= until and one.until >= since) or one in involved]
        return replace(self, events=events, visitors=visitors, period=period, wider=self.wider or self.events)

    def about(self, visitors: Sequence[Visitor]) -> "Scope":
        """Their own events, and those for nobody in particular while they were there."""
        wanted = set(visitors)
        spans = [(one.source, one.since, one.until) for one in wanted]

        def is_theirs(event: Event) -> bool:
            if event.visitor or self.voice.vocabulary.decision(event.action).personal:
                return event.visitor in wanted
            return any(source == event.source and since <= event.when <= until for source, since, until in spans)

        events = [
            event for event in self.events if (event.visitor is None or event.visitor in wanted) and is_theirs(event)
        ]
        visitors = sorted(wanted, key=lambda one: one.since)
        return replace(self, events=events, visitors=visitors, singled_out=True, wider=self.wider or self.events)

    def beside(self, visitors: Sequence[Visitor]) -> "Scope":
        """All that happened while they were there."""

        def meets(source: str, since: float, until: float) -> bool:
            return any(one.source == source and one.since <= until and since <= one.until for one in visitors)

        events = [one for one in self.events if one.visitor in visitors or meets(one.source, one.when, one.when)]
        present = [one for one in self.visitors if meets(one.source, one.since, one.until)]
        return replace(self, events=events, visitors=present, wider=self.wider or self.events)

    def aloud_to(self, asker: Asker) -> "Scope":
        """Their own visit, and what anyone in the lobby could have seen since they came."""
        serving = self.record.serving
        own = [one for one in self.visitors if one.person == asker.person and (asker.person or one is serving)]
        # One person may have checked in a whole party.
        own = [one for one in own if one.source == own[-1].source]
        return self._own(own, asker, own[0].since if own else self.now.timestamp() - UNSEEN_VISIT_S)

    def as_last_served(self) -> "Scope":
        """With that visitor's earlier visits under the same full name."""
        last = next((event.during for event in reversed(self.events) if event.during), None)
        if (last := last or next(reversed(self.visitors), None)) is None:
            return self
        full = [name.lower().split() for name in last.names[-1:] if " " in name]
        party = [one for one in self.visitors if last.person and (one.person, one.source) == (last.person, last.source)]
        own = [one for one in self.visitors if one in (last, *party) or any(is_called(x, one.names) for x in full)]
        return self._own(own, Asker(last.person), 0.0)

    def _own(self, own: list[Visitor], asker: Asker, since: float) -> "Scope":
        def may_hear(event: Event) -> bool:
            if event.visitor:
                return event.visitor in own
            wording = self.voice.vocabulary.decision(event.action)
            public = "Contingency" in wording.classes or event.during in (None, *own)
            return event.when >= since and public and not wording.personal

        events = [event for event in self.events if may_hear(event)]
        return replace(self, events=events, visitors=own, voice=replace(self.voice, asker=asker), singled_out=True)

    def is_open(self, event: Event) -> bool:
        """Whether what was heard and weighed with it may bear on the answer."""
        return self.voice.asker is None or event.visitor is not None

    @property
    def is_covered(self) -> bool:
        """Whether the record holds all of the time that is asked about."""
        if self.singled_out and self.visitors and not self.period:
            return all(one.arrival_seen for one in self.visitors)
        if self.period is None:
            return self.record.whole
        now, reached = self.now.timestamp(), self.period.since.timestamp()
        for since, until in [*((one.since, one.until) for one in self.summaries), (self.record.since, now)]:
            reached = max(reached, until) if since <= reached + GAP_S else reached
        return self.period.since.timestamp() <= now and reached >= min(self.period.until.timestamp(), now)

    def voice_for(self, visitor: Visitor | None, event: Event | None = None) -> Voice:
        voice = self.voice
        details = {"host": visitor.host} if visitor and visitor.host else {}
        asker = Asker(visitor.person) if voice.asker and visitor else voice.asker
        subject = None if visitor is None else visitor.person or TYPED
        return replace(voice, asker=asker, subject=subject, details=details | (event.details if event else {}))

    def case_of(self, event: Event) -> Case | None:
        """None if its recording has gone."""
        record = self._recall(event.source, event.when - LEAD_UP_S, event.when + 1)
        voice = self.voice_for(event.visitor, event)
        return Case(record.shape, record.journal, record.what_if, voice) if record else None

    def case(self, visitor: Visitor | None = None) -> Case | None:
        """The ticks of that visitor's time or, for nobody in particular, of the end of the period."""
        since, until = (visitor.since - 1, visitor.until + 1) if visitor else (0.0, self.now.timestamp())
        if self.period:
            since, until = max(since, self.period.since.timestamp()), min(until, self.period.until.timestamp())
        source = visitor.source if visitor else ""
        if visitor is None and until < self.record.since:
            source = next((event.source for event in reversed(self.events)), "")
        if (record := self._recall(source, since, until)) is None or not record.journal:
            return None
        journal = record.journal
        if not source:
            newest, now = next(iter(journal)).t, self.now.timestamp()
            if self.voice.asker and not visitor:
                since = max(since, now - UNSEEN_VISIT_S)
            # A visitor who is still about may ask what the robot is doing after it last saw them.
            until = now if visitor and not self.period and visitor.person else until
            traces = (trace for trace in journal if since - 0.1 <= now - (newest - trace.t) <= until + 0.1)
            journal = Journal(reversed(list(traces)))
        typed, person = bool(visitor and not visitor.person), visitor.person if visitor else None
        voice, elsewhere = self.voice_for(visitor), bool(visitor and visitor.at_further_screen)
        return Case(record.shape, journal, record.what_if, voice, person, typed, elsewhere) if journal else None

    def _recall(self, source: str, since: float, until: float) -> Record | None:
        if not source or self.past is None:
            return self.record
        if (source, since, until) not in self._recalled:
            self._recalled[source, since, until] = self.past.recall(source, since, until)
        return self._recalled[source, since, until]
