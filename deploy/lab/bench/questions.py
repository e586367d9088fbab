"""How often questions in people's own words get the right answer, and how soon.

The questions that were written from transcripts alone need a reader to judge their answers, so those are printed.
"""

import re
import statistics
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import Ability, Freeze, RobotState
from behaviours.config import TreeConfig
from deploy.lab.figures import Figure, timed
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from knowledge.explanations.answers import Answer
from knowledge.explanations.explainer import Explainer
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Gesture, People, Person
from trees.engine.engine import TICK_S, Engine
from trees.engine.forking import chronicle_for, explainer_for
from trees.engine.moment import Moment
from trees.recording import index
from trees.recording.format import Header
from trees.recording.writer import Recorder

HERE = Path(__file__).parent
DAYS, SEGMENTS_A_DAY = 30, 25
OF_A_MONTH = (
    "Why did you check Ben in yesterday morning?",
    "Why did you offer a leaflet three weeks ago?",
    "Why did you ask the courier to wait 29 days ago?",
    "Why did you sign Ana Ruiz out?",
    "Why didn't you check the courier in on Tuesday?",
    "What if Ben had not smiled last week?",
    "Why did you give Omar an umbrella?",
)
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


def trials(moments: list[Moment], every: int = 1) -> Iterator[tuple[str, Answer, bool, float]]:
    """Each question of questions.toml, its answer, whether that is right, and the processor's milliseconds."""
    explainer = explainer_for(TreeConfig(), moments)
    explainer.lexicon.prepare()
    for group in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["group"]:
        for question in group["questions"][::every]:
            explainer.forget_thread()
            answer, cost_ms = timed(partial(explainer.answer, question))
            is_right = answer.kind in group["kinds"] and bool(re.search(group["holds"], answer.text))
            yield question, answer, is_right, cost_ms


@cache
def played(scenario: str) -> tuple[Header, list[Moment]]:
    moments = []
    with staged(BUILT_IN / f"{scenario}.toml", fast=True) as (desk, playback):
        while not playback.finished:
            moments.append(desk.loop.step(round(desk.loop.ticks * TICK_S, 3)))
    assert not playback.failures, playback.failures
    return Header(desk.engine.desk.config, desk.engine.spec, desk.setup.began), [m for m in moments if m.notable]


def _print_answers(folder: Path) -> list[float]:
    """Returns each one's milliseconds."""
    costs, half = [], folder.name
    for number, asked in enumerate(tomllib.loads((folder / "questions.toml").read_text("utf-8"))["question"], 1):
        header, moments = played(asked["scenario"])
        explainer = explainer_for(header.config, moments)
        explainer.asked_by = asked["asker"]
        explainer.lexicon.prepare()
        answer, cost_ms = timed(partial(explainer.answer, asked["text"]))
        costs.append(cost_ms)
        print(
            f"{half} {number} ({asked['scenario']}, {asked['asker']}): {asked['text']}\n    {answer.text}",
            file=sys.stderr,
        )
    return costs


def _month(folder: Path) -> Explainer:
    """Of a desk that has just started, after 30 days of 100 visits. Each day's recordings are copies of one."""
    header, moments = played("morning")
    folder.mkdir()
    for day in range(1, DAYS + 1):
        back = timedelta(days=day)
        recorder = Recorder(folder / f"{day}-0.mcap", replace(header, began=header.began - back))
        for moment in moments:
            recorder.write(replace(moment, now=moment.now - back))
        recorder.close()
    index.update(folder, DAYS)
    for entry in list(index.folder_of(folder).iterdir()):
        first = folder / f"{entry.name.partition('.')[0]}.mcap"
        for copy in (first.with_stem(f"{first.stem}{n}") for n in range(1, SEGMENTS_A_DAY)):
            copy.hardlink_to(first)
            text = entry.read_text().replace(first.name, copy.name)
            entry.with_name(entry.name.replace(first.stem, copy.stem, 1)).write_text(text)
    chronicle = chronicle_for(header.config, moments[:1])
    chronicle.record.whole = False
    return Explainer(chronicle.record, chronicle.voice, index.Index(folder), "staff")


def _times(name: str, costs: list[float]) -> Iterator[Figure]:
    yield Figure(f"{name}, median", statistics.median(costs), "ms", len(costs))
    yield Figure(f"{name}, slowest", max(costs), "ms", len(costs))


def figures(data: Path | None) -> Iterator[Figure]:
    if data and (data / "questions.toml").is_file():
        yield from _times("about a scenario", _print_answers(data))
        return
    right = [trial[2] for trial in trials(morning())]
    yield Figure("phrasings answered rightly", 100 * sum(right) / len(right), "%", len(right))
    yield from _times("about a scenario", [*_print_answers(HERE / "visitors"), *_print_answers(HERE / "held_out")])
    yield from _times("after 60 visits", [trial[3] for trial in trials(morning(60), every=4)])
    with TemporaryDirectory() as folder:
        explainer = _month(Path(folder) / "recordings")
        explainer.lexicon.prepare()
        yield Figure("reading 30 days' index, once", timed(partial(explainer.answer, OF_A_MONTH[0]))[1], "ms")
        answers = [timed(partial(explainer.answer, question)) for question in OF_A_MONTH]
        assert not any(answer.unmatched for answer, _ in answers[:-1]), answers
        yield from _times("about 30 days", [cost_ms for _, cost_ms in answers])
