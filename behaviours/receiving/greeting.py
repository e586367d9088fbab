"""Taking up one visitor at a time, and letting them go."""

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Perform
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import PEOPLE, SERVING, VISITORS
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

NEXT: Key[int | None] = Key("next to serve", int | None, None, personal=True)
GREETED: Key[tuple[int, ...]] = Key("greeted", tuple[int, ...], (), personal=True)


class ForgetTheGone(Action):
    """Drop what is remembered about people who have left."""

    def act(self) -> Status:
        self.board[GREETED] = tuple(id_ for id_ in self.board[GREETED] if id_ in self.board[VISITORS])
        self.board.clear(NEXT)
        return Status.RUNNING


class IsSomeoneWaiting(Condition):
    """Someone new has come up and turned to the robot. The nearest is next."""

    def check(self) -> bool:
        near = self.desk.policy.reception.greet_within_m
        for person in self.board[PEOPLE]:
            if self.holds(
                Fact("distance", person.distance_m, "at most", near, "m", person.id),
                Fact("engagement", person.engagement.value, "is", Engagement.ENGAGED.value, person=person.id),
                Fact("already greeted", person.id in self.board[GREETED], "is", False, person=person.id),
            ):
                self.board[NEXT] = person.id
                return True
        return not self.board[PEOPLE] and self.holds(Fact("people in view", 0, "at least", 1))


class IsDeskFree(Condition):
    """Nobody is being served."""

    def check(self) -> bool:
        return self.holds(Fact("serving someone", self.board[SERVING] is not None, "is", False))


class Greet(Speak):
    """Start serving the next visitor, with a greeting for the time of day."""

    decision = "greet"

    def begin(self) -> None:
        if (visitor := self.board[NEXT]) is not None:
            self.board[SERVING] = visitor
            self.board[GREETED] += (visitor,)

    def words(self) -> str:
        hour = self.desk.now.hour
        return self.desk.phrase(f"greeting.{'morning' if hour < 12 else 'afternoon' if hour < 18 else 'evening'}")


class Wave(Action):
    """Wave, if the robot can; the words go on either way."""

    def act(self) -> Status:
        return Status.RUNNING if self.run(Perform("wave")) is Status.RUNNING else Status.SUCCESS


class IsVisitorLeaving(Condition):
    """The visitor being served is walking away, or has not faced the robot for some time."""

    def check(self) -> bool:
        if (id_ := self.board[SERVING]) is None:
            return self.holds(Fact("serving someone", False))
        visitor, limit = self.board[VISITORS][id_], self.desk.policy.reception.lost_after_s
        away = round(self.desk.t - (visitor.engaged_at or visitor.seen_at), 1)
        return self.holds(
            Fact("engagement", visitor.person.engagement.value, "is", Engagement.LEAVING.value, person=id_)
        ) or self.holds(Fact("time since engaged", away, "at least", limit, "s", id_))


class SayGoodbye(Speak):
    """Say goodbye, and free the desk for the next visitor."""

    decision = "say goodbye"

    def words(self) -> str:
        return self.desk.phrase("greeting.goodbye")

    def end(self) -> None:
        self.board.clear(SERVING)
