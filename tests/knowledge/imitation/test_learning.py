import random

import pytest

from knowledge.imitation.inference import read
from knowledge.imitation.planning import plan
from knowledge.imitation.repertoire import MOST_GAMES, Repertoire, imitate, recognise
from knowledge.imitation.world import Grid, Layout, Move, Relation, blocks_of, goal_of, satisfied
from perception.errors import InputError

THINGS = ("badges", "book", "pen")
WELCOME = goal_of([Relation("pen", "left of", "book"), Relation("badges", "above", "book")])
CLOSING = goal_of([Relation("book", "above", "pen")])


def short_of(goal, generator, blocks=THINGS, grid=None):
    while True:
        start = Layout.scattered(blocks, grid or Grid(), generator)
        if not any(one.holds(start) for one in goal):
            return start


def stepping(goal, generator, **board):
    start = short_of(goal, generator, **board)
    moves = plan(start, goal).moves
    return [start.after(moves[:made]) for made in range(len(moves) + 1)]


def lifting(goal, generator):
    """As people do it: from any board, a thing at a time, put down anywhere that helps."""
    shown = [Layout.scattered(THINGS, Grid(), generator)]
    while unmet := sum(not one.holds(shown[-1]) for one in goal):
        cells = [cell for cell in Grid().cells if cell not in shown[-1].cells]
        boards = [shown[-1].after([Move(block, cell)]) for block in sorted(blocks_of(goal)) for cell in cells]
        shown.append(generator.choice([b for b in boards if sum(not r.holds(b) for r in goal) < unmet] or boards))
    return shown if len(shown) > 1 else lifting(goal, generator)


def taught(goals, show, generator, lies=()):
    repertoire = Repertoire()
    for number, goal in enumerate(goals):
        game, start = repertoire.interpret(read(show(goal, generator))), Layout.scattered(THINGS, Grid(), generator)
        end = start.after(imitate(start, game.candidates).moves)
        repertoire = repertoire.after(game.answered(end, yes=satisfied(goal, end) != (number in lies)))
    return repertoire


def test_the_moves_tell_apart_two_demonstrations_that_end_alike():
    end = Layout.of({"A": (1, 1), "B": (2, 2), "C": (4, 4)})
    for cells, kind in (([(3, 1), (2, 1)], "left of"), ([(1, 3), (1, 2)], "above")):
        shown = [*(end.after([Move("A", cell)]) for cell in cells), end]
        assert Repertoire().interpret(read(shown)).goal == (Relation("A", kind, "B"),)


def test_the_imitation_splits_the_two_leading_candidates():
    start = Layout.of({"A": (3, 0), "B": (2, 2), "C": (2, 4)})
    game = Repertoire().interpret(read([start, start.after([Move("A", (2, 0))]), start.after([Move("A", (1, 0))])]))
    generator = random.Random(0)
    for _ in range(10):
        own = Layout.scattered(start.blocks, Grid(), generator)
        end = own.after(imitate(own, game.candidates).moves)
        assert 0.2 < sum(one.belief for one in game.candidates if satisfied(one.goal, end)) < 0.8


def test_two_goals_are_learned_despite_wrong_answers():
    repertoire = taught([WELCOME, CLOSING] * 8, stepping, random.Random(1), lies={0, 5})
    assert {(one.goal, one.uses) for one in repertoire.goals} == {(WELCOME, 8), (CLOSING, 8)}


@pytest.mark.parametrize("seed", range(4))
def test_a_goal_is_learned_from_someone_who_lifts_things(seed):
    assert taught([WELCOME] * 10, lifting, random.Random(seed)).goals[0].goal == WELCOME


def test_a_long_goal_on_a_large_board_is_among_the_candidates():
    row = goal_of(Relation(first, "left of", second) for first, second in ("AB", "BC", "CD", "DE", "EF"))
    shown = stepping(row, random.Random(2), blocks=tuple("ABCDEF"), grid=Grid(8, 8))
    assert row in [one.goal for one in Repertoire().interpret(read(shown)).candidates]


def test_a_known_goal_is_recognised_early_and_a_move_away_from_all_goals_is_not():
    known = taught([WELCOME, CLOSING] * 4, stepping, random.Random(3))
    start = Layout.of({"badges": (0, 4), "book": (2, 2), "pen": (3, 1)})
    towards, away = (
        [start, *(start.after([Move("pen", c)]) for c in cells)] for cells in ([(2, 1), (1, 1)], [(4, 1), (4, 0)])
    )
    best = recognise(towards, known.goals, known.styles)[0]
    assert best.goal == WELCOME and best.belief > 0.8 and not satisfied(WELCOME, towards[-1])
    assert recognise(away, known.goals, known.styles)[0].belief < 0.1


def test_a_named_goal_outlasts_any_number_of_other_games_until_it_is_forgotten():
    generator = random.Random(4)
    repertoire = taught([WELCOME] * 3, stepping, generator).named(WELCOME, "welcome")
    for _ in range(MOST_GAMES + 5):
        repertoire = repertoire.after(repertoire.interpret(read(stepping(CLOSING, generator))))
    assert len(repertoire.games) == MOST_GAMES
    assert [(one.goal, one.name) for one in repertoire.goals] == [(CLOSING, ""), (WELCOME, "welcome")]
    assert [one.goal for one in repertoire.without(WELCOME).goals] == [CLOSING]


def test_a_demonstration_without_moves_or_without_end_is_refused():
    here, there = Layout.of({"A": (0, 0), "B": (2, 2)}), Layout.of({"A": (0, 1), "B": (2, 2)})
    with pytest.raises(InputError, match="nothing was moved"):
        read([here, here])
    with pytest.raises(InputError, match="at most 100 moves"):
        read([here, there] * 60)
