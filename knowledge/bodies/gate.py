"""The one gate through which every motion of every robot passes."""

import numpy as np

from knowledge.bodies.kinematics import ROUNDING_RAD, Body
from perception.arrays import Floats

TOP_SPEED = {"head": 2.0, "torso": 0.7, "left_arm": 2.2, "right_arm": 2.2}
"""Radians a second near people, where the joint could do more."""
LONGEST_STEP_S = 0.1
"""A late step makes up for no more time than this, so no set-point is far from the last."""


class Gate:
    """Works on vectors in the order of `body.names`.

    The workspace is judged on the body's balls: no arm in the trunk, the head or the other arm, and nothing in the
    desk. The head's ball is fixed to the torso and covers its sweep, so the head may always turn.
    """

    def __init__(self, body: Body) -> None:
        self.body = body
        self.speed = np.array([min(joint.speed, TOP_SPEED[joint.part]) for joint in body.joints])
        self._not_head = np.array([joint.part != "head" for joint in body.joints])
        parts, limited = np.array([joint.part for joint in body.joints]), body.inequalities[0].any(0)
        self._tied = [np.flatnonzero(limited & (parts == part)) for part in np.unique(parts[limited])]
        self._links = np.array([body.index[ball.link] for ball in body.balls])
        self._centres = np.array([(*ball.centre, 1.0) for ball in body.balls])[:, :, None]
        self._radii = np.array([ball.radius for ball in body.balls])
        owner = {name: part for part in ("left_arm", "right_arm") for name in body.parts[part]}
        groups = np.array([owner.get(ball.link, "trunk") for ball in body.balls])
        self._first, self._second = np.nonzero(np.triu(groups[:, None] != groups))
        self._apart = self._radii[self._first] + self._radii[self._second]
        desk = body.desk
        self._desk_centre = np.array([(desk.near + desk.far) / 2, 0.0, desk.height / 2])
        self._desk_size = np.array([(desk.far - desk.near) / 2, desk.half_width, desk.height / 2])

    def gaps(self, vector: Floats) -> Floats:
        """Metres between each pair of things that must not touch; negative where they overlap."""
        centres = (self.body.frames(vector)[self._links, :3] @ self._centres)[:, :, 0]
        between = centres[self._first] - centres[self._second]
        outside = np.abs(centres - self._desk_centre) - self._desk_size
        to_desk = np.sqrt((np.maximum(outside, 0) ** 2).sum(1)) + np.minimum(outside.max(1), 0)
        return np.concatenate([np.sqrt((between**2).sum(1)) - self._apart, to_desk - self._radii])

    def is_clear(self, vector: Floats) -> bool:
        return bool(self.gaps(vector).min() >= 0)

    def step(self, current: Floats, wanted: Floats, dt: float) -> Floats:
        """The set-point that may follow `current` after `dt` seconds on the way to `wanted`.

        A body found outside its limits or workspace may stand still. Otherwise it is let back in at the same speeds,
        and never further out.
        """
        if not np.isfinite(current.sum() + wanted.sum() + dt):
            raise ValueError("A motion must be made of finite numbers.")
        if (wanted == current).all():
            return current.copy()
        goal = self.body.limit(wanted)
        # A body on its way back in keeps to the path and the pace that were planned for it.
        if (goal != wanted).any() and (self.body.excess(wanted) <= self.body.excess(current)).all():
            goal = wanted
        ahead = self._towards(current, goal, self.speed * min(max(dt, 0.0), LONGEST_STEP_S))
        if not (ahead != current)[self._not_head].any() or self.is_clear(ahead):
            return ahead
        floor = np.minimum(self.gaps(current), 0) - 1e-12
        if (self.gaps(ahead) >= floor).all():
            return ahead
        # Blocked: keep whichever joints can still go, so that an arm slides along what is in its way.
        allowed = np.where(self._not_head, current, ahead)
        excess = np.maximum(self.body.excess(allowed), ROUNDING_RAD)
        for i in np.flatnonzero(ahead != allowed):
            trial = allowed.copy()
            trial[i] = ahead[i]
            if (self.gaps(trial) >= floor).all() and (self.body.excess(trial) <= excess).all():
                allowed = trial
        return allowed

    def _towards(self, current: Floats, goal: Floats, most: Floats) -> Floats:
        """No joint moves by more than `most`. Those that share a linear limit keep to the straight line."""
        low, high = current - most, current + most
        ahead: Floats = self.body.limit(goal.clip(low, high)).clip(low, high)
        for tied in self._tied:
            way = goal[tied] - current[tied]
            far = np.abs(way) > most[tied]
            ahead[tied] = current[tied] + way * (most[tied][far] / np.abs(way[far])).min() if far.any() else goal[tied]
        return ahead
