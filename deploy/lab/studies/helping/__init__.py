"""Baraglia, Nagai and Asada's two experiments, and the timing of help, with their model beside ours."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from behaviours.helping.expecting import GRAPH, TIMINGS
from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.helping import symbolic
from deploy.lab.studies.helping.trials import BADGE, CAR, MARKER, ClosedLoopDesk, HelpingTrial, Result
from deploy.runtime.progress import progress
from deploy.scenarios.script import Placed
from knowledge.helping.attempt import STRAIGHT, TAKE
from knowledge.helping.graph import CROSSING_S, ActionGraph, ActionStep, Performed

STUCK_SHARE = 0.3
PAPERS_DELAY_S = 5.0
"""From seeing the reach to helping, as the paper reports of its slower iCub."""
Results = Mapping[str, Sequence[Result]]


def figures(study: Study) -> Iterator[Figure]:
    yield from _experiment_1(study)
    watched = yield from _timing(study)
    yield from _experiment_2(study, watched)
    yield from _handing_over(study, watched)


def _experiment_1(study: Study) -> Iterator[Figure]:
    tallies = [symbolic.run(study.seed, count, 5 if study.quick else 200) for count in range(1, 7)]
    ours, papers = tallies[-1]
    for name, share in (
        ("helped", lambda tally: tally.helped / tally.trials),
        ("unresolved", lambda tally: 1 - tally.helped / tally.trials),
        ("acted", lambda tally: tally.acted / tally.trials),
        ("failed", lambda tally: (tally.acted - tally.helped) / tally.trials),
        ("asked", lambda tally: tally.asked / tally.trials),
    ):
        yield Figure(name, round(share(ours), 4), trials=ours.trials, beside={"paper_model": round(share(papers), 4)})
    if study.plots:
        from deploy.lab.studies.helping.plots import by_experience

        by_experience(study.plots / "helping-experience.png", tallies)


def _timing(study: Study) -> Generator[Figure, None, dict[str, Any]]:
    """Without pixels. Returns what our model learned of people's timing."""
    practised = ClosedLoopDesk("usher", (CAR, MARKER), pixels=False, learned={})
    practised.practise(1 if study.quick else 2)
    graph = practised[GRAPH]
    slow = {key: replace(node, usual_s=PAPERS_DELAY_S - CROSSING_S) for key, node in graph.nodes.items()}
    models = {"ours": ("usher", graph), "paper_model": ("paper", graph), "paper_model_5s": ("paper", ActionGraph(slow))}
    results, rooms = {}, {}
    for name, (model, learned) in models.items():
        room = rooms[name] = ClosedLoopDesk(model, (CAR, MARKER), pixels=False, learned={GRAPH.name: learned})
        people = progress(range(12 if study.quick else 400), f"timing, {name}")
        results[name] = [
            HelpingTrial(room, f"timing {study.seed} {n}", STUCK_SHARE).run(to_the_end=False) for n in people
        ]
    yield _figure("delay_s", results, lambda one: _delay_s(one) if one.stuck else None, "s")
    yield _figure("unwanted", results, lambda one: None if one.stuck else one.offered_s is not None)
    yield _figure("missed", results, lambda one: one.offered_s is None if one.stuck else None)
    if study.plots:
        from deploy.lab.studies.helping.plots import timing

        timing(study.plots / "helping-timing.png", results)
    return {TIMINGS.name: rooms["ours"][TIMINGS]}


def _experiment_2(study: Study, watched: dict[str, Any]) -> Iterator[Figure]:
    results: dict[str, list[Result]] = {"ours": [], "paper_model": []}
    for session in progress(range(1 if study.quick else 2), "from pixels"):
        side = (-1) ** session
        things = [one.model_copy(update={"at": (one.at[0], side * one.at[1])}) for one in (CAR, MARKER)]
        practised = ClosedLoopDesk("usher", things, pixels=True, learned={})
        practised.practise(1 if study.quick else 2)
        names = [f"pixels {study.seed} {session} {number}" for number in range(2 if study.quick else 50)]
        for name, found in _stuck(things, names, practised.learned | watched, pixels=True).items():
            results[name] += found
    yield _figure("success", results, lambda one: one.succeeded)
    yield _figure("asked_from_pixels", results, lambda one: one.asked)
    yield _figure("delay_from_pixels_s", results, _delay_s, "s")
    yield _figure("touched_a_hand", results, lambda one: one.touched)


def _handing_over(study: Study, watched: dict[str, Any]) -> Iterator[Figure]:
    """Without pixels. Both models are given the action, since the robot cannot practise taking things."""
    action = (
        Performed(ActionStep(STRAIGHT, (BADGE.name,)), 0.0, 1.5),
        Performed(ActionStep(TAKE, (BADGE.name,)), 1.5, 3.0),
    )
    names = [f"handing {study.seed} {number}" for number in range(2 if study.quick else 30)]
    results = _stuck([BADGE], names, {GRAPH.name: ActionGraph().with_action(action)} | watched, pixels=False)
    yield _figure("handed_over", results, lambda one: one.succeeded if one.out_of_reach else None)


def _stuck(things: Sequence[Placed], names: Sequence[str], learned: dict[str, Any], *, pixels: bool) -> Results:
    rooms = {"ours": "usher", "paper_model": "paper"}
    return {
        label: [HelpingTrial(room, name, 1.0).run(to_the_end=True) for name in names]
        for label, model in rooms.items()
        for room in [ClosedLoopDesk(model, things, pixels=pixels, learned=learned)]
    }


def _delay_s(result: Result) -> float | None:
    """Help that came even before they were stuck counts as instant."""
    return None if result.offered_s is None else max(result.offered_s, 0.0)


def _figure(name: str, results: Results, measure: Callable[[Result], float | None], unit: str = "") -> Figure:
    """The mean over the people for whom the measure is not None."""
    values = {model: [v for one in people if (v := measure(one)) is not None] for model, people in results.items()}
    means = {model: round(fmean(found or [0.0]), 4) for model, found in values.items()}
    return Figure(name, means.pop("ours"), unit, len(values["ours"]), means)
