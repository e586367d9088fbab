"""A visitor who walks, turns, sits and gestures, as a function of the desk's time."""

import math
import random
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from deploy.robots.sim.acts import ACTS, REST, RETURN_S, fingertips, reaching_pose, with_fingertips
from deploy.robots.sim.looks import Looks
from deploy.robots.sim.stage import Mannequin
from knowledge.bodies.anatomy import point as as_point
from perception.arrays import Floats
from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.objects import Hand

ADULT_M = 1.75
"""The height that all lengths here belong to."""
STRIDE_M = 1.35
SYLLABLES_HZ = 3.3
FALL_S = 1.0
_REST = REST.flat()
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class _Change:
    """A value on its way from `old` to `new`, gathering and losing speed over `ramp_s`."""

    old: float
    new: float
    start: float = -math.inf
    seconds: float = 0.0
    ramp_s: float = 0.5

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def __call__(self, t: float) -> float:
        if t >= self.end or t <= self.start:
            return self.new if t >= self.end else self.old
        ramp, since, until = min(self.ramp_s, self.seconds / 2), t - self.start, self.end - t
        done = since - ramp / 2 + (max(ramp - since, 0) ** 2 - max(ramp - until, 0) ** 2) / (2 * ramp)
        return self.old + (self.new - self.old) * done / (self.seconds - ramp)


