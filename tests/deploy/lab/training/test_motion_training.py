import json

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter1d
from typer.testing import CliRunner

from deploy.cli.commands.train import models
from deploy.lab.studies import Study
from deploy.lab.studies.motion import partners, torsos, trials
from deploy.lab.training.motion import networks, pipeline, recordings
from deploy.lab.training.motion.coupling import People, generated
from knowledge.motion import model
from knowledge.motion.angles import REST, skeletons_of
from knowledge.motion.improvising import CONTEXT, Improviser
from knowledge.motion.model import windows
from knowledge.motion.strategies import minimising_free_energy
from perception.errors import InputError
from perception.sources.mocap.skeleton_csv import COORDINATES

CLOSE = People(coupling=1)


def write(path, people, flat=False):
    rows = [",".join(("t", "person", *COORDINATES))]
    for person, angles in enumerate(people):
        joints = (skeletons_of(REST + angles) + np.array([0, person, 1.0]))[..., [1, 2, 0]].round(3).astype(str)
        joints[..., 2] = "" if flat else joints[..., 2]
        rows += [",".join((str(n / 8), str(person), *frame.ravel())) for n, frame in enumerate(joints)]
    path.write_text("\n".join(rows))
    return path


def train(*args):
    result = CliRunner().invoke(models, ["motion", *map(str, args), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("coupled", [True, False])
def test_training_finds_a_coupling_in_2d_files_only_where_there_is_one(tmp_path, monkeypatch, coupled):
    monkeypatch.setattr(pipeline, "ASSUMED_S", 300)
    monkeypatch.setattr(pipeline, "MATCHED_S", 60)
    for pair in generated(360, People(coupling=coupled), np.random.default_rng(5)):
        write(tmp_path / f"{pair.name}.csv", pair.angles, flat=True)
    told = train(tmp_path, "-o", tmp_path / "own.safetensors")
    assert told["coupling_assumed"] is not coupled
    assert told["accuracy"] > 0.63 if coupled else abs(told["accuracy"] - 0.5) < 0.07
    assert len(model.load(tmp_path / "own.safetensors").roadmap.postures) == told["postures"]


def test_the_study_sets_each_method_beside_the_real_partner():
    pairs = generated(360, CLOSE, np.random.default_rng(6))
    results = trials.run(pairs[:8], pairs[8:], 1, model.load(), Study(quick=True))
    figures = {figure.name: figure.beside for figure in trials.figures("", results)}
    assert figures["discriminator_accuracy"]["retrained_low"] > 0.55
    assert figures["coordination"]["real_partner_low"] > figures["coordination"]["replayed_high"]


def test_the_study_picks_true_partners_of_pairs_left_out_only_where_they_are_coupled(tmp_path):
    """Here partners sway apart at unrelated speeds, which the correlation of speeds all but misses."""
    rng = np.random.default_rng(0)
    for pair, share in ((1, 0.4), (2, 0.4), (3, 0.4), (4, 0.0)):
        table = gaussian_filter1d(rng.normal(0, 0.1, (4500, 7)), 3, axis=0)
        table[:, 5] -= share * table[:, 2]
        table[100:110, 1:4] = table[3000:3010, 1:] = np.nan
        np.savetxt(tmp_path / f"dyad{pair}_round1.csv", table, "%.4f", ",", header="t")
    conversations = list(torsos.read(tmp_path))
    known, scored = (torsos.trials_of(conversations[parity::2], rng) for parity in (0, 1))
    assert len(scored.pairs) == 2 * (19 - 2)
    coupled, uncoupled = scored.picked(partners.learn_synchrony(known)(scored))
    assert coupled > 0.9 > scored.picked(partners.correlation(scored))[0]
    assert 0.2 < uncoupled < 0.8
    assert scored.picked(np.zeros(scored.partners.shape)).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("kind", [networks.Products, networks.Papers])
def test_numpy_gives_the_verdicts_that_torch_does(kind):
    torch.manual_seed(0)
    seen = networks.seen(generated(30, CLOSE, np.random.default_rng(0))[0], kind.trained).astype(np.float32)
    network = kind(torch.tensor(seen[0])).eval()
    own, other = (windows(frames)[::20].copy() for frames in seen)
    discriminator = kind.trained({name: tensor.numpy() for name, tensor in network.state_dict().items()})
    expected = network(torch.tensor(own), torch.tensor(other)).detach().numpy()
    assert discriminator.log_odds(own, other) == pytest.approx(expected, abs=2e-6)


def test_a_model_with_the_papers_cnn_can_be_saved_and_run(tmp_path):
    pairs = generated(90, CLOSE, np.random.default_rng(0))
    discriminator = networks.train_discriminator(pairs, 0, networks.Papers, effort=0.01)
    pipeline.assemble({}, discriminator, pairs[:1], pipeline.people(pairs), 0).save(tmp_path / "paper")
    improviser = Improviser(model.load(tmp_path / "paper"), np.random.default_rng(0))
    improviser.observe(pairs[0].angles[0, :CONTEXT], 4)
    assert np.isfinite(improviser.choose(minimising_free_energy).energies).sum() == 256


def test_recordings_that_cannot_teach_are_refused_with_the_cause(tmp_path):
    angles = generated(30, CLOSE, np.random.default_rng(0))[0].angles
    (tmp_path / "empty").mkdir()
    for path, cause in (
        (write(tmp_path / "short.csv", angles), "together for 30 s"),
        (write(tmp_path / "alone.csv", angles[:1]), "together for 0 s"),
        (write(tmp_path / "crowd.csv", [*angles, angles[0]]), "3 people"),
        (tmp_path / "empty", "holds no videos"),
        (tmp_path / "missing", "no such file"),
    ):
        with pytest.raises(InputError, match=cause):
            train(path, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_recording_given_twice_counts_once(tmp_path):
    path = write(tmp_path / "pair.csv", generated(30, CLOSE, np.random.default_rng(0))[0].angles)
    assert len(recordings.gather([tmp_path, path], 0).pairs) == 1


def test_two_people_are_found_in_a_video(data, monkeypatch):
    monkeypatch.setattr(recordings, "SHORTEST_S", 1)
    pairs, _ = recordings.read(sorted((data / "video" / "ut").glob("*_0.avi"))[0], model.load().lifter)
    assert len(pairs) == 1
    assert pairs[0].angles[:, :, 4:].std() > 0.05
