"""Train on some stretches, then judge and accompany the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.motion import replaying
from deploy.lab.training.motion import discriminator, pipeline
from deploy.lab.training.motion.recordings import Pair
from deploy.lab.training.motion.stretches import Estimate, folds, resampled
from knowledge.motion.methods import Method
from knowledge.motion.model import MotionModel
from perception.arrays import Floats

METHODS: dict[str, Method] = {
    "ours": "free energy",
    "paper_model": "entropy alone",
    "random_roadmap": "random roadmap",
    "perlin_noise": "Perlin noise",
}
BASELINES = ("random_roadmap", "perlin_noise", "delayed_mirror")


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
        near = np.array(self.correlations[who])[:, replaying.NEAR]
        return np.asarray(resampled(self.stretches) @ near.reshape(len(self.stretches), -1).mean(1))


def run(known: Sequence[Pair], scored: Sequence[Pair], count: int, shipped: MotionModel, study: Study) -> Results:
    """The scored stretches are split into `count` folds. Nothing is assumed here, whatever the accuracy."""
    results, rng = Results(), np.random.default_rng(study.seed)
    for others, unseen in folds(scored, count):
        training = [*known, *others]
        judges = {
            "ours": discriminator.learn(training, study.seed),
            "paper_model": discriminator.learn(training, study.seed, paper=True, effort=0.02 if study.quick else 1.0),
            "shipped": shipped.discriminator,
        }
        model = pipeline.assemble(shipped.lifter, judges["ours"], training, pipeline.people(training), study.seed)
        for pair in unseen:
            results.stretches.append(pair)
            for who, judge in judges.items():
                results.accuracies[who].append(discriminator.accuracy(judge, pair))
            for real, partner in (pair.angles, pair.angles[::-1]):
                moved = {who: replaying.opposite(model, partner, method, rng) for who, method in METHODS.items()}
                moved["shipped"] = replaying.opposite(shipped, partner, "free energy", rng)
                moved |= {"delayed_mirror": replaying.mirrored(partner), "real_partner": real}
                for who, angles in moved.items():
                    results.motions[who].append(angles)
                    results.correlations[who].append(replaying.correlations(angles, partner))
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

    kinds = replaying.kinds_of(results.motions["real_partner"])
    for name, measured in (
        ("range_ratio", {who: replaying.extent(tracks) for who, tracks in results.motions.items()}),
        ("variety_ratio", {who: replaying.variety(tracks, kinds) for who, tracks in results.motions.items()}),
    ):
        people = measured.pop("real_partner")
        yield figure(name, measured.pop("ours") / people, {who: value / people for who, value in measured.items()})
