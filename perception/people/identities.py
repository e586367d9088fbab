"""Giving people back their ids after they were hidden, or the robot looked away. No face is recognised."""

import itertools
from dataclasses import dataclass

from perception.people.crops import inside
from perception.people.engagement import FORGET_AFTER_S
from perception.people.track import Track, unlikeness
from perception.percepts.frames import Frame

HIDDEN_FOR_S = 4.0
"""How long an id is kept while the place where it was lost is in plain view."""


@dataclass
class _Lost:
    track: Track
    missed_s: float = 0.0


class Identities:
    def __init__(self) -> None:
        self._lost: list[_Lost] = []
        self._ids = itertools.count(1)
        self._t = 0.0

    def lose(self, track: Track) -> None:
        self._lost.append(_Lost(track))

    def age(self, frame: Frame, present: list[Track]) -> None:
        """Forget those who walked off or should have shown by now, but not those who stood hidden or out of view."""
        elapsed, self._t, shape = frame.t - self._t, frame.t, frame.image.shape
        for lost in self._lost:
            behind = any(lost.track.depth - t.depth > 0.2 and t.offset_m(lost.track.head)[0] < 0.4 for t in present)
            # The last sighting misleads, as the pose model keeps a head in the picture while the camera turns away.
            pixel = frame.camera.project(lost.track.usual_head, shape)
            # A robot that looks down at the desk loses those who step up to it, or lean over it.
            if lost.track.is_walking and not pixel[1] < 0:
                lost.missed_s += elapsed * (1 if behind else 2)
            elif inside(pixel, shape) and not behind:
                lost.missed_s += elapsed
        self._lost = [
            lost
            for lost in self._lost
            if lost.missed_s < HIDDEN_FOR_S and frame.t - lost.track.seen_at < FORGET_AFTER_S
        ]

    def name(self, track: Track) -> bool:
        """Give the track the id of whoever was lost about here in those colours, or a new one. True if it is new."""
        best = min(self._lost, key=lambda lost: _mismatch(lost.track, track), default=None)
        if best is None or _mismatch(best.track, track) > 1:
            track.id = next(self._ids)
            return True
        self._lost.remove(best)
        track.id, track.has_walked, track.size = best.track.id, best.track.has_walked, best.track.size
        return False


def _mismatch(before: Track, now: Track) -> float:
    """Under 1 for the same person. The longer they were gone, the further they may be, and the more colours count."""
    gone_s = min(now.seen_at - before.seen_at, 1.5)
    aside, along = now.offset_m(before.head)
    moved = max(aside / (0.6 + 1.2 * gone_s), along / (0.4 * now.depth + 0.6 * gone_s))
    return moved**2 + (unlikeness(before.colours, now.colours) / (0.3 - 0.08 * gone_s)) ** 2
