"""Lee and Breazeal's proposal, tried on simulated people: inference, learning from corrections, and production."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from deploy.lab.figures import Figure, Sensitivity
from deploy.lab.studies import Study
from deploy.lab.studies.nonverbal.people import KINDS, People
from deploy.lab.studies.nonverbal.trials import LATER, LEARNERS, MARKS, REPORTED, OfferTrial
from deploy.lab.studies.sensitivity import estimate, sensitivity
from deploy.runtime.progress import progress
from knowledge.nonverbal.offer import offer_model
from knowledge.nonverbal.pomdp import read_pomdp
from knowledge.nonverbal.solver import solve
from perception.arrays import Floats
from perception.errors import InputError

SITES, ROW_SITES, QUICK_SITES = 40, 15, 2
GOAL, NEARER_GOAL = 0.95, 0.85
COMPARED = ("ours", "paper_model")
VARIED: dict[str, Sequence[object]] = {
    "visitors": KINDS,
    "flipped": (0, 0.5),
    "clearest": (3, 50),
    "speak_up": (0.3,),
    "wanting": (0.75,),
    "glances": (2,),
}


def figures(study: Study) -> Iterator[Figure | Sensitivity]:
    if study.model and study.settings:
        raise InputError("--set has no effect with --model, which only solves that model.")
    model = read_pomdp(study.model) if study.model else offer_model()
    solution = solve(model)
    yield Figure("value", solution.value(model.start), beside={"settled": int(solution.settled)})
    if study.model:
        return
    sites, people = range(QUICK_SITES if study.quick else SITES), study.people(People)
    others = [name for name in LEARNERS if name not in COMPARED]
    trials = [
        OfferTrial(people, study.seed, site).run(COMPARED, LATER).run(others, REPORTED)
        for site in progress(sites, "learning", unit="site")
    ]
    yield from _shares(trials)
    for mark in LATER // 2, LATER:
        later = {name: _shares_of(trials, name)[:, MARKS.index(mark)] for name in COMPARED}
        yield _compared(f"reward_share_{mark}", later)
    yield from _corrections(trials)
    signalling = np.array([trial.signalling() for trial in trials])
    for name, (ours, paper) in zip(("understood", "signals"), signalling.T, strict=True):
        yield estimate(name, ours, paper_model=paper)

    def row(people: People) -> Iterator[Figure]:
        return _shares([OfferTrial(people, study.seed, site).run(COMPARED, REPORTED) for site in sites[:ROW_SITES]])

    yield sensitivity(study, People, {"visitors": KINDS[-1:]} if study.quick else VARIED, row)
    if study.plots:
        from deploy.lab.studies.nonverbal.plots import draw

        draw(study.plots, trials, signalling, solution)


def _shares_of(trials: Sequence[OfferTrial], learner: str) -> Floats:
    return np.array([trial.learned[learner].shares for trial in trials])


def _shares(trials: Sequence[OfferTrial]) -> Iterator[Figure]:
    shares = {name: _shares_of(trials, name)[:, : MARKS.index(REPORTED) + 1] for name in trials[0].learned}
    yield _compared("reward_share", {name: share[:, -1] for name, share in shares.items()})
    yield estimate("reward_share_lead", shares["ours"][:, -1] - shares["paper_model"][:, -1])
    between_marks = {name: (share[:, 1:] + share[:, :-1]) / 2 for name, share in shares.items()}
    yield _compared("reward_share_meanwhile", {name: share.mean(1) for name, share in between_marks.items()})


def _corrections(trials: Sequence[OfferTrial]) -> Iterator[Figure]:
    """Until the mean share reaches a goal. One that never gets there is charged only what it has had by the end."""
    for name, goal in ("corrections", GOAL), ("corrections_to_85", NEARER_GOAL):
        there = {learner: np.flatnonzero(_shares_of(trials, learner).mean(0) >= goal) for learner in COMPARED}
        marks = {learner: found[0] if len(found) else -1 for learner, found in there.items()}
        figure = _compared(
            name, {one: np.array([t.learned[one].corrections[marks[one]] for t in trials]) for one in COMPARED}
        )
        reached = {"reached": min(len(there["ours"]), 1), "paper_model_reached": min(len(there["paper_model"]), 1)}
        yield replace(figure, beside=figure.beside | reached)


def _compared(name: str, values: dict[str, Floats]) -> Figure:
    return estimate(name, values.pop("ours"), "", **values)
