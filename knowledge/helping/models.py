"""The two ways of deciding to help that a site can choose between: Usher's, and that of Baraglia et al."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from knowledge.bodies.anatomy import DeskBlock
from knowledge.helping.attempt import (
    AGAIN,
    AT,
    MOVED_M,
    SHORT,
    Aim,
    Attempt,
    Heading,
    aim_by_course,
    aim_by_place,
    gap_m,
)
from knowledge.helping.clearance import handing_places
from knowledge.helping.graph import THRESHOLD, ActionGraph, ActionStep, Timing, prediction_error
from perception.percepts.base import Point
from perception.percepts.objects import Hand, Thing

ModelName = Literal["usher", "baraglia"]
Timings = Mapping[str, Timing]
Chance = Callable[[], random.Random]

OF_A_REACH = {SHORT: Timing(0.5, 2.0), AT: Timing(0.5, 2.0), AGAIN: Timing(0.2, 1.0)}
LEAST_S, MOST_S = 0.55, 6.0
"""The timing assumed before anyone has been watched, and the limits of what is learned."""
EDGE_M = 0.1
"""A hand no further onto the desk than this is only resting there."""


@dataclass(frozen=True)
class PendingStep:
    after: ActionStep
    step: ActionStep
    probability: float
    elapsed_s: float
    usual_s: float
    pace: float = 1.0
    thing: int | None = None
    happened: bool = False

    @property
    def error(self) -> float:
        return 0.0 if self.happened else prediction_error(self.probability, self.usual_s, self.elapsed_s, self.pace)

    @property
    def threshold(self) -> float:
        return THRESHOLD * self.probability


class HelpingModel(ABC):
    """Both get the same steadied fingertip, and both stop for a no, a hand or a thing in the way."""

    follows_visits: bool
    """Whether the steps of a visit enter the graph, beside those of a reach."""
    gives_way: bool
    """Whether it holds back from someone who draws back, goes on unaided or turns to something else."""

    def follow(
        self,
        attempt: Attempt | None,
        t: float,
        hand: Hand,
        things: Sequence[Thing],
        graph: ActionGraph,
        desk: DeskBlock,
    ) -> Attempt:
        """The attempt after one more sighting of the hand."""
        so_far = attempt or Attempt.begun(t, hand)

        def aim(course: Heading) -> Aim | None:
            return self.aim(so_far, course, things if course.tip[0] <= desk.far - EDGE_M else (), graph)

        return so_far.followed(t, hand.tip, things, aim)

    @abstractmethod
    def aim(self, attempt: Attempt, course: Heading, things: Sequence[Thing], graph: ActionGraph) -> Aim | None:
        """What the hand is reaching for, and how."""

    @abstractmethod
    def expect(
        self, attempt: Attempt, aim: Aim, t: float, graph: ActionGraph, timings: Timings, chance: Chance
    ) -> PendingStep | None:
        """The step that should follow the reach, and how late it is."""

    @abstractmethod
    def least_probability(self, of_the_site: float) -> float:
        """Of a step that it helps with."""

    @abstractmethod
    def learns_by_watching(self, *, can_practise: bool) -> bool: ...

    @abstractmethod
    def timings_after(self, attempt: Attempt, timings: Timings) -> dict[str, Timing]:
        """Once someone has managed unaided."""

    @abstractmethod
    def places_to_take(self, thing: Thing, hands: Sequence[Hand], desk: DeskBlock) -> list[Point]:
        """Where it slides a thing when the step is to take it, best first."""


class Usher(HelpingModel):
    """Its clock runs while the hand rests, and it waits for as long as the site's people have been seen to pause."""

    follows_visits = gives_way = True

    def aim(self, attempt: Attempt, course: Heading, things: Sequence[Thing], graph: ActionGraph) -> Aim | None:
        """A hand that is held up, or draws back for another try, has not changed its mind just by wavering."""
        held, new = attempt.aim, aim_by_course(course, things, graph.nodes, attempt.aim)
        if new is None:
            return held if attempt.is_checked else None
        wavers = held and held.thing == new.thing and held.step.key in graph.nodes and new.step.key not in graph.nodes
        return replace(new, step=held.step) if held and wavers and attempt.is_checked else new

    def expect(
        self, attempt: Attempt, aim: Aim, t: float, graph: ActionGraph, timings: Timings, chance: Chance
    ) -> PendingStep | None:
        if (next_ := graph.predict(aim.step, aim.step.conditions)) is None:
            return None
        timing, done = timings.get(attempt.hold_up, OF_A_REACH[attempt.hold_up]), attempt.done_at is not None
        elapsed_s = max(attempt.longest.values(), default=0.0) if done else attempt.stall_s
        return PendingStep(aim.step, next_.step, next_.share, elapsed_s, timing.usual_s, timing.pace, aim.thing, done)

    def least_probability(self, of_the_site: float) -> float:
        return of_the_site

    def learns_by_watching(self, *, can_practise: bool) -> bool:
        return True

    def timings_after(self, attempt: Attempt, timings: Timings) -> dict[str, Timing]:
        return dict(timings) | {
            kind: timings.get(kind, prior).with_another(attempt.longest.get(kind, 0.0), prior, LEAST_S, MOST_S)
            for kind, prior in OF_A_REACH.items()
        }

    def places_to_take(self, thing: Thing, hands: Sequence[Hand], desk: DeskBlock) -> list[Point]:
        _, y, z = thing.position
        if hand := min(hands, key=lambda hand: gap_m(hand.tip, thing), default=None):
            return handing_places(thing.position, hand.tip)
        return [(round(desk.far - 2 * MOVED_M, 3), round(y + aside, 3), z) for aside in (0.0, 0.15, -0.15)]


class Baraglia(HelpingModel):
    """Its clock runs from the start of the reach, and it carries out the overdue step for itself."""

    follows_visits = gives_way = False

    def aim(self, attempt: Attempt, course: Heading, things: Sequence[Thing], graph: ActionGraph) -> Aim | None:
        return aim_by_place(course.tip, things, attempt.aim)

    def expect(
        self, attempt: Attempt, aim: Aim, t: float, graph: ActionGraph, timings: Timings, chance: Chance
    ) -> PendingStep | None:
        if (next_ := graph.predict(aim.step, aim.step.conditions, chance())) is None:
            return None
        elapsed_s, done = (attempt.done_at or t) - attempt.aimed_at, attempt.done_at is not None
        return PendingStep(aim.step, next_.step, next_.probability, elapsed_s, next_.usual_s, 1.0, aim.thing, done)

    def least_probability(self, of_the_site: float) -> float:
        return 0.0

    def learns_by_watching(self, *, can_practise: bool) -> bool:
        """The paper's robot learns from its own actions. One that cannot push has only other people's."""
        return not can_practise

    def timings_after(self, attempt: Attempt, timings: Timings) -> dict[str, Timing]:
        """Its only timing is the graph's."""
        return dict(timings)

    def places_to_take(self, thing: Thing, hands: Sequence[Hand], desk: DeskBlock) -> list[Point]:
        return [(desk.near + MOVED_M, *thing.position[1:])]


MODELS: dict[ModelName, HelpingModel] = {"usher": Usher(), "baraglia": Baraglia()}
