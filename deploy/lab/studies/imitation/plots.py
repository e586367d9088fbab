"""The paper's three measures, and success, against the number of games."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from deploy.lab.studies.imitation.games import LearningCurve

TITLES = {
    "success": "Goal inferred rightly",
    "imitative_success": "Imitative success",
    "repertoire_size": "Repertoire size",
    "category_distance": "Category distance",
}


def draw(folder: Path, curves: Mapping[str, Mapping[str, Sequence[LearningCurve]]]) -> None:
    """The mean over the teachers, in a band from the tenth to the ninetieth percentile."""
    for name, title in TITLES.items():
        figure = Figure(figsize=(4 * len(curves), 3.4), layout="constrained")
        row = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
        for axes, (people, learners) in zip(row, curves.items(), strict=True):
            for learner, runs in learners.items():
                values = np.array([getattr(run, name) for run in runs])
                games = np.arange(1, values.shape[1] + 1)
                axes.plot(games, values.mean(axis=0), label=learner)
                axes.fill_between(games, *np.percentile(values, [10, 90], axis=0), alpha=0.2)
            axes.set(title=people, xlabel="Games")
            axes.grid(alpha=0.3)
        row[0].set_ylabel(title)
        row[0].legend()
        figure.savefig(folder / f"imitation_{name}.png", dpi=110)
