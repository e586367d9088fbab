"""Jansen and Belpaeme's imitation games, played by their imitator and by ours with the same demonstrators."""

import random
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.imitation.baseline import ANY_START, SET_OUT, PaperImitator
from deploy.lab.studies.imitation.demonstrator import Manner
from deploy.lab.studies.imitation.games import LEARNED, LearningCurve, OurImitator, Syllabus, timings
from deploy.runtime.progress import progress

SEEDS, GAMES = 30, 200
MANNERS = {"": Manner(), "_noisy": Manner(wrong=0.1, waste=0.2), "_any_start": Manner(sets_out=False)}
MEASURES: dict[str, tuple[str, Callable[[LearningCurve], float]]] = {
    "category_distance": ("", lambda run: run.category_distance[-1]),
    "repertoire_size": ("goals", lambda run: run.repertoire_size[-1]),
    "imitative_success": ("", lambda run: run.imitative_success[-1:-50:-10].mean()),
}


def figures(study: Study) -> Iterator[Figure]:
    count, games = (2, 40) if study.quick else (SEEDS, GAMES)
    seeds, curves = range(study.seed * SEEDS, study.seed * SEEDS + count), {}
    for suffix, manner in MANNERS.items():
        ours, theirs, ceilings, early = [], [], [], []
        for seed in progress(seeds, f"success{suffix}", unit="teacher"):
            syllabus, learner = Syllabus(seed, manner, games), OurImitator()
            ours.append(syllabus.run(learner))
            theirs.append(syllabus.run(PaperImitator(SET_OUT if manner.sets_out else ANY_START, random.Random(seed))))
            ceilings.append(syllabus.ceiling())
            early += [] if suffix else syllabus.recognised_halfway(learner)
        yield from _compared(suffix, ours, theirs, float(np.mean(ceilings)), count * len(syllabus.tests))
        if early:
            yield Figure("recognised_halfway", float(np.mean(early)), trials=len(early))
        curves[manner] = {"Usher": ours, "Paper's model": theirs}
    yield from timings(study.seed, 2 if study.quick else 100)
    if study.plots:
        from deploy.lab.studies.imitation.plots import draw

        draw(study.plots, curves)


def _compared(
    suffix: str, ours: Sequence[LearningCurve], theirs: Sequence[LearningCurve], ceiling: float, tests: int
) -> Iterator[Figure]:
    def both(measure: Callable[[LearningCurve], float], average: Callable[[list[float]], float] = fmean) -> list[float]:
        return [float(average([measure(run) for run in runs])) for runs in (ours, theirs)]

    mine, paper = both(lambda run: run.success[-1])
    error = float(np.std([run.success[-1] for run in ours], ddof=1) / len(ours) ** 0.5)
    yield Figure(
        f"success{suffix}", mine, "", tests, {"paper_model": paper, "ceiling": ceiling, "standard_error": error}
    )
    mine, paper = both(lambda run: run.games_to_learn)
    capped, paper_capped = both(lambda run: run.success[-1] <= LEARNED, sum)
    beside = {"paper_model": paper, "cap": len(ours[0].success), "capped": capped, "paper_model_capped": paper_capped}
    yield Figure(f"games_to_learn{suffix}", mine, "games", len(ours), beside)
    for name, (unit, measure) in MEASURES.items():
        mine, paper = both(measure)
        yield Figure(name + suffix, mine, unit, len(ours), {"paper_model": paper})
