"""Keeping things apart over time, and their states (Baraglia et al., section IV-A)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from perception.percepts.base import Point
from perception.percepts.objects import Hand, Thing, Things, ThingState

OCCLUDED_AFTER_S, GONE_AFTER_S = 0.5, 2.0
SETTLED_AFTER_S = 0.6
JITTER_M = 0.003
SIGHTINGS_TO_COUNT = 3
REPORT_EVERY_S, WITH_A_HAND_S = 0.39, 0.09
MOST_THINGS = 60
Sight = Literal["open", "covered", "out of view"]


@dataclass(frozen=True)
class Detection:
    name: str
    position: Point
    moved_m: float = 0.05
    """A thing here is moving once it has travelled this far."""
    area_m2: float = 0.002


@dataclass
class Track:
    id: int
    last: Detection
    position: Point
    area_m2: float
    """When in plain view."""
    rest: Point
    """Where it last stood or, while it moves, last paused."""
    seen_at: float
    open_since: float
    """From when its place has been in plain view."""
    paused_at: float | None = None
    """None while it is stationary."""
    sightings: int = 1

    def see(self, t: float, seen: Detection) -> None:
        step = math.dist(seen.position, self.position)
        # The middle of a half-hidden thing shifts though the thing does not.
        glimpsed = seen.area_m2 < 0.7 * self.area_m2 and step < 0.6 * math.sqrt(self.area_m2)
        if step > JITTER_M and not glimpsed:
            self.position = seen.position
        self.area_m2 += (seen.area_m2 - self.area_m2) * (0.3 if seen.area_m2 > self.area_m2 else 0.02)
        travelled = math.dist(self.position, self.rest)
        if travelled >= seen.moved_m * (1.0 if self.paused_at is None else 0.2):
            self.rest, self.paused_at = self.position, t
        elif self.paused_at is not None and t - self.paused_at >= SETTLED_AFTER_S:
            self.rest, self.paused_at = self.position, None
        self.last, self.seen_at, self.open_since, self.sightings = seen, t, t, self.sightings + 1


class Tracker:
    """Unlike the paper's, it keeps a thing for as long as a hand or the edge of the picture explains its absence."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = count(1)
        self._reported, self._reported_at = Things(in_view=False), -math.inf

    def update(
        self,
        t: float,
        detections: Sequence[Detection],
        hands: Sequence[Hand],
        sight: Callable[[Point], Sight],
        *,
        in_view: bool = True,
    ) -> list[Things]:
        """The percept, if it is due. `sight` tells what the camera has of a place."""
        self._match(t, detections)
        things = []
        for track in list(self.tracks):
            seen: Sight = "open" if track.seen_at == t else sight(track.position)
            if seen != "open":
                track.open_since = t
            tentative = track.sightings < SIGHTINGS_TO_COUNT
            if t - track.open_since > GONE_AFTER_S or (tentative and track.seen_at < t):
                self.tracks.remove(track)
            elif not tentative:
                things.append(Thing(track.id, track.last.name, track.position, _state(t, track, seen)))
        percept = Things(tuple(things), tuple(hands), in_view)
        due = in_view and t - self._reported_at >= (WITH_A_HAND_S if hands else REPORT_EVERY_S)
        if percept == self._reported and not due:
            return []
        self._reported, self._reported_at = percept, t
        return [percept]

    def _match(self, t: float, detections: Sequence[Detection]) -> None:
        """Nearest pairs first. A thing that has been out of sight may turn up anywhere."""
        named: dict[str, list[Track]] = {}
        for track in self.tracks:
            named.setdefault(track.last.name, []).append(track)
        pairs = sorted(
            (math.dist(track.position, seen.position) + 0.02 * min(t - track.seen_at, 1.0), track.id, number)
            for number, seen in enumerate(detections)
            for track in named.get(seen.name, ())
            if _could_be(track, seen)
        )
        free, new = {track.id: track for track in self.tracks}, dict(enumerate(detections))
        for distance, id_, number in pairs:
            if id_ in free and number in new and distance < 0.15 + 2 * (t - free[id_].seen_at):
                if self._is_fragment(t, new[number]):
                    del new[number]
                else:
                    free.pop(id_).see(t, new.pop(number))
        for seen in new.values():
            if len(self.tracks) < MOST_THINGS and not self._is_fragment(t, seen):
                self.tracks.append(Track(next(self._ids), seen, seen.position, seen.area_m2, seen.position, t, t))

    def _is_fragment(self, t: float, seen: Detection) -> bool:
        """Of a thing already found in this frame, which a finger cuts in two."""
        return any(
            track.seen_at == t
            and track.last.name == seen.name
            and seen.area_m2 + track.last.area_m2 < 1.3 * track.area_m2
            and math.dist(track.position, seen.position) < 1.2 * math.sqrt(track.area_m2)
            for track in self.tracks
        )


def _could_be(track: Track, seen: Detection) -> bool:
    """Part of a thing may show where the thing was. Elsewhere, something of its size has to."""
    share = seen.area_m2 / track.area_m2
    return 0.3 < share < 3.5 or (share > 0.08 and math.dist(track.position, seen.position) < math.sqrt(track.area_m2))


def _state(t: float, track: Track, sight: Sight) -> ThingState:
    if sight == "out of view":
        return ThingState.UNKNOWN
    if t - track.seen_at > OCCLUDED_AFTER_S:
        return ThingState.OCCLUDED
    return ThingState.STATIONARY if track.paused_at is None else ThingState.MOVING
