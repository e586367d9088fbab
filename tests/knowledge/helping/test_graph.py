import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.helping.graph import THRESHOLD, ActionGraph, ActionStep, Performed, Timing, prediction_error

REACH, GRASP = ActionStep("reach for", ("ball",)), ActionStep("grasp", ("ball",))
OPEN, PUT = ActionStep("open", ("closed box",)), ActionStep("put", ("ball", "opened box"))
EVERYTHING = {"ball", "closed box", "opened box"}


def learn(*actions, gap_s=0.5):
    graph = ActionGraph()
    for action in actions:
        graph = graph.with_action([Performed(s, i * (1 + gap_s), i * (1 + gap_s) + 1) for i, s in enumerate(action)])
    return graph


FIGURE_2 = learn((REACH, GRASP, PUT), (REACH, GRASP, OPEN, PUT), (REACH, GRASP, PUT))


def test_the_counts_are_those_of_figure_2():
    assert [FIGURE_2.nodes[step.key].count for step in (REACH, GRASP, OPEN, PUT)] == [3, 3, 1, 3]
    following = [FIGURE_2.nodes[step.key].following for step in (REACH, GRASP, OPEN, PUT)]
    assert following == [{GRASP.key: 3}, {PUT.key: 2, OPEN.key: 1}, {PUT.key: 1}, {}]


def test_the_likeliest_step_whose_conditions_are_present_is_predicted():
    assert (FIGURE_2.predict(GRASP, EVERYTHING).step, FIGURE_2.predict(GRASP, EVERYTHING).probability) == (PUT, 2 / 3)
    closed = FIGURE_2.predict(GRASP, {"ball", "closed box"})
    assert (closed.step, closed.probability, closed.share) == (OPEN, 1 / 3, 1)
    assert FIGURE_2.predict(GRASP, {"ball"}) is None


def test_a_tie_is_broken_at_random():
    graph = learn((GRASP, PUT), (GRASP, OPEN))
    assert {graph.predict(GRASP, EVERYTHING, random.Random(seed)).step for seed in range(20)} == {PUT, OPEN}


@pytest.mark.parametrize(("gap_s", "linked"), [(4.9, True), (5.1, False)])
def test_primitives_more_than_five_seconds_apart_are_not_linked(gap_s, linked):
    assert bool(learn((REACH, GRASP), gap_s=gap_s).nodes[REACH.key].following) is linked


@given(st.lists(st.floats(0.1, 9), min_size=1, max_size=9))
def test_the_usual_delay_is_the_mean(durations):
    graph = ActionGraph()
    for seconds in durations:
        graph = graph.with_step(REACH, seconds, None)
    assert graph.nodes[REACH.key].usual_s == pytest.approx(sum(durations) / len(durations))


@given(st.floats(0.01, 1), st.floats(0, 9))
def test_help_starts_ln_2_5_seconds_after_the_usual_delay(probability, usual_s):
    assert prediction_error(probability, usual_s, usual_s) == 0
    assert prediction_error(probability, usual_s, usual_s + math.log(2.5)) == pytest.approx(THRESHOLD * probability)


@pytest.mark.parametrize("scale", [0.3, 1.0])
def test_patience_follows_the_people_watched_and_runs_out_on_few(scale):
    rng, prior = random.Random(0), Timing(0.5, 2.5)
    timing = prior
    for _ in range(300):
        timing = timing.with_another(scale * rng.lognormvariate(0, 0.4), prior, 0.5, 6)
    assert 2.3 * scale < timing.patience_s < 3.6 * scale
    assert prediction_error(1, timing.usual_s, timing.patience_s, timing.pace) == pytest.approx(THRESHOLD)
