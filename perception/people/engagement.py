"""Whether each person wants the desk, from where they are, how they move and which way they face."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import linear_regression

from perception.people.settings import VisionSettings
from perception.percepts.base import Point
from perception.percepts.people import JOINTS, Engagement, People, Person, Sighting

FORGET_AFTER_S = 60.0
_SPEED_OVER_S = 0.6
_LEAST_HISTORY_S = 0.2
_STANDING_M_S, _WALKING_M_S = 0.3, 0.4
_FACING_RAD, _TURNED_RAD = math.radians(45), math.radians(65)
_RELEASE_M = 0.7
"""How far past the engaging distance someone may step back and still be engaged."""
_SIDESTEP_M = 0.1
"""Someone who moves along the desk gets no further off than this."""
_LOOK_AWAY_S = 5.0
_LEAVING_S = 3.0
_RECEDE_S = 0.6
"""Longer than rising from a bow or taking one step back."""
_SETTLE_S = {Engagement.ENGAGED: 0.3, Engagement.APPROACHING: 0.3, Engagement.LEAVING: 0.5, Engagement.PASSING: 0.8}
"""How long the evidence for a level must last before it is given."""
_AT_THE_DESK_M, _COMING_OVER_S = 1.5, 2.0
_JITTER_M, _DRIFT_M_S = 0.1, 0.05
_LEFT, _RIGHT = JOINTS.index("left_shoulder"), JOINTS.index("right_shoulder")


@dataclass(frozen=True)
class _Stance:
    distance_m: float
    closing_m_s: float
    crossing_m_s: float
    head_off_rad: float
    """The angle between where the face points and the robot."""
    body_off_rad: float


class _Approach:
    """One person's level. Places on the floor are complex numbers, x + iy."""

    def __init__(self, t: float, within_m: float) -> None:
        self._within_m = self._stood_m = within_m
        self.level = self._proposed = Engagement.PASSING
        self.seen_at = self._proposed_at = self._level_at = self._attended_at = self._not_receding_at = t
        self._path: deque[tuple[float, complex]] = deque()
        self._distances: deque[tuple[float, float]] = deque()

    def update(self, t: float, place: complex, head_yaw: float | None, body_yaw: float | None) -> None:
        self.seen_at = t
        self._path.append((t, place))
        while len(self._path) > 2 and t - self._path[0][0] > _SPEED_OVER_S:
            self._path.popleft()
        self._distances.append((t, abs(place)))
        while t - self._distances[0][0] > _COMING_OVER_S:
            self._distances.popleft()
        if t - self._path[0][0] < _LEAST_HISTORY_S:
            return
        to_robot = math.atan2(-place.imag, -place.real)
        offs = [abs(math.remainder(yaw - to_robot, math.tau)) for yaw in (head_yaw, body_yaw) if yaw is not None] or [0]
        motion = self._velocity() * complex(math.cos(to_robot), -math.sin(to_robot))
        proposed = self._judge(t, _Stance(abs(place), motion.real, abs(motion.imag), offs[0], offs[-1]))
        if proposed != self._proposed:
            self._proposed, self._proposed_at = proposed, t
        if proposed != self.level and t - self._proposed_at >= _SETTLE_S[proposed] - 1e-6:
            self.level, self._level_at = proposed, t

    def _velocity(self) -> complex:
        middle = sum(t for t, _ in self._path) / len(self._path)
        return sum((t - middle) * place for t, place in self._path) / sum((t - middle) ** 2 for t, _ in self._path)

    def _is_still_coming(self) -> bool:
        """Whether they are short of the desk, and have lately come nearer: slowly, perhaps, or with a pause."""
        times, distances = zip(*self._distances, strict=True)
        if distances[-1] <= _AT_THE_DESK_M or (span_s := times[-1] - times[0]) <= 0:
            return False
        return bool(-linear_regression(times, distances).slope * span_s > _JITTER_M + _DRIFT_M_S * span_s)

    def _judge(self, t: float, now: _Stance) -> Engagement:
        speed = math.hypot(now.closing_m_s, now.crossing_m_s)
        if min(now.head_off_rad, now.body_off_rad) < _TURNED_RAD:
            self._attended_at = t
        if speed < _STANDING_M_S or self.level != Engagement.ENGAGED:
            self._stood_m = now.distance_m
        if now.closing_m_s > -1.5 * _WALKING_M_S:
            self._not_receding_at = t
        if self.level == Engagement.ENGAGED:
            walks_off = now.body_off_rad > _TURNED_RAD and speed > _WALKING_M_S and now.closing_m_s < _WALKING_M_S
            walks_off &= now.distance_m > self._stood_m + _SIDESTEP_M
            walks_off |= t - self._not_receding_at > _RECEDE_S
            gone = now.distance_m > self._within_m + _RELEASE_M or t - self._attended_at > _LOOK_AWAY_S
            return Engagement.LEAVING if walks_off or gone else Engagement.ENGAGED
        # One camera judges distance less surely than bearing, so more is allowed along the line of sight.
        pace = math.hypot(now.crossing_m_s, now.closing_m_s / 1.6)
        # A slow walker who stares is given away by a body that points elsewhere.
        stands = pace < _STANDING_M_S * (1.0 if now.body_off_rad < _FACING_RAD / 2 else 0.7)
        faces = now.head_off_rad < _FACING_RAD or (
            now.body_off_rad < _FACING_RAD / 2 and now.head_off_rad < _TURNED_RAD
        )
        if stands and faces and now.distance_m <= self._within_m:
            return Engagement.APPROACHING if self._is_still_coming() else Engagement.ENGAGED
        if now.closing_m_s > max(_STANDING_M_S, 1.5 * now.crossing_m_s) and now.body_off_rad < _TURNED_RAD:
            return Engagement.APPROACHING
        if self.level == Engagement.LEAVING and (now.closing_m_s < -_STANDING_M_S or t - self._level_at < _LEAVING_S):
            return Engagement.LEAVING
        return Engagement.PASSING


