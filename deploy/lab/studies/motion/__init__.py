"""The free-energy paper's pipeline on real pairs, and on generated ones whose coupling is known."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from deploy.lab.figures import Figure, Sensitivity
from deploy.lab.studies import Study
from deploy.lab.studies.motion import torsos
from deploy.lab.studies.sensitivity import sensitivity
from deploy.lab.training.gestures.recordings import find, unpacked
from deploy.lab.training.motion import recordings, stretches
from deploy.lab.training.motion.coupling import People, generated
from deploy.lab.training.motion.stretches import Pair
from deploy.runtime.progress import progress
from knowledge.motion import model
from knowledge.motion.model import MotionModel

if TYPE_CHECKING:
    from deploy.lab.studies.motion.trials import Results

GENERATED_S, QUICK_GENERATED_S = 1800, 120
"""Half is learned from, and half is scored."""
OTHER_PEOPLE: dict[str, list[object]] = {
    "coupling": [0.0, 0.5, 1.0],
    "manner": ["alternating", "mirroring"],
    "delay_s": [0.1, 2.0],
    "bout_s": [0.5, 5.0],
    "between_s": [2.5, 20.0],
    "jitter": [0.2],
}


def figures(study: Study) -> Iterator[Figure | Sensitivity]:
    shipped, rng = model.load(study.model), np.random.default_rng(study.seed)
    gaziv = study.data and find(study.data / "check", "gaziv")
    sets = {"": _real(study.data, shipped)} if study.data else {}
    pairs = generated(QUICK_GENERATED_S if study.quick else GENERATED_S, study.people(People), rng)
    sets["generated_"] = pairs[::2], pairs[1::2]
    from deploy.lab.studies.motion import partners, trials

    if gaziv:
        with unpacked(gaziv) as folder:
            conversations = list(torsos.read(folder))
        yield from partners.figures(conversations, shipped.discriminator, study)
    results: dict[str, Results] = {}
    for prefix, (known, scored) in progress(sets.items(), "sets of pairs", unit="set"):
        results[prefix] = trials.run(known, scored, 1 if prefix else 2 if study.quick else 3, shipped, study)
        yield from trials.figures(prefix, results[prefix])
    yield sensitivity(study, People, OTHER_PEOPLE, lambda people: trials.varied(people, shipped, study))
    if study.plots:
        from deploy.lab.studies.motion.plots import draw

        draw(study.plots, results)


def _real(data: Path, shipped: MotionModel) -> tuple[list[Pair], list[Pair]]:
    """The stretches that are only learned from, and those that are scored.

    In the project's own folder, only the even-numbered trials of `balance` were not looked at during development.
    """
    duet, balance = find(data / "train", "duet"), find(data / "check", "balance")
    if not (duet and balance):
        return [], stretches.cut(recordings.read_sources([data], shipped.lifter).pairs)
    with unpacked(duet) as seated, unpacked(balance) as standing:
        every = stretches.cut(recordings.read_sources([seated, standing], shipped.lifter).pairs)
    scored = [pair for pair in every if re.fullmatch(r"\d+_\d+_\d*[02468]_\d+", pair.name)]
    return [pair for pair in every if pair not in scored], scored
