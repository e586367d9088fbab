"""Lee and Breazeal's proposal, tried on simulated people: inference, learning from corrections, and production."""

from collections.abc import Iterator

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.nonverbal.trials import MARKS, REPORTED, OfferTrial, run_trial
from deploy.runtime.progress import progress
from knowledge.nonverbal.offer import offer_model
from knowledge.nonverbal.pomdp import read_pomdp
from knowledge.nonverbal.solver import solve
from perception.arrays import Floats

SITES, QUICK_SITES = 40, 2
GOAL, NEARER_GOAL = 0.95, 0.85


def figures(study: Study) -> Iterator[Figure]:
    model = read_pomdp(study.model) if study.model else offer_model()
    solution = solve(model)
    yield Figure("value", solution.value(model.start), beside={"settled": int(solution.settled)})
    if study.model:
        return
    sites = progress(range(QUICK_SITES if study.quick else SITES), "learning", unit="site")
    trials = [run_trial(np.random.default_rng([study.seed, site])) for site in sites]
    yield from _learning(trials)
    for name in "understood", "signals":
        ours, paper = np.array([getattr(trial, name) for trial in trials]).T
        yield _figure(name, ours, paper_model=paper.mean())
    if study.plots:
        from deploy.lab.studies.nonverbal.plots import draw

        draw(study.plots, trials, solution)


def _learning(trials: list[OfferTrial]) -> Iterator[Figure]:
    shares = {name: np.array([trial.shares[name] for trial in trials]) for name in trials[0].shares}
    others = [name for name in shares if name != "ours"]
    at = MARKS.index(REPORTED)
    yield _figure("reward_share", shares["ours"][:, at], **{name: shares[name][:, at].mean() for name in others})
    meanwhile = {name: share[:, : at + 1].mean(1) for name, share in shares.items()}
    yield _figure("reward_share_meanwhile", meanwhile["ours"], **{name: meanwhile[name].mean() for name in others})
    for figure, goal in ("corrections", GOAL), ("corrections_to_85", NEARER_GOAL):
        needed, reached = {}, {}
        for name, share in shares.items():
            # One that never gets there is charged only the corrections that it has had by the end.
            there = np.flatnonzero(share.mean(0) >= goal)
            needed[name] = np.array([trial.corrections[name][there[0] if len(there) else -1] for trial in trials])
            reached[f"{name}_reached"] = len(there) > 0
        paper = {"paper_model": needed["paper_model"].mean(), "paper_model_reached": reached["paper_model_reached"]}
        yield _figure(figure, needed["ours"], reached=reached["ours_reached"], **paper)


def _figure(name: str, ours: Floats, **beside: float) -> Figure:
    """With the ends of a 95% interval over sites."""
    mean, margin = ours.mean(), 1.96 * ours.std(ddof=1) / np.sqrt(len(ours))
    beside |= {"low": mean - margin, "high": mean + margin}
    return Figure(name, round(float(mean), 4), "", len(ours), {key: round(float(n), 4) for key, n in beside.items()})
