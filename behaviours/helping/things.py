"""What is on the desk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.action import Action
from behaviours.leaves.leaf import Leaf
from behaviours.perceiving.gestures import GESTURES
from behaviours.perceiving.people import SERVING, VISITORS
from behaviours.perceiving.robot import ROBOT
from knowledge.helping.clearance import room_from_things_m
from knowledge.helping.models import MODELS, HelpingModel
from perception.objects.settings import MOST_KINDS, Kind, clash
from perception.percepts.base import Input, Point
from perception.percepts.objects import Hand, Obstacle, Thing, Things, ThingState
from perception.percepts.people import Engagement

FRESH_S, GLANCE_S = 1.0, 2.5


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
OBSTACLES: Key[tuple[Obstacle, ...]] = Key("obstacles", tuple[Obstacle, ...], ())
DESK_SEEN_AT: Key[float | None] = Key("desk seen at", float | None, None)
"""None while the desk is out of view, when nothing is known of hands."""
FIXED_CAMERA = Key("desk has its own camera", bool, False)
TAUGHT: Key[tuple[Kind, ...]] = Key("taught things", tuple[Kind, ...], (), kept=True)
WATCH_UNTIL = Key("watch the desk until", float, 0.0)
CLAIMED_UNTIL = Key("desk claimed until", float, 0.0)


def kinds_of(named: tuple[Kind, ...], taught: tuple[Kind, ...]) -> tuple[Kind, ...]:
    """The site's own outrank those taught."""
    return (*named, *(kind for kind in taught if not clash((*named, kind))))[:MOST_KINDS]


class DeskLeaf(Leaf):
    @property
    def has_things(self) -> bool:
        return bool(self.desk.config.helping.things or self.board[TAUGHT])

    @property
    def model(self) -> HelpingModel:
        return MODELS[self.desk.config.helping.model]

    def thing(self, id_: int | None) -> Thing | None:
        return next((thing for thing in self.board[THINGS] if thing.id == id_), None)

    def room_from_things_m(self, slide: Sequence[Point]) -> float:
        return room_from_things_m(self.board[ROBOT].desk, slide, self.board[THINGS], self.board[OBSTACLES])

    def watch_desk(self, seconds: float = 1.0) -> None:
        """Have the desk in view for at least this long."""
        self.board[WATCH_UNTIL] = max(self.board[WATCH_UNTIL], round(self.desk.t + seconds, 2))

    def claim_desk(self, seconds: float = 1.0) -> None:
        """Watch it, and have Help neither learn from nor act on what hands do there."""
        self.watch_desk(seconds)
        self.board[CLAIMED_UNTIL] = round(self.desk.t + seconds, 2)


class SeeThings(DeskLeaf, Action):
    """Note the things, hands and obstacles on the desk, and the colours that staff teach."""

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
        if seen.in_view:
            self.board[OBSTACLES] = seen.obstacles
        self.board[DESK_SEEN_AT] = self.desk.t if seen.in_view else None
        looking_down = not seen.fixed and self.desk.t < self.board[WATCH_UNTIL]
        if seen.in_view and (seen.hands or looking_down):
            # The robot cannot see their faces meanwhile, which is no sign that they have gone.
            self.board[VISITORS] = {
                id_: replace(one, engaged_at=self.desk.t)
                if id_ == self.board[SERVING] or (looking_down and one.person.engagement is Engagement.ENGAGED)
                else one
                for id_, one in self.board[VISITORS].items()
            }
