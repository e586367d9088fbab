import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from deploy.lab.studies.motion import trials
from deploy.lab.training.motion import pipeline
from deploy.lab.training.motion.recordings import generated
from knowledge.motion import model
from knowledge.motion.improvising import Perlin
from perception.errors import InputError


@pytest.fixture(scope="module")
def shipped():
    return model.load()


@pytest.fixture(scope="module")
def partners():
    return [pair.angles[0] for pair in generated(300, True, np.random.default_rng(77))]


def coordination(shipped, partners, method):
    rng = np.random.default_rng(0)
    curves = [trials.correlations(trials.opposite(shipped, one, method, rng), one) for one in partners]
    return np.mean(curves, axis=0)[trials.NEAR].mean()


def test_free_energy_joins_in_with_a_partner_and_the_controls_do_not(shipped, partners):
    assert coordination(shipped, partners, "free energy") > 0.2
    assert abs(coordination(shipped, partners, "random roadmap")) < 0.12
    assert abs(coordination(shipped, partners, "Perlin noise")) < 0.12


def test_a_choice_knows_nothing_of_the_partners_future(shipped, partners):
    spliced = np.concatenate([partners[0][:100], partners[1][100:]])
    one, other = (trials.opposite(shipped, p, "free energy", np.random.default_rng(0)) for p in (partners[0], spliced))
    assert (one[:100] == other[:100]).all()
    assert (one[100:] != other[100:]).any()


def test_the_robot_does_not_freeze_before_someone_who_keeps_still(shipped):
    moved = trials.opposite(shipped, np.zeros((480, 12)), "free energy", np.random.default_rng(0))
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
