"""One site: every learner meets the same visitors, and then the robot signals to an observer."""

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from behaviours.nonverbal.showing import SIGNALS
from deploy.lab.studies.nonverbal.people import ASK, Episodes, Population, endings
from knowledge.nonverbal.mind import MISSED, PATIENCE, Episode, Mind, blank_mind, learn, mind_of, signals, uncorrected
from knowledge.nonverbal.offer import GIVE, GLANCES, TAKE, WATCH, place_of
from knowledge.nonverbal.sampling import Ensemble, Places, Sampling
from perception.percepts.people import Cue

REPORTED = 50
MARKS = (*range(5, REPORTED + 1, 5), 75, 100, 150, 200)
"""The episodes after which each policy is tried."""
_SHOWINGS = 1000


class Learner(Protocol):
    def choices(self, seen: Places) -> Places:
        """[episode, step]: what it would do after each glance. Everyone watches once, and at most `PATIENCE` times."""

    def meet(self, seen: Places, wants: bool, speaks_up: bool) -> int:
        """Go through one episode and learn from it, and return the corrections that it took."""


def choices_of(mind: Mind, seen: Places) -> Places:
    beliefs = 0.5 + np.tanh(np.array(mind.weights)[seen].cumsum(1) / 2) / 2
    low, high = np.array([mind.thresholds(glances) for glances in range(1, PATIENCE + 1)]).T
    return np.where(beliefs >= high, GIVE, np.where(beliefs <= low, TAKE, [WATCH] * (PATIENCE - 1) + [ASK]))


def knowing(people: Population) -> Mind:
    return mind_of(np.zeros_like(people.table), table=people.table)


class Ours:
    """The desk's own learner, from the uniform prior. An answered question counts as a correction."""

    def __init__(self, *, curious: bool = True) -> None:
        self.mind = replace(blank_mind(), curious=curious)

    def choices(self, seen: Places) -> Places:
        return choices_of(self.mind, seen)

    def meet(self, seen: Places, wants: bool, speaks_up: bool) -> int:
        (steps,), (action,) = endings(self.choices(seen[None]))
        glances = tuple(GLANCES[place] for place in seen[:steps])
        told = action == ASK or (speaks_up and (action == GIVE) != wants)
        wanted = float(wants) if told else uncorrected(self.mind.belief(glances), action == GIVE)
        self.mind = learn(self.mind, Episode(glances, wanted))
        return int(told)


class Paper:
    """Corrected by the visitor after a wrong action or, given an `oracle`, wherever it departs from that policy."""

    def __init__(self, settings: Sampling, rng: np.random.Generator, oracle: Mind | None = None) -> None:
        self.ensemble, self._oracle = Ensemble(settings, rng), oracle

    def choices(self, seen: Places) -> Places:
        return self.ensemble.choices(seen)

    def meet(self, seen: Places, wants: bool, speaks_up: bool) -> int:
        choices = self.choices(seen[None])
        (steps,), (action,) = endings(choices)
        if self._oracle:
            right = choices_of(self._oracle, seen[None])[0, :steps]
            wrong = [(at + 1, due) for at, due in enumerate(right) if due not in (choices[0, at], ASK)][:1]
        else:
            wrong = [(steps, GIVE if wants else TAKE)] if (action == GIVE) != wants else []
        for watched, due in wrong if speaks_up else ():
            self.ensemble.correct(seen[:watched], due)
        return len(wrong) * int(speaks_up)


@dataclass
class OfferTrial:
    truth: Mind
    learned: Mind
    """After `REPORTED` episodes."""
    shares: dict[str, list[float]] = field(default_factory=dict)
    corrections: dict[str, list[int]] = field(default_factory=dict)
    understood: tuple[float, ...] = ()
    signals: tuple[float, ...] = ()
    """Both for our runs, then for the paper's."""


def run_trial(rng: np.random.Generator) -> OfferTrial:
    people = Population(rng)
    visitors, others, truth = people.episodes(MARKS[-1], rng), people.episodes(REPORTED, rng), knowing(people)
    learners: dict[str, Learner] = {
        "ours": Ours(),
        "paper_model": Paper(Sampling(), rng, oracle=truth),
        "paper_model_tables": Paper(Sampling(models=20, update="tables"), rng, oracle=truth),
        "paper_model_no_oracle": Paper(Sampling(models=20, rate=4.0), rng),
        "ours_not_curious": Ours(curious=False),
    }
    trial, best = OfferTrial(truth, _taught(visitors)), people.value(choices_of(truth, people.trial))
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
