from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from pydantic import TypeAdapter

from knowledge.nonverbal.mind import MOST_COUNTED, Episode, Mind, new_mind, uncorrected
from knowledge.nonverbal.offer import GLANCES, place_of
from knowledge.nonverbal.sampling import Sampling, new_ensemble, shortest_path
from knowledge.storage.formats import upgraded
from perception.percepts.people import CUES

SMILE, NOD, SHAKE, AWAY = ("smile",), ("nod",), ("head shake",), ("look away",)


def taught(mind, times, *episodes):
    for _, (glance, wanted) in product(range(times), episodes):
        mind = mind.after(Episode((glance,), wanted))
    return mind


def test_a_blank_mind_believes_nothing_and_would_ask():
    mind = new_mind("uniform")
    low, high = mind.thresholds([SMILE], time_is_up=True)
    assert low < mind.belief([SMILE, NOD, ("smile", "nod")]) == 0.5 < high
    assert mind.signals(True, CUES) == ()


def test_the_belief_is_bayes_rule_on_the_learned_table():
    mind = taught(new_mind(), 3, (SMILE, 1.0), (("smile", "fidget"), 0.0))
    table, glances = mind.table, [SMILE, ("fidget", "smile"), AWAY]
    likelihoods = table[:, [place_of(glance) for glance in glances]].prod(1)
    assert table.sum(1) == pytest.approx([1, 1])
    assert mind.belief(glances) == pytest.approx(likelihoods[0] / likelihoods.sum(), abs=1e-3)


def test_where_a_nod_means_no_both_reading_and_showing_flip():
    usual, head = new_mind(), ["nod", "head shake"]
    assert usual.belief([NOD]) > usual.give_above
    assert (set(usual.signals(True, head)), set(usual.signals(False, head))) == ({"nod"}, {"head shake"})
    flipped = taught(usual, 25, (NOD, 0.0), (SHAKE, 1.0))
    assert flipped.belief([NOD]) < flipped.take_below < flipped.give_above < flipped.belief([SHAKE])
    assert (set(flipped.signals(True, head)), set(flipped.signals(False, head))) == ({"head shake"}, {"nod"})


def test_a_smile_can_come_to_mean_no_beside_one_cue_and_yes_beside_another():
    mind = taught(new_mind(), 20, *[(SMILE, 1.0)] * 6, (("smile", "fidget"), 0.0), (("fidget",), 0.3), (AWAY, 0.0))
    assert mind.belief([("smile", "fidget")]) < 0.3
    assert min(mind.belief([SMILE]), mind.belief([("smile", "nod")])) > 0.6


def minds():
    """New ones, ones taught at random, and ones stored with any weights at all."""
    yield from (new_mind(), new_mind("uniform"))
    for rng in map(np.random.default_rng, range(6)):
        mind, meanings = new_mind(), rng.beta(0.3, 0.3, len(GLANCES))
        for place in rng.integers(len(GLANCES), size=40):
            mind = mind.after(Episode((GLANCES[place],) * rng.integers(1, 9), float(rng.random() < meanings[place])))
        yield from (mind, replace(mind, weights=tuple(rng.normal(0, 2, len(GLANCES)))))


def test_more_evidence_one_way_never_moves_the_belief_the_other_way():
    for mind, before in product(minds(), [[], [AWAY, ("smile", "nod")]]):
        for cue, other in permutations(CUES, 2):
            way, alone = np.sign(mind.belief([(cue,)]) - 0.5), mind.belief([*before, (other,)])
            for more in [(other, cue)], [(other,), (cue,)]:
                assert way * (mind.belief([*before, *more]) - alone) >= -1e-12


def test_being_told_what_a_cue_meant_never_moves_its_meaning_the_other_way():
    for mind, cue, wanted in product(list(minds())[::2], CUES[::3], (0.0, 1.0)):
        change = mind.after(Episode(((cue,),), wanted)).belief([(cue,)]) - mind.belief([(cue,)])
        assert change * (wanted - 0.5) >= -1e-4


def test_two_corrections_overturn_what_a_cue_usually_means():
    assert new_mind().belief([NOD]) > 0.65 > 0.5 > taught(new_mind(), 2, (NOD, 0.0), (SMILE, 1.0)).belief([NOD])


def test_where_most_want_the_thing_a_cue_that_all_show_alike_means_nothing():
    mind = taught(new_mind(), 25, *[(SMILE, 1.0), (NOD, 1.0)] * 4, (SMILE, 0.0), (SHAKE, 0.0))
    assert mind.belief([SMILE]) == pytest.approx(0.5, abs=0.12)


def test_an_action_that_is_let_pass_is_evidence_and_not_proof():
    assert 0.7 < uncorrected(0.7, gave=True) < 1
    assert uncorrected(0.3, gave=False) == pytest.approx(1 - uncorrected(0.7, gave=True))


def test_old_counts_fade():
    mind = new_mind().after(Episode((SMILE,) * 5000, 1.0))
    assert np.sum(mind.counts) == pytest.approx(MOST_COUNTED)


@pytest.mark.parametrize("seed", range(5))
def test_every_signal_speaks_for_the_true_state(seed):
    rng, mind = np.random.default_rng(seed), new_mind("uniform")
    for _ in range(30):
        mind = mind.after(Episode(tuple((CUES[cue],) for cue in rng.integers(10, size=3)), float(rng.integers(2))))
    for wants in True, False:
        assert (run := mind.signals(wants, CUES))
        assert all((mind.belief([(cue,)]) > 0.5) == wants for cue in run)


def test_a_robot_with_no_true_signal_shows_none():
    assert new_mind().signals(False, ["smile", "nod", "fidget"]) == ()


def test_one_clear_signal_does_for_the_papers_observer_and_two_for_one_who_misses_some():
    mind = taught(new_mind(), 100, (NOD, 0.92), (SHAKE, 0.08))
    assert shortest_path(mind.weights, mind.give_above, True, ["nod"]) == ("nod",)
    assert mind.signals(True, ["nod"]) == ("nod", "nod")


@pytest.mark.parametrize("update", ["tables", "beliefs"])
def test_the_papers_method_learns_a_smile_from_a_frown(update):
    ensemble = taught(new_ensemble("uniform", Sampling(update=update, rate=10)), 15, (SMILE, 1.0), (("frown",), 0.0))
    for glances, side in ([SMILE] * 2, 1), ([("frown",)] * 2, 0):
        assert (ensemble.belief(glances) - ensemble.thresholds(glances)[side]) * (side - 0.5) > 0


def test_a_stored_mind_opens_with_its_counts_and_goes_on_learning():
    counts = [[0.0] * len(GLANCES) for _ in range(2)]
    counts[1][place_of(NOD)], counts[0][place_of(SHAKE)] = 30.0, 30.0
    stored = {"counts": counts, "weights": [0.0] * len(GLANCES), "take_below": 0.2, "give_above": 0.8}
    board = upgraded("board", {"meaning of cues": stored | {"sure_enough": 0.6, "episodes": 9, "curious": True}}, 1)
    assert "curious" not in board["meaning of cues"]
    mind = TypeAdapter(Mind).validate_python(board["meaning of cues"]).after(Episode((SMILE,), 1.0))
    assert mind.episodes == 10 and mind.belief([NOD]) < 0.1
