"""Baraglia, Nagai and Asada's two experiments, and the timing of help, with a reconstruction of their model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from behaviours.helping.expecting import GRAPH
from deploy.lab.figures import Figure, Sensitivity
from deploy.lab.studies import Study
from deploy.lab.studies.helping import desks, symbolic, timing
from deploy.lab.studies.helping.people import People
from deploy.lab.studies.helping.timing import Outcome
from deploy.lab.studies.helping.trials import BADGE, CAR, MARKER, ClosedLoopDesk, HelpingTrial, Result
from deploy.lab.studies.sensitivity import estimate, ratio, sensitivity
from deploy.runtime.progress import progress
from deploy.scenarios.script import Placed
from knowledge.helping.attempt import STRAIGHT, TAKE
from knowledge.helping.graph import ActionGraph, ActionStep, Performed
from knowledge.helping.models import ModelName

__all__ = ["People", "figures"]

T = TypeVar("T")
REPORTED = {"paper_reported_min": 0.8, "paper_reported_max": 1.0}
"""The paper's success with its two actions, from five real people in ten trials of each."""
VARIED: dict[str, Sequence[object]] = {
    "tremor_mm": (2, 4, 6, 8),
    "tremor": ("rhythmic", "sway"),
    "speed_m_s": (0.08, 0.6),
    "pause_s": (1.5, 3),
    "manner": ("smooth", "stepwise", "creeping", "hesitant", "straining"),
    "unseen": (0.3,),
}
_MODELS: dict[str, ModelName] = {"ours": "usher", "paper_model": "baraglia"}


def figures(study: Study) -> Iterator[Figure | Sensitivity]:
    people = study.people(People)
    yield from _experiment_1(study, people)
    run = partial(timing.run, seed=study.seed, each=12 if study.quick else 800)
    outcomes = run(people, sites=1 if study.quick else 3)
    yield from _timing(outcomes)
    yield _figure("mistaken", outcomes, lambda one: one.mistaken if one.stuck else None)
    if study.plots:
        from deploy.lab.studies.helping.plots import timing as plot

        plot(study.plots / "helping-timing.png", outcomes)
    yield from _experiment_2(study, people)
    yield _handing_over(study, people)
    yield from _real_desks(study)
    yield sensitivity(study, People, VARIED, lambda others: _timing(run(others, sites=1)))


def _experiment_1(study: Study, people: People) -> Iterator[Figure]:
    tallies = [symbolic.run(study.seed, count, 5 if study.quick else 200, people) for count in range(1, 7)]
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


def _timing(outcomes: Mapping[str, Sequence[Outcome]]) -> Iterator[Figure]:
    """The shares are of the delays to the people whom both models helped."""
    yield _figure("delay_s", outcomes, lambda one: _delay_s(one) if one.stuck else None, "s")
    for name, other in (("delay_share", "paper_model"), ("delay_share_untuned", "paper_untuned")):
        pairs = [(_delay_s(a), _delay_s(b)) for a, b in zip(outcomes["ours"], outcomes[other], strict=True) if a.stuck]
        both = [(ours, theirs) for ours, theirs in pairs if ours is not None and theirs is not None]
        yield ratio(name, [ours for ours, _ in both], [theirs for _, theirs in both])
    yield _figure("missed", outcomes, lambda one: one.offered_s is None if one.stuck else None)
    yield _figure("unwanted", outcomes, lambda one: None if one.stuck else one.offered_s is not None)


def _experiment_2(study: Study, people: People) -> Iterator[Figure]:
    """One session on a plain desk and one on oak, each after its own practice."""
    results: dict[str, list[Result]] = {name: [] for name in _MODELS}
    woods = (None,) if study.quick else (None, desks.WOODS["oak"])
    for session, wood in enumerate(progress(woods, "from pixels")):
        things = [one.model_copy(update={"at": (one.at[0], (-1) ** session * one.at[1])}) for one in (CAR, MARKER)]
        practised = ClosedLoopDesk("usher", things, pixels=True, learned={}, wood=wood)
        practised.practise(1 if study.quick else 2)
        names = [f"pixels {study.seed} {session} {number}" for number in range(1 if study.quick else 20)]
        for name, found in _stuck(things, names, people, practised.learned, pixels=True, wood=wood).items():
            results[name] += found
    success = _figure("success", results, lambda one: one.succeeded)
    yield replace(success, beside=success.beside | REPORTED)
    yield _figure("success_unasked", results, lambda one: one.succeeded and not one.asked)
    yield _figure("asked_from_pixels", results, lambda one: one.asked)
    yield _figure("delay_from_pixels_s", results, _delay_s, "s")
    yield _figure("touched_a_hand", results, lambda one: one.touched)


def _handing_over(study: Study, people: People) -> Figure:
    """Without pixels. Both models are given the action, since the robot cannot practise taking things."""
    action = (
        Performed(ActionStep(STRAIGHT, (BADGE.name,)), 0.0, 1.5),
        Performed(ActionStep(TAKE, (BADGE.name,)), 1.5, 3.0),
    )
    names = [f"handing {study.seed} {number}" for number in range(2 if study.quick else 30)]
    results = _stuck([BADGE], names, people, {GRAPH.name: ActionGraph().with_action(action)}, pixels=False)
    return _figure("handed_over", results, lambda one: one.succeeded if one.out_of_reach else None)


def _real_desks(study: Study) -> Iterator[Figure]:
    reaches = list(progress(islice(desks.on_wood(), 2 if study.quick else None), "on wood", unit="reach"))
    for name in ("hand_found", "false_hand", "things_right", "obstacle_found"):
        yield estimate(f"wood_{name}", [getattr(one, name) for one in reaches])
    shown = [one.last for one in reaches[:: len(desks.ARMS) - 1]]
    for clip in desks.CLIPS if study.data else ():
        assert study.data
        with_a_hand = []
        for number, (frame, seen) in enumerate(desks.in_clip(study.data, clip)):
            with_a_hand.append(bool(seen.hands))
            shown += [(frame, seen)] * (number % 20 == 10)
        share = round(sum(with_a_hand) / len(with_a_hand), 4)
        yield Figure(f"{clip.partition('_')[2]}_with_a_hand", share, trials=len(with_a_hand))
    if study.plots:
        from deploy.lab.studies.helping.plots import overlays

        overlays(study.plots / "helping-desks.png", shown)


def _stuck(
    things: Sequence[Placed],
    names: Sequence[str],
    people: People,
    learned: dict[str, Any],
    *,
    pixels: bool,
    wood: str | None = None,
) -> dict[str, list[Result]]:
    return {
        label: [HelpingTrial(room, name, people).run() for name in names]
        for label, model in _MODELS.items()
        for room in [ClosedLoopDesk(model, things, pixels=pixels, learned=learned, wood=wood)]
    }


def _delay_s(result: Result | Outcome) -> float | None:
    """Help that came even before they were stuck counts as instant."""
    return None if result.offered_s is None else max(result.offered_s, 0.0)


def _figure(
    name: str, results: Mapping[str, Sequence[T]], measure: Callable[[T], float | None], unit: str = ""
) -> Figure:
    """The mean over the people for whom the measure is not None."""
    values = {model: [v for one in people if (v := measure(one)) is not None] for model, people in results.items()}
    return estimate(name, values.pop("ours"), unit, **values)
