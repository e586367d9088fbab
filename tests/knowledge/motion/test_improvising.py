import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from deploy.lab.training.motion import pipeline
from deploy.lab.training.motion.coupling import People, coordination, generated, speed
from knowledge.motion import model
from knowledge.motion.beats import APART_S, Sentence
from knowledge.motion.improvising import Improviser
from knowledge.motion.strategies import (
    Perlin,
    Replay,
    keeping_in_step,
    minimising_free_energy,
    opposite,
    random_roadmap,
)
from perception.errors import InputError


@pytest.fixture(scope="module")
def shipped():
    return model.load()


@pytest.fixture(scope="module")
def partners():
    return [pair.angles[0] for pair in generated(450, People(), np.random.default_rng(77))]


def followed(motion, partners, strategy):
    rng = np.random.default_rng(0)
    return np.mean([coordination(opposite(motion, one, strategy, rng), one) for one in partners])


def test_the_built_in_model_follows_a_partner_as_loosely_as_people_do_and_the_controls_not_at_all(shipped, partners):
    assert 0.02 < followed(shipped, partners, keeping_in_step) < 0.2
    assert abs(followed(shipped, partners, random_roadmap)) < 0.12
    assert abs(followed(shipped, partners, Perlin(shipped.spread, np.random.default_rng(0)))) < 0.12


def test_generated_partners_are_as_weakly_coupled_as_real_ones():
    pairs = generated(6000, People(), np.random.default_rng(1))
    found = [np.corrcoef([np.log(speed(one) + 0.02) for one in pair.angles])[0, 1] for pair in pairs]
    assert np.mean(found) == pytest.approx(0.10, abs=0.04)


def test_the_papers_rule_plays_the_candidate_whose_predicted_state_has_least_entropy(shipped):
    choice = Improviser(shipped, np.random.default_rng(0)).choose(minimising_free_energy)
    assert choice.energies[0] == choice.energies.min() >= 0
    assert choice.energies.max() <= np.log(len(shipped.dynamics.chances))


def test_a_replay_is_the_same_for_everyone_and_is_what_the_agent_did_opposite_the_earlier_partner(shipped, partners):
    replay = Replay(shipped, keeping_in_step, partners[0])
    live = opposite(shipped, partners[0], keeping_in_step, np.random.default_rng(0))
    for seed in (1, 2):
        assert (opposite(shipped, partners[seed], replay, np.random.default_rng(seed)) == live).all()


def test_beats_fall_on_names_and_numbers_and_follow_a_slower_voice():
    text = "You will be met by Ana, who is up in 214 for the whole afternoon."
    sentence = Sentence(text, 10.0, pace=10.0)
    assert 10.0 + text.index("Ana") / 10 in sentence.beats()
    assert 10.0 + (text.index("214") + 4) / 10 in sentence.beats()
    assert np.diff(sentence.beats()).min() >= APART_S
    assert 7 < sentence.pace_after(21.0) < 10 == sentence.pace_after(10.0) == sentence.pace_after(500.0)
    assert not any(Sentence(short, 0.0).gestures(np.arange(30) / 8).any() for short in ("", "…", "Yes.", "Danke!"))


def test_a_choice_knows_nothing_of_the_partners_future(shipped, partners):
    spliced = np.concatenate([partners[0][:100], partners[1][100:]])
    one, other = (opposite(shipped, p, keeping_in_step, np.random.default_rng(0)) for p in (partners[0], spliced))
    assert (one[:100] == other[:100]).all()
    assert (one[100:] != other[100:]).any()


def test_the_robot_does_not_freeze_before_someone_who_keeps_still(shipped):
    moved = opposite(shipped, np.zeros((480, 12)), keeping_in_step, np.random.default_rng(0))
    assert all(np.ptp(stretch, axis=0).max() > 0.05 for stretch in np.split(moved, 4))


def test_walks_on_a_roadmap_are_no_jerkier_than_the_people(partners):
    roadmap = pipeline.build(partners)
    walks = roadmap.postures[roadmap.walks(roadmap.rest, 20, 500, np.random.default_rng(0))]
    ours, theirs = (np.linalg.norm(np.diff(one, 2, axis=0), axis=-1) for one in (walks, np.stack(partners, 1)))
    assert len(roadmap.postures) < 0.9 * sum(map(len, partners))
    assert np.percentile(ours, 99) < np.percentile(theirs, 99)
    assert 0.5 < walks.std() / np.std(partners) < 2


def test_people_who_never_move_are_refused():
    with pytest.raises(InputError, match="hardly move"):
        pipeline.build([np.zeros((200, 12))] * 4)


def test_perlin_noise_is_smooth_and_as_wide_as_asked():
    noise = Perlin(np.array([0.1, 0.3]), np.random.default_rng(0)).at(np.arange(5000) / 8)
    assert noise.std(0) == pytest.approx([0.1, 0.3], rel=0.15)
    assert np.diff(noise, axis=0).std() < 0.5 * noise.std()


def test_a_newer_or_foreign_model_is_refused(tmp_path):
    newer, foreign = tmp_path / "newer.safetensors", tmp_path / "foreign.safetensors"
    save_file(load_file(model.SHIPPED), newer, {"usher motion": json.dumps({"format": model.FORMAT + 1})})
    foreign.write_bytes(model.SHIPPED.read_bytes()[:999])
    for path, cause in ((newer, "newer Usher"), (foreign, "not a motion model"), (tmp_path / "none", "no such")):
        with pytest.raises(InputError, match=cause):
            model.load(path)
