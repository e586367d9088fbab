"""A run of imitation games, with an examination after each, and what a game costs.

The cost is the processor time from the end of a demonstration to a chosen imitation.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from behaviours.imitation.commands import Learner
from deploy.lab.figures import Figure, timed
from deploy.lab.studies.imitation.demonstrator import Demonstrator, People
from deploy.lab.studies.imitation.world import world
from knowledge.imitation.inference import read
from knowledge.imitation.manners import STYLES
from knowledge.imitation.planning import plan
from knowledge.imitation.repertoire import Repertoire, endings_of, imitate, recognise
from knowledge.imitation.scoring import faults, new_goal
from knowledge.imitation.world import Goal, Grid, Layout, goal_of, satisfied, true_of
from perception.arrays import Floats

TESTS = 100
LEARNED = 0.9
SETTLED_GAMES = 20
"""A learner's final level is its mean over so many."""


class Examination:
    """Each learner's `interpret`, for many demonstrations at once. Goals go by their numbers in the world."""

    def __init__(self, tests: Sequence[Sequence[Layout]]) -> None:
        self._tests, self._readings = tests, [read(shown) for shown in tests]
        self._endings = [endings_of(shown) for shown in tests]
        self._numbers = [[world().goal_numbers[goal] for goal in reading.goals] for reading in self._readings]

    def inferred(self, learner: Learner) -> NDArray[np.intp]:
        if isinstance(learner, Repertoire):
            fits, prior = self._fits
            joint = (fits @ learner.expectation(world().goals, prior)[..., None])[..., 0]
            for test, endings in enumerate(self._endings):
                for goal, factor in learner.by_habit(endings).items():
                    joint[world().goal_numbers[goal], test] *= factor
            return np.asarray(joint.argmax(axis=0))
        found, new = self._faults
        known = [world().goal_numbers[one.goal] for one in learner.hypotheses]
        options = np.column_stack([np.tile(np.array(known, np.intp), (len(new), 1)), new])
        tests, habits = np.arange(len(new)), learner.habits
        costs = np.nan_to_num(found[tests[:, None], options] @ habits[:4], nan=np.inf)
        return np.asarray(
            options[tests, ([*map(learner.record, learner.hypotheses), habits.novelty] - costs).argmax(1)]
        )

    @cached_property
    def _fits(self) -> tuple[Floats, Floats]:
        fits, prior = np.zeros((len(world().goals), len(self._tests), len(STYLES))), np.zeros(len(world().goals))
        for test, (numbers, reading) in enumerate(zip(self._numbers, self._readings, strict=True)):
            fits[numbers, test], prior[numbers] = reading.fit, reading.prior
        return fits, prior

    @cached_property
    def _faults(self) -> tuple[Floats, list[int]]:
        """NaN for a goal that does not hold at the end."""
        found = np.full((len(self._tests), len(world().goals), 4), np.nan)
        for test, (numbers, reading) in enumerate(zip(self._numbers, self._readings, strict=True)):
            found[test, numbers] = faults(self._tests[test], reading.goals)
        return found, [world().goal_numbers[new_goal(shown)] for shown in self._tests]


@dataclass(frozen=True)
class LearningCurve:
    """Each measure after each game."""

    success: Floats
    imitative_success: Floats
    """The share of the last ten imitations that met the demonstrator's goal."""
    repertoire_size: Floats
    category_distance: Floats
    goals_learned: Floats
    """The share of the demonstrator's goals that are in the repertoire."""

    @property
    def level(self) -> float:
        return float(self.success[-SETTLED_GAMES:].mean())

    def games_to(self, level: float) -> int:
        """Until success first reaches a level. It does reach its own, and so any that is lower."""
        return int(np.flatnonzero(self.success >= level - 1e-9)[0]) + 1


class Syllabus:
    """One demonstrator's games and tests, which are the same for every learner."""

    def __init__(self, seed: int, people: People, games: int, tests: int = TESTS) -> None:
        self.seed, self.teacher, generator = seed, Demonstrator(seed, people), random.Random(f"games {seed}")
        self.answers = self.teacher.goals * (tests // people.goals or 1)
        self.tests = [self.teacher.show(goal, generator) for goal in self.answers]
        self.examination = Examination([layouts(shown) for shown in self.tests])
        goals = [generator.choice(self.teacher.goals) for _ in range(games)]
        self.games = [(g, self.teacher.show(g, generator), generator.choice(world().boards)) for g in goals]

    def ceiling(self) -> float | None:
        guesses = [self.teacher.likeliest(shown) for shown in self.tests]
        return None if None in guesses else float(np.mean(np.array(guesses) == self.answers))

    def recognised_halfway(self, learner: Learner) -> float:
        """Of the tests of two moves or more, the share in which the right goal leads after half of them."""
        known, right = learner.goals, []
        for shown, goal in zip(self.tests, self.answers, strict=True):
            if len(shown) > 2:
                guesses = recognise(layouts(shown[: (len(shown) + 1) // 2]), known, learner.styles)
                right.append(bool(guesses) and guesses[0].goal == world().goals[goal])
        return sum(right) / max(len(right), 1)

    def run(self, learner: Learner) -> tuple[LearningCurve, Learner]:
        """Through the calls that the desk makes."""
        slips, own, rows, met = random.Random(f"answers {self.seed}"), self.teacher.goals, [], []
        for goal, shown, start in self.games:
            game = learner.interpret(layouts(shown))
            end = start.after(imitate(start, game.candidates).moves)
            met.append(satisfied(world().goals[goal], end))
            learner = learner.after(game.answered(end, yes=met[-1] != (slips.random() < self.teacher.wrong)))
            known = [world().goal_numbers[learned.goal] for learned in learner.goals]
            success, imitated = np.mean(self.examination.inferred(learner) == self.answers), np.mean(met[-10:])
            found = len({*known} & {*own}) / len(own)
            rows.append((success, imitated, len(known), world().category_distance(known, own), found))
        return LearningCurve(*np.array(rows).T), learner


def layouts(path: Sequence[int]) -> list[Layout]:
    return [world().boards[board] for board in path]


def timings(seed: int, trials: int) -> Iterator[Figure]:
    """With nothing learned, which is when most imitations have to be weighed."""
    for side, blocks in ((5, "ABC"), (8, "ABCDEF")):
        costs_ms = []
        for start, goal, own_start in problems(Grid(side, side), tuple(blocks), seed, trials):
            moves = plan(start, goal).moves
            shown = [start.after(moves[:made]) for made in range(len(moves) + 1)]
            costs_ms.append(timed(partial(_respond, shown, own_start))[1])
        yield Figure(
            f"read_and_plan_{side}x{side}", float(np.median(costs_ms)), "ms", trials, {"slowest": max(costs_ms)}
        )


def _respond(shown: list[Layout], start: Layout) -> None:
    imitate(start, Repertoire().interpret(shown).candidates)


def problems(grid: Grid, blocks: tuple[str, ...], seed: int, count: int) -> Iterator[tuple[Layout, Goal, Layout]]:
    """A board, a goal that it does not meet, of up to as many relations as there are blocks, and another board."""
    generator = random.Random(f"problems {seed}")
    while count:
        start, model, other = (Layout.scattered(blocks, grid, generator) for _ in range(3))
        goal = goal_of(generator.sample(true_of(model), generator.randint(1, len(blocks))))
        if not satisfied(goal, start):
            count -= 1
            yield start, goal, other
