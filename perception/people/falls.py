"""Someone who falls and stays down, from their skeleton.

Heights are compared with the person's own, so neither the camera's height nor theirs needs to be known. A tracker often
loses a falling body, and a desk's camera does not see the floor, so to vanish while dropping fast is also a fall.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import NamedTuple

from perception.percepts.base import Point
from perception.percepts.frames import Camera
from perception.percepts.people import Fall, FallSign, Sighting

STAYS_DOWN_S = {"fell": 2.0, "vanished": 6.0, "found lying": 15.0}
"""How long someone must stay down, by what was seen. To pick something up from under a desk takes a few seconds."""
_AT_THE_END_S = {"fell": 0.3, "vanished": 1.5, "found lying": 15.0}
"""The same for a recording that ends with them still down."""
_TRUNK_M = 0.47
"""An adult's, from the shoulders to the hips. Lengths and speeds here are for that size."""
_DESCENT_S, _SPEED_OVER_S = 3.0, 0.18
_LEAST_DROP_M, _LEAST_SPEED_M_S = 0.45, 0.7
_VANISHING_DROP_M, _VANISHING_SPEED_M_S, _VANISHING_WITHIN_S = 0.25, 1.0, 0.7
_HARD_SPEED_M_S = 1.8
"""Nobody sits down on the floor this fast on purpose."""
_LOW_M, _CROUCH_M, _FLAT_DROP_M, _LEGLESS_DROP_M = 0.32, 0.5, 0.7, 0.85
_CARRIED_M = 1.0
_CAMERA_LAG_S, _MOST_DOUBT_M = 0.15, 0.18
_LOOKING_DOWN_RAD, _LOOKS_UP_WITHIN_S = 0.3, 60.0
_MISSING_S, _RISEN_S, _FORGET_S = 0.4, 0.5, 600.0
_SAME_PLACE_M = 1.3
_SHOULDERS, _HIPS, _LEGS = (1, 7), (4, 10), (5, 6, 11, 12)


class _Posture(NamedTuple):
    t: float
    neck: Point
    head: float
    hips: float
    legs: float
    """These three are heights, the last of the lowest leg joint; NaN where not seen."""
    trunk_m: float
    spread_m: float
    """Along the floor, from the neck to the furthest leg joint."""
    is_alive: bool
    """A figure that lies and has never stirred may be a poster's."""


@dataclass(frozen=True)
class _Descent:
    start: _Posture
    drop_m: float
    speed_m_s: float
    fastest_at: float


def _middle(joints: list[list[float]], indices: tuple[int, ...]) -> Point | None:
    seen = [joints[i] for i in indices if not math.isnan(joints[i][2])]
    if not seen:
        return None
    x, y, z = map(fmean, zip(*seen, strict=True))
    return x, y, z


def _posture(t: float, sighting: Sighting, body: "_Body | None") -> _Posture | None:
    joints = sighting.joints.tolist()
    neck, (x, y, head) = _middle(joints, _SHOULDERS), joints[0]
    # Of someone who topples behind a desk, only the head and the higher shoulder show, and that shoulder lags.
    hidden = math.isnan(joints[1][2] + joints[7][2]) and _middle(joints, _HIPS) is None
    if hidden and body and not body.fall and not math.isnan(rise := head - body.last.head):
        neck = *(neck or (x, y))[:2], body.last.neck[2] + rise
    if neck is None:
        return None
    hips = _middle(joints, _HIPS) or (math.nan,) * 3
    legs = [joints[i] for i in _LEGS if not math.isnan(joints[i][2])] or [[math.nan] * 3]
    spread_m = max(math.dist(neck[:2], joint[:2]) for joint in legs)
    lowest, is_alive = min(z for _, _, z in legs), sighting.figure == "person"
    return _Posture(t, neck, head, hips[2], lowest, math.dist(neck, hips), spread_m, is_alive)


