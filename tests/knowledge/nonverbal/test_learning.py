from itertools import product

import numpy as np
import pytest

from knowledge.nonverbal.mind import (
    MOST_COUNTED,
    Episode,
    blank_mind,
    learn,
    signals,
    table_of,
    uncorrected,
    usual_mind,
)
from knowledge.nonverbal.offer import GIVE, TAKE, place_of
from knowledge.nonverbal.sampling import Ensemble, Sampling
from perception.percepts.people import CUES

SMILE, NOD, SHAKE, AWAY = ("smile",), ("nod",), ("head shake",), ("look away",)


def taught(mind, times, *episodes):
    for _, (glance, wanted) in product(range(times), episodes):
        mind = learn(mind, Episode((glance,), wanted))
    return mind


def test_a_blank_mind_believes_nothing_and_would_ask():
    mind = blank_mind()
    low, high = mind.thresholds(3, time_is_up=True)
    assert low < mind.belief([SMILE, NOD, ("smile", "nod")]) == 0.5 < high
    assert signals(mind, True, CUES) == ()


def test_the_belief_is_bayes_rule_on_the_learned_table():
    mind = taught(usual_mind(), 3, (SMILE, 1.0), (("smile", "fidget"), 0.0))
    table, glances = table_of(np.array(mind.counts)), [SMILE, ("fidget", "smile"), AWAY]
    likelihoods = table[:, [place_of(glance) for glance in glances]].prod(1)
    assert table.sum(1) == pytest.approx([1, 1])
    assert mind.belief(glances) == pytest.approx(likelihoods[0] / likelihoods.sum(), abs=1e-3)


def test_where_a_nod_means_no_both_reading_and_showing_flip():
    usual, head = usual_mind(), ["nod", "head shake"]
    assert usual.belief([NOD]) > usual.give_above
    assert (set(signals(usual, True, head)), set(signals(usual, False, head))) == ({"nod"}, {"head shake"})
    flipped = taught(usual, 25, (NOD, 0.0), (SHAKE, 1.0))
    assert flipped.belief([NOD]) < flipped.take_below < flipped.give_above < flipped.belief([SHAKE])
    assert (set(signals(flipped, True, head)), set(signals(flipped, False, head))) == ({"head shake"}, {"nod"})


def test_a_smile_can_come_to_mean_no_beside_one_cue_and_yes_beside_another():
    mind = taught(usual_mind(), 8, (SMILE, 1.0), (("smile", "fidget"), 0.0), (("fidget",), 1.0), (AWAY, 0.0))
    assert mind.belief([("smile", "fidget")]) < 0.3
    assert min(mind.belief([SMILE]), mind.belief([("fidget",)]), mind.belief([("smile", "nod")])) > 0.6


def test_an_action_that_is_let_pass_is_evidence_and_not_proof():
    assert 0.7 < uncorrected(0.7, gave=True) < 1
    assert uncorrected(0.3, gave=False) == pytest.approx(1 - uncorrected(0.7, gave=True))


def test_old_counts_fade():
    mind = learn(usual_mind(), Episode((SMILE,) * 5000, 1.0))
    assert np.sum(mind.counts) == pytest.approx(MOST_COUNTED)


@pytest.mark.parametrize("seed", range(5))
def test_every_signal_speaks_for_the_true_state(seed):
    rng, mind = np.random.default_rng(seed), blank_mind()
    for _ in range(30):
        mind = learn(mind, Episode(tuple((CUES[cue],) for cue in rng.integers(10, size=3)), float(rng.integers(2))))
    for wants in True, False:
        assert (run := signals(mind, wants, CUES))
        assert all((mind.belief([(cue,)]) > 0.5) == wants for cue in run)


def test_a_robot_with_no_true_signal_shows_none():
    assert signals(usual_mind(), False, ["smile", "nod", "fidget"]) == ()


def test_one_clear_signal_does_for_the_papers_observer_and_two_for_one_who_misses_some():
    mind = taught(usual_mind(), 100, (NOD, 0.92), (SHAKE, 0.08))
    assert signals(mind, True, ["nod"], certain=True) == ("nod",)
    assert signals(mind, True, ["nod"]) == ("nod", "nod")


@pytest.mark.parametrize("update", ["tables", "beliefs"])
def test_the_papers_method_learns_a_smile_from_a_frown(update):
    ensemble, smile, frown = Ensemble(Sampling(update=update), np.random.default_rng(0)), np.array([0]), np.array([1])
    for _ in range(10):
        ensemble.correct(smile, GIVE)
        ensemble.correct(frown, TAKE)
    assert ensemble.choices(np.array([[0, 0], [1, 1]]))[:, 0].tolist() == [GIVE, TAKE]
