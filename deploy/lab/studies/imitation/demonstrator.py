"""Simulated teachers. They share no code with the learner's manners, none of which describes exaggerating."""

import random
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from deploy.lab.studies.imitation.world import world
from perception.settings import Section

Kind = Literal[
    "sliding", "lifting", "placing", "overshooting", "tidying", "changing", "exaggerating", "habitual", "hurried"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
Path = list[int]


class People(Section):
    teacher: Literal["any", Kind, "varied"] = "any"
    """With "any", the teachers take the kinds in turn. A "varied" one is of another kind in each demonstration."""
    wrong_answers: float | None = Field(default=None, ge=0, le=0.5)
    """The share of answers that are the opposite of the truth. Unset, each teacher has their own, up to 0.1."""
    wasted_moves: float | None = Field(default=None, ge=0, le=0.4)
    """The share of a slider's steps that do not shorten the plan. Unset, each has their own, up to 0.1."""
    sets_out: bool = True
    """Starts where none of the goal's relations holds. Otherwise, anywhere short of the goal."""
    goals: int = Field(default=10, ge=1, le=12)


def kind_of(seed: int, people: People) -> Kind | Literal["varied"]:
    return KINDS[seed % len(KINDS)] if people.teacher == "any" else people.teacher


class Demonstrator:
    """Each of their goals has one, two or three relations with equal chance, and is then drawn evenly."""

    def __init__(self, seed: int, people: People) -> None:
        self.world, generator = world(), random.Random(f"goals {seed}")
        self.goals: list[int] = []
        while len(self.goals) < people.goals:
            alike = np.flatnonzero(self.world.sizes == generator.randint(1, 3))
            self.goals.append(generator.choice([goal for goal in alike.tolist() if goal not in self.goals]))
        self.kind = kind_of(seed, people)
        wrong, waste = generator.uniform(0, 0.1), generator.uniform(0, 0.1)
        self.wrong = wrong if people.wrong_answers is None else people.wrong_answers
        self.waste = waste if people.wasted_moves is None else people.wasted_moves
        self._excess = generator.randint(2, 4)
        """The most steps that they make beyond the goal, or before they change their mind."""
        unmet, sizes = self.world.unmet, self.world.sizes
        self.starts = {g: np.flatnonzero(unmet[:, g] >= (sizes[g] if people.sets_out else 1)) for g in self.goals}
        self._ends = {goal: np.flatnonzero(unmet[:, goal] == 0) for goal in self.goals}
        self._favourites = {goal: _any_of(self._ends[goal], generator) for goal in self.goals}

    def show(self, goal: int, generator: random.Random) -> Path:
        kind = generator.choice(KINDS) if self.kind == "varied" else self.kind
        manner: Callable[[int, int, random.Random], Path] = getattr(self, f"_{kind}")
        return manner(_any_of(self.starts[goal], generator), goal, generator)

    def _sliding(self, board: int, goal: int, generator: random.Random) -> Path:
        """The paper's: a cell at a time by a shortest plan, stopping as soon as the goal holds."""
        return self.world.walk(board, goal, generator, self.waste)

    def _lifting(self, board: int, goal: int, generator: random.Random) -> Path:
        """Lifts a thing to any place where it makes more of the goal true, until all is."""
        path, unmet, to_go = [board], self.world.unmet[:, goal], self.world.to_go[goal]
        while to_go[here := path[-1]]:
            options = np.array(self.world.lifts(here))
            better = options[unmet[options] < unmet[here]]
            path.append(_any_of(better if len(better) else options[to_go[options] < to_go[here]], generator))
        return path

    def _placing(self, board: int, goal: int, generator: random.Random) -> Path:
        """Pictures any board that meets the goal, and lifts each thing of the goal to its place on that."""
        while True:
            if path := self._placed(board, goal, _any_of(self._ends[goal], generator), generator):
                return path

    def _habitual(self, board: int, goal: int, generator: random.Random) -> Path:
        """Lifts the things of a goal to the same places every time, unless something is in the way."""
        return self._placed(board, goal, self._favourites[goal], generator) or self._placing(board, goal, generator)

    def _placed(self, board: int, goal: int, end: int, generator: random.Random) -> Path | None:
        path, cells = [board], self.world.boards[end].cells
        blocks = [
            n for n in np.flatnonzero(self.world.names[goal]).tolist() if cells[n] != self.world.boards[board].cells[n]
        ]
        for block in generator.sample(blocks, len(blocks)):
            if (to := self.world.put(path[-1], block, cells[block])) is None:
                return None
            path.append(to)
        return path

    def _overshooting(self, board: int, goal: int, generator: random.Random) -> Path:
        """Slides the last thing on, or else another, for a few cells after the goal holds."""
        path = self._sliding(board, goal, generator)
        for _ in range(generator.randint(1, self._excess)):
            options = [one for one in self.world.next[path[-1]] if not self.world.to_go[goal, one]]
            onward = self._further(*path[-2:])
            path += (
                [onward]
                if onward is not None and onward in options
                else generator.sample(options, min(1, len(options)))
            )
        return path

    def _tidying(self, board: int, goal: int, generator: random.Random) -> Path:
        """Once the goal holds, nudges any of the things closer together and into line, without spoiling it."""
        path = self._sliding(board, goal, generator)
        for _ in range(generator.randint(1, self._excess)):
            options = [one for one in self.world.next[path[-1]] if not self.world.to_go[goal, one]]
            neater = [one for one in options if self._spread(one) < self._spread(path[-1])]
            path += generator.sample(neater, min(1, len(neater)))
        return path

    def _changing(self, board: int, goal: int, generator: random.Random) -> Path:
        """Sets off towards another goal, and then changes their mind."""
        others = np.flatnonzero((self.world.to_go[:, board] > 0) & (self.world.sizes <= 3))
        own = [other for other in self.goals if other != goal and other in others]
        first = generator.choice(own) if own else _any_of(others, generator)
        path = self._sliding(board, first, generator)[: 1 + generator.randint(1, self._excess)]
        return path[:-1] + self._sliding(path[-1], goal, generator)

    def _exaggerating(self, board: int, goal: int, generator: random.Random) -> Path:
        """Pushes each thing as far as it will go, unless that takes the goal further off."""
        path, to_go = [board], self.world.to_go[goal]
        while to_go[path[-1]]:
            before, here = self.world.walk(path[-1], goal, generator)[:2]
            while (onward := self._further(before, here)) is not None and to_go[onward] <= to_go[here]:
                before, here = here, onward
            path.append(here)
        return path

    def _hurried(self, board: int, goal: int, generator: random.Random) -> Path:
        """Slides with both hands, so that half of the boards on the way are never seen at rest."""
        path = self._sliding(board, goal, generator)
        seen = [board, *(one for one in path[1:-1] if generator.random() < 0.5), path[-1]]
        return [one for one, _ in groupby(seen)]

    def _further(self, before: int, here: int) -> int | None:
        """After the same step again."""
        was, now = self.world.boards[before].cells, self.world.boards[here].cells
        block = next(n for n, cell in enumerate(now) if cell != was[n])
        return self.world.put(here, block, (2 * now[block][0] - was[block][0], 2 * now[block][1] - was[block][1]))

    def _spread(self, board: int) -> int:
        return sum(max(axis) - min(axis) for axis in zip(*self.world.boards[board].cells, strict=True))

    def likeliest(self, path: Path) -> int | None:
        """The best guess of someone who knows these goals and this teacher exactly. No learner can expect more.

        None for the kinds whose demonstrations have no chance in closed form.
        """
        chance = {
            "sliding": self._chance_of_sliding,
            "lifting": self._chance_of_lifting,
            "placing": self._chance_of_placing,
        }
        if self.kind not in chance:
            return None
        possible = [g for g in self.goals if not self.world.to_go[g, path[-1]] and path[0] in self.starts[g]]
        return max(possible, key=lambda goal: chance[self.kind](goal, path) / len(self.starts[goal]))

    def _chance_of_sliding(self, goal: int, path: Path) -> float:
        to_go, chance = self.world.to_go[goal].data, 1.0
        for here, there in pairwise(path):
            useful = to_go[there] < to_go[here]
            alike = sum((to_go[one] < to_go[here]) == useful for one in self.world.next[here])
            chance *= bool(to_go[here]) * (1 - self.waste if useful else self.waste) / alike
        return chance

    def _chance_of_lifting(self, goal: int, path: Path) -> float:
        unmet, to_go, chance = self.world.unmet[:, goal], self.world.to_go[goal], 1.0
        for here, there in pairwise(path):
            options = np.array(self.world.lifts(here))
            better = options[unmet[options] < unmet[here]]
            better = better if len(better) else options[to_go[options] < to_go[here]]
            chance *= (there in better) / max(len(better), 1)
        return chance

    def _chance_of_placing(self, goal: int, path: Path) -> float:
        """It leaves out that a place may be taken, which hardly depends on the goal."""
        named, (first, last) = self.world.names[goal], (self.world.boards[path[n]].cells for n in (0, -1))
        if any(first[n] != last[n] for n in np.flatnonzero(~named)):
            return 0.0
        return (1 if named.all() else len(self.world.cells) - 2) / len(self._ends[goal])


def _any_of(options: NDArray[np.intp], generator: random.Random) -> int:
    return int(options[generator.randrange(len(options))])
