import json

import numpy as np
import pytest
import torch

from deploy.lab.training.gestures import sources
from deploy.lab.training.gestures.clips import ANYTHING, KICK, NONE, PUNCH, Pool
from deploy.lab.training.gestures.filming import films
from deploy.lab.training.gestures.generation import generate
from deploy.lab.training.gestures.model import GestureLstm, lesson, loss, orthogonalised
from deploy.lab.training.gestures.pipeline import Lessons
from deploy.robots.sim.acts import ACTS, REST
from knowledge.gestures import ontology
from perception.errors import InputError
from perception.gestures import network
from perception.gestures.features import Features
from perception.gestures.skeleton import HANDS
from perception.sources.mocap.bvh import about
from tests.performances import as_csv, perform, reports


def test_numpy_one_step_at_a_time_equals_torch_on_the_whole_window():
    batch, shipped = Lessons([], 100, np.random.default_rng(0)).draw(16), network.load()
    model = GestureLstm(shipped.labels).eval()
    model.start_from(shipped)
    with torch.no_grad():
        whole = model(lesson(batch)[0])[0].exp().numpy()
    features, state = Features(), shipped.at_rest(16)
    steps = [
        shipped.step(features(batch.rows[:, :, [step]], batch.openness[:, [step]], batch.flat)[0], state)
        for step in range(len(whole))
    ]
    assert np.exp(steps) == pytest.approx(whole, abs=1e-3)


def test_features_do_not_depend_on_place_heading_or_size():
    random = np.random.default_rng(0)
    batch = Pool(list(generate(25, random)), {"generated": 1}).draw(25, random)
    turned = np.tensordot(about(2, np.array(2.0)), batch.rows, 1)
    moved = 0.6 * turned + np.array([3, -2, 1])[:, None, None, None]
    moved[:, HANDS] = turned[:, HANDS] * np.array([0.6, 0.6, 1, 1])[:, None, None]
    assert np.isfinite(batch.hands).all() and np.isfinite(batch.neighbour).any()
    here, there = (Features()(rows, batch.openness, batch.flat) for rows in (batch.rows, moved))
    assert np.abs(here - there).max() < 0.01


def test_no_kick_is_taught_where_no_leg_is_seen():
    batch = Lessons([], 1200, np.random.default_rng(1)).draw(400)
    legless = np.isnan(batch.joints[0, [5, 6, 11, 12]]).all(axis=0)
    assert (batch.answers[~legless] == KICK).any()
    assert legless.any()
    assert not (batch.answers[legless] == KICK).any()


def test_the_loss_is_indifferent_between_acceptable_answers():
    said = torch.tensor([[0.5, 0, 0, 0, 0, 0.5, 0, 0]]).log()
    losses = [loss(said, torch.tensor([answers])).item() for answers in (NONE | PUNCH, ANYTHING, PUNCH)]
    assert losses == pytest.approx([0, 0, np.log(2)], abs=1e-6)


def test_a_film_shows_the_mannequin_where_it_was():
    (film,) = films(1, seed=0)
    directions = [joints[..., 1:] / joints[..., :1] for joints in (film.clip.joints, film.truth)]
    assert np.nanmedian(np.abs(directions[0] - directions[1])) < 0.02


def test_a_site_teaches_its_own_gesture_and_keeps_the_rest(usher, tmp_path, monkeypatch):
    up = REST._replace(right=(0.05, 0.1, 0.5), left=(0.25, -0.15, -0.1))
    monkeypatch.setitem(ACTS, "swear", ((0.5, up), (1.5, up)))
    (tmp_path / "Swearing in").mkdir()
    for number, height in enumerate((1.6, 1.8)):
        (tmp_path / "Swearing in" / f"{number}.csv").write_text(
            as_csv(perform("swear", start=0.3, seconds=3, height=height))
        )
    model = tmp_path / "own.safetensors"
    done = usher("train", "gestures", tmp_path, "-o", model, "--steps", 80, "--json")
    assert json.loads(done.stdout)["labels"][-1] == "swearing_in"
    assert ontology.best(reports(perform("swear", heading=2.0), model)).label == "swearing_in"
    assert ontology.best(reports(perform("bow"), model)).label == "bowing"
    assert any(map(ontology.is_raised, reports(perform("punch"), model)))
    assert not reports(perform(None), model)
    again = usher("train", "gestures", tmp_path, "-o", model)
    assert (again.returncode, "--force" in again.stderr) == (2, True)


def test_only_the_training_sets_are_taken_from_the_folder_of_real_recordings(data):
    found = sources.find([data])
    assert ({path.parent.name for path in found.public.values()}, found.own) == ({"train"}, {})
    (kick,) = (clip for clip in sources.find([found.public["cmu"]]).clips() if (clip.answers == KICK).any())
    assert np.ptp(kick.joints[kick.answers == KICK][:, [6, 12], 2], axis=1).max() > 0.4


def test_folders_that_teach_nothing_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder of videos"):
        sources.find([tmp_path])
    (tmp_path / "short.csv").write_text(as_csv(perform("wave", seconds=0.3)))
    with pytest.raises(InputError, match="nobody is seen in it for a whole second"):
        list(sources.find([tmp_path]).clips())


@pytest.mark.parametrize("shape", [(512, 128), (128, 110)])
def test_muons_step_keeps_the_directions_and_evens_out_their_sizes(shape):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), full_matrices=False)
    step = left.T @ orthogonalised(left * torch.linspace(1, 20, shape[1]) @ right) @ right.T
    assert torch.allclose(step, torch.diag(step.diag()), atol=1e-3)
    assert 0.6 < step.diag().min() <= step.diag().max() < 1.3
