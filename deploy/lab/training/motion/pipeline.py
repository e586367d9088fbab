"""The paper's pipeline, from pairs of people to a model."""

from collections.abc import Mapping, Sequence

import numpy as np

from deploy.lab.training.motion import discriminator, mapping
from deploy.lab.training.motion.generation import generated
from deploy.lab.training.motion.recordings import Pair
from deploy.lab.training.motion.stretches import Estimate, folds, resampled
from knowledge.motion.activity import actions, activity, lately, relative
from knowledge.motion.discriminator import WINDOW, Discriminator, windows
from knowledge.motion.fitting import first_guess, fit
from knowledge.motion.iohmm import IoHmm, Sequences
from knowledge.motion.model import MotionModel
from perception.arrays import Floats

STATES, EM_STEPS, RIDGE = 3, 20, 3.0
USEFUL = 0.55
"""The least that the interval of accuracy must reach. With few stretches, uncoupled pairs sometimes clear 50%."""
ASSUMED_S = 900


def learn(
    lifter: Mapping[str, Floats], stretches: Sequence[Pair], alone: Sequence[Floats], seed: int, paper: bool
) -> tuple[MotionModel, Estimate, bool]:
    """The model, its discriminator's held-out accuracy on these pairs, and whether a coupling had to be assumed.

    A discriminator at chance would have the robot chase noise. Generated pairs then teach it to join in instead.
    """
    accuracy = held_out_accuracy(stretches, seed, paper)
    assumed = accuracy.low < USEFUL and not paper
    pairs = generated(ASSUMED_S, True, np.random.default_rng(seed)) if assumed else stretches
    judge = discriminator.learn(pairs, seed, paper)
    return assemble(lifter, judge, pairs, [*people(stretches), *alone], seed), accuracy, assumed


def held_out_accuracy(stretches: Sequence[Pair], seed: int, paper: bool) -> Estimate:
    scores: dict[Pair, float] = {}
    for known, unseen in folds(stretches, 3):
        judge = discriminator.learn(known, seed, paper)
        scores |= {pair: discriminator.accuracy(judge, pair) for pair in unseen}
    return Estimate.of(resampled(list(scores)) @ list(scores.values()))


def assemble(
    lifter: Mapping[str, Floats], judge: Discriminator, pairs: Sequence[Pair], tracks: Sequence[Floats], seed: int
) -> MotionModel:
    """The dynamics are learned from `pairs`, and the postures from `tracks`."""
    roadmap, rng = mapping.build(tracks), np.random.default_rng(seed)
    levels = np.concatenate([activity(mapping.steadied(track)) for track in tracks])
    usual = np.stack([levels.mean(0), levels.std(0)])
    return MotionModel(lifter, judge, roadmap, _dynamics(judge, pairs, rng), usual, np.concatenate(tracks).std(0))


def people(pairs: Sequence[Pair]) -> list[Floats]:
    return [angles for pair in pairs for angles in pair.angles]


def _dynamics(judge: Discriminator, pairs: Sequence[Pair], rng: np.random.Generator) -> IoHmm:
    """How verdicts follow from actions. Shifted pairs are included, since real ones seldom show a false move."""
    inputs, outputs = [], []
    for pair in pairs:
        seen, levels = discriminator.seen(pair, judge.is_papers), [relative(angles) for angles in pair.angles]
        for own, shift in enumerate(rng.permutation([0, int(discriminator.shifts(pair.frames, rng))])):
            theirs, their_levels = np.roll(seen[1 - own], shift, 0), np.roll(levels[1 - own], shift, 0)
            inputs.append(actions(levels[own], lately(their_levels))[WINDOW - 1 :])
            outputs.append(judge.log_odds(windows(seen[own]), windows(theirs)) > 0)
    starts = np.concatenate([np.arange(len(verdicts)) == 0 for verdicts in outputs])
    data = Sequences(np.concatenate(inputs), np.concatenate(outputs), starts)
    return fit(first_guess(STATES, data.inputs.shape[1], rng), data, EM_STEPS, RIDGE)[0]
