import random

import pytest

from knowledge.imitation.inference import read
from knowledge.imitation.manners import STYLES
from knowledge.imitation.planning import plan
from knowledge.imitation.repertoire import MOST_GAMES, Candidate, Game, Repertoire, imitate, recognise
from knowledge.imitation.scoring import ScoredRepertoire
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


def placing(goal, generator):
    """Each thing goes to its place on some finished board, whether or not that move alone makes anything true."""
    start = short_of(goal, generator)
    while not satisfied(goal, end := Layout.scattered(THINGS, Grid(), generator)) or {*end.cells} & {*start.cells}:
        pass
    moves = [Move(block, end[block]) for block in sorted(blocks_of(goal))]
    return [start.after(moves[:made]) for made in range(len(moves) + 1)]


def by_habit(goal, generator):
    moves = [Move("pen", (0, 4)), Move("book", (2, 2)), Move("badges", (4, 0))]
    while {move.to for move in moves} & {*(start := short_of(goal, generator)).cells}:
        pass
    return [start.after(moves[:made]) for made in range(4)]


def going_on(goal, generator):
    """Two more steps of anything, after the goal holds."""
    shown = stepping(goal, generator)
    for _ in range(2):
        steps = [Move(b, to) for b in THINGS for to in Grid().neighbours(shown[-1][b]) if to not in shown[-1].cells]
        shown.append(generator.choice([end for step in steps if satisfied(goal, end := shown[-1].after([step]))]))
    return shown


def thinking_again(goal, generator):
    start = short_of((*goal, Relation("pen", "left of", "badges")), generator)
    moves = plan(start, (Relation("pen", "left of", "badges"),)).moves[:2]
    moves += plan(start.after(moves), goal).moves
    return [start.after(moves[:made]) for made in range(len(moves) + 1)]


def taught(goals, show, generator, lies=(), repertoire=None):
    repertoire = repertoire or Repertoire()
    for number, goal in enumerate(goals):
        game, start = repertoire.interpret(show(goal, generator)), Layout.scattered(THINGS, Grid(), generator)
        end = start.after(imitate(start, game.candidates).moves)
        repertoire = repertoire.after(game.answered(end, yes=satisfied(goal, end) != (number in lies)))
    return repertoire


def test_the_moves_tell_apart_two_demonstrations_that_end_alike():
    end = Layout.of({"A": (1, 1), "B": (2, 2), "C": (4, 4)})
    for cells, kind in (([(3, 1), (2, 1)], "left of"), ([(1, 3), (1, 2)], "above")):
        shown = [*(end.after([Move("A", cell)]) for cell in cells), end]
        assert Repertoire().interpret(shown).goal == (Relation("A", kind, "B"),)


def test_the_imitation_splits_the_two_leading_candidates():
    start = Layout.of({"A": (3, 0), "B": (2, 2), "C": (2, 4)})
    game = Repertoire().interpret([start, start.after([Move("A", (2, 0))]), start.after([Move("A", (1, 0))])])
    generator = random.Random(0)
    for _ in range(10):
        own = Layout.scattered(start.blocks, Grid(), generator)
        end = own.after(imitate(own, game.candidates).moves)
        assert 0.2 < sum(one.belief for one in game.candidates if satisfied(one.goal, end)) < 0.8


def test_two_goals_are_learned_despite_wrong_answers():
    repertoire = taught([WELCOME, CLOSING] * 8, stepping, random.Random(1), lies={0, 5})
    assert {(one.goal, one.uses) for one in repertoire.goals} == {(WELCOME, 8), (CLOSING, 8)}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("show", [lifting, placing, by_habit, going_on, thinking_again])
def test_a_goal_is_learned_however_it_is_shown(show, seed):
    assert taught([WELCOME] * 12, show, random.Random(seed)).goals[0].goal == WELCOME


