"""How often questions in people's own words get the right answer, and how soon."""

import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import Ability, Freeze, RobotState
from behaviours.config import TreeConfig
from deploy.lab.figures import Figure, timed
from knowledge.explanations.answers import Answer
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Gesture, People, Person
from trees.engine.engine import TICK_S, Engine
from trees.engine.forking import explainer_for
from trees.engine.moment import Moment

PUNCH: dict[str, float | str | None] = {
    "limb": "arm",
    "speed": 3.1,
    "reach": 0.55,
    "height": 0.02,
    "sweep": 0.1,
    "repetitions": 1.0,
    "hand openness": 0.1,
    "gap between the hands": 0.4,
    "trunk bend": 3.0,
    "frame rate": 20.0,
}


def morning(visits: int = 1) -> list[Moment]:
    """In each visit someone passes by; then someone else is greeted and throws a punch, and things settle."""
    engine, began = Engine(TreeConfig()), datetime(2027, 1, 4, 9, tzinfo=UTC)
    inputs: list[Input] = [RobotState(linked=True, abilities=tuple(Ability), battery=90.0)]
    moments = []
    for tick in range(400 * visits):
        t, (visit, step) = tick * TICK_S, divmod(tick, 400)
        passing = step < 40
        far, level = (2.0, Engagement.PASSING) if passing else (1.2, Engagement.ENGAGED)
        inputs.append(People(t, (Person(2 * visit + 2 - passing, (far, 0.0, 1.6), far, 0.0, level),)))
        if step == 100:
            inputs.append(Gesture(2 * visit + 2, "punching", t - 0.5, t, 0.96, True, PUNCH))
        moments.append(engine.tick(t, began + timedelta(seconds=t), inputs))
        started = [order for order in moments[-1].orders if isinstance(order, Start)]
        inputs = [Outcome(order.handle) for order in started if not isinstance(order.command, Freeze)]
    return [moment for moment in moments if moment.notable]


def trials(part: str, moments: list[Moment]) -> Iterator[tuple[str, Answer, bool, float]]:
    """Each question, its answer, whether that is right, and the processor's milliseconds."""
    explainer = explainer_for(TreeConfig(), moments)
    for group in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["group"]:
        for question in group[part]:
            explainer.forget_thread()
            answer, cost_ms = timed(partial(explainer.answer, question))
            is_right = answer.kind == group["kind"] and bool(re.search(group["holds"], answer.text))
            yield question, answer, is_right, cost_ms


def figures(data: Path | None) -> Iterator[Figure]:
    right = [trial[2] for trial in trials("aside", morning())]
    yield Figure("questions kept aside, answered rightly", 100 * sum(right) / len(right), "%", len(right))
    for name, moments in (("one visit", morning()), ("a full journal", morning(60))):
        costs = sorted(trial[3] for trial in trials("aside", moments))
        yield Figure(f"answer after {name}, median", costs[len(costs) // 2], "ms", len(costs))
        yield Figure(f"answer after {name}, slowest", costs[-1], "ms", len(costs))
