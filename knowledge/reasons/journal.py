"""The recent past, as far as it can be asked about."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile

from knowledge.reasons.records import Decision, Trace
from perception.percepts.gestures import Gesture

MOST_TRACES = 2000


class Journal:
    """The latest notable traces and the very last one. Everything is read back newest first."""

    def __init__(self, traces: Iterable[Trace] = ()) -> None:
        self._traces = deque(traces, MOST_TRACES)

    def note(self, trace: Trace) -> None:
        if self._traces and not self._traces[-1].notable:
            self._traces.pop()
        self._traces.append(trace)

    def until(self, t: float) -> "Journal":
        return Journal(trace for trace in self._traces if trace.t <= t)

    def since(self, t: float) -> "Journal":
        return Journal(reversed(list(takewhile(lambda trace: trace.t > t, self))))

    def __iter__(self) -> Iterator[Trace]:
        return reversed(self._traces)

    def __len__(self) -> int:
        return len(self._traces)

    def at(self, tick: int) -> Trace | None:
        return next((trace for trace in self if trace.tick == tick), None)

    def decisions(self) -> Iterator[tuple[Trace, Decision]]:
        return ((trace, decision) for trace in self for decision in trace.decisions)

    def gestures(self) -> Iterator[tuple[Trace, Gesture]]:
        """The last report of each."""
        seen = set()
        for trace in self:
            for report in reversed(trace.inputs):
                if isinstance(report, Gesture) and (report.person, report.start) not in seen:
                    seen.add((report.person, report.start))
                    yield trace, report

    def people(self) -> list[int]:
        return list(dict.fromkeys(person.id for trace in self for person in trace.people))

    def last_served(self) -> int | None:
        return next((trace.serving for trace in self if trace.serving is not None), None)
