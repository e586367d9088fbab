"""Taking up one visitor at a time."""

from collections.abc import Iterator

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Perform
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition, first_holding
from behaviours.leaves.stock import HALTED_BY, Speak
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.receiving.visit import VISIT, Tell, Visit
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

LONGEST_WAVE_S = 15.0
"""A robot slows its arms near people, and the visit does not wait for ever."""
GREETED: Key[tuple[int, ...]] = Key("greeted", tuple[int, ...], (), personal=True)
ASKED_TO_WAIT: Key[tuple[int, ...]] = Key("asked to wait", tuple[int, ...], (), personal=True)


def newcomers(desk: Desk, engagement: Engagement) -> list[int]:
    """Those in view at that level who have not been greeted."""
    greeted = desk.board[GREETED]
    return [person.id for person in desk.board[PEOPLE] if person.engagement is engagement and person.id not in greeted]


def _in_line(desk: Desk) -> Iterator[tuple[int, Facts]]:
    near, queue = desk.config.reception.greet_within_m, desk.board[ASKED_TO_WAIT]
    for person in sorted(desk.board[PEOPLE], key=lambda one: queue.index(one.id) if one.id in queue else len(queue)):
        facts = (
            Fact("distance", person.distance_m, "at most", near, "m", person.id),
            Fact("engagement", person.engagement.value, "is", Engagement.ENGAGED.value, person=person.id),
            Fact("already greeted", person.id in desk.board[GREETED], "is", False, person=person.id),
        )
        yield person.id, facts


def next_in_line(desk: Desk) -> int | None:
    return first_holding(desk, _in_line(desk))


class IsSomeoneWaiting(Condition):
    """Someone new has come up and turned to the robot. Whoever has waited longest is next, or else the nearest."""

    def check(self) -> bool:
        if not self.board[PEOPLE]:
            return self.holds(Fact("people in view", 0, "at least", 1))
        return any(self.holds(*facts) for _, facts in _in_line(self.desk))


@condition
def is_robot_available(desk: Desk) -> Fact:
    """The robot is in service. The kiosk alone greets nobody, and waits to be touched."""
    return Fact("out of service", desk.board[HALTED_BY] is not None, "is", False)


@condition
def is_desk_free(desk: Desk) -> Fact:
    """Nobody is being served."""
    return Fact("serving someone", desk.board[VISIT] is not None, "is", False)


@condition
def is_visit_under_way(desk: Desk) -> Fact:
    """Someone is being served, in front of the robot or at the kiosk."""
    return Fact("serving someone", desk.board[VISIT] is not None)


class Greet(Tell):
    """Start serving the next visitor, with a greeting for the time of day, and ask who they are."""

    decision = "greet"

    def begin(self) -> None:
        if (visitor := next_in_line(self.desk)) is not None:
            visit = Visit(self.desk.t, question="opening", asked=(self.desk.phrase("ask.opening"),))
            self.board[SERVING], self.board[VISIT] = visitor, visit
            self.board[GREETED] += (visitor,)
        super().begin()

    def words(self) -> str:
        hour = self.desk.now.hour
        greeting = self.desk.phrase(f"greeting.{'morning' if hour < 12 else 'afternoon' if hour < 18 else 'evening'}")
        return f"{greeting} {self.desk.phrase('ask.opening')}"

    def told(self) -> None:
        self.board.amend(VISIT, asked_at=self.desk.t)


class Wave(Action):
    """Wave, if the robot can; the words go on either way."""

    def act(self) -> Status:
        waving = self.elapsed_s < LONGEST_WAVE_S and self.run(Perform("wave")) is Status.RUNNING
        return Status.RUNNING if waving else Status.SUCCESS


@condition
def is_someone_queuing(desk: Desk) -> Facts:
    """The newcomer has not been spoken to, and is not the visitor whom the camera lost, nor of their party."""
    visit = desk.board.present(VISIT)
    id_, in_view = next_in_line(desk), {person.id for person in desk.board[PEOPLE]}
    return (
        Fact("already asked to wait", id_ in desk.board[ASKED_TO_WAIT], "is", False, person=id_),
        Fact("visitor being served in view", desk.board[SERVING] in in_view),
        Fact("serving a group", visit.group, "is", False),
        Fact("visitor is typing", visit.typing, "is", False),
    )


class AskToWait(Speak):
    """Tell the next person that they have been seen."""

    decision = "ask to wait"

    def begin(self) -> None:
        if (visitor := next_in_line(self.desk)) is not None:
            self.board[ASKED_TO_WAIT] += (visitor,)

    def whom(self) -> int | None:
        return next_in_line(self.desk)

    def language(self) -> str:
        return ""

    def words(self) -> str:
        return self.desk.phrase("greeting.queue")
