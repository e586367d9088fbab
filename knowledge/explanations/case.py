"""The records that one question is answered from, as far as the asker may know them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from knowledge.explanations.answers import Evidence, Voice
from knowledge.explanations.events import Event, WhatIf
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Obstacle, Shape
from knowledge.reasons.records import Decision, Journal, Trace
from perception.percepts.people import Engagement, Gesture

EXPLAIN = "explain"
"""The decision to answer a question."""
MISSES_WEIGHED = 200


@dataclass(frozen=True)
class Miss:
    """The time when a decision came nearest to being taken, and what stood in the way of each node that takes it."""

    trace: Trace
    obstacles: tuple[Obstacle, ...]
    person: int | None


@dataclass(frozen=True)
class Case:
    shape: Shape
    journal: Journal
    what_if: WhatIf
    voice: Voice
    person: int | None = None
    """Whom the question is about; None for anyone."""
    typed: bool = False
    """The journal is that of one visit at the kiosk."""
    elsewhere: bool = False
    """That visit was at a further screen, so the journal's checks are not about it."""

    def is_a(self, action: str, kind: str) -> bool:
        return kind in self.voice.vocabulary.decision(action).classes

    def is_personal(self, action: str) -> bool:
        return self.voice.vocabulary.decision(action).personal

    def concerns(self, person: int | None) -> bool:
        return self.voice.may_tell(person) and (self.person is None or person in (None, self.person))

    def may_volunteer(self, action: str) -> bool:
        return not self.is_a(action, "Minor") and not (self.voice.asker and self.is_a(action, "Discreet"))

    def decisions(self, actions: Sequence[str] = ()) -> Iterator[tuple[Trace, Decision]]:
        """Newest first: those named or, with none named, all that are worth bringing up."""
        for trace, decision in self.journal.decisions():
            wanted = decision.action in actions if actions else self.may_volunteer(decision.action)
            wanted &= self.shape.spec[decision.node].decision == decision.action
            if wanted and self.concerns(decision.person) and not self._is_anothers(trace, decision):
                yield trace, decision

    def taken(self, event: Event) -> tuple[Trace, Decision] | None:
        trace = self.journal.at(event.tick)
        same = (
            one for one in (trace.decisions if trace else ()) if (one.node, one.action) == (event.node, event.action)
        )
        return (trace, found) if trace and (found := next(same, None)) else None

    def running(self, trace: Trace) -> list[tuple[Trace, Decision]]:
        """The decisions whose actions are under way in that tick, with the ticks that took them."""
        nodes = {node for node in self.shape.active(0, trace) if trace.statuses[node] == "R"}
        latest: dict[int, tuple[Trace, Decision]] = {}
        for then, decision in self.journal.decisions():
            is_its_own = self.shape.spec[decision.node].decision == decision.action
            if decision.node in nodes and then.tick <= trace.tick and is_its_own:
                latest.setdefault(decision.node, (then, decision))
        return list(latest.values())

    def is_anothers_visit(self, trace: Trace) -> bool:
        """Whether facts that name nobody may be about someone other than the one asked about."""
        return not self.concerns(trace.serving)

    def _is_anothers(self, trace: Trace, decision: Decision) -> bool:
        if self.voice.asker is None or decision.person is not None:
            return False
        public = self.is_a(decision.action, "Contingency")
        return self.is_personal(decision.action) or (self.is_anothers_visit(trace) and not public)

    def gestures(self) -> Iterator[tuple[Trace, Gesture]]:
        return ((trace, gesture) for trace, gesture in self.journal.gestures() if self.concerns(gesture.person))

    def tellable(self, facts: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in dict.fromkeys(facts) if self.voice.may_tell(fact.person)]

    def grounds(self, decision: Decision) -> list[Fact]:
        return self.tellable(fact for check in decision.because for fact in check.facts)

    def evidence(self, facts: Iterable[Fact], trace: Trace) -> tuple[Evidence, ...]:
        return tuple(Evidence(fact, trace.t) for fact in self.tellable(facts))

    def recorded(self, facts: Iterable[Fact], trace: Trace) -> tuple[Evidence, ...]:
        """Without those that only a fork came to weigh."""
        return self.evidence((fact for fact in facts if any(fact in check.facts for check in trace.checks)), trace)

    def working(self) -> Trace:
        """The last tick before the robot turned to answering."""
        return next(filter(self._is_at_work, self.journal), None) or next(iter(self.journal))

    @cached_property
    def _answering(self) -> list[int]:
        return [self.shape.spec[node].parent or node for node in self.shape.taking(EXPLAIN)]

    def _is_at_work(self, trace: Trace) -> bool:
        return all(trace.statuses[node] not in "RS" for node in self._answering)

    def miss(self, action: str, *, now: bool = False) -> Miss | None:
        """A decision about a person is weighed over their time in view, and any other as things stand."""
        nodes, person = [] if self.elsewhere else self.shape.usually_taking(action), self.person
        traces = [self.working()]
        if not now and (person is not None or self.is_personal(action)):
            in_view = (t for t in self.journal if self.typed or any(person in (None, seen.id) for seen in t.people))
            traces = list(islice(in_view, MISSES_WEIGHED)) or traces
        misses = []
        for trace in traces:
            obstacles = [obstacle for node in nodes if (obstacle := self.shape.obstacle(node, trace, person))]
            if self.is_personal(action) and self.is_anothers_visit(trace):
                obstacles = [_veiled(obstacle) for obstacle in obstacles]
            if obstacles:
                whom = next(
                    (fact.person for o in obstacles if o.kind == "failed" for fact in o.facts if fact.person), None
                )
                misses.append(Miss(trace, tuple(obstacles), whom if person is None else person))

        def is_engaged(trace: Trace) -> bool:
            facing = (seen for seen in trace.people if seen.engagement is Engagement.ENGAGED)
            return any(person in (None, seen.id) for seen in facing)

        last = next((miss for miss in misses if is_engaged(miss.trace) and self._is_at_work(miss.trace)), None)

        is_reached = any(x.kind == "failed" for miss in misses if miss.trace.serving == person for x in miss.obstacles)

        def nearness(miss: Miss) -> tuple[bool, bool, bool, int, bool, bool, bool]:
            engaged = is_engaged(miss.trace)
            failed = (fact for one in miss.obstacles if one.kind == "failed" for fact in one.facts)
            settled = any(self.voice.is_a(fact, "Conclusive") for fact in failed) and len(nodes) == 1
            settled |= miss is last and all(self._is_doing(one, miss.trace, "Halting") for one in miss.obstacles)
            progress = max(obstacle.progress * bool(obstacle.facts) for obstacle in miss.obstacles)
            # A visitor who waited at the desk is not told that they had been too far away on the way in.
            is_at_desk = engaged and not self.is_a(action, "Contingency")
            has_cause = any(obstacle.kind == "failed" for obstacle in miss.obstacles)
            is_served = person is not None and miss.trace.serving == person
            is_ended = not is_reached and any(self._is_doing(one, miss.trace, "Ending") for one in miss.obstacles)
            return settled, is_ended, is_at_desk, progress, is_served, has_cause, self._is_at_work(miss.trace)

        return max(misses, key=nearness, default=None)

    def _is_doing(self, obstacle: Obstacle, trace: Trace, kind: str) -> bool:
        actions = (self.shape.spec[node].decision for node in self.shape.active(obstacle.node, trace))
        return obstacle.kind == "priority" and any(self.is_a(action, kind) for action in actions if action)


def _veiled(obstacle: Obstacle) -> Obstacle:
    if obstacle.facts and all(fact.person is not None for fact in obstacle.facts):
        return obstacle
    return Obstacle("someone else", obstacle.node, (), 0)
