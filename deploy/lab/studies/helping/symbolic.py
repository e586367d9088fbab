"""Experiment 1. The paper's Tables I and II are missing from its text, so both are rebuilt from the prose."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from behaviours.helping.settings import HelpingSettings
from deploy.lab.studies.helping.people import ANSWERS, Goal, People, Reacher
from knowledge.helping.attempt import STRAIGHT, Heading, aim_by_course
from knowledge.helping.graph import ActionGraph, ActionStep, Performed
from knowledge.helping.stillness import Trail
from perception.percepts.objects import Thing

REACH = ActionStep("reach for", ("ball", "mug"))
GRASP_BALL, GRASP_MUG = ActionStep("grasp", ("ball",)), ActionStep("grasp", ("mug",))
OPEN_BOX, PUT_BALL = ActionStep("open", ("closed box",)), ActionStep("put", ("ball", "opened box"))
OPEN_CLOSET, PUT_MUG = ActionStep("open", ("closed closet",)), ActionStep("put", ("mug", "opened closet"))
REACH_CAR, MOVE_CAR = ActionStep("reach for", ("car",)), ActionStep("move", ("car",))
REACH_SWITCH, FLIP = ActionStep("reach for", ("switch",)), ActionStep("flip", ("switch",))
ACTIONS = (
    (REACH, GRASP_BALL, PUT_BALL),
    (REACH, GRASP_BALL, OPEN_BOX, PUT_BALL),
    (REACH, GRASP_MUG, PUT_MUG),
    (REACH, GRASP_MUG, OPEN_CLOSET, PUT_MUG),
    (REACH_CAR, MOVE_CAR),
    (REACH_SWITCH, FLIP),
)
FAILURES = (
    (REACH, GRASP_BALL),
    (GRASP_BALL, OPEN_BOX),
    (REACH, GRASP_MUG),
    (GRASP_MUG, OPEN_CLOSET),
    (GRASP_BALL, PUT_BALL),
    (REACH_CAR, MOVE_CAR),
    (REACH_SWITCH, FLIP),
)
"""The last primitive seen, and the one that was meant to follow. What either needs is in the scene."""
APART_M = (0.05, 0.14)
"""Between the ball and the mug."""
_SETTINGS = HelpingSettings()


@dataclass
class Tally:
    trials: int = 0
    acted: int = 0
    helped: int = 0
    asked: int = 0


def run(seed: int, experienced: int, rounds: int, people: People) -> tuple[Tally, Tally]:
    """Ours and the paper's model, on the same graphs and failures."""
    ours, papers = Tally(), Tally()
    for number in range(rounds):
        rng, graph = random.Random(f"symbolic {seed} {experienced} {number}"), ActionGraph()
        for action in rng.sample(ACTIONS, experienced):
            graph = graph.with_action([Performed(step, 2.0 * i, 2.0 * i + 1.5) for i, step in enumerate(action)])
        for seen, meant in FAILURES:
            present = {*seen.conditions, *meant.conditions}
            ours.trials, papers.trials = ours.trials + 1, papers.trials + 1
            if predicted := graph.predict(seen, present, rng):
                papers.acted += 1
                # Whatever it grasps ends up in its own hand.
                papers.helped += predicted.step == meant and meant.primitive != "grasp"
            if seen == REACH and predicted:
                present = _singled_out(rng, meant.conditions[0], people, ours)
            if (predicted := graph.predict(seen, present)) and predicted.share >= _SETTINGS.least_probability:
                ours.acted += 1
                ours.helped += predicted.step == meant
    return ours, papers


def _singled_out(rng: random.Random, wanted: str, people: People, tally: Tally) -> set[str]:
    """Of the ball and the mug, by the hand's path or else by asking."""
    x, y, half = rng.uniform(0.3, 0.45), rng.uniform(-0.15, 0.15), rng.choice((-0.5, 0.5)) * rng.uniform(*APART_M)
    things = [Thing(0, "ball", (x, y + half, 0.0)), Thing(1, "mug", (x, y - half, 0.0))]
    goals = sorted((Goal(thing.name, thing.position[:2]) for thing in things), key=lambda goal: goal.name != wanted)
    person = Reacher(rng, goals[0], goals[1], people, stuck=True)
    aim = aim_by_course(_heading(person), things, {ActionStep(STRAIGHT, (thing.name,)).key for thing in things})
    if aim is None:
        return set()
    if aim.sure >= _SETTINGS.ask_below:
        return {things[aim.thing].name}
    tally.asked += 1
    candidates: Sequence[int | None] = (aim.thing, aim.rival)
    for number in candidates:
        if number is None or rng.random() > ANSWERS:
            break
        if things[number].name == wanted:
            return {wanted}
    return set()


def _heading(person: Reacher) -> Heading:
    heading, trail = Heading((*person.door, 0.0), math.pi), Trail()
    for t in (frame / 10 for frame in range(1, round(10 * (person.stuck_at + 0.2)))):
        trail = trail.to(t, *(person.tip(t) or person.door), heading.heading)
        heading = heading.to((*trail.place, 0.0))
    return heading
