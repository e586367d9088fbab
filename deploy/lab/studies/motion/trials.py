"""Train on some stretches, then judge the others and move opposite their replayed partners.

The result is measured in ways that selection does not use.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.stats import entropy

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.training.motion import networks, pipeline
from deploy.lab.training.motion.stretches import Estimate, Pair, folds, resampled
from knowledge.motion.angles import RATE_HZ, REST, skeletons_of
from knowledge.motion.improvising import COMMITTED, CONTEXT, Improviser
from knowledge.motion.methods import Method
from knowledge.motion.model import MotionModel
from perception.arrays import Floats
from perception.gestures.skeleton import HEAD, WRISTS

MIRROR_DELAY = RATE_HZ // 2
LAGS = np.arange(-3 * RATE_HZ, 3 * RATE_HZ + 1)
NEAR = np.abs(LAGS) <= RATE_HZ
KINDS_OF_POSTURE = 24
METHODS: dict[str, Method] = {
    "ours": "free energy",
    "paper_model": "entropy alone",
    "random_roadmap": "random roadmap",
    "perlin_noise": "Perlin noise",
}
BASELINES = ("random_roadmap", "perlin_noise", "delayed_mirror")


def opposite(model: MotionModel, partner: Floats, method: Method, rng: np.random.Generator) -> Floats:
    """The angles that the robot makes, knowing at each choice only the partner's past."""
    improviser, played = Improviser(model, rng), []
    for frame in range(0, len(partner), COMMITTED):
        if frame:
            improviser.observe(partner[np.arange(frame - CONTEXT + 1, frame + 1).clip(0)], COMMITTED)
        played.append(improviser.choose(method).postures[:COMMITTED])
    return np.vstack(played)[: len(partner)]


def mirrored(partner: Floats) -> Floats:
    return partner.take(np.arange(len(partner)) - MIRROR_DELAY, 0, mode="clip")


def speed(angles: Floats) -> Floats:
    """Of the head and hands together, in metres a second."""
    steps = np.linalg.norm(np.diff(skeletons_of(REST + angles), axis=0), axis=-1) * RATE_HZ
    return np.asarray(steps[:, HEAD] + steps[:, WRISTS].sum(1))


def correlations(own: Floats, partner: Floats) -> Floats:
    """Between the two speeds, with one's own later by each of `LAGS`. Coordination is their mean over `NEAR`."""
    one, other = ((v - v.mean()) / (v.std() + 1e-6) for v in map(speed, (own, partner)))
    return np.asarray(np.correlate(one, other, "full")[len(one) - 1 + LAGS] / len(one))


def extent(tracks: Sequence[Floats]) -> float:
    """How far the angles stray within a stretch, as a root mean square in radians."""
    return float(np.sqrt(np.mean(np.concatenate([track - track.mean(0) for track in tracks]) ** 2)))


def kinds_of(tracks: Sequence[Floats]) -> Floats:
    return np.asarray(kmeans(np.concatenate(tracks), KINDS_OF_POSTURE, iter=1, seed=0)[0])


def variety(tracks: Sequence[Floats], kinds: Floats) -> float:
    """The effective number of those kinds of posture that are used."""
    return float(np.exp(entropy(np.bincount(vq(np.concatenate(tracks), kinds)[0]))))


@dataclass
class Results:
    stretches: list[Pair] = field(default_factory=list)
    accuracies: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    motions: defaultdict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    """By who moved: two for each stretch, one in each person's place."""
    correlations: defaultdict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))

    def accuracy(self, who: str) -> Estimate:
        return Estimate.of(resampled(self.stretches) @ self.accuracies[who])

    def coordination(self, who: str) -> Floats:
        """As it is, and then in each bootstrap sample."""
        near = np.array(self.correlations[who])[:, NEAR]
        return np.asarray(resampled(self.stretches) @ near.reshape(len(self.stretches), -1).mean(1))


def run(known: Sequence[Pair], scored: Sequence[Pair], count: int, shipped: MotionModel, study: Study) -> Results:
    """The scored stretches are split into `count` folds. Nothing is assumed here, whatever the accuracy."""
    results, rng = Results(), np.random.default_rng(study.seed)
    for others, unseen in folds(scored, count):
        training = [*known, *others]
        discriminators = {
            "ours": networks.train_discriminator(training, study.seed),
            "paper_model": networks.train_discriminator(
                training, study.seed, paper=True, effort=0.02 if study.quick else 1.0
            ),
            "shipped": shipped.discriminator,
        }
        model = pipeline.assemble(
            shipped.lifter, discriminators["ours"], training, pipeline.people(training), study.seed
        )
        for pair in unseen:
            results.stretches.append(pair)
            for who, discriminator in discriminators.items():
                results.accuracies[who].append(networks.accuracy(discriminator, pair))
            for real, partner in (pair.angles, pair.angles[::-1]):
                moved = {who: opposite(model, partner, method, rng) for who, method in METHODS.items()}
                moved["shipped"] = opposite(shipped, partner, "free energy", rng)
                moved |= {"delayed_mirror": mirrored(partner), "real_partner": real}
                for who, angles in moved.items():
                    results.motions[who].append(angles)
                    results.correlations[who].append(correlations(angles, partner))
    return results


def figures(prefix: str, results: Results) -> Iterator[Figure]:
    def figure(name: str, ours: Estimate | float, beside: dict[str, float]) -> Figure:
        if isinstance(ours, Estimate):
            beside, ours = {"low": ours.low, "high": ours.high} | beside, ours.value
        rounded = {who: round(value, 3) for who, value in beside.items()}
        return Figure(prefix + name, round(ours, 3), trials=len(results.stretches), beside=rounded)

    def with_ends(who: str, estimate: Estimate) -> dict[str, float]:
        return {who: estimate.value, f"{who}_low": estimate.low, f"{who}_high": estimate.high}

    judged = with_ends("paper_model", results.accuracy("paper_model")) | {"shipped": results.accuracy("shipped").value}
    yield figure("discriminator_accuracy", results.accuracy("ours"), judged)

    every = {who: results.coordination(who) for who in results.motions}
    ours, real = every.pop("ours"), every.pop("real_partner")
    beside = {who: float(values[0]) for who, values in every.items()} | with_ends("real_partner", Estimate.of(real))
    yield figure("coordination", Estimate.of(ours), beside)
    # How much nearer the real partner's than a baseline's: the goal is an interval above zero for each.
    leads = {who: abs(every[who] - real) - abs(ours - real) for who in BASELINES}
    each = {name: value for who in BASELINES for name, value in with_ends(who, Estimate.of(leads[who])).items()}
    yield figure("coordination_lead", Estimate.of(np.min(list(leads.values()), axis=0)), each)

    kinds = kinds_of(results.motions["real_partner"])
    for name, measured in (
        ("range_ratio", {who: extent(tracks) for who, tracks in results.motions.items()}),
        ("variety_ratio", {who: variety(tracks, kinds) for who, tracks in results.motions.items()}),
    ):
        people = measured.pop("real_partner")
        yield figure(name, measured.pop("ours") / people, {who: value / people for who, value in measured.items()})
