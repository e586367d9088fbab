import json
import random

import numpy as np

from deploy.lab.studies.imitation.demonstrator import Demonstrator, Manner, world
from deploy.lab.studies.imitation.games import LearningCurve, OurImitator, Syllabus
from knowledge.imitation.inference import read
from knowledge.imitation.world import Relation, goal_of


def test_the_examination_infers_what_the_desk_would():
    course, learner = Syllabus(1000, Manner(0.1, 0.2), 15), OurImitator()
    course.run(learner)
    alone = [learner.repertoire.interpret(read([world().boards[n] for n in shown])).goal for shown in course.tests]
    assert (
        np.mean([world().goals[n] == goal for n, goal in zip(learner.examiner(course.tests)(), alone, strict=True)])
        > 0.98
    )


def test_category_distance_is_the_share_of_disagreement_among_boards_that_satisfy_either():
    left, above = Relation("A", "left of", "B"), Relation("A", "above", "B")
    one, both, opposite = (world().goal_numbers[goal_of(goal)] for goal in ([left], [left, above], [left.opposite()]))
    assert np.isclose(world().distance[one, both], 0.6) and world().distance[one, opposite] == 1
    assert np.isclose(world().category_distance([one], [one, opposite]), 0.25)


def test_the_careless_demonstrator_wastes_a_fifth_of_its_moves():
    teacher, generator = Demonstrator(1000, Manner(waste=0.2)), random.Random(0)
    changes = np.concatenate([np.diff(world().to_go[g, teacher.show(g, generator)]) for g in teacher.goals * 40])
    assert 0.18 < np.mean(changes >= 0) < 0.22


def test_games_to_learn_counts_to_the_last_lapse_and_is_capped():
    def games(*success):
        return LearningCurve(*[np.array(success)] * 4).games_to_learn

    assert (games(0.5, 0.95, 0.9, 0.95, 1), games(0.95, 0.95, 0.5), games(1, 1)) == (4, 3, 1)


def test_the_command_reports_the_figures_and_draws_the_measures(usher, tmp_path):
    done = usher("study", "imitation", "--quick", "--json", "--plot", tmp_path)
    figures = {line["name"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert figures["success"]["ours"] > max(0.9, figures["success"]["paper_model"])
    assert {"games_to_learn", "success_noisy", "category_distance", "read_and_plan_8x8"} <= figures.keys()
    assert len(list(tmp_path.glob("imitation_*.png"))) == 4
