import itertools

import numpy as np
import pytest

from deploy.lab.bench.motion import drawn
from knowledge.motion.improvising import free_energy
from knowledge.motion.iohmm import IoHmm, Sequences, first_guess, fit
from knowledge.motion.strategies import PREFERENCE


def any_model(rng, states=3, inputs=3):
    return IoHmm(rng.normal(0, 1, (states + 1, states, inputs)), rng.normal(0, 2, states))


def chance_of(model, data, path):
    """Equations 1 to 4, term by term."""
    chance = 1.0
    for t, state in enumerate(path):
        odds = np.exp(model.weights[-1 if data.starts[t] else path[t - 1]] @ data.inputs[t])
        one = 1 / (1 + np.exp(-model.emission[state]))
        chance *= odds[state] / odds.sum() * (one if data.outputs[t] else 1 - one)
    return chance


@pytest.mark.parametrize(("steps", "length"), [(1, 1), (4, 4), (6, 6), (6, 4), (5, 1)])
def test_forward_backward_agrees_with_enumerating_every_path(steps, length):
    rng = np.random.default_rng(steps + length)
    model = any_model(rng)
    data = drawn(model, steps, length, rng)
    paths = {path: chance_of(model, data, path) for path in itertools.product(range(3), repeat=steps)}
    total, moves = sum(paths.values()), np.zeros((steps, 4, 3))
    for path, chance in paths.items():
        for t, state in enumerate(path):
            moves[t, -1 if data.starts[t] else path[t - 1], state] += chance / total
    posterior = model.posterior(data)
    assert posterior.log_likelihood == pytest.approx(np.log(total))
    assert posterior.moves == pytest.approx(moves.transpose(1, 2, 0))


def test_the_running_belief_is_the_posterior_of_the_last_state():
    rng = np.random.default_rng(0)
    model = any_model(rng)
    data = drawn(model, 300, 300, rng)
    belief = model.filtered(None, data.inputs[:100], data.outputs[:100])
    belief = model.filtered(belief, data.inputs[100:], data.outputs[100:])
    assert belief == pytest.approx(model.posterior(data).moves[..., -1].sum(0))


@pytest.mark.parametrize("ridge", [0.0, 3.0])
@pytest.mark.parametrize("seed", range(4))
def test_no_em_step_lowers_the_likelihood(seed, ridge):
    rng = np.random.default_rng(seed)
    _, history = fit(any_model(rng), drawn(any_model(rng), 400, 50, rng), 25, ridge)
    assert np.diff(history).min() > -1e-8
    assert history[-1] > history[0] + 1


def test_em_recovers_known_parameters():
    rng = np.random.default_rng(0)
    contrasts = np.array([[-2.0, 1.5, 0.0], [1.5, 0.0, -1.0], [0.5, -1.0, 1.0]])
    truth = IoHmm(np.stack([0 * contrasts, contrasts], 1), np.array([-2.5, 2.0]))
    fitted, _ = fit(first_guess(2, 3, rng), drawn(truth, 16_000, 10, rng), 60)
    assert fitted.weights[:, 1] - fitted.weights[:, 0] == pytest.approx(contrasts, abs=0.25)
    assert fitted.emission == pytest.approx(truth.emission, abs=0.25)


def test_an_output_that_never_changes_is_fitted_with_finite_numbers():
    rng = np.random.default_rng(0)
    data = Sequences(np.ones((200, 1)), np.ones(200, bool), np.arange(200) == 0)
    fitted, history = fit(first_guess(3, 1, rng), data, 10)
    assert np.isfinite(fitted.weights).all()
    assert history[-1] == pytest.approx(0, abs=0.1)


def test_the_papers_free_energy_is_the_entropy_of_the_predicted_state():
    rng = np.random.default_rng(0)
    model, inputs, belief = any_model(rng), rng.normal(size=(2, 5, 3)), np.array([0.2, 0.3, 0.5])
    first = belief @ model.transitions(inputs[0])[:-1, :, 3]
    second = first @ model.transitions(inputs[1])[:-1, :, 3]
    entropy = -(first @ np.log(first) + second @ np.log(second)) / 2
    assert free_energy(model, belief, inputs, 0)[3] == pytest.approx(entropy)


def test_the_paper_would_rather_be_surely_ignored_and_the_default_would_not():
    model = IoHmm(np.tile([[0.0], [1.0]], (3, 1, 1)), np.array([-3.0, 3.0]))
    surely_ignored_or_likely_attended = np.array([[[-8.0], [1.5]]])
    best = [free_energy(model, np.ones(2) / 2, surely_ignored_or_likely_attended, p).argmin() for p in (0, PREFERENCE)]
    assert best == [0, 1]
