"""Jansen and Belpaeme's imitation games, played by their imitator and by ours with the same demonstrators."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from behaviours.imitation.commands import LEARNERS
from behaviours.imitation.settings import ImitationSettings
from deploy.lab.figures import Figure, Sensitivity
from deploy.lab.studies import Study
from deploy.lab.studies.imitation.demonstrator import KINDS, People, kind_of
from deploy.lab.studies.imitation.games import LEARNED, TESTS, LearningCurve, Syllabus, timings
from deploy.lab.studies.sensitivity import estimate, ratio, sensitivity
from deploy.runtime.progress import progress

GAMES, ROUNDS = 200, 8
"""A round is a teacher of each kind. A row of the table has a teacher from each round."""
OTHERS: dict[str, dict[str, object]] = {
    "_noisy": {"wrong_answers": 0.1, "wasted_moves": 0.2},
    "_any_start": {"sets_out": False},
}
VARIED: dict[str, Sequence[object]] = {"teacher": (*KINDS, "varied"), "wrong_answers": (0.25,), "sets_out": (False,)}
MEASURES: dict[str, tuple[str, Callable[[LearningCurve], float]]] = {
    "category_distance": ("", lambda run: run.category_distance[-1]),
    "repertoire_size": ("goals", lambda run: run.repertoire_size[-1]),
    "imitative_success": ("", lambda run: run.imitative_success[-1:-50:-10].mean()),
    "goals_learned": ("", lambda run: run.goals_learned[-1]),
}


@dataclass(frozen=True)
class Lessons:
    """What came of one teacher's."""

    ours: LearningCurve
    theirs: LearningCurve
    ceiling: float | None
    halfway: float

    @property
    def level(self) -> float:
        """One that both learners reach, so that neither's count of games is set by where the study stops."""
        return min(LEARNED, self.ours.level, self.theirs.level)


def figures(study: Study) -> Iterator[Figure | Sensitivity]:
    games, tests, rounds = (30, 20, 2) if study.quick else (GAMES, TESTS, ROUNDS)

    @cache
    def taught(seed: int, people: People) -> Lessons:
        syllabus = Syllabus(seed, people, games, tests)
        ours, learner = syllabus.run(LEARNERS[ImitationSettings().model]())
        theirs, _ = syllabus.run(LEARNERS["jansen-belpaeme"]())
        return Lessons(ours, theirs, syllabus.ceiling(), syllabus.recognised_halfway(learner))

    def teachers(people: People, count: int) -> list[Lessons]:
        """Those of one kind are the same as in the mixture, and are taught once."""
        first, step = (KINDS.index(people.teacher), len(KINDS)) if people.teacher in KINDS else (0, 1)
        seeds = [(10_000 * study.seed) * len(KINDS) + first + step * n for n in range(count)]
        own = [(seed, people.model_copy(update={"teacher": kind_of(seed, people)})) for seed in seeds]
        return [taught(*teacher) for teacher in progress(own, "lessons", unit="teacher")]

    def few(people: People) -> list[Lessons]:
        return teachers(people, len(KINDS) if people.teacher == "any" and not study.quick else rounds)

    people = study.people(People)
    runs = {"": teachers(people, rounds * (1 if study.quick else len(KINDS) if people.teacher == "any" else 2))}
    for suffix, changes in OTHERS.items():
        if changes.keys().isdisjoint(study.settings):
            runs[suffix] = few(study.people(People, **changes))
    for suffix, lessons in runs.items():
        yield from (replace(figure, name=figure.name + suffix) for figure in _in_full(lessons))
    yield estimate("recognised_halfway", [one.halfway for one in runs[""]])
    yield from timings(study.seed, 2 if study.quick else 100)
    varied = {"teacher": KINDS[:1]} if study.quick else VARIED
    yield sensitivity(study, People, varied, lambda people: _in_brief(few(people)))
    if study.plots:
        from deploy.lab.studies.imitation.plots import draw

        titles = {"": "As set", "_noisy": "10% wrong answers, 20% wasted moves", "_any_start": "Any start"}
        curves = {
            titles[suffix]: {"Usher": [one.ours for one in own], "Paper's, reconstructed": [one.theirs for one in own]}
            for suffix, own in runs.items()
        }
        draw(study.plots, curves)


def _in_brief(lessons: Sequence[Lessons]) -> list[Figure]:
    success = _compared("success", lessons, lambda run: run.level)
    if ceilings := [one.ceiling for one in lessons if one.ceiling is not None]:
        success.beside.update({"ceiling": round(float(np.mean(ceilings)), 4)} if len(ceilings) == len(lessons) else {})
    ours, theirs = np.array([(one.ours.games_to(one.level), one.theirs.games_to(one.level)) for one in lessons]).T
    games = estimate("games_to_learn", ours, "games", paper_model=theirs)
    return [success, games, ratio("share_of_games", ours, theirs)]


def _in_full(lessons: Sequence[Lessons]) -> Iterator[Figure]:
    success, games, share = _in_brief(lessons)
    error = np.std([one.ours.level for one in lessons], ddof=1) / len(lessons) ** 0.5
    yield replace(success, beside=success.beside | {"standard_error": round(float(error), 4)})
    uncapped = {"cap": len(lessons[0].ours.success), "capped": 0, "paper_model_capped": 0}
    level = round(float(np.mean([one.level for one in lessons])), 4)
    yield replace(games, beside=games.beside | {"level": level} | uncapped)
    yield share
    for name, (unit, measure) in MEASURES.items():
        yield _compared(name, lessons, measure, unit)


def _compared(
    name: str, lessons: Sequence[Lessons], measure: Callable[[LearningCurve], float], unit: str = ""
) -> Figure:
    ours, theirs = np.array([(measure(one.ours), measure(one.theirs)) for one in lessons]).T
    return estimate(name, ours, unit, paper_model=theirs)
