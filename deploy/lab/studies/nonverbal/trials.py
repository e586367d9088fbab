"""One site: every learner meets the same visitors, and then the robot signals to an observer."""

from dataclasses import dataclass, field

import numpy as np

from behaviours.nonverbal.showing import SIGNALS
from deploy.lab.studies.nonverbal.learners import Learner, Ours, Paper, choices_of, knowing
from deploy.lab.studies.nonverbal.people import Episodes, People
from knowledge.nonverbal.glances import place_of
from knowledge.nonverbal.mind import Mind
from knowledge.nonverbal.sampling import Sampling
from knowledge.nonverbal.shaping import MISSED, signals
from perception.percepts.cues import Cue

REPORTED = 50
MARKS = (*range(5, REPORTED + 1, 5), 75, 100, 150, 200)
"""The episodes after which each policy is tried."""
_SHOWINGS = 1000


@dataclass
class Trial:
    truth: Mind
    learned: Mind
    """After `REPORTED` episodes."""
    shares: dict[str, list[float]] = field(default_factory=dict)
    corrections: dict[str, list[int]] = field(default_factory=dict)
    understood: tuple[float, ...] = ()
    signals: tuple[float, ...] = ()
    """Both for our runs, then for the paper's."""


def run_trial(rng: np.random.Generator) -> Trial:
    people = People(rng)
    visitors, others, truth = people.episodes(MARKS[-1], rng), people.episodes(REPORTED, rng), knowing(people)
    learners: dict[str, Learner] = {
        "ours": Ours(),
        "paper_model": Paper(Sampling(), rng, oracle=truth),
        "paper_model_tables": Paper(Sampling(models=20, update="tables"), rng, oracle=truth),
        "paper_model_no_oracle": Paper(Sampling(models=20, rate=4.0), rng),
        "ours_not_curious": Ours(curious=False),
    }
    trial, best = Trial(truth, _taught(visitors)), people.value(choices_of(truth, people.trial))
    for name, learner in learners.items():
        trial.shares[name], trial.corrections[name], corrections = [], [], 0
        for episode in range(MARKS[-1] if name in ("ours", "paper_model") else REPORTED):
            corrections += learner.meet(*visitors[episode])
            if episode + 1 in MARKS:
                trial.shares[name].append(people.value(learner.choices(people.trial)) / best)
                trial.corrections[name].append(corrections)
    observer, states = _taught(others), (True, False)
    for certain in False, True:
        runs = {wants: signals(trial.learned, wants, SIGNALS, certain=certain) for wants in states}
        trial.understood += (sum(_understood(observer, runs[wants], wants, rng) for wants in states) / 2,)
        trial.signals += (sum(map(len, runs.values())) / 2,)
    return trial


def _taught(episodes: Episodes) -> Mind:
    learner = Ours()
    for episode in range(REPORTED):
        learner.meet(*episodes[episode])
    return learner.mind


def _understood(observer: Mind, run: tuple[Cue, ...], wants: bool, rng: np.random.Generator) -> float:
    """The observer makes up their mind at the first threshold that they pass. One left in doubt has not understood."""
    if not run:
        return 0.0
    weights = np.array([observer.weights[place_of([cue])] for cue in run])
    beliefs = 0.5 + np.tanh((weights * (rng.random((_SHOWINGS, len(run))) >= MISSED)).cumsum(1) / 2) / 2
    verdicts = (beliefs >= observer.give_above).astype(int) - (beliefs <= observer.take_below)
    first = verdicts[np.arange(_SHOWINGS), (verdicts != 0).argmax(1)]
    return float((first == (1 if wants else -1)).mean())
