"""Fitting the IO-HMM, beside the `IOHMM` package, and choosing a motion, in processor time.

That package needs old libraries. It is timed only if USHER_IOHMM_PYTHON names the Python of an environment with it.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from deploy.lab.figures import Figure, timed
from deploy.lab.training.motion.coupling import People, generated
from knowledge.motion import model
from knowledge.motion.improvising import COMMITTED, CONTEXT, Improviser
from knowledge.motion.iohmm import IoHmm, Sequences, first_guess, fit
from knowledge.motion.strategies import CANDIDATES, keeping_in_step

STEPS, STATES, INPUTS, ROUNDS = 5000, 5, 14, 30
_PEER = """
import sys, time, numpy, pandas
from IOHMM import UnSupervisedIOHMM, CrossEntropyMNL, DiscreteMNL
states, rounds = map(int, sys.argv[2:])
table = pandas.DataFrame(numpy.load(sys.argv[1])).rename(columns=str)
*inputs, output = table.columns
numpy.random.seed(0)
peer = UnSupervisedIOHMM(num_states=states, max_EM_iter=rounds, EM_tol=0)
peer.set_models(model_emissions=[DiscreteMNL(solver="lbfgs")], model_transition=CrossEntropyMNL(solver="lbfgs"),
                model_initial=CrossEntropyMNL(solver="lbfgs"))
peer.set_inputs(covariates_initial=inputs, covariates_transition=inputs, covariates_emissions=[[]])
peer.set_outputs([[output]])
peer.set_data([table])
began = time.process_time()
peer.train()
print(time.process_time() - began, peer.log_likelihood)
"""


def figures(data: Path | None) -> Iterator[Figure]:
    yield _fitting()
    yield from _choosing()


def _fitting() -> Figure:
    rng = np.random.default_rng(0)
    truth = IoHmm(first_guess(STATES, INPUTS + 1, rng).weights, np.linspace(-3, 3, STATES))
    truth.weights[...] += rng.normal(0, 0.4, truth.weights.shape)
    data = drawn(truth, STEPS, STEPS, rng)
    (fitted, _), cost_ms = timed(lambda: fit(first_guess(STATES, INPUTS + 1, rng), data, ROUNDS))
    seconds = cost_ms / 1e3
    beside = {"log_likelihood": fitted.posterior(data).log_likelihood}
    if python := os.environ.get("USHER_IOHMM_PYTHON"):
        with TemporaryDirectory(prefix="usher-") as folder:
            np.save(table := Path(folder, "table.npy"), np.column_stack([data.inputs[:, 1:], data.outputs]))
            said = subprocess.check_output([python, "-W", "ignore", "-c", _PEER, table, str(STATES), str(ROUNDS)])
        theirs, likelihood = map(float, said.split()[-2:])
        beside |= {"iohmm": theirs, "iohmm_log_likelihood": likelihood, "times_faster": theirs / seconds}
    return Figure("iohmm_fit", seconds, "s", beside=beside)


def drawn(truth: IoHmm, steps: int, length: int, rng: np.random.Generator) -> Sequences:
    """Sequences of that length from a known model, on random inputs."""
    inputs = np.column_stack([np.ones(steps), rng.standard_normal((steps, truth.weights.shape[2] - 1))])
    starts, states = np.arange(steps) % length == 0, [-1]
    for start, moves, draw in zip(starts, truth.transitions(inputs).cumsum(1).T, rng.random(steps), strict=True):
        states.append(int(np.searchsorted(moves[:, -1 if start else states[-1]], draw)))
    return Sequences(inputs, rng.random(steps) < truth.chances[states[1:]], starts)


def _choosing() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    improviser, costs = Improviser(model.load(), rng), []
    partner = np.concatenate([pair.angles[0] for pair in generated(240, People(), rng)])
    for frame in range(CONTEXT, len(partner), COMMITTED):
        began = time.thread_time()
        improviser.observe(partner[frame - CONTEXT : frame], COMMITTED)
        observed = time.thread_time()
        improviser.choose(keeping_in_step)
        costs.append((time.thread_time() - observed, observed - began))
    for name, ms in zip((f"choose_among_{CANDIDATES}", "update_belief"), 1e3 * np.array(costs).T, strict=True):
        yield Figure(name, float(np.median(ms)), "ms", len(ms), {"p99": float(np.percentile(ms, 99))})