def test_two_goals_that_end_alike_are_told_apart_by_where_each_is_habitually_left():
    left, above = ((Relation("pen", kind, "book"),) for kind in ("left of", "above"))
    places = {left: [Move("pen", (0, 0)), Move("book", (2, 2))], above: [Move("pen", (1, 1)), Move("book", (3, 3))]}
    start = Layout.of({"badges": (4, 0), "book": (0, 1), "pen": (4, 4)})

    def show(goal, generator):
        while {move.to for move in places[goal]} & {*(board := short_of(goal, generator)).cells}:
            pass
        return [board.after(places[goal][:made]) for made in range(3)]

    repertoire = taught([left, above] * 12, show, random.Random(0))
    for goal in left, above:
        best = repertoire.interpret([start.after(places[goal][:made]) for made in range(3)]).candidates[0]
        assert best.goal == goal and best.belief > 0.9


def test_steps_that_were_not_seen_apart_count_for_the_goal_that_they_reach_most_directly():
    def hurriedly(goal, generator):
        shown = stepping(goal, generator)
        return [*shown[:-1:2], shown[-1]]

    styles = taught([WELCOME, CLOSING] * 8, hurriedly, random.Random(0)).styles
    assert STYLES[styles.index(max(styles))] == ("hurried", True)


def test_in_doubt_between_two_familiar_goals_it_meets_both():
    left, above = Relation("pen", "left of", "book"), Relation("pen", "above", "book")
    start = Layout.of({"badges": (0, 0), "book": (2, 2), "pen": (4, 4)})
    for familiar, met in (True, 2), (False, 1):
        rivals = [Candidate((one,), 0.1, (1.0,), 0.5, familiar) for one in (left, above)]
        assert sum(one.holds(start.after(imitate(start, rivals).moves)) for one in (left, above)) == met


def test_games_that_were_weighed_in_fewer_styles_keep_their_goal_and_name():
    old = Game((Candidate(CLOSING, 0.04, (0.1, 0.1, 1.0, 0.5), 1.0),), approved=True, name="closing")
    stored = Repertoire((old,) * 3, (0.05, 0.05, 0.8, 0.1))
    assert recognise(stepping(CLOSING, random.Random(0)), stored.goals, stored.styles)[0].belief > 0.5
    later = taught([WELCOME] * 12, placing, random.Random(0), repertoire=stored)
    assert [(one.goal, one.name) for one in later.goals][:2] == [(WELCOME, ""), (CLOSING, "closing")]


def test_the_papers_imitator_adds_a_relation_after_a_no_and_prunes_what_is_neither_used_nor_named():
    start = Layout.of({"badges": (4, 0), "book": (2, 2), "pen": (3, 4)})
    game = ScoredRepertoire().interpret([start, start.after([Move("pen", (1, 4))])])
    assert game.goal == (Relation("pen", "left of", "book"),)
    refused = ScoredRepertoire().after(
        game.answered(Layout.of({"badges": (4, 3), "book": (2, 2), "pen": (1, 4)}), yes=False)
    )
    assert [one.goal for one in refused.hypotheses] == [WELCOME]
    known = ScoredRepertoire().after(game.answered(start, yes=True))
    for before, kept in (known, False), (known.named(game.goal, "pens"), True):
        later = taught([CLOSING] * 30, stepping, random.Random(0), repertoire=before)
        assert (later.goals[0].goal, game.goal in [one.goal for one in later.goals]) == (CLOSING, kept)


def test_a_long_goal_on_a_large_board_is_among_the_candidates():
    row = goal_of(Relation(first, "left of", second) for first, second in ("AB", "BC", "CD", "DE", "EF"))
    shown = stepping(row, random.Random(2), blocks=tuple("ABCDEF"), grid=Grid(8, 8))
    assert row in [one.goal for one in Repertoire().interpret(shown).candidates]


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
        repertoire = repertoire.after(repertoire.interpret(stepping(CLOSING, generator)))
    assert len(repertoire.games) == MOST_GAMES
    assert [(one.goal, one.name) for one in repertoire.goals] == [(CLOSING, ""), (WELCOME, "welcome")]
    assert [one.goal for one in repertoire.without(WELCOME).goals] == [CLOSING]


def test_a_demonstration_without_moves_or_without_end_is_refused():
    here, there = Layout.of({"A": (0, 0), "B": (2, 2)}), Layout.of({"A": (0, 1), "B": (2, 2)})
    with pytest.raises(InputError, match="nothing was moved"):
        read([here, here])
    with pytest.raises(InputError, match="at most 100 moves"):
        read([here, there] * 60)
