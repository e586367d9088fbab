"""The paper's pipeline, from pairs of people to a model, with the roadmap of its section 3.3."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from deploy.lab.training.motion import networks
from deploy.lab.training.motion.coupling import People, coordination, generated
from deploy.lab.training.motion.networks import Network, Products
from deploy.lab.training.motion.stretches import Estimate, Pair, folds, resampled
from knowledge.motion.angles import RATE_HZ, actions, activity, lately, relative
from knowledge.motion.iohmm import IoHmm, Sequences, first_guess, fit
from knowledge.motion.model import WINDOW, Discriminator, MotionModel, Nodes, Roadmap, windows
from knowledge.motion.strategies import keeping_in_step, opposite
from perception.arrays import Floats
from perception.errors import InputError

STEADYING = 1.2
"""Frames of smoothing, without which a robot would act out its tracker's jitter."""
FUSE_RAD = 0.06
MOMENTUM = 2.0
"""Nodes are close only if their velocities are too, or a walk would turn about wherever two paths cross."""
NEIGHBOURS, RECORDED_WEIGHT = 4, 8
KEPT = 0.999
"""The share of recorded steps that the limit on acceleration lets through."""
FEWEST_NODES = 20
STATES, EM_STEPS, RIDGE = 3, 20, 3.0
USEFUL = 0.55
"""The least that the interval of accuracy must reach. With few stretches, uncoupled pairs sometimes clear 50%."""
ASSUMED_S, MATCHED_S = 7200, 600
"""A coupling as weak as people's takes hours of pairs to learn from. The robot's is measured on fewer."""
PRECISIONS = (1.0, 0.3, 0.1, 0.03, 0.01)


def build(tracks: Sequence[Floats]) -> Roadmap:
    """From (frames, 12) runs of posture. Frames are joined in order, fused, and linked to their neighbours' sequels."""
    tracks = [steadied(track) for track in tracks]
    postures = np.concatenate([track[1:] for track in tracks])
    velocities = np.concatenate([np.diff(track, axis=0) for track in tracks])
    went_on = np.flatnonzero(np.concatenate([np.arange(len(track) - 1) < len(track) - 2 for track in tracks]))
    speed, jolt = _size(velocities[went_on]), _size(velocities[went_on + 1] - velocities[went_on])
    slope, intercept = np.polyfit(speed, jolt, 1) if np.ptp(speed) else (0.0, 0.0)

    states = np.hstack([postures, MOMENTUM * velocities])
    leaders, node_of = np.unique(_fused(states), return_inverse=True)
    postures, velocities = postures[leaders], velocities[leaders]
    usual = np.maximum(slope * _size(velocities) + intercept, 1e-3)

    def strain(edges: Nodes) -> Floats:
        """Acceleration along each edge, as a multiple of what people show at that speed."""
        return np.asarray(_size(postures[edges[1]] - postures[edges[0]] - velocities[edges[0]]) / usual[edges[0]])

    recorded = node_of[np.stack([went_on, went_on + 1])]
    near = KDTree(states[went_on]).query(states[leaders], range(2, NEIGHBOURS + 2))[1].clip(0, len(went_on) - 1)
    links = np.stack([np.arange(len(leaders)).repeat(NEIGHBOURS), recorded[1, near.ravel()]])
    recorded = recorded[:, strain(recorded) <= np.quantile(strain(recorded), KEPT)]
    return _connected(postures, np.hstack([recorded.repeat(RECORDED_WEIGHT, 1), links[:, strain(links) <= 2]]))


def steadied(track: Floats) -> Floats:
    return np.asarray(gaussian_filter1d(track, STEADYING, axis=0))


def _size(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1))


def _fused(states: Floats) -> Nodes:
    """For each state, the first that lay within reach of it and stood alone."""
    tree, leader = KDTree(states), np.full(len(states), -1)
    for n in range(len(states)):
        if leader[n] < 0:
            close = np.array(tree.query_ball_point(states[n], FUSE_RAD))
            leader[close[leader[close] < 0]] = n
    return leader


def _connected(postures: Floats, edges: Nodes) -> Roadmap:
    """The largest part in which a walk can go anywhere and never meets a dead end."""
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), (len(postures),) * 2)
    part = connected_components(graph, connection="strong")[1]
    kept = part == np.bincount(part).argmax()
    if kept.sum() < FEWEST_NODES:
        raise InputError("the people in these recordings hardly move, or never come back to a posture; give more.")
    edges = (np.cumsum(kept) - 1)[edges[:, kept[edges].all(0)]]
    return Roadmap(postures[kept].astype(np.float32), edges[:, np.lexsort(edges[::-1])])