class EngagementJudge:
    def __init__(self, settings: VisionSettings) -> None:
        self._within_m = settings.engage_within_m
        self._approaches: dict[int, _Approach] = {}

    def update(self, t: float, sightings: list[Sighting]) -> People:
        self._approaches = {
            id_: approach for id_, approach in self._approaches.items() if t - approach.seen_at < FORGET_AFTER_S
        }
        people = [person for sighting in sightings if (person := self._person(t, sighting))]
        return People(round(t, 4), tuple(sorted(people, key=lambda person: person.distance_m)))

    def _person(self, t: float, sighting: Sighting) -> Person | None:
        skeleton: tuple[Point | None, ...] = tuple(
            (x, y, z) if math.isfinite(x + y + z) else None for x, y, z in sighting.joints.round(3).tolist()
        )
        seen = [joint for joint in skeleton if joint]
        if not seen:
            return None
        head, left, right = skeleton[0] or _above(seen), skeleton[_LEFT], skeleton[_RIGHT]
        place, body_yaw = complex(*head[:2]), None
        if left and right:
            place = complex(left[0] + right[0], left[1] + right[1]) / 2
            body_yaw = math.atan2(right[0] - left[0], left[1] - right[1])
        approach = self._approaches.get(sighting.id) or self._approaches.setdefault(
            sighting.id, _Approach(t, self._within_m)
        )
        approach.update(t, place, sighting.head_yaw, body_yaw)
        level = approach.level if sighting.figure == "person" else Engagement.PASSING
        one, other = (None if hand is None else round(float(hand), 2) for hand in sighting.hand_openness)
        bearing = round(math.atan2(place.imag, place.real), 3)
        return Person(int(sighting.id), head, round(abs(place), 2), bearing, level, skeleton, (one, other))


def _above(joints: list[Point]) -> Point:
    """Where to look for a head that is out of the picture."""
    x, y, z = zip(*joints, strict=True)
    return round(sum(x) / len(x), 3), round(sum(y) / len(y), 3), round(max(z) + 0.2, 3)
