"""Keeping things apart over time, and their states (Baraglia et al., section IV-A)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from perception.percepts.base import Point
from perception.percepts.objects import Hand, Obstacle, Thing, Things, ThingState

OCCLUDED_AFTER_S, GONE_AFTER_S = 0.5, 2.0
SETTLED_AFTER_S = 0.6
JITTER_M = 0.003
SPECK = 0.08
"""A smaller share of a thing tells nothing of where it is."""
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
    size: tuple[float, float] = Thing.size


@dataclass(eq=False)
class ObjectTrack:
    id: int
    last: Detection
    position: Point
    area_m2: float
    """When in plain view."""
    size: tuple[float, float]
    rest: Point
    """Where it last stood or, while it moves, last paused."""
    found_at: float
    seen_at: float
    open_since: float
    """From when its place has been in plain view."""
    paused_at: float | None = None
    """None while it is stationary."""
    sightings: int = 1

    def could_be(self, seen: Detection, distance_m: float) -> bool:
        """Part of a thing may show where the thing was. Elsewhere, something of its size has to."""
        share = seen.area_m2 / self.area_m2
        return 0.3 < share < 3.5 or (share > SPECK and distance_m**2 < self.area_m2)

    def lacks(self, seen: Detection) -> bool:
        """That is the rest of this thing, which a finger cuts in two."""
        share = self.last.area_m2 / self.area_m2
        near = math.dist(self.position, seen.position) < (1.2 + (share < 0.7)) * math.sqrt(self.area_m2)
        return near and share + seen.area_m2 / self.area_m2 < 1.3

    def see(self, t: float, seen: Detection) -> None:
        step = math.dist(seen.position, self.position)
        # The middle of a half-hidden thing shifts though the thing does not.
        glimpsed = seen.area_m2 < 0.7 * self.area_m2 and step < 0.6 * math.sqrt(self.area_m2)
        if step > JITTER_M and not glimpsed:
            self.position = seen.position
        if seen.area_m2 > 0.85 * self.area_m2 and math.dist(seen.size, self.size) > 2 * JITTER_M:
            self.size = seen.size
        self.area_m2 += (seen.area_m2 - self.area_m2) * max(1 / (self.sightings + 1), 0.02)
        travelled = math.dist(self.position, self.rest)
        if travelled >= seen.moved_m * (1.0 if self.paused_at is None else 0.2):
            self.rest, self.paused_at = self.position, t
        elif self.paused_at is not None and t - self.paused_at >= SETTLED_AFTER_S:
            self.rest, self.paused_at = self.position, None
        self.last, self.seen_at, self.open_since, self.sightings = seen, t, t, self.sightings + 1


class Tracker:
    """Unlike the paper's, it keeps a thing for as long as a hand or the edge of the picture explains its absence."""

    def __init__(self) -> None:
        self.tracks: list[ObjectTrack] = []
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
        obstacles: tuple[Obstacle, ...] = (),
    ) -> list[Things]:
        """The percept, if it is due. `sight` tells what the camera has of a place."""
        for name in dict.fromkeys(seen.name for seen in detections):
            self._match(t, [seen for seen in detections if seen.name == name])
        for track in [track for track in self.tracks if track.sightings == SIGHTINGS_TO_COUNT and track.seen_at == t]:
            self._reunite(track, sight)
        things = []
        for track in list(self.tracks):
            seen: Sight = "open" if track.seen_at == t else sight(track.position)
            if seen != "open":
                track.open_since = t
            tentative = track.sightings < SIGHTINGS_TO_COUNT
            if t - track.open_since > GONE_AFTER_S or (tentative and track.seen_at < t):
                self.tracks.remove(track)
            elif not tentative:
                things.append(Thing(track.id, track.last.name, track.position, _state(t, track, seen), track.size))
        percept = Things(tuple(things), tuple(hands), in_view, obstacles=obstacles)
        due = in_view and t - self._reported_at >= (WITH_A_HAND_S if hands else REPORT_EVERY_S)
        if percept == self._reported and not due:
            return []
        self._reported, self._reported_at = percept, t
        return [percept]

    def unexpected(self, detections: Sequence[Detection]) -> list[bool]:
        """For each, whether it is left over once every track has had the nearest that it could be."""
        left = [True] * len(detections)
        for track in self.tracks:
            pairs = [
                (distance, number)
                for number, seen in enumerate(detections)
                if left[number] and seen.name == track.last.name
                if track.could_be(seen, distance := math.dist(seen.position, track.position))
            ]
            if pairs:
                left[min(pairs)[1]] = False
        return left

    def _reunite(self, new: ObjectTrack, sight: Callable[[Point], Sight]) -> None:
        """What turns up while another of its kind is missing is that one, slid or carried there under a hand."""
        missing = [
            track
            for track in self.tracks
            if track.last.name == new.last.name and track.seen_at < new.found_at and track.area_m2 > 0.3 * new.area_m2
            if sight(track.position) != "out of view"
        ]
        if old := min(missing, key=lambda track: math.dist(track.position, new.position), default=None):
            self.tracks.remove(new)
            if new.area_m2 > SPECK * old.area_m2:
                old.see(new.seen_at, new.last)

    def _match(self, t: float, detections: Sequence[Detection]) -> None:
        """Of one kind, nearest pairs first. The longer a thing has been out of sight, the further it may have gone."""
        free = {track.id: track for track in self.tracks if track.last.name == detections[0].name}
        pairs = sorted(
            (distance + 0.02 * min(t - track.seen_at, 1.0), track.id, number)
            for track in free.values()
            for limit in [0.15 + 2 * (t - track.seen_at)]
            for number, seen in enumerate(detections)
            if (distance := math.dist(track.position, seen.position)) < limit and track.could_be(seen, distance)
        )
        new = dict(enumerate(detections))
        found: list[ObjectTrack] = []
        for _, id_, number in pairs:
            if id_ in free and number in new:
                seen = new.pop(number)
                if not any(track.lacks(seen) for track in found):
                    free[id_].see(t, seen)
                    found.append(free.pop(id_))
        for seen in new.values():
            if len(self.tracks) < MOST_THINGS and not any(track.lacks(seen) for track in found):
                found.append(
                    ObjectTrack(next(self._ids), seen, seen.position, seen.area_m2, seen.size, seen.position, t, t, t)
                )
                self.tracks.append(found[-1])


def _state(t: float, track: ObjectTrack, sight: Sight) -> ThingState:
    if sight == "out of view":
        return ThingState.UNKNOWN
    if t - track.seen_at > OCCLUDED_AFTER_S:
        return ThingState.OCCLUDED
    return ThingState.STATIONARY if track.paused_at is None else ThingState.MOVING