def learn(
    lifter: Mapping[str, Floats], stretches: Sequence[Pair], alone: Sequence[Floats], seed: int, kind: Network
) -> tuple[MotionModel, Estimate, bool]:
    """The model, its discriminator's held-out accuracy on these pairs, and whether a coupling had to be assumed.

    A discriminator at chance would have the robot chase noise. Generated pairs then teach it to join in instead, as
    weakly as real ones do.
    """
    accuracy = held_out_accuracy(stretches, seed, kind)
    assumed = accuracy.low < USEFUL and kind is Products
    pairs = generated(ASSUMED_S, People(), np.random.default_rng(seed)) if assumed else stretches
    discriminator = networks.train_discriminator(pairs, seed, kind)
    return assemble(lifter, discriminator, pairs, [*people(stretches), *alone], seed), accuracy, assumed


def held_out_accuracy(stretches: Sequence[Pair], seed: int, kind: Network) -> Estimate:
    scores: dict[Pair, float] = {}
    for known, unseen in folds(stretches, 3):
        discriminator = networks.train_discriminator(known, seed, kind)
        scores |= {pair: networks.accuracy(discriminator, pair) for pair in unseen}
    return Estimate.of(resampled(list(scores)) @ list(scores.values()))


def assemble(
    lifter: Mapping[str, Floats],
    discriminator: Discriminator,
    pairs: Sequence[Pair],
    tracks: Sequence[Floats],
    seed: int,
) -> MotionModel:
    """The dynamics are learned from `pairs`, and the postures from `tracks`."""
    roadmap, rng = build(tracks), np.random.default_rng(seed)
    levels = np.concatenate([activity(steadied(track)) for track in tracks])
    usual = np.stack([levels.mean(0), levels.std(0)])
    dynamics = _dynamics(discriminator, pairs, rng)
    model = MotionModel(lifter, discriminator, roadmap, dynamics, usual, np.concatenate(tracks).std(0))
    return replace(model, precision=_precision(model, pairs, rng))


def _precision(model: MotionModel, pairs: Sequence[Pair], rng: np.random.Generator) -> float:
    """That at which the robot is as coordinated with these people as their own partners are.

    A verdict is a yes or a no however weak the evidence, so left to itself the robot would follow them far closer.
    """
    theirs = float(np.mean([coordination(*pair.angles) for pair in pairs]))
    enough = np.searchsorted(np.cumsum([pair.frames for pair in pairs]), MATCHED_S * RATE_HZ)
    partners, found = [pair.angles[1] for pair in pairs[: int(enough) + 1]], []
    for precision in PRECISIONS:
        robot = replace(model, precision=precision)
        found.append(np.mean([coordination(opposite(robot, one, keeping_in_step, rng), one) for one in partners]))
        if found[-1] <= theirs:
            break
    return float(np.exp(np.interp(theirs, np.minimum.accumulate(found)[::-1], np.log(PRECISIONS[: len(found)])[::-1])))


def people(pairs: Sequence[Pair]) -> list[Floats]:
    return [angles for pair in pairs for angles in pair.angles]


def _dynamics(discriminator: Discriminator, pairs: Sequence[Pair], rng: np.random.Generator) -> IoHmm:
    """How verdicts follow from actions. Shifted pairs are included, since real ones seldom show a false move."""
    inputs, outputs = [], []
    for pair in pairs:
        seen, levels = networks.seen(pair, discriminator), [relative(angles) for angles in pair.angles]
        for own, shift in enumerate(rng.permutation([0, int(networks.shifts(pair.frames, rng))])):
            theirs, their_levels = np.roll(seen[1 - own], shift, 0), np.roll(levels[1 - own], shift, 0)
            inputs.append(actions(levels[own], lately(their_levels))[WINDOW - 1 :])
            outputs.append(discriminator.log_odds(windows(seen[own]), windows(theirs)) > 0)
    starts = np.concatenate([np.arange(len(verdicts)) == 0 for verdicts in outputs])
    data = Sequences(np.concatenate(inputs), np.concatenate(outputs), starts)
    return fit(first_guess(STATES, data.inputs.shape[1], rng), data, EM_STEPS, RIDGE)[0]
