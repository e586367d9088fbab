"""Judge stretches that nothing was trained on, and move opposite their recorded partners.

Selection computes none of these measures, though training sets its precision by the coordination of other pairs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.stats import entropy

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.sensitivity import estimate
from deploy.lab.training.motion import networks
from deploy.lab.training.motion.coupling import NEAR, People, coordination, correlations, generated
from deploy.lab.training.motion.stretches import Estimate, Pair, folds, resampled
from knowledge.motion.angles import RATE_HZ
from knowledge.motion.methods import DEFAULT, Method
from knowledge.motion.model import MotionModel
from knowledge.motion.strategies import RULES, Replay, opposite, strategies
from perception.arrays import Floats

MIRROR_DELAY = RATE_HZ // 2
KINDS_OF_POSTURE = 24
ROW_S = 600
REPORTED = 0.605
"""The paper's own accuracy, on its 80 minutes of real pairs."""
METHODS: dict[str, Method] = {
    "paper_model": "minimising free energy",
    "random_roadmap": "random roadmap",
    "perlin_noise": "Perlin noise",
    "replayed": "replayed",
}


def mirrored(partner: Floats) -> Floats:
    return partner.take(np.arange(len(partner)) - MIRROR_DELAY, 0, mode="clip")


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


def movers(model: MotionModel, rng: np.random.Generator) -> dict[str, Callable[[Floats], Floats]]:
    """What each does opposite a partner's angles. The paper's rule has the same model to choose by as ours."""
    ways = strategies(model, Replay(model, RULES[DEFAULT]), rng)
    named = {who: ways[method] for who, method in ({"ours": DEFAULT} | METHODS).items()}
    return {who: partial(opposite, model, strategy=way, rng=rng) for who, way in named.items()}


def run(known: Sequence[Pair], scored: Sequence[Pair], count: int, shipped: MotionModel, study: Study) -> Results:
    """The shipped model, and both networks trained on `known` and on the others of `count` folds of `scored`."""
    results, moving = Results(), movers(shipped, np.random.default_rng(study.seed)) | {"delayed_mirror": mirrored}
    for others, unseen in folds(scored, count):
        train = partial(networks.train_discriminator, [*known, *others], study.seed)
        discriminators = {
            "ours": shipped.discriminator,
            "retrained": train(networks.Products),
            "paper_model": train(networks.Papers, 0.02 if study.quick else 1.0),
        }
        for pair in unseen:
            results.stretches.append(pair)
            for who, discriminator in discriminators.items():
                results.accuracies[who].append(networks.accuracy(discriminator, pair))
            for real, partner in (pair.angles, pair.angles[::-1]):
                for who, angles in (
                    {who: move(partner) for who, move in moving.items()} | {"real_partner": real}
                ).items():
                    results.motions[who].append(angles)
                    results.correlations[who].append(correlations(angles, partner))
    return results


def figures(prefix: str, results: Results) -> Iterator[Figure]:
    def figure(name: str, values: Mapping[str, float]) -> Figure:
        beside = {who.removeprefix("ours_"): round(value, 3) for who, value in values.items()}
        return Figure(prefix + name, beside.pop("ours"), trials=len(results.stretches), beside=beside)

    def with_ends(estimates: Mapping[str, Estimate]) -> dict[str, float]:
        ends = {"": "value", "_low": "low", "_high": "high"}
        return {who + end: getattr(one, part) for who, one in estimates.items() for end, part in ends.items()}

    accuracies = with_ends({who: results.accuracy(who) for who in results.accuracies})
    yield figure("discriminator_accuracy", accuracies | {"paper_reported": REPORTED})
    yield figure("coordination", with_ends({who: Estimate.of(results.coordination(who)) for who in results.motions}))
    kinds = kinds_of(results.motions["real_partner"])
    for name, measured in (
        ("range_ratio", {who: extent(tracks) for who, tracks in results.motions.items()}),
        ("variety_ratio", {who: variety(tracks, kinds) for who, tracks in results.motions.items()}),
    ):
        people = measured.pop("real_partner")
        yield figure(name, {who: value / people for who, value in measured.items()})


def varied(people: People, shipped: MotionModel, study: Study) -> Iterator[Figure]:
    """A row of the sensitivity table. Nothing is trained: this is what a site would meet."""
    rng = np.random.default_rng(study.seed)
    pairs, moving = generated(60 if study.quick else ROW_S, people, rng), movers(shipped, rng)
    yield estimate("discriminator_accuracy", [networks.accuracy(shipped.discriminator, pair) for pair in pairs])
    ours, paper = (
        [coordination(moving[who](pair.angles[1]), pair.angles[1]) for pair in pairs] for who in ("ours", "paper_model")
    )
    real = [coordination(*pair.angles) for pair in pairs]
    yield estimate("coordination", ours, paper_model=paper, real_partner=real)
