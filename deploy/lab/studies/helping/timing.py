"""When help comes, and to whom: the desk's own models on fingertips alone, with no tree, physics or pictures."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from behaviours.helping.settings import HelpingSettings
from deploy.lab.studies.helping.people import Goal, People, Reacher
from deploy.scenarios.things import HIDDEN_WITHIN_M
from knowledge.bodies.icub import ICUB
from knowledge.helping.attempt import FROM_THE_SIDE, HIDE, MOVE, MOVED_M, STRAIGHT, Attempt
from knowledge.helping.graph import CROSSING_S, ActionGraph, ActionStep, Performed, Timing
from knowledge.helping.models import MODELS, HelpingModel
from perception.objects.tracking import OCCLUDED_AFTER_S
from perception.percepts.objects import Hand, Thing, ThingState

FRAME_S = 0.1
STUCK_SHARE = 0.3
GIVEN_UP_S = 10.0
"""Help that has not begun this long after they got stuck is missed."""
PRACTISED_S = 1.3
"""How long the simulated iCub takes to reach, which is the usual delay that it learns by practice."""
UNWANTED = 0.01
"""Both models are tuned to be as quick as they can be while they interrupt this share of those who are fine."""
CAR_LENGTH_M = 0.11
_ASK_BELOW = HelpingSettings().ask_below
_ARM = (1.08, 0.18, 1.3)
_CHANCE = random.Random(0)
"""No two steps of this graph tie."""


def practised(usual_s: float = PRACTISED_S) -> ActionGraph:
    graph = ActionGraph()
    for reach, effect, name in ((FROM_THE_SIDE, MOVE, "car"), (STRAIGHT, HIDE, "marker")):
        first, then = ActionStep(reach, (name,)), ActionStep(effect, (name,))
        graph = graph.with_action([Performed(first, 0.0, usual_s), Performed(then, usual_s, usual_s + 2)])
    return graph


@dataclass(frozen=True)
class Outcome:
    stuck: bool
    offered_s: float | None = None
    """From their getting stuck; for anyone else, from the hand's coming."""
    mistaken: bool = False
    """Help began with the wrong thing, and without a question."""
    longest_s: float = 0.0
    """The most that the model's clock showed."""
    errors: Sequence[tuple[float, float, float]] = ()
    """Time from getting stuck, prediction error and its threshold."""


class Visitor:
    """Made from `name` alone, so that every model meets the same person."""

    def __init__(self, name: str, people: People, stuck_share: float = STUCK_SHARE) -> None:
        rng = random.Random(name)
        side = rng.choice((1, -1))
        car, marker = ((rng.uniform(0.33, 0.42), sign * rng.uniform(0.07, 0.13)) for sign in (side, -side))
        self._goals = Goal("car", car, side), Goal("marker", marker)
        self.wanted = rng.randrange(2)
        goal, other = self._goals[self.wanted], self._goals[1 - self.wanted]
        self.person = Reacher(rng, goal, other, people, stuck=rng.random() < stuck_share)
        self.sightings = list(self._sightings(rng))
        covered = any(things[self.wanted].state is ThingState.OCCLUDED for _, _, things in self.sightings)
        self.stuck = self.person.stuck and not covered
        """Someone who strains until their hand covers the marker has managed after all."""

    def _sightings(self, rng: random.Random) -> Iterator[tuple[float, Hand, tuple[Thing, Thing]]]:
        person, t, bare_at, height = self.person, 0.0, 0.0, ICUB.desk.height
        car, marker = (Thing(number, goal.name, (*goal.at, height)) for number, goal in enumerate(self._goals))
        while (tip := person.tip(t)) and t < min(person.stuck_at + GIVEN_UP_S, person.leaves_at):
            if (side := person.goal.side) and t >= person.acts_at:
                x, y, _ = car.position
                car = replace(car, position=(x, side * min(side * y, side * tip[1] - CAR_LENGTH_M / 2), height))
            if math.dist(tip, marker.position[:2]) > HIDDEN_WITHIN_M:
                bare_at = t
            hidden = replace(marker, state=ThingState.OCCLUDED) if t - bare_at > OCCLUDED_AFTER_S else marker
            if tip[0] < ICUB.desk.far and rng.random() >= person.unseen:
                yield t, Hand((*tip, height), _ARM), (car, hidden)
            t = round(t + FRAME_S, 2)


@dataclass
class Site:
    """A desk that has practised, and has yet to see anyone. It learns people's timing as they come."""

    model: HelpingModel
    graph: ActionGraph = field(default_factory=practised)
    timings: dict[str, Timing] = field(default_factory=dict)

    def meet(self, visitor: Visitor) -> Outcome:
        person, model = visitor.person, self.model
        zero, longest_s, errors = person.stuck_at if visitor.stuck else 0.0, 0.0, []
        attempt: Attempt | None = None
        offer: Attempt | None = None
        early: Attempt | None = None
        for t, hand, things in visitor.sightings:
            attempt = model.follow(attempt, t, hand, things, self.graph, ICUB.desk)
            if offer and model.gives_way and attempt.course.tip[0] < offer.course.tip[0] - MOVED_M:
                # The robot stands down as the hand goes on.
                early, offer = early or offer, None
            aim = attempt.aim
            step = aim and model.expect(attempt, aim, t, self.graph, self.timings, lambda: _CHANCE)
            if step and not (step.happened or offer):
                longest_s = max(longest_s, step.elapsed_s)
                errors.append((t - zero, step.error, step.threshold))
                if step.error >= step.threshold and not (model.gives_way and attempt.is_drawing_back):
                    offer = attempt
            if offer and visitor.stuck and t >= person.stuck_at:
                break
        if attempt and attempt.done_at is not None:
            self.timings = model.timings_after(attempt, self.timings)
        offer = offer if visitor.stuck else early or offer
        if offer is None or offer.aim is None:
            return Outcome(visitor.stuck, longest_s=longest_s, errors=errors)
        mistaken = offer.aim.thing != visitor.wanted and offer.aim.sure >= _ASK_BELOW
        return Outcome(visitor.stuck, offer.seen_at - zero, mistaken, longest_s, errors)


def tuned_usual_s(people: People, count: int) -> float:
    """How long the paper's model must wait to keep to `UNWANTED`. These people are in no figure."""
    patient = Site(MODELS["baraglia"], practised(1000.0))
    longest = sorted(patient.meet(Visitor(f"tuning {n}", people, 0.0)).longest_s for n in range(count))
    return longest[math.ceil((1 - UNWANTED) * count) - 1] + FRAME_S / 2 - CROSSING_S


def run(people: People, seed: int, sites: int, each: int) -> dict[str, list[Outcome]]:
    """The outcomes under each model, at new sites that meet `each` people in turn."""
    tuned, outcomes = practised(tuned_usual_s(people, each)), dict[str, list[Outcome]]()
    for number in range(sites):
        desks = {
            "ours": Site(MODELS["usher"]),
            "paper_model": Site(MODELS["baraglia"], tuned),
            "paper_untuned": Site(MODELS["baraglia"]),
        }
        for visitor in (Visitor(f"timing {seed} {number} {n}", people) for n in range(each)):
            for name, desk in desks.items():
                outcomes.setdefault(name, []).append(desk.meet(visitor))
    return outcomes