class _Body:
    """One person's recent heights, and the fall that they may be in."""

    def __init__(self, person: int, first: _Posture) -> None:
        self.person, self.last = person, first
        self._recent: deque[_Posture] = deque()
        self._trunks: deque[float] = deque(maxlen=31)
        self.fall: Fall | None = None
        self.reported = False
        self._from = first
        """How they stood before it."""
        self._down_at = self._low_at = self._carried_until = first.t

    @property
    def _size(self) -> float:
        return max(median(self._trunks) / _TRUNK_M, 0.05) if self._trunks else 1.0

    def see(self, now: _Posture) -> bool:
        """True if they have got up from a fall."""
        self.last = now
        self._recent.append(now)
        while now.t - self._recent[0].t > _DESCENT_S:
            self._recent.popleft()
        if self.fall and self.fall.seen == "fell" and not self.reported and self._is_being_lowered(now):
            self.fall, self._carried_until = None, now.t + _DESCENT_S
        # Someone who lies on a bench can still fall off it.
        if self.fall and (self.reported or self.fall.seen != "found lying"):
            return self._stay_down(self.fall, now)
        if now.neck[2] - now.hips > 0.8 * now.trunk_m:
            self._trunks.append(now.trunk_m)
        descent = self._descent()
        if descent and now.t >= self._carried_until and self._has_fallen(now, descent):
            self._begin("fell", descent)
        elif self.fall:
            return self._stay_down(self.fall, now)
        elif now.is_alive and not math.isnan(now.hips + now.legs) and self._is_lying(now, now):
            self._begin("found lying", descent or _Descent(now, 0.0, 0.0, now.t))
        return False

    def miss(self) -> None:
        """They are not in this frame, and have not been for a moment."""
        descent = None if self.fall and self.fall.seen != "found lying" else self._descent()
        if (
            descent
            and descent.drop_m >= _VANISHING_DROP_M
            and descent.speed_m_s >= _VANISHING_SPEED_M_S
            and (self.last.t - descent.fastest_at < _VANISHING_WITHIN_S or descent.drop_m >= _LEGLESS_DROP_M)
        ):
            self._begin("vanished", descent)
        elif self.fall and self.fall.seen == "found lying" and not self.reported:
            self.fall = None
        self._recent.clear()

    def overlook(self, t: float) -> None:
        """The camera is looking down. That they do not show says nothing, so the wait for them begins afresh."""
        if self.fall and self.fall.seen == "vanished" and not self.reported:
            self._down_at = t

    def due(self, t: float, waits_s: dict[str, float]) -> Fall | None:
        if self.fall is None or self.reported or t - self._down_at < waits_s[self.fall.seen]:
            return None
        # Whoever is on their way up is given the moment that it takes to be sure.
        if self.last.t > self._low_at:
            return None
        self.reported, (x, y, z) = True, (round(value, 2) for value in self.last.neck)
        self.fall = replace(self.fall, person=self.person, place=(x, y, z), down_s=round(t - self._down_at, 1))
        return self.fall

    def _begin(self, seen: FallSign, descent: _Descent) -> None:
        drop, speed = (round(value * self._size, 2) for value in (descent.drop_m, descent.speed_m_s))
        self.fall = Fall(self.person, round(descent.start.t, 2), seen, self.last.neck, drop, speed)
        self._from, self._down_at, self._low_at, self.reported = descent.start, self.last.t, self.last.t, False

    def _stay_down(self, fall: Fall, now: _Posture) -> bool:
        lying, drop_m = self._is_lying(now, self._from), (self._from.neck[2] - now.neck[2]) / self._size
        if lying and fall.seen == "vanished" and not self.reported:
            self.fall = replace(fall, seen="fell")
        # To sit up on the floor after a fall is not to have got up.
        seated = self._is_on_the_floor(now) or drop_m >= _LEGLESS_DROP_M
        if lying or (seated and (self.reported or fall.seen == "fell")):
            self._low_at = now.t
        return now.t - self._low_at >= _RISEN_S and sum(one.t > self._low_at for one in self._recent) > 2

    def _descent(self) -> _Descent | None:
        """From the highest that they have lately been, if that is well above where they are."""
        now, top = self.last, max(self._recent, key=lambda one: one.neck[2], default=self.last)
        if (drop_m := (top.neck[2] - now.neck[2]) / self._size) < _VANISHING_DROP_M:
            return None
        path = [one for one in self._recent if one.t >= top.t]
        start = [one for one in path if top.neck[2] - one.neck[2] < 0.1 * self._size][-1]
        fastest, before = (0.0, now.t), 0
        for one in path:
            while before + 1 < len(path) and one.t - path[before + 1].t >= _SPEED_OVER_S:
                before += 1
            speed = (path[before].neck[2] - one.neck[2]) / max(one.t - path[before].t, _SPEED_OVER_S)
            fastest = max(fastest, (speed / self._size, one.t))
        return _Descent(start, drop_m, *fastest)

    def _is_on_the_floor(self, now: _Posture) -> bool:
        return now.hips - now.legs < _LOW_M / 2 * self._size

    def _is_lying(self, now: _Posture, before: _Posture) -> bool:
        """A bow or a stoop leaves the hips high, sitting leaves the trunk upright, and a crouch the feet underneath."""
        size, neck = self._size, now.neck[2]
        crouches = now.spread_m < _CROUCH_M * size and neck - now.legs > _LOW_M / 2 * size
        if crouches or neck - now.hips > _LOW_M * size:
            return False
        if not math.isnan(now.legs) and max(neck, now.hips) - now.legs < _LOW_M * size:
            return True
        # Legs that are hidden, or nearer the camera than they seem, prove nothing. How far the body came down does.
        hips_stayed = before.hips - now.hips < _LOW_M * size
        is_flat = math.isnan(now.legs) and abs(neck - now.hips) < _LOW_M / 2 * size
        return before.neck[2] - neck >= (_FLAT_DROP_M if is_flat else _LEGLESS_DROP_M) * size and not hips_stayed

    def _is_being_lowered(self, now: _Posture) -> bool:
        """Whether even their feet have come down a long way, and too gently for a fall: a child in someone's arms."""
        descent = self._descent() if self._from.legs - now.legs > _CARRIED_M * self._size else None
        return descent is not None and descent.speed_m_s < _HARD_SPEED_M_S

    def _has_fallen(self, now: _Posture, descent: _Descent) -> bool:
        if descent.drop_m < _LEAST_DROP_M or descent.speed_m_s < _LEAST_SPEED_M_S:
            return False
        hard = descent.speed_m_s >= _HARD_SPEED_M_S and descent.drop_m >= _LEGLESS_DROP_M
        return self._is_lying(now, descent.start) or (hard and self._is_on_the_floor(now))


