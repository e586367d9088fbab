"""What happened in a part of a recording, gathered for turning it into a scenario."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self, TypeVar

from behaviours.commands.office import CheckedIn, LeaverFound, LookedUp
from behaviours.commands.robot import Posture, Say
from deploy.scenarios.tracks import SAMPLE_S, Sample
from knowledge.reasons.records import Decision
from knowledge.receiving.directory import Claim, Match
from perception.errors import InputError
from perception.percepts.base import Input
from perception.percepts.people import Engagement, People
from perception.percepts.speech import Heard, Meaning
from trees.recording.reader import RecordedTick, Recording

In = TypeVar("In", bound=Input)


@dataclass
class Happenings:
    began: datetime
    start: float
    end: float
    """On the desk's clock."""
    tracks: dict[int, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    inputs: list[tuple[float, Input]] = field(default_factory=list)
    decisions: list[tuple[float, Decision]] = field(default_factory=list)
    speeches: dict[int, list[float]] = field(default_factory=dict)
    """When the robot began and ended each."""

    @classmethod
    def of(cls, recording: Recording, since: float | None, until: float | None) -> Self:
        found = None
        for entry in recording.entries(since, until):
            found = found or cls(entry.tick.now, entry.tick.t, entry.tick.t)
            found._note(entry)
        if found is None:
            first, last = recording.span
            raise InputError(f"{recording.path}: nothing is recorded then; it runs from {first:.1f} to {last:.1f} s.")
        return found

    def _note(self, entry: RecordedTick) -> None:
        self.end = t = entry.tick.t
        self.decisions += [(t, decision) for decision in entry.tick.decisions]
        for order in entry.tick.orders:
            if order.get("command") == Say.__name__:
                self.speeches[order["start"]] = [t, float("inf")]
            elif order.get("cancel") in self.speeches:
                self.speeches[order["cancel"]][1] = t
        for message in entry.inputs:
            if isinstance(message, People):
                for one in message.people:
                    if not (track := self.tracks[one.id]) or t - track[-1].t >= SAMPLE_S:
                        track.append(Sample(t, one.head[0], one.head[1], one.engagement))
            elif not isinstance(message, Posture):
                self.inputs.append((t, message))

    def received(self, kind: type[In]) -> list[In]:
        return [message for _, message in self.inputs if isinstance(message, kind)]

    def was_speaking(self, t: float) -> bool:
        return any(start <= t < end for start, end in self.speeches.values())

    def in_view(self, person: int | None, t: float) -> bool:
        track = self.tracks.get(person) if person is not None else None
        return bool(track and track[0].t <= t <= track[-1].t + 2 * SAMPLE_S)

    def speaker(self, heard: Heard, t: float) -> int | None:
        """Whom the desk took it for, or else the nearest who was facing the robot."""
        if self.in_view(heard.person, t):
            return heard.person
        present = (id_ for id_ in self.tracks if self.in_view(id_, t))
        then = {id_: min(self.tracks[id_], key=lambda one: abs(one.t - t)) for id_ in present}
        facing = [id_ for id_ in then if then[id_].engagement is Engagement.ENGAGED and not heard.speaker_unsure]
        return min(facing, key=lambda id_: then[id_].x ** 2 + then[id_].y ** 2, default=None)

    def meaning_of(self, heard: Heard, t: float) -> Meaning:
        meanings = (one for then, one in self.inputs if then >= t and isinstance(one, Meaning))
        return next((one for one in meanings if one.heard.text == heard.text), Meaning(heard))

    @property
    def findings(self) -> list[tuple[Claim, object]]:
        """What the office was asked, and what it found."""
        return [(one.claim, one.finding) for _, one in self.inputs if isinstance(one, LookedUp | LeaverFound)]

    @property
    def matches(self) -> list[Match]:
        found = [*(finding for _, finding in self.findings), *(one.match for one in self.received(CheckedIn))]
        return list(dict.fromkeys(one for one in found if isinstance(one, Match)))

    @property
    def visits(self) -> list[int]:
        """The numbers of those that were logged, in order."""
        return list(dict.fromkeys(one.visit for one in self.received(CheckedIn) if one.match))

    @property
    def inside_before(self) -> list[Match]:
        """Those who came to sign out, and had checked in earlier."""
        leavers = {one.visit: one.finding for one in self.received(LeaverFound) if one.visit not in self.visits}
        return [one for one in leavers.values() if isinstance(one, Match)]
