"""Trying each action on each thing, and keeping those that changed it (Baraglia et al., section IV-B)."""

import math
from dataclasses import dataclass, replace

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Cover, Push, ReachOver
from behaviours.desk import Desk
from behaviours.helping.expecting import GRAPH
from behaviours.helping.things import DESK_SEEN_AT, HANDS, THINGS, DeskLeaf
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.people import PEOPLE
from behaviours.perceiving.speech import UTTERANCES
from behaviours.receiving.visit import VISIT
from knowledge.helping.attempt import FROM_THE_SIDE, HIDE, MOVE, MOVED_M, STRAIGHT, gap_m
from knowledge.helping.graph import ActionStep, Performed
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input, Point
from perception.percepts.objects import Thing, ThingState
from perception.percepts.people import Engagement

PUSH_M = 0.08
LOOKING_S, SETTLING_S = 4.0, 3.5
MOST_ROUNDS = 10


@dataclass(frozen=True)
class Practise(Input):
    """Staff ask for practice: every action on every thing, this many times."""

    rounds: int = 2


@dataclass(frozen=True)
class Exercise:
    thing: int
    primitive: str
    """What follows the reach."""
    place: Point | None = None
    began_at: float = 0.0
    reached_at: float = 0.0
    done_at: float = 0.0
    hidden: bool = False


ROUNDS = Key("rounds of practice asked for", int, 0)
EXERCISES: Key[tuple[Exercise, ...]] = Key("exercises", tuple[Exercise, ...], ())


class Practising(DeskLeaf):
    @property
    def exercise(self) -> Exercise:
        return self.board[EXERCISES][0]

    @property
    def place(self) -> Point:
        assert self.exercise.place
        return self.exercise.place

    def note(self, exercise: Exercise) -> None:
        self.board[EXERCISES] = (exercise, *self.board[EXERCISES][1:])


class HearPractise(Practising, Action):
    """Note a request for practice. A visitor or a stop ends it, so that the robot never starts moving again unasked."""

    def act(self) -> Status:
        for request in self.desk.received(Practise):
            self.board[ROUNDS] = 0 if self.board[EXERCISES] else min(max(request.rounds, 0), MOST_ROUNDS)
        if self.board[ROUNDS] or self.board[EXERCISES]:
            wanted = any(person.engagement is Engagement.ENGAGED for person in self.board[PEOPLE])
            if (
                wanted
                or self.board[HALTED_BY] is not None
                or self.board[VISIT]
                or self.board[UTTERANCES]
                or self.board[HANDS]
            ):
                self.board.clear(ROUNDS, EXERCISES)
        return Status.RUNNING


@condition
def is_practice_wanted(desk: Desk) -> Fact:
    """Staff have asked for it, and it is not over."""
    return Fact("practice asked for", bool(desk.board[ROUNDS] or desk.board[EXERCISES]))


class KeepDeskInView(DeskLeaf, Action):
    """Have the head look at the desk for as long as this is ticked."""

    def act(self) -> Status:
        self.watch_desk()
        return Status.SUCCESS


@condition
def is_practice_unplanned(desk: Desk) -> Fact:
    """The exercises have yet to be chosen."""
    return Fact("practice planned", bool(desk.board[EXERCISES]), "is", False)


class PlanPractice(Practising, Action):
    """Look for a moment, then plan every action on every thing: the covers first, and otherwise in a random order."""

    decision = "practise"

    def act(self) -> Status:
        if self.elapsed_s < LOOKING_S / 2 or (self.board[DESK_SEEN_AT] is None and self.elapsed_s < LOOKING_S):
            return Status.RUNNING
        named = {thing.name: thing for thing in self.board[THINGS] if thing.is_seen}
        once = [Exercise(thing.id, primitive) for thing in named.values() for primitive in (MOVE, HIDE)]
        shuffled = self.random().sample(once * self.board[ROUNDS], len(once) * self.board[ROUNDS])
        # Once pushed aside, even a large thing can be lost behind the margin around the robot's own arm.
        self.board[EXERCISES] = tuple(sorted(shuffled, key=lambda exercise: exercise.primitive != HIDE))
        self.board.clear(ROUNDS)
        return Status.SUCCESS


@condition
def is_desk_in_view(desk: Desk) -> Fact:
    """So that a hand would be seen."""
    return Fact("desk in view", desk.board[DESK_SEEN_AT] is not None)


class ReachForThing(Practising, Action):
    """The first primitive. Its duration becomes the usual delay."""

    def begin(self) -> None:
        thing = self.thing(self.exercise.thing)
        self.note(
            replace(self.exercise, place=thing.position if thing and thing.is_seen else None, began_at=self.desk.t)
        )

    def act(self) -> Status:
        if self.exercise.place is None:
            return Status.FAILURE
        self.note(replace(self.exercise, reached_at=self.desk.t))
        return self.run(ReachOver(self.place))


class TryPrimitive(Practising, Action):
    """Push the thing, or cover it. Fails if another is in the way."""

    def act(self) -> Status:
        exercise, thing = self.exercise, self.thing(self.exercise.thing)
        self.note(replace(exercise, done_at=self.desk.t, hidden=bool(thing and thing.state is ThingState.OCCLUDED)))
        if exercise.primitive == HIDE:
            return self.run(Cover(self.place))
        target = self._aside()
        if not self.hold and self.room_from_things_m((self.place, target)) < 0:
            return Status.FAILURE
        return self.run(Push(self.place, target))

    def _aside(self) -> Point:
        """To the left or the right: away from other things, and not out of the middle of the desk."""
        x, y, z = self.place
        others = [thing for thing in self.board[THINGS] if thing.id != self.exercise.thing]

        def merit(place: Point) -> float:
            return min((gap_m(place, other) for other in others), default=0.0) - 2 * max(abs(place[1]) - 0.12, 0)

        return max(((x, round(y + math.copysign(PUSH_M, side), 3), z) for side in (-y, y or 1)), key=merit)


class NoteEffect(Practising, Action):
    """With the hand back, see whether the thing changed. Only then does the action enter the graph."""

    def act(self) -> Status:
        if self.elapsed_s < SETTLING_S:
            return Status.RUNNING
        done, thing = self.exercise, self.thing(self.exercise.thing)
        if thing and self._changed(thing):
            reach = ActionStep(FROM_THE_SIDE if done.primitive == MOVE else STRAIGHT, (thing.name,))
            action = (
                Performed(reach, done.began_at, done.reached_at),
                Performed(ActionStep(done.primitive, reach.conditions), done.reached_at, done.done_at),
            )
            self.board[GRAPH] = self.board[GRAPH].with_action(action)
        self.board[EXERCISES] = self.board[EXERCISES][1:]
        return Status.SUCCESS

    def _changed(self, thing: Thing) -> bool:
        return self.exercise.hidden if self.exercise.primitive == HIDE else gap_m(self.place, thing) > MOVED_M


class SkipExercise(Practising, Action):
    """The thing is out of reach, out of sight or hemmed in."""

    def act(self) -> Status:
        self.board[EXERCISES] = self.board[EXERCISES][1:]
        return Status.SUCCESS


class EndPractice(Practising, Action):
    """This robot cannot practise."""

    def act(self) -> Status:
        self.board.clear(ROUNDS, EXERCISES)
        return Status.FAILURE
