"""Each learner, as the study drives it through an episode."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from deploy.lab.studies.nonverbal.people import ASK, People, endings
from knowledge.nonverbal.glances import GLANCES
from knowledge.nonverbal.mind import PATIENCE, Episode, Mind, blank_mind, learn, mind_of, uncorrected
from knowledge.nonverbal.offer import GIVE, TAKE, WATCH
from knowledge.nonverbal.sampling import Ensemble, Places, Sampling


class Learner(Protocol):
    def choices(self, seen: Places) -> Places:
        """[episode, step]: what it would do after each glance. Everyone watches once, and at most `PATIENCE` times."""

    def meet(self, seen: Places, wants: bool, speaks_up: bool) -> int:
        """Go through one episode and learn from it, and return the corrections that it took."""


def choices_of(mind: Mind, seen: Places) -> Places:
    beliefs = 0.5 + np.tanh(np.array(mind.weights)[seen].cumsum(1) / 2) / 2
    low, high = np.array([mind.thresholds(glances) for glances in range(1, PATIENCE + 1)]).T
    return np.where(beliefs >= high, GIVE, np.where(beliefs <= low, TAKE, [WATCH] * (PATIENCE - 1) + [ASK]))


def knowing(people: People) -> Mind:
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