class _Tilts:
    """Of a camera in a robot's head."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()
        self._usual, self._usual_at = -math.inf, 0.0

    def update(self, t: float, camera: Camera) -> tuple[float, bool]:
        """How wrong the tilt may be, in radians, and whether the robot is looking down from its usual height.

        A picture may be older than the angles that come with it, so a robot that looks down sees people drop.
        """
        tilt = camera.tilt
        self._recent.append((t, tilt))
        while len(self._recent) > 2 and t - self._recent[0][0] > _CAMERA_LAG_S:
            self._recent.popleft()
        is_down = tilt < min(self._usual, 0.0) - _LOOKING_DOWN_RAD and t - self._usual_at < _LOOKS_UP_WITHIN_S
        if not is_down:
            self._usual = max(self._usual, tilt) if t - self._usual_at < _LOOKS_UP_WITHIN_S else tilt
            self._usual_at = t
        return max(abs(one - tilt) for _, one in self._recent), is_down


class FallDetector:
    def __init__(self) -> None:
        self._bodies: dict[int, _Body] = {}
        self._t = 0.0
        self._tilts = _Tilts()

    def update(self, t: float, sightings: list[Sighting], camera: Camera | None = None) -> Iterator[Fall]:
        """A fall once they have stayed down, and the same again with `risen` when they get up."""
        self._t = t
        doubt_rad, is_looking_down = self._tilts.update(t, camera) if camera else (0.0, False)
        postures = {
            one.id: posture
            for one in sightings
            if (posture := _posture(t, one, self._bodies.get(one.id)))
            and doubt_rad * math.hypot(*posture.neck[:2]) < _MOST_DOUBT_M
        }
        for person, posture in postures.items():
            body = self._bodies.get(person) or self._found(person, posture, postures)
            if body.see(posture):
                if body.fall and body.reported:
                    yield replace(body.fall, risen=True)
                self._bodies[person] = _Body(person, posture)
        for person, body in list(self._bodies.items()):
            if t - body.last.t > _MISSING_S:
                body.miss()
            if is_looking_down:
                body.overlook(t)
            if fall := body.due(t, STAYS_DOWN_S):
                yield fall
            if not 0 <= t - body.last.t < (_FORGET_S if body.fall else _DESCENT_S):
                del self._bodies[person]

    def finish(self) -> Iterator[Fall]:
        """The falls of those who are down when the stream ends."""
        bodies, self._bodies = self._bodies, {}
        return (fall for body in bodies.values() if (fall := body.due(self._t, _AT_THE_END_S)))

    def _found(self, person: int, posture: _Posture, present: dict[int, _Posture]) -> _Body:
        """Someone who appears where another has just gone down is that one, to whom the tracker gave a new id."""
        gone = {
            id_: math.dist(body.last.neck[:2], posture.neck[:2])
            for id_, body in self._bodies.items()
            if id_ not in present
        }
        nearest = min(gone, key=gone.__getitem__, default=None)
        known = nearest is not None and gone[nearest] < _SAME_PLACE_M
        body = self._bodies.pop(nearest) if nearest is not None and known else _Body(person, posture)
        self._bodies[person], body.person = body, person
        return body
