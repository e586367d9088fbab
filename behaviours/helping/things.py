"""What is on the desk, and looking at it."""

from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import LookAt
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.leaf import Leaf
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from knowledge.reasons.facts import Fact
from perception.objects.settings import MOST_KINDS, Kind, clash
from perception.percepts.base import Input
from perception.percepts.objects import Hand, Thing, Things, ThingState

FRESH_S = 1.0
GLANCE_S, GLANCE_EVERY_S = 2.5, 6.0
LEANING_M, STANDING_M = 0.05, 0.6
"""A head this far beyond the desk's edge is leaning over it, or belongs to someone who stands at it."""


@dataclass(frozen=True)
class Teach(Input):
    """Staff have named a colour or, with `forget`, withdrawn one."""

    kind: Kind
    forget: bool = False


@dataclass(frozen=True)
class WatchDesk(Input):
    """Staff want the desk in the picture."""

    seconds: float = 30.0


THINGS: Key[tuple[Thing, ...]] = Key("things", tuple[Thing, ...], ())
HANDS: Key[tuple[Hand, ...]] = Key("hands", tuple[Hand, ...], (), personal=True)
DESK_SEEN_AT: Key[float | None] = Key("desk seen at", float | None, None)
"""None while the desk is out of view, when nothing is known of hands."""
FIXED_CAMERA = Key("desk has its own camera", bool, False)
TAUGHT: Key[tuple[Kind, ...]] = Key("taught things", tuple[Kind, ...], (), kept=True)
WATCH_UNTIL = Key("watch the desk until", float, 0.0)
CLAIMED_UNTIL = Key("desk claimed until", float, 0.0)
GLANCED_AT = Key("glanced at the desk at", float, -GLANCE_EVERY_S)


def kinds_of(named: tuple[Kind, ...], taught: tuple[Kind, ...]) -> tuple[Kind, ...]:
    """The site's own outrank those taught."""
    return (*named, *(kind for kind in taught if not clash((*named, kind))))[:MOST_KINDS]


class DeskLeaf(Leaf):
    @property
    def has_things(self) -> bool:
        return bool(self.desk.policy.helping.things or self.board[TAUGHT])

    @property
    def is_paper(self) -> bool:
        return self.desk.policy.helping.model == "paper"

    def thing(self, id_: int | None) -> Thing | None:
        return next((thing for thing in self.board[THINGS] if thing.id == id_), None)

    def watch_desk(self, seconds: float = 1.0) -> None:
        """Have the desk in view for at least this long."""
        self.board[WATCH_UNTIL] = max(self.board[WATCH_UNTIL], round(self.desk.t + seconds, 2))

    def claim_desk(self, seconds: float = 1.0) -> None:
        """Watch it, and have Help neither learn from nor act on what hands do there."""
        self.watch_desk(seconds)
        self.board[CLAIMED_UNTIL] = round(self.desk.t + seconds, 2)


class SeeThings(DeskLeaf, Action):
    """Note the things and hands on the desk, and the colours that staff teach."""

    def act(self) -> Status:
        t = self.desk.t
        for message in self.desk.inbox:
            if isinstance(message, Things):
                self._note(message)
            elif isinstance(message, WatchDesk):
                self.watch_desk(min(message.seconds, 600.0))
            elif isinstance(message, Teach):
                others = tuple(kind for kind in self.board[TAUGHT] if not clash((kind, message.kind)))
                self.board[TAUGHT] = others if message.forget else (*others, message.kind)[-MOST_KINDS:]
        seen_at = self.board[DESK_SEEN_AT]
        if seen_at is not None and t - seen_at > FRESH_S:
            unknown = tuple(replace(thing, state=ThingState.UNKNOWN) for thing in self.board[THINGS])
            self._note(Things(unknown, in_view=False, fixed=self.board[FIXED_CAMERA]))
        if self.board[HANDS]:
            # A reach over the desk looks like a handshake or a bow, and returning one would move into their hand.
            self.board[GESTURES] = tuple(one for one in self.board[GESTURES] if one.alarming)
        return Status.RUNNING

    def _note(self, seen: Things) -> None:
        self.board[THINGS], self.board[HANDS], self.board[FIXED_CAMERA] = seen.things, seen.hands, seen.fixed
        self.board[DESK_SEEN_AT] = self.desk.t if seen.in_view else None
        serving, visitors = self.board[SERVING], self.board[VISITORS]
        if seen.in_view and (seen.hands or self.desk.t < self.board[WATCH_UNTIL]) and serving in visitors:
            # The robot cannot see their face meanwhile, which is no sign that they have gone.
            self.board[VISITORS] = visitors | {serving: replace(visitors[serving], engaged_at=self.desk.t)}


class IsDeskWorthALook(DeskLeaf, Condition):
    """Something is going on there, or the visitor leans over it. The head's camera cannot also see their face."""

    def check(self) -> bool:
        if not self.has_things or self.board[FIXED_CAMERA]:
            return self.holds(Fact("desk watched by the head's camera", False))
        t, edge, visitor = self.desk.t, self.board[ROBOT].desk.far, self.board[VISITORS].get(self.board[SERVING] or -1)
        leaning = any(person.head[0] < edge + LEANING_M and person.distance_m < 1.5 for person in self.board[PEOPLE])
        ducked = visitor is not None and 0.3 < t - visitor.seen_at < 1 and visitor.person.distance_m < edge + STANDING_M
        if t < self.board[WATCH_UNTIL]:
            self.board[GLANCED_AT] = t
        elif ducked or (leaning and t - self.board[GLANCED_AT] > GLANCE_EVERY_S - GLANCE_S):
            self.watch_desk(GLANCE_S)
        return self.holds(Fact("something going on at the desk", t < self.board[WATCH_UNTIL]))


class LookAtDesk(Action):
    """Face the middle of the desk."""

    decision = "watch the desk"

    def act(self) -> Status:
        desk = self.board[ROBOT].desk
        return self.keep(LookAt((round(0.55 * desk.near + 0.45 * desk.far, 3), 0.0, desk.height)))
