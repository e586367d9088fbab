import random

import numpy as np
import pytest

from behaviours.imitation.commands import LEARNERS
from deploy.lab.studies import Study, imitation
from deploy.lab.studies.imitation.demonstrator import KINDS, Demonstrator, People
from deploy.lab.studies.imitation.games import LearningCurve, Syllabus, layouts
from deploy.lab.studies.imitation.world import world
from knowledge.imitation.world import Relation, goal_of


@pytest.mark.parametrize("model", LEARNERS)
def test_the_examination_infers_what_the_desk_would(model):
    course = Syllabus(1000, People(teacher="varied"), 15, 40)
    _, learner = course.run(LEARNERS[model]())
    alone = [world().goal_numbers[learner.interpret(layouts(shown)).goal] for shown in course.tests]
    assert np.mean(course.examination.inferred(learner) == alone) > 0.95


def test_category_distance_is_the_share_of_disagreement_among_boards_that_satisfy_either():
    left, above = Relation("A", "left of", "B"), Relation("A", "above", "B")
    one, both, opposite = (world().goal_numbers[goal_of(goal)] for goal in ([left], [left, above], [left.opposite()]))
    assert np.isclose(world().distance[one, both], 0.6) and world().distance[one, opposite] == 1
    assert np.isclose(world().category_distance([one], [one, opposite]), 0.25)


@pytest.mark.parametrize("kind", KINDS)
def test_every_teacher_ends_at_the_goal_and_only_the_papers_by_a_shortest_plan(kind):
    teacher, generator = Demonstrator(1000, People(teacher=kind, wasted_moves=0)), random.Random(0)
    courses = [world().to_go[goal, teacher.show(goal, generator)] for goal in teacher.goals * 3]
    assert all(course[0] > course[-1] == 0 for course in courses)
    assert all((np.diff(course) == -1).all() for course in courses) == (kind == "sliding")


def test_the_careless_demonstrator_wastes_a_fifth_of_its_moves():
    teacher, generator = Demonstrator(1000, People(teacher="sliding", wasted_moves=0.2)), random.Random(0)
    changes = np.concatenate([np.diff(world().to_go[g, teacher.show(g, generator)]) for g in teacher.goals * 40])
    assert 0.18 < np.mean(changes >= 0) < 0.22


def test_games_are_counted_to_a_level_that_both_learners_reach():
    ours, theirs = (LearningCurve(*[np.array(start + [end] * 20)] * 5) for start, end in [([0.6], 1), ([0.1] * 4, 0.7)])
    level = imitation.Lessons(ours, theirs, None, 0.0).level
    assert (level, ours.games_to(level), theirs.games_to(level)) == (pytest.approx(0.7), 2, 5)


def test_the_study_reports_on_the_teacher_that_is_set_and_draws_the_measures(tmp_path):
    study = Study(plots=tmp_path, quick=True, settings={"teacher": "tidying", "sets_out": "true", "wrong_answers": "0"})
    *figures, _ = imitation.figures(study)
    figures = {figure.name: figure for figure in figures}
    assert figures["success"].ours > max(0.7, figures["success"].beside["paper_model"])
    assert {"games_to_learn", "share_of_games", "category_distance", "read_and_plan_8x8"} <= figures.keys()
    assert len(list(tmp_path.glob("imitation_*.png"))) == 4