class Puppet:
    """Each order starts at `t`, from wherever the puppet then is. A gesture can be made while walking or sitting.

    Points are (x, y) on the lobby's floor, and `heading` is in radians from x: the default faces the robot.
    """

    def __init__(
        self,
        id: int,
        position: Sequence[float] = (4.0, 0.0),
        *,
        heading: float = math.pi,
        height: float = 1.72,
        skin: str = Mannequin.skin,
        shirt: str = Mannequin.shirt,
        looks: Looks = Mannequin.looks,
    ) -> None:
        self.id, self._scale, self._skin, self._shirt, self._looks = id, height / ADULT_M, skin, shirt, looks
        self._from, self._bearing = (position[0], position[1]), heading
        self._walked, self._seated, self._heading = _Change(0, 0), _Change(0, 0), _Change(heading, heading)
        self._times, self._poses = [-math.inf], [_REST]
        self._phases = [random.Random(f"{id} {i}").uniform(0, math.tau) for i in range(6)]
        self._reaching, self._glided = _Change(0, 0), _Change(0, 1)
        self._tips = np.zeros((2, 3))
        self._speaks, self._fallen = (0.0, 0.0), _Change(0, 0)

    def position(self, t: float) -> tuple[float, float]:
        walked = self._walked(t)
        return self._from[0] + walked * math.cos(self._bearing), self._from[1] + walked * math.sin(self._bearing)

    def busy(self, t: float) -> bool:
        changes = self._walked, self._seated, self._fallen, self._heading, self._reaching, self._glided
        return t < max(self._times[-1], *(change.end for change in changes))

    @property
    def is_reaching(self) -> bool:
        return bool(self._reaching.new)

    def reach(self, t: float, tip: Point, seconds: float) -> None:
        """Bring the right fingertips to a lobby point in a straight line, leaning as far as that takes."""
        if self.is_reaching:
            self._tips, self._glided = np.array([self._tip(t), tip]), _Change(0, 1, t, seconds, seconds / 2)
        else:
            self._tips, self._reaching = np.array([tip, tip]), _Change(self._reaching(t), 1, t, seconds)

    def withdraw(self, t: float) -> None:
        self._tips, self._reaching = np.array([self._tip(t)] * 2), _Change(self._reaching(t), 0, t, 0.9)

    def fingertips(self, t: float) -> Point:
        return as_point(fingertips(self.mannequin(t).joints, self._scale))

    def hand(self, t: float) -> Hand | None:
        """While it is held out."""
        if self._reaching(t) < 0.5:
            return None
        joints = self.mannequin(t).joints
        return Hand(as_point(fingertips(joints, self._scale).round(3)), as_point(joints[9].round(3)))

    def walk_to(self, t: float, point: Sequence[float], speed: float = 1.1) -> None:
        """Walk there in a straight line at `speed` metres a second, getting up first if seated or fallen."""
        if not speed > 0:
            raise InputError(f"A walking speed must be above zero, not {speed}.")
        here = self.position(t)
        distance = math.dist(here, point[:2])
        self.turn_to(t, point)
        if self.is_reaching:
            self.withdraw(t)
        self.stand(t)
        self._from, self._bearing = here, self._heading.new
        start = max(t, self._seated.end, self._fallen.end, self._heading.end - 0.6)
        self._walked = _Change(0, distance, start, distance / speed + 0.5)

    def turn_to(self, t: float, point: Sequence[float]) -> None:
        (x, y), now = self.position(t), self._heading(t)
        if (x, y) != (point[0], point[1]):
            angle = math.remainder(math.atan2(point[1] - y, point[0] - x) - now, math.tau)
            self._heading = _Change(now, now + angle, t, 0.3 + abs(angle) / 3.5)

    def sit(self, t: float) -> None:
        self._seated = _Change(self._seated(t), 1, t, 1.4)

    def fall(self, t: float) -> None:
        """Buckle at the knees, topple to the left, and lie there."""
        self._fallen = _Change(self._fallen(t), 1, t, FALL_S)

    def stand(self, t: float) -> None:
        if seated := self._seated(t):
            self._seated = _Change(seated, 0, t, 1.2)
        if fallen := self._fallen(t):
            self._fallen = _Change(fallen, 0, t, 2.5)

    def speak(self, t: float, seconds: float) -> None:
        """Move the mouth for so long."""
        self._speaks = t, t + seconds

    def perform(self, t: float, name: str) -> None:
        if name not in ACTS:
            raise InputError(f'A visitor cannot "{name}"; choose from {", ".join(ACTS)}.')
        steps = (*ACTS[name], (RETURN_S, REST))
        self._poses = [self._pose(t), *(pose.flat() for _, pose in steps)]
        self._times = list(accumulate((seconds for seconds, _ in steps), initial=t))

    def mannequin(self, t: float) -> Mannequin:
        posed, heading, (x, y), reaching = self._pose(t), self._heading(t), self.position(t), self._reaching(t)
        cos, sin = math.cos(heading), math.sin(heading)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        if reaching:
            posed = posed + reaching * (reaching_pose(posed, turn @ (self._tip(t) - (x, y, 0)) / self._scale) - posed)
        pose = posed.tolist()
        # Slow waves of unrelated periods: the shift of weight, breath and wandering gaze of someone standing.
        sway = [math.sin(t * rate + p) + 0.5 * math.sin(t * rate * 2.3 + 2 * p) for rate, p in self._waves()]
        pace = min((self._walked(t + 0.05) - self._walked(t - 0.05)) / 0.11, 1.15)
        fallen, stride = self._fallen(t), math.tau * self._walked(t) / (STRIDE_M * self._scale)
        local = np.array(_skeleton(pose, sway, max(self._seated(t), 0.5 * fallen), pace, stride))
        joints = (_toppled(local, fallen) if fallen else local) @ (self._scale * turn) + (x, y, 0)
        if reaching:
            joints = with_fingertips(joints, self._tip(t), self._scale, reaching)
        gaze = math.remainder(self._heading(t + 0.15) + 0.04 * sway[5], math.tau)
        hands = pose[13], pose[14]
        return Mannequin(self.id, joints, gaze, hands, self._skin, self._shirt, self._mouth(t), self._looks)

    def _mouth(self, t: float) -> float:
        began, ends = self._speaks
        if not began <= t < ends:
            return 0.0
        syllables = (t - began) * SYLLABLES_HZ
        return math.sin(math.pi * syllables) ** 2 * (0.8 + 0.2 * math.cos(2.3 * syllables))

    def _tip(self, t: float) -> Floats:
        tip: Floats = self._tips[0] + (self._tips[1] - self._tips[0]) * self._glided(t)
        return tip

    def _waves(self) -> "zip[tuple[float, float]]":
        return zip((0.9, 0.7, 1.5, 1.1, 1.3, 0.6), self._phases, strict=True)

    def _pose(self, t: float) -> Floats:
        i = bisect_right(self._times, t)
        if i in (0, len(self._times)):
            return self._poses[i and -1]
        done = (t - self._times[i - 1]) / (self._times[i] - self._times[i - 1])
        return self._poses[i - 1] + (self._poses[i] - self._poses[i - 1]) * (1 - math.cos(math.pi * done)) / 2


