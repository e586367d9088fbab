"""Accuracy, coordination by lag, and a sample of the motion, with a column for each set of pairs."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deploy.lab.studies.motion.trials import Results
from deploy.lab.training.motion.coupling import LAGS, speed
from knowledge.motion.angles import RATE_HZ

TITLES = {"": "Real pairs", "generated_": "Generated pairs"}


def draw(folder: Path, results: Mapping[str, Results]) -> None:
    def columns(name: str, label: str) -> Iterator[tuple[Axes, Results]]:
        figure = Figure(figsize=(max(8.0, 4.4 * len(results)), 3.8), layout="constrained")
        row = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
        for axes, (prefix, found) in zip(row, results.items(), strict=True):
            axes.set_title(TITLES[prefix])
            axes.grid(alpha=0.3)
            yield axes, found
        row[0].set_ylabel(label)
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        figure.savefig(folder / f"motion_{name}.png", dpi=110)

    for axes, found in columns("accuracy", "Held-out accuracy, with 95% interval"):
        for who in found.accuracies:
            one = found.accuracy(who)
            axes.plot([_said(who)] * 3, [one.low, one.value, one.high], marker="o", markevery=[1])
        axes.axhline(0.5, color="grey", linestyle="--", label="chance")
        axes.margins(x=0.25)
    for axes, found in columns("coordination", "Correlation of speeds"):
        for who, curves in found.correlations.items():
            axes.plot(LAGS / RATE_HZ, np.mean(curves, axis=0), "k" if who == "real_partner" else "", label=_said(who))
        axes.set_xlabel("Seconds after the partner")
    for axes, found in columns("sample", "Speed of head and hands, m/s"):
        first, second = found.motions["real_partner"][:2]
        for who, angles in {"partner": second, "real_partner": first, "ours": found.motions["ours"][0]}.items():
            axes.plot(np.arange(len(angles) - 1) / RATE_HZ, speed(angles), linewidth=1, label=_said(who))
        axes.set_xlabel("Seconds")


def _said(who: str) -> str:
    return who.replace("_", " ")
