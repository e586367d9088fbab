"""One stay of a hand over the desk: what it is reaching for, whether it is getting anywhere, and what came of it."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace

from knowledge.helping.graph import ActionStep, Performed
from knowledge.helping.stillness import Trail
from perception.percepts.base import Point
from perception.percepts.objects import Hand, Thing, ThingState

STRAIGHT, FROM_THE_SIDE = "reach straight", "reach from the side"
FURTHEST_M = 0.26
"""A hand further than this from a thing is not reaching for it."""
BESIDE_M = 0.1
TREMOR_M = 0.015
TURNING_M = 0.1
"""A heading is taken over about this much of the path."""
LOYALTY = 2.0
UNFAMILIAR, AIMLESS = 0.04, 0.004
"""Weights, beside 1 for a known step: of a step never seen, and of reaching for nothing."""
MOVE, HIDE, TAKE = "move", "hide", "take"
SHORT, AT, AGAIN = "stopped short", "at the thing", "trying again"
"""The kinds of hold-up, which people are allowed different times for."""
PROGRESS_M = 0.018
"""A hand that gets this much nearer is no longer held up. A lesser move, such as a sway, only stops the clock."""
BACK_M = 0.02
"""A second try is held up when it comes this near to where the first was, or rests within `DRAWN_BACK_M` of there."""
DRAWN_BACK_M = 0.035
STAYING_S = 1.0
"""A hand that rests for less on its way back is only turning round."""
SETTLING_S = 0.15
"""Until a hand has rested for this long, its nearest point follows it."""
FAILED_TRY_S = 1.0
"""A return to the same place counts as a rest of this length for each return before it."""
TOUCHING_M = 0.06
SIDEWAYS = 0.25
"""In a reach from the side, being beside the thing counts for only this much of a gap."""
MOVED_M = 0.04


@dataclass(frozen=True)
class Heading:
    """Where a hand is, and where it has been heading."""

    tip: Point
    heading: float
    travelled_m: float = 0.0
    mark: Point | None = None
    """Where the heading was last taken."""

    def to(self, tip: Point) -> "Heading":
        """The heading trails the tip like a cart its horse. Drawing back does not turn it."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        mark = self.mark or self.tip
        x, y = tip[0] - mark[0], tip[1] - mark[1]
        if math.hypot(x, y) < TREMOR_M:
            return Heading(tip, self.heading, self.travelled_m, mark)
        ahead = x * cos + y * sin
        heading = self.heading if x > abs(y) else math.atan2(TURNING_M * sin + y, TURNING_M * cos + x)
        return Heading(tip, heading, max(self.travelled_m + ahead, 0.0))

    def fit(self, x: float, y: float) -> float:
        """The likelihood, up to a constant, of this course for a hand that is bound for that place."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        x, y = x - self.tip[0], y - self.tip[1]
        ahead = max(x * cos + y * sin, 0.0)
        spread = 0.018 + ahead * (0.13 + 0.4 * math.exp(-self.travelled_m / TURNING_M))
        return 0.03 / spread * math.exp(-((math.hypot(x - ahead * cos, y - ahead * sin) / spread) ** 2) / 2)


@dataclass(frozen=True)
class Aim:
    thing: int
    step: ActionStep
    sure: float = 1.0
    """That this is the thing."""
    rival: int | None = None
    """The next likeliest thing."""


def gap_m(tip: Point, thing: Thing) -> float:
    return math.dist(tip[:2], thing.position[:2])


def aim_by_place(tip: Point, things: Sequence[Thing], held: Aim | None = None) -> Aim | None:
    """The paper's rule: the nearest thing, from the side unless the hand is in line with it.

    The aim `held` so far has the benefit of a tremor's width.
    """
    favoured = held.thing if held else None
    nearest = min(things, key=lambda thing: gap_m(tip, thing) - TREMOR_M * (thing.id == favoured), default=None)
    if nearest is None or gap_m(tip, nearest) > FURTHEST_M:
        return None
    leeway = 0.0
    if held and nearest.id == favoured:
        leeway = TREMOR_M if held.step.primitive == STRAIGHT else -TREMOR_M
    beside = abs(tip[1] - nearest.position[1]) > BESIDE_M / 2 + leeway
    return Aim(nearest.id, ActionStep(FROM_THE_SIDE if beside else STRAIGHT, (nearest.name,)))


def aim_by_course(
    course: Heading, things: Sequence[Thing], known: Container[str], held: Aim | None = None
) -> Aim | None:
    """Weigh each thing and way of reaching by the hand's path. `known` holds the keys of familiar steps.

    The aim `held` so far stands until another is clearly better, so that a tremor cannot toss it to and fro.
    """
    best: dict[int, tuple[float, ActionStep]] = {}
    weights: dict[int, float] = {}
    for thing in things:
        if gap_m(course.tip, thing) <= FURTHEST_M:
            x, y, _ = thing.position
            beside = max(course.fit(x, y + BESIDE_M), course.fit(x, y - BESIDE_M))
            ways = (
                (course.fit(x, y), ActionStep(STRAIGHT, (thing.name,))),
                (beside / 2, ActionStep(FROM_THE_SIDE, (thing.name,))),
            )
            weighed = [(fit * (1.0 if step.key in known else UNFAMILIAR), step) for fit, step in ways]
            best[thing.id] = max(weighed, key=lambda pair: pair[0] * (LOYALTY if held and held.step == pair[1] else 1))
            weights[thing.id] = weighed[0][0] + weighed[1][0]
    ranked = sorted(weights, key=lambda id_: -weights[id_] * (LOYALTY if held and held.thing == id_ else 1))
    if not ranked or weights[ranked[0]] < AIMLESS:
        return None
    sure = weights[ranked[0]] / (sum(weights.values()) + AIMLESS)
    rival = ranked[1] if len(ranked) > 1 and weights[ranked[1]] > AIMLESS else None
    return Aim(ranked[0], best[ranked[0]][1], round(sure, 3), rival)


@dataclass(frozen=True)
class Attempt:
    course: Heading
    came_at: float
    seen_at: float
    places: dict[int, Point] = field(default_factory=dict)
    """Where each thing was when this hand came."""
    aim: Aim | None = None
    aimed_at: float = 0.0
    gap_m: float = 1.0
    least_gap_m: float = 1.0
    stall_s: float = 0.0
    """Time spent at rest near the nearest point so far."""
    again: bool = False
    """The hand has drawn back from there, and has yet to get further."""
    longest: dict[str, float] = field(default_factory=dict)
    """Of each kind of hold-up."""
    done_at: float | None = None
    """When the thing first moved or was hidden under this hand."""
    hidden: bool = False
    helped: bool = False
    trail: Trail = field(default_factory=Trail)
    away: bool = False
    """It has drawn back, and is not yet at its nearest point again."""
    returns: int = 0
    nearest: Point | None = None
    """Where it was at its least gap."""

    @classmethod
    def begun(cls, t: float, hand: Hand) -> "Attempt":
        return cls(
            Heading(hand.tip, math.atan2(hand.tip[1] - hand.arm[1], hand.tip[0] - hand.arm[0])), t, t, aimed_at=t
        )

    @property
    def hold_up(self) -> str:
        return AT if self.least_gap_m < TOUCHING_M else AGAIN if self.again else SHORT

    @property
    def is_drawing_back(self) -> bool:
        return self.gap_m > self.least_gap_m + DRAWN_BACK_M

    @property
    def is_checked(self) -> bool:
        """It has rested or fallen back since it last got nearer."""
        return self.again or self.stall_s > 0 or self.gap_m > self.least_gap_m

    def followed(
        self, t: float, tip: Point, things: Sequence[Thing], aim: Callable[[Heading], Aim | None]
    ) -> "Attempt":
        places = {thing.id: thing.position for thing in things} | self.places
        trail = self.trail.to(t, tip[0], tip[1], self.course.heading)
        tip = (*trail.place, tip[2])
        now = replace(self, course=self.course.to(tip), seen_at=t, places=places, trail=trail)
        if self.done_at is None and not self.helped:
            now = now._aimed(things, aim)
        thing = next((thing for thing in things if now.aim and thing.id == now.aim.thing), None)
        if thing is None:
            return now
        gap = now._gap_m(tip, thing)
        hidden = thing.state is ThingState.OCCLUDED
        changed = hidden or math.dist(thing.position, places[thing.id]) > MOVED_M / 2
        if self.done_at is not None or (changed and min(gap, now.least_gap_m) < BESIDE_M and not self.helped):
            return replace(now, done_at=self.done_at or t, hidden=self.hidden or hidden)
        return now._at(gap, self.trail)

    def action(self, things: Sequence[Thing]) -> tuple[Performed, Performed] | None:
        """Once the hand has gone: the reach and its effect, if it had one. Visitors stand towards +x."""
        if self.aim is None or (self.done_at is None and not self.helped):
            return None
        thing = next((thing for thing in things if thing.id == self.aim.thing), None)
        if thing is None or thing.state is ThingState.OCCLUDED:
            effect = TAKE
        elif thing.is_seen and math.dist(thing.position, before := self.places[thing.id]) > MOVED_M:
            effect = TAKE if thing.position[0] - before[0] > 2 * max(abs(thing.position[1] - before[1]), 0.1) else MOVE
        elif thing.is_seen and self.hidden:
            effect = HIDE
        else:
            return None
        done_at, result = self.done_at or self.seen_at, ActionStep(effect, self.aim.step.conditions)
        return Performed(self.aim.step, self.aimed_at, done_at), Performed(result, done_at, self.seen_at)

    def _gap_m(self, tip: Point, thing: Thing) -> float:
        if self.aim and self.aim.step.primitive == FROM_THE_SIDE:
            return max(tip[0] - thing.position[0], -MOVED_M) + SIDEWAYS * abs(tip[1] - thing.position[1])
        return gap_m(tip, thing)

    def _at(self, gap: float, before: Trail) -> "Attempt":
        """With the hold-up that the trail shows at this gap."""
        trail, now = self.trail, replace(self, gap_m=gap)
        # One shaky sighting must not set a nearest point that the hand can never come back to.
        reached = gap + trail.error_m
        if reached < self.least_gap_m - PROGRESS_M:
            now = replace(now, least_gap_m=reached, nearest=self.course.tip)
            return replace(now, stall_s=trail.rested_s, again=False, away=False, returns=0)
        if not self.again and self.stall_s < SETTLING_S and reached < self.least_gap_m:
            now = replace(now, least_gap_m=reached, nearest=self.course.tip)
        if now.is_drawing_back:
            return replace(now, stall_s=now.stall_s * (now.hold_up == AT), again=True, away=True)
        if now.away and gap > now.least_gap_m + BACK_M and trail.rested_s < STAYING_S:
            return now
        rested_s = max(trail.rested_s - before.rested_s, 0.0) * (trail.since == before.since)
        stall_s = round(now.stall_s + rested_s + FAILED_TRY_S * now.returns * now.away, 3)
        longest = now.longest | {now.hold_up: max(stall_s, now.longest.get(now.hold_up, 0.0))}
        return replace(now, stall_s=stall_s, longest=longest, away=False, returns=now.returns + now.away)

    def _aimed(self, things: Sequence[Thing], aim: Callable[[Heading], Aim | None]) -> "Attempt":
        tip, new = self.course.tip, aim(self.course)
        old = next((thing for thing in things if self.aim and thing.id == self.aim.thing), None)
        if old and self.aim and (new is None or new.thing == old.id):
            # A hand that has come level with a thing turns to push it, which is no new way of reaching.
            level = tip[0] < old.position[0] + TOUCHING_M / 2 and gap_m(tip, old) < 1.5 * BESIDE_M
            if level or (new is None and gap_m(tip, old) < FURTHEST_M):
                return self
        if new and self.aim and (new.thing, new.step) == (self.aim.thing, self.aim.step):
            return replace(self, aim=new)
        if new is None and self.aim is None:
            return self
        turned = replace(self, aim=new, aimed_at=self.seen_at)
        thing = next((thing for thing in things if new and thing.id == new.thing), None)
        if thing and self.nearest and self.is_checked:
            # A hand that is held up stays so, whichever thing it is now thought to be after.
            return replace(turned, least_gap_m=turned._gap_m(self.nearest, thing))
        return replace(turned, gap_m=1.0, least_gap_m=1.0, stall_s=0.0, again=False, away=False)