def _toppled(joints: Floats, share: float) -> Floats:
    """Turned about the feet until they lie on their side, with the hips staying near where they stood."""
    cos, sin = math.cos(share * math.pi / 2), math.sin(share * math.pi / 2)
    return np.asarray(joints @ [[1, 0, 0], [0, cos, -sin], [0, sin, cos]] + (0, -0.6 * sin, 0.25 * sin))


def _skeleton(pose: list[float], sway: list[float], seated: float, pace: float, stride: float) -> list[Vector]:
    """The 13 joints of an adult at the origin who faces along x."""
    lean, twist, nod, lunge = pose[9:13]
    lean += 0.012 * sway[2] + 0.04 * pace + 1.8 * seated * (1 - seated)
    twist += 0.02 * sway[3] + 0.07 * pace * math.sin(stride)
    drop = 0.41 * seated + 0.025 * pace * math.sin(stride) ** 2
    pelvis = (lunge + 0.008 * sway[0], 0.013 * sway[1] + 0.015 * pace * math.cos(stride), 0.92 - drop)

    def on_chest(x: float, y: float, z: float) -> Vector:
        x, y = x * math.cos(twist) - y * math.sin(twist), x * math.sin(twist) + y * math.cos(twist)
        x, z = x * math.cos(lean) + z * math.sin(lean), z * math.cos(lean) - x * math.sin(lean)
        return pelvis[0] + x, pelvis[1] + y, pelvis[2] + z

    joints = [on_chest(0.01 + 0.13 * math.sin(nod), 0.004 * sway[4], 0.58 + 0.13 * math.cos(nod))]
    for sign, (ahead, out, up), foot in ((1, pose[3:6], REST.foot), (-1, pose[0:3], pose[6:9])):
        swing, hanging = sign * pace * math.sin(stride), min(max(-up / 0.5, 0), 1) ** 2
        ahead += hanging * (0.24 * seated - 0.14 * swing) + 0.008 * sway[3 + (sign > 0)]
        shoulder, wrist = (0.0, sign * 0.185, 0.5), (ahead, sign * (0.185 + out), 0.5 + up + 0.14 * seated * hanging)
        arm = _bend(shoulder, wrist, 0.3, 0.26, (-0.35 * hanging, sign * 0.15, -1.0 + 0.9 * hanging))
        hip = (pelvis[0], pelvis[1] + sign * 0.09, pelvis[2])
        lift = 0.09 * pace * max(sign * math.cos(stride), 0)
        ankle = (foot[0] + 0.3 * swing + 0.42 * seated, sign * (0.09 + foot[1]), 0.92 + foot[2] + lift)
        joints += [*(on_chest(*joint) for joint in (shoulder, *arm)), hip, *_bend(hip, ankle, 0.43, 0.42, (1, 0, 0.7))]
    return joints


def _bend(root: Vector, end: Vector, upper: float, lower: float, towards: Vector) -> tuple[Vector, Vector]:
    """The middle and end of a two-bone limb that reaches for `end`, and bends `towards` that side."""
    distance = math.dist(root, end)
    along = [(b - a) / distance for a, b in zip(root, end, strict=True)]
    distance = min(distance, upper + lower - 1e-3)
    dot = sum(a * b for a, b in zip(along, towards, strict=True))
    aside = [b - dot * a for a, b in zip(along, towards, strict=True)]
    first = (upper**2 - lower**2 + distance**2) / (2 * distance)
    bulge = math.sqrt(max(upper**2 - first**2, 0)) / math.hypot(*aside)
    x, y, z = (r + first * a + bulge * b for r, a, b in zip(root, along, aside, strict=True))
    return (x, y, z), (root[0] + distance * along[0], root[1] + distance * along[1], root[2] + distance * along[2])
