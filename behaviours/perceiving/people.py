"""Who is in the lobby."""

from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.action import Action
from perception.percepts.people import Engagement, People, Person

BLIND_AFTER_S = 3.0
"""With no picture for this long, nobody counts as in view."""
FORGET_AFTER_S = 15.0


@dataclass(frozen=True)
class Visitor:
    """Someone seen lately."""

    person: Person
    """As last seen."""
    seen_at: float
    engaged_at: float | None = None
    """When they were last engaged."""


PEOPLE: Key[tuple[Person, ...]] = Key("people", tuple[Person, ...], (), personal=True)
"""Those in view now, nearest first."""
VISITORS: Key[dict[int, Visitor]] = Key("visitors", dict[int, Visitor], {}, personal=True)
SERVING: Key[int | None] = Key("serving", int | None, None, personal=True)
PICTURE_AT = Key("last picture at", float, 0.0)


class SeePeople(Action):
    """Note who is in view, and remember for a while those who no longer are."""

    vital = True

    def act(self) -> Status:
        t, visitors = self.desk.t, dict(self.board[VISITORS])
        for seen in self.desk.received(People):
            self.board[PEOPLE], self.board[PICTURE_AT] = seen.people, t
            for person in seen.people:
                engaged_at = visitors[person.id].engaged_at if person.id in visitors else None
                engaged_at = t if person.engagement is Engagement.ENGAGED else engaged_at
                visitors[person.id] = Visitor(replace(person, skeleton=()), t, engaged_at)
        if t - self.board[PICTURE_AT] > BLIND_AFTER_S:
            self.board.clear(PEOPLE)
        self.board[VISITORS] = {
            id_: visitor
            for id_, visitor in visitors.items()
            if t - max(visitor.seen_at, visitor.engaged_at or 0.0) < FORGET_AFTER_S or id_ == self.board[SERVING]
        }
        return Status.RUNNING
