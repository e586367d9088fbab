"""The study's plots."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from deploy.lab.studies.helping.desks import Seen
from deploy.lab.studies.helping.symbolic import Tally
from deploy.lab.studies.helping.timing import Outcome

NAMES = {"ours": "Usher", "paper_model": "The paper's model", "paper_untuned": "The same, with its wait untuned"}
COLOURS = {"ours": "#2b5cc4", "paper_model": "#d9730d", "paper_untuned": "#5d6878"}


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


def overlays(path: Path, shown: Sequence[Seen]) -> None:
    rows = -(-len(shown) // 5)
    figure = Figure((15, 2.1 * rows), layout="constrained")
    for number, (frame, seen) in enumerate(shown, 1):
        axes, project = figure.add_subplot(rows, 5, number), partial(frame.camera.project, shape=frame.image.shape)
        axes.imshow(frame.image)
        axes.set(xticks=[], yticks=[], autoscale_on=False)
        for obstacle in seen.obstacles:
            corners = (
                obstacle.position + np.array([(1, 1, 0), (1, -1, 0), (-1, -1, 0), (-1, 1, 0)]) * (*obstacle.size, 0) / 2
            )
            axes.fill(*project(corners).T, fill=False, color="magenta")
        for hand in seen.hands:
            axes.plot(*project(np.array([hand.tip, hand.arm])).T, "o-", color="lime", markevery=[0])
        for thing in (thing for thing in seen.things if thing.is_seen):
            axes.plot(*project(np.array(thing.position)), "+", color="white")
    figure.suptitle("Hands in green, obstacles in magenta, and a cross on each named thing")
    figure.savefig(path, dpi=100)


def timing(path: Path, results: Mapping[str, Sequence[Outcome]]) -> None:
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
