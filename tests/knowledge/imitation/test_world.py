from knowledge.imitation.world import Layout, Move, Surface, first_slide
from perception.percepts.objects import Thing

SURFACE = Surface(5, 5, 0.06, 0.22)


def test_left_and_above_are_as_the_person_opposite_the_robot_sees_them():
    on_the_robots_right, near_the_robot = (0.37, -0.12, 0.8), (0.25, 0.0, 0.8)
    assert (SURFACE.cell(on_the_robots_right), SURFACE.cell(near_the_robot)) == ((0, 2), (2, 0))
    assert SURFACE.cell((0.6, 0.0, 0.8)) is None


def test_a_thing_on_a_line_keeps_its_cell():
    assert {SURFACE.cell((0.37, y, 0.8), (2, 2)) for y in (0.025, 0.035)} == {(2, 2)}
    assert SURFACE.cell((0.37, 0.045, 0.8), (2, 2)) == (3, 2)


def test_things_that_share_a_name_are_walls():
    places = [("pen", (0, 0)), ("book", (1, 1)), ("badge", (2, 2)), ("badge", (3, 2))]
    layout = SURFACE.layout([Thing(n, name, SURFACE.middle(cell, 0.8)) for n, (name, cell) in enumerate(places)])
    assert (layout.blocks, layout.grid.walls) == (("book", "pen"), ((2, 2), (3, 2)))


def test_a_slide_runs_to_the_first_turn():
    moves = [Move("A", (1, 0)), Move("A", (2, 0)), Move("A", (2, 1))]
    assert first_slide(Layout.of({"A": (0, 0), "B": (4, 4)}), moves) == ("A", "right", 2, (2, 0))
