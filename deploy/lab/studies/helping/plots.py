"""The study's plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from deploy.lab.studies.helping.symbolic import Tally
from deploy.lab.studies.helping.trials import Result

NAMES = {"ours": "Usher", "paper_model": "The paper's model", "paper_model_5s": "The same, with the paper's 5 s"}
COLOURS = {"ours": "#2b5cc4", "paper_model": "#d9730d", "paper_model_5s": "#5d6878"}


def by_experience(path: Path, tallies: Sequence[tuple[Tally, Tally]]) -> None:
    figure = Figure((9, 3.6), layout="constrained")
    experienced = np.arange(1, len(tallies) + 1)
    for axes, name, model in zip(
        figure.subplots(1, 2, sharey=True), NAMES.values(), zip(*tallies, strict=True), strict=False
    ):
        acted, helped = np.array([(one.acted / one.trials, one.helped / one.trials) for one in model]).T
        for shift, label, shares in ((-1, "acted", acted), (0, "helped", helped), (1, "failed", acted - helped)):
            axes.bar(experienced + 0.27 * shift, 100 * shares, 0.27, label=label)
        axes.set(title=name, xlabel="Actions experienced", ylabel="% of failures seen")
        axes.label_outer()
    figure.axes[0].legend()
    figure.savefig(path, dpi=120)


def timing(path: Path, results: Mapping[str, Sequence[Result]]) -> None:
    figure = Figure((11, 3.6), layout="constrained")
    error, delay, unwanted = figure.subplots(1, 3, width_ratios=(3, 3, 2))
    for model, people in results.items():
        colour, stuck = COLOURS[model], [one for one in people if one.stuck]
        t, values, thresholds = np.array(stuck[0].errors or [(0, 0, 0)]).T
        error.plot(t, values, color=colour, label=NAMES[model])
        error.plot(t, thresholds, "--", color=colour, linewidth=0.8)
        delays = sorted(one.offered_s for one in stuck if one.offered_s is not None)
        delay.step(delays, 100 * np.arange(1, len(delays) + 1) / len(stuck), color=colour, where="post")
        fine = [one.offered_s is not None for one in people if not one.stuck]
        unwanted.bar_label(unwanted.bar(model, 100 * np.mean(fine), color=colour), fmt="%.1f")
    error.set(title="The first person to get stuck", xlabel="Seconds since stuck", ylabel="Prediction error")
    delay.set(title="Help has started", xlabel="Seconds since stuck", ylabel="% of those stuck", ylim=(0, 100))
    unwanted.set(title="Unwanted help", ylabel="% of those who were fine", xticks=[])
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=120)
