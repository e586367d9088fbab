import json

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from deploy.cli.commands.train import models
from deploy.lab.studies import Study
from deploy.lab.studies.motion import trials
from deploy.lab.training.motion import networks, pipeline, recordings
from deploy.lab.training.motion.recordings import generated
from knowledge.motion import model
from knowledge.motion.angles import REST, skeletons_of
from knowledge.motion.improvising import CONTEXT, Improviser
from knowledge.motion.model import Discriminator, windows
from perception.errors import InputError
from perception.sources.mocap.skeleton_csv import COORDINATES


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
def test_training_finds_a_coupling_in_2d_files_only_where_there_is_one(tmp_path, coupled):
    for pair in generated(360, coupled, np.random.default_rng(5)):
        write(tmp_path / f"{pair.name}.csv", pair.angles, flat=True)
    told = train(tmp_path, "-o", tmp_path / "own.safetensors")
    assert told["coupling_assumed"] is not coupled
    assert told["accuracy"] > 0.63 if coupled else abs(told["accuracy"] - 0.5) < 0.07
    assert len(model.load(tmp_path / "own.safetensors").roadmap.postures) == told["postures"]


def test_the_study_sees_free_energy_follow_a_coupled_partner():
    pairs = generated(480, True, np.random.default_rng(6))
    results = trials.run(pairs[:10], pairs[10:], 1, model.load(), Study(quick=True))
    figures = {figure.name: figure for figure in trials.figures("", results)}
    assert figures["discriminator_accuracy"].beside["low"] > 0.6
    assert figures["coordination"].beside["low"] > figures["coordination"].beside["perlin_noise"]
    assert 0.5 < figures["range_ratio"].ours < 2


@pytest.mark.parametrize("paper", [False, True])
def test_numpy_gives_the_verdicts_that_torch_does(paper):
    torch.manual_seed(0)
    seen = networks.seen(generated(30, True, np.random.default_rng(0))[0], paper).astype(np.float32)
    network = (networks.Papers if paper else networks.Products)(torch.tensor(seen[0])).eval()
    own, other = (windows(frames)[::20].copy() for frames in seen)
    discriminator = Discriminator({name: tensor.numpy() for name, tensor in network.state_dict().items()})
    expected = network(torch.tensor(own), torch.tensor(other)).detach().numpy()
    assert discriminator.log_odds(own, other) == pytest.approx(expected, abs=2e-6)


def test_a_model_with_the_papers_cnn_can_be_saved_and_run(tmp_path):
    pairs = generated(90, True, np.random.default_rng(0))
    discriminator = networks.train_discriminator(pairs, 0, paper=True, effort=0.01)
    pipeline.assemble({}, discriminator, pairs[:1], pipeline.people(pairs), 0).save(tmp_path / "paper")
    improviser = Improviser(model.load(tmp_path / "paper"), np.random.default_rng(0))
    improviser.observe(pairs[0].angles[0, :CONTEXT], 4)
    assert np.isfinite(improviser.choose("entropy alone").energies).sum() == 256


def test_recordings_that_cannot_teach_are_refused_with_the_cause(tmp_path):
    angles = generated(30, True, np.random.default_rng(0))[0].angles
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
    path = write(tmp_path / "pair.csv", generated(30, True, np.random.default_rng(0))[0].angles)
    assert len(recordings.gather([tmp_path, path], 0).pairs) == 1


def test_two_people_are_found_in_a_video(data, monkeypatch):
    monkeypatch.setattr(recordings, "SHORTEST_S", 1)
    pairs, _ = recordings.read(sorted((data / "video" / "ut").glob("*_0.avi"))[0], model.load().lifter)
    assert len(pairs) == 1
    assert pairs[0].angles[:, :, 4:].std() > 0.05
