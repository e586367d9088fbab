import random
from itertools import permutations

import numpy as np
import pytest

from knowledge.imitation.distances import FAR, Goals
from knowledge.imitation.planning import plan
from knowledge.imitation.world import Grid, Layout, Move, Relation, goal_of, satisfied, true_of
from perception.errors import InputError

AB, BC, AC = (Relation(first, "left of", second) for first, second in ("AB", "BC", "AC"))


def by_breadth_first(layout, goal):
    front, seen, depth = {layout}, {layout}, 0
    while front and not any(satisfied(goal, one) for one in front):
        steps = ((one, Move(b, to)) for one in front for b in one.blocks for to in one.grid.neighbours(one[b]))
        front = {one.after([move]) for one, move in steps if move.to not in one.cells} - seen
        seen, depth = seen | front, depth + 1
    return depth if front else None


def follow(layout, moves):
    for move in moves:
        assert move.to in layout.grid.neighbours(layout[move.block])
        layout = layout.after([move])
    return layout


def problem(grid, blocks, generator):
    true = true_of(Layout.scattered(blocks, grid, generator))
    goal = goal_of(generator.sample(true, generator.randint(1, min(len(true), 6))))
    return Layout.scattered(blocks, grid, generator), goal


@pytest.mark.parametrize(
    ("grid", "blocks"),
    [(Grid(4, 4), "ABC"), (Grid(3, 2), "ABCDE"), (Grid(5, 1), "ABC"), (Grid(4, 3, ((1, 0), (1, 1), (2, 2))), "ABC")],
)
def test_plans_are_as_short_as_breadth_first_search_finds_and_refused_when_it_finds_none(grid, blocks):
    generator = random.Random(0)
    for _ in range(25):
        start, goal = problem(grid, tuple(blocks), generator)
        least = by_breadth_first(start, goal)
        if len(blocks) == 3:
            assert Goals([goal], start.blocks).moves_to_go(np.array(start.cells), grid) == [
                FAR if least is None else least
            ]
        if least is None:
            with pytest.raises(InputError, match="blocked"):
                plan(start, goal)
        else:
            moves = plan(start, goal).moves
            assert len(moves) == least and satisfied(goal, follow(start, moves))


def test_plans_on_a_large_board_are_legal_and_never_beat_the_estimate():
    generator = random.Random(1)
    for _ in range(20):
        start, goal = problem(Grid(8, 8), tuple("ABCDEF"), generator)
        moves = plan(start, goal).moves
        assert satisfied(goal, follow(start, moves))
        assert 0 <= len(moves) - Goals([goal], start.blocks).moves_to_go(np.array(start.cells), start.grid)[0] <= 4


def test_goals_are_equal_exactly_when_they_hold_on_the_same_boards():
    boards = [Layout(tuple("ABC"), cells, Grid(3, 3)) for cells in permutations(Grid(3, 3).cells, 3)]
    generator, meanings = random.Random(2), {}
    for _ in range(400):
        true = true_of(generator.choice(boards))
        stated = generator.sample(true, generator.randint(1, len(true)))
        meaning = tuple(satisfied(stated, board) for board in boards)
        assert meanings.setdefault(meaning, goal_of(stated)) == goal_of(stated)
    assert len(set(meanings.values())) == len(meanings) > 100


@pytest.mark.parametrize("goal", [(AB, AB.opposite()), (AB, BC, AC.opposite()), (Relation("A", "above", "A"),)])
def test_a_contradictory_goal_is_refused(goal):
    with pytest.raises(InputError, match="contradicts itself"):
        plan(Layout.of({"A": (0, 0), "B": (1, 1), "C": (2, 2)}), goal)


def test_a_wall_across_a_large_board_is_found_without_a_search():
    grid = Grid(8, 8, tuple((4, row) for row in range(8)))
    start = Layout.of({"A": (6, 0), "B": (1, 1), "C": (2, 2), "D": (0, 5), "E": (7, 7), "F": (5, 5)}, grid)
    with pytest.raises(InputError, match="blocked: there is no room to get A left of B"):
        plan(start, (AB,))


def test_a_search_that_cannot_end_well_still_ends():
    corridor = Grid(10, 10, tuple((x, 1) for x in range(10)))
    start = Layout.of({"A": (9, 0), "B": (8, 0), **{b: (2 * n, 3) for n, b in enumerate("CDEF")}}, corridor)
    with pytest.raises(InputError, match=r"blocked|too crowded"):
        plan(start, (AB,))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Layout.of({"pen": (1, 1), "book": (1, 1)}), "the book and the pen are in the same cell"),
        (lambda: Layout.of({"A": (1, 1), "B": (5, 1)}), "no free cell where B"),
        (lambda: Layout.of({name: (n, 0) for n, name in enumerate("ABCDEFG")}, Grid(8, 8)), "2 to 6 things"),
        (lambda: Grid(11, 5), "1 to 10 cells"),
        (lambda: plan(Layout.of({"A": (0, 0), "B": (1, 1)}), (AC,)), "the board lacks C"),
    ],
)
def test_an_impossible_board_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
