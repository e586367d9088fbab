"""The study's pictures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from deploy.lab.studies.nonverbal.trials import MARKS, REPORTED, OfferTrial
from knowledge.nonverbal.solver import Solution
from perception.arrays import Floats
from perception.percepts.people import CUES

_NAMES = {
    "ours": "Usher",
    "paper_model": "paper, reconstructed",
    "paper_model_oracle": "paper, corrected by an oracle",
    "paper_model_tables": "paper, adding whole tables",
    "ours_told": "Usher, told what everyone wanted",
    "ours_uniform": "Usher, from the uniform prior",
}


def draw(folder: Path, trials: list[OfferTrial], signalling: Floats, solution: Solution) -> None:
    for name, figure in (
        ("learning", _learning(trials)),
        ("policy", _policy(solution)),
        ("cues", _cues(trials)),
        ("understood", _understood(signalling)),
    ):
        figure.savefig(folder / f"nonverbal-{name}.png", dpi=130)


def _learning(trials: list[OfferTrial]) -> Figure:
    figure = Figure((10, 4), layout="constrained")
    by_episode, by_correction = figure.subplots(1, 2, sharey=True)
    for name, label in _NAMES.items():
        shares = np.array([trial.learned[name].shares for trial in trials])
        mean, margin = shares.mean(0), 1.96 * shares.std(0, ddof=1) / np.sqrt(len(trials))
        by_episode.plot(MARKS[: len(mean)], mean, label=label)
        by_episode.fill_between(MARKS[: len(mean)], mean - margin, mean + margin, alpha=0.2)
        by_correction.plot(np.mean([trial.learned[name].corrections for trial in trials], 0), mean)
    for axes, counted in (by_episode, "episodes"), (by_correction, "corrections and questions"):
        axes.axhline(0.92, color="grey", linestyle=":")
        axes.set(xlabel=counted, ylim=(0, 1.02))
    by_episode.set(ylabel="reward, as a share of knowing the truth")
    by_episode.legend(loc="lower right")
    return figure


def _policy(solution: Solution) -> Figure:
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    for (wants, does_not), action in zip(solution.vectors, solution.actions, strict=True):
        axes.plot([0, 1], [does_not, wants], label=("watch", "give", "take")[action])
    axes.set(xlabel="belief that it is wanted", ylabel="value", title="The paper's model, solved")
    axes.legend()
    return figure


def _cues(trials: list[OfferTrial]) -> Figure:
    figure = Figure((5, 4.5), layout="constrained")
    axes = figure.subplots()
    true = np.array([np.subtract(*np.log(trial.people.table)) for trial in trials])
    learned = np.array([trial.learned["ours"].mind.weights for trial in trials])
    for label, part, size in ("pairs", np.s_[:, len(CUES) :], 3), ("single cues", np.s_[:, : len(CUES)], 9):
        axes.scatter(true[part], learned[part], size, alpha=0.5, label=label)
    axes.axline((0, 0), slope=1, color="grey", linestyle=":")
    axes.set(xlabel="true log-likelihood ratio", ylabel=f"learned in {REPORTED} episodes")
    axes.legend()
    return figure


def _understood(signalling: Floats) -> Figure:
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    for at, label in enumerate(("Usher", "paper's shortest path")):
        axes.scatter(signalling[:, at, 1], signalling[:, at, 0], alpha=0.5, label=label)
    axes.set(xlabel="signals", ylabel="share of observers who understood", title="One point for each site")
    axes.legend(loc="lower right")
    return figure
