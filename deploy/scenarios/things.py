"""The things on a scenario's desk: their physics, and what faultless perception makes of them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from deploy.robots.sim.stage import Prop
from deploy.robots.sim.tabletop import Tabletop
from deploy.scenarios.script import Placed
from knowledge.bodies import Body
from knowledge.bodies.anatomy import Angles
from perception.objects.settings import COLOURS
from perception.objects.tracking import Detection, Sight, Tracker
from perception.percepts.base import Point
from perception.percepts.objects import Hand, Things

HIDDEN_WITHIN_M, HIDEABLE_M = 0.05, 0.06
"""A hand this near hides a thing that is no longer than that."""
OFF_THE_DESK = (-3.0, 0.0)


class DeskTop:
    """A thing that someone has taken away waits out of sight behind the robot."""

    def __init__(self, body: Body, placed: Sequence[Placed]) -> None:
        self.body, self._tracker = body, Tracker()
        self._physics = Tabletop(body, [prop_of(one, body.desk.height) for one in placed])
        self._joints: Angles = {}

    @property
    def props(self) -> tuple[Prop, ...]:
        return tuple(prop for prop in self._physics.props if prop.centre[0] > 0)

    @property
    def all_props(self) -> tuple[Prop, ...]:
        return self._physics.props

    def find(self, name: str, near: Sequence[float]) -> tuple[int, Prop]:
        """Of several with this name, the nearest."""
        named = ((number, prop) for number, prop in enumerate(self._physics.props) if prop.name == name)
        return min(named, key=lambda pair: math.dist(pair[1].centre[:2], near[:2]))

    def put(self, number: int, place: Sequence[float] | None) -> None:
        x, y = place[:2] if place else (OFF_THE_DESK[0] - 0.5 * number, OFF_THE_DESK[1])
        self._physics.put(number, x, y)

    def advance(self, seconds: float, joints: Angles) -> None:
        self._joints = joints
        self._physics.advance(seconds, joints)

    def perceived(self, t: float, hands: Sequence[Hand]) -> list[Things]:
        """As by a fixed camera above the desk."""
        hands = [hand for hand in hands if hand.tip[0] < self.body.desk.far]
        covers = [*(hand.tip for hand in hands), *(self.body.palm(side, self._joints) for side in self.body.arms)]

        def sight(point: Point) -> Sight:
            hidden = any(math.dist(point[:2], at[:2]) < HIDDEN_WITHIN_M and at[2] < point[2] + 0.07 for at in covers)
            return "covered" if hidden else "open"

        seen = (prop for prop in self.props if max(prop.size) > HIDEABLE_M or sight(prop.top) == "open")
        percepts = self._tracker.update(
            t, [Detection(prop.name, prop.top, size=prop.size[:2]) for prop in seen], hands, sight
        )
        return [replace(percept, fixed=True) for percept in percepts]


def prop_of(placed: Placed, height: float) -> Prop:
    centre = (*placed.at, height + placed.size[2] / 2)
    return Prop(placed.name, COLOURS.get(placed.colour, placed.colour), centre, placed.size, placed.fixed)
