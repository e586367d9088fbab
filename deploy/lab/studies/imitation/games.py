"""A run of imitation games, with an examination after each, and what a game costs.

The cost is the processor time from the end of a demonstration to a chosen imitation.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from deploy.lab.figures import Figure, timed
from deploy.lab.studies.imitation.demonstrator import Demonstrator, Manner, world
from knowledge.imitation.inference import STYLES, read
from knowledge.imitation.planning import plan
from knowledge.imitation.repertoire import Repertoire, imitate, recognise
from knowledge.imitation.world import Goal, Grid, Layout, goal_of, satisfied, true_of

TESTS_OF_EACH_GOAL = 20
LEARNED = 0.9


class Imitator(Protocol):
    @property
    def goals(self) -> list[int]: ...

    def play(self, shown: Sequence[int], start: int, judge: Callable[[int], bool]) -> None:
        """Watch a demonstration, imitate it from `start`, and learn from what `judge` says of the result."""

    def examiner(self, tests: Sequence[Sequence[int]]) -> Callable[[], NDArray[np.intp]]:
        """A function that gives the goal which it would now infer from each test, and teaches it nothing."""


class OurImitator:
    """The desk's own learner."""

    def __init__(self) -> None:
        self.repertoire = Repertoire()

    @property
    def goals(self) -> list[int]:
        return [world().goal_numbers[learned.goal] for learned in self.repertoire.goals]

    def play(self, shown: Sequence[int], start: int, judge: Callable[[int], bool]) -> None:
        boards = world().boards
        game = self.repertoire.interpret(read([boards[board] for board in shown]))
        end = boards[start].after(imitate(boards[start], game.candidates).moves)
        self.repertoire = self.repertoire.after(game.answered(end, yes=judge(world().board_numbers[end.cells])))

    def examiner(self, tests: Sequence[Sequence[int]]) -> Callable[[], NDArray[np.intp]]:
        """`Repertoire.interpret` for all the tests at once."""
        goals = world().goals
        fits, prior = np.zeros((len(goals), len(tests), STYLES)), np.zeros(len(goals))
        for test, shown in enumerate(tests):
            reading = read([world().boards[board] for board in shown])
            numbers = [world().goal_numbers[goal] for goal in reading.goals]
            fits[numbers, test], prior[numbers] = reading.fit, reading.prior
        return lambda: (fits @ self.repertoire.expectation(goals, prior)[..., None])[..., 0].argmax(axis=0)


@dataclass(frozen=True)
class LearningCurve:
    """Each measure after each game."""

    success: NDArray[np.float64]
    imitative_success: NDArray[np.float64]
    """The share of the last ten imitations that met the demonstrator's goal."""
    repertoire_size: NDArray[np.float64]
    category_distance: NDArray[np.float64]

    @property
    def games_to_learn(self) -> int:
        """After which success stays above 90%. It is the number of games, for a run that ends below that."""
        short = np.flatnonzero(self.success <= LEARNED)
        return min(int(short[-1]) + 2, len(self.success)) if len(short) else 1


class Syllabus:
    """One demonstrator's games and tests, which are the same for every imitator."""

    def __init__(self, seed: int, manner: Manner, games: int) -> None:
        self.seed, self.teacher, generator = seed, Demonstrator(seed, manner), random.Random(f"games {seed}")
        self.answers = self.teacher.goals * TESTS_OF_EACH_GOAL
        self.tests = [self.teacher.show(goal, generator) for goal in self.answers]
        goals = [generator.choice(self.teacher.goals) for _ in range(games)]
        self.games = [(g, self.teacher.show(g, generator), generator.randrange(len(world().boards))) for g in goals]

    def ceiling(self) -> float:
        return float(np.mean(np.equal([self.teacher.likeliest(shown) for shown in self.tests], self.answers)))

    def recognised_halfway(self, imitator: OurImitator) -> list[bool]:
        """For each test of two moves or more, whether the right goal leads after half of them."""
        known, styles, boards = imitator.repertoire.goals, imitator.repertoire.styles, world().boards
        return [
            recognise([boards[n] for n in shown[: (len(shown) + 1) // 2]], known, styles)[0].goal == world().goals[goal]
            for shown, goal in zip(self.tests, self.answers, strict=True)
            if len(shown) > 2
        ]

    def run(self, imitator: Imitator) -> LearningCurve:
        examine, slips, rows = imitator.examiner(self.tests), random.Random(f"answers {self.seed}"), []
        met: list[bool] = []
        for goal, shown, start in self.games:

            def judge(board: int, goal: int = goal) -> bool:
                met.append(bool(world().to_go[goal, board] == 0))
                return met[-1] != (slips.random() < self.teacher.manner.wrong)

            imitator.play(shown, start, judge)
            known = imitator.goals
            distance = world().category_distance(known, self.teacher.goals)
            rows.append((np.mean(examine() == self.answers), sum(met[-10:]) / len(met[-10:]), len(known), distance))
        return LearningCurve(*np.array(rows).T)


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
    imitate(start, Repertoire().interpret(read(shown)).candidates)


def problems(grid: Grid, blocks: tuple[str, ...], seed: int, count: int) -> Iterator[tuple[Layout, Goal, Layout]]:
    """A board, a goal that it does not meet, of up to as many relations as there are blocks, and another board."""
    generator = random.Random(f"problems {seed}")
    while count:
        start, model, other = (Layout.scattered(blocks, grid, generator) for _ in range(3))
        goal = goal_of(generator.sample(true_of(model), generator.randint(1, len(blocks))))
        if not satisfied(goal, start):
            count -= 1
            yield start, goal, other
