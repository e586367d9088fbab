"""One site: every learner meets the same visitors, and then the robot signals to an observer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from behaviours.nonverbal.offer import Reader, mind_of_new_site
from behaviours.nonverbal.settings import OfferSettings
from behaviours.nonverbal.showing import SIGNALS
from deploy.lab.studies.nonverbal.people import ASK, Episodes, People, Places, Population, choices_by, endings
from knowledge.nonverbal.mind import Episode, Mind, mind_of, new_mind, uncorrected
from knowledge.nonverbal.offer import GIVE, GLANCES, chance_of, place_of
from knowledge.nonverbal.sampling import Ensemble, Sampling, new_ensemble, shortest_path
from knowledge.nonverbal.shaping import MISSED
from perception.arrays import Floats
from perception.percepts.people import Cue

REPORTED, LATER = 50, 200
MARKS = (*range(0, REPORTED + 1, 5), 75, 100, 150, LATER)
"""The episodes after which each policy is tried."""
LEARNERS: dict[str, Callable[[], Reader]] = {
    "ours": lambda: mind_of_new_site(OfferSettings()),
    "paper_model": lambda: mind_of_new_site(OfferSettings(model="lee-breazeal")),
    "paper_model_oracle": new_ensemble,
    "paper_model_tables": lambda: new_ensemble(sampling=Sampling(update="tables", silence=0.0)),
    "ours_told": lambda: mind_of_new_site(OfferSettings()),
    "ours_uniform": lambda: mind_of_new_site(OfferSettings(prior="uniform")),
}
_SHOWINGS = 1000


def choices_of(mind: Reader, seen: Places) -> Places:
    """`belief` and `thresholds`, for every episode and step at once."""
    if isinstance(mind, Mind):
        beliefs = chance_of(np.array(mind.weights)[seen].cumsum(1))
        low, high = np.full(seen.shape, mind.take_below), np.full(seen.shape, mind.give_above)
    else:
        beliefs, high, going = np.full(seen.shape, 0.5), np.ones(seen.shape), np.arange(len(seen))
        for step in range(seen.shape[1]):
            beliefs[going, step], high[going, step] = mind.judged(seen[going, : step + 1])
            if not len(going := going[abs(beliefs[going, step] - 0.5) < high[going, step] - 0.5]):
                break
        low = 1 - high
    low[:, -1], high[:, -1] = mind.thresholds((), time_is_up=True)
    return choices_by(beliefs, low, high)


def meet(mind: Reader, seen: Places, wants: bool, speaks_up: bool, *, told: bool = False) -> tuple[Reader, int]:
    """Go through one offer, and learn from it as the desk does. An answered question counts as a correction.

    One who is `told` what every visitor wanted has more than any desk does.
    """
    (steps,), (action,) = endings(choices_of(mind, seen[None]))
    glances = tuple(GLANCES[place] for place in seen[:steps])
    told = told or action == ASK or (speaks_up and (action == GIVE) != wants)
    wanted = float(wants) if told else uncorrected(mind.belief(glances), action == GIVE)
    return mind.after(Episode(glances, wanted)), int(told)


def meet_with_oracle(mind: Ensemble, oracle: Mind, seen: Places) -> tuple[Reader, int]:
    """As the paper imagines it: someone who knows the best policy corrects the first departure from it."""
    own, right = choices_of(mind, seen[None]), choices_of(oracle, seen[None])[0]
    wrong = [step for step in range(endings(own)[0][0]) if right[step] not in (own[0, step], ASK)]
    return (mind.corrected(seen[: wrong[0] + 1], right[wrong[0]]), 1) if wrong else (mind, 0)


@dataclass(frozen=True)
class Learning:
    shares: Floats
    corrections: Floats
    """Both by mark."""
    mind: Reader
    """After `REPORTED` episodes."""


class OfferTrial:
    def __init__(self, people: People, seed: int, site: int) -> None:
        self._rng = np.random.default_rng([seed, site])
        self.people = Population(people, site, self._rng)
        self._visitors, self._others = (self.people.episodes(count, self._rng) for count in (LATER, REPORTED))
        self._best = self.people.best_value()
        self.learned: dict[str, Learning] = {}

    def run(self, learners: Sequence[str], episodes: int) -> "OfferTrial":
        for name in learners:
            oracle = mind_of(1e3 * self.people.table, "uniform") if name.endswith("oracle") else None
            self.learned[name] = self.teach(LEARNERS[name](), episodes, oracle, told=name.endswith("told"))
        return self

    def teach(self, mind: Reader, episodes: int, oracle: Mind | None = None, *, told: bool = False) -> Learning:
        rows, corrections, reported = [(self._share(mind), 0)], 0, mind
        for episode in range(episodes):
            seen, wants, speaks_up = self._visitors[episode]
            if oracle and isinstance(mind, Ensemble):
                mind, corrected = meet_with_oracle(mind, oracle, seen)
            else:
                mind, corrected = meet(mind, seen, wants, speaks_up, told=told)
            corrections += corrected
            reported = mind if episode < REPORTED else reported
            if episode + 1 in MARKS:
                rows.append((self._share(mind), corrections))
        shares, counts = np.array(rows).T
        return Learning(shares, counts, reported)

    def _share(self, mind: Reader) -> float:
        return self.people.value(choices_of(mind, self.people.trial)) / self._best

    def signalling(self) -> Floats:
        """[ours or the paper's, the share who understood or the signals shown]. Both plan on our learned table."""
        mind, observer, results = self.learned["ours"].mind, _taught(self._others), []
        for wants in True, False:
            low, high = mind.thresholds(())
            runs = mind.signals(wants, SIGNALS), shortest_path(mind.weights, high if wants else 1 - low, wants, SIGNALS)
            results.append([(_understood(observer, run, wants, self._rng), len(run)) for run in runs])
        return np.asarray(np.mean(results, axis=0))


def _taught(episodes: Episodes) -> Reader:
    mind: Reader = new_mind()
    for episode in range(REPORTED):
        mind, _ = meet(mind, *episodes[episode])
    return mind


def _understood(observer: Reader, run: tuple[Cue, ...], wants: bool, rng: np.random.Generator) -> float:
    """The observer makes up their mind at the first threshold that they pass. One left in doubt has not understood."""
    if not run:
        return 0.0
    weights, (low, high) = np.array([observer.weights[place_of([cue])] for cue in run]), observer.thresholds(())
    beliefs = chance_of((weights * (rng.random((_SHOWINGS, len(run))) >= MISSED)).cumsum(1))
    verdicts = (beliefs >= high).astype(int) - (beliefs <= low)
    first = verdicts[np.arange(_SHOWINGS), (verdicts != 0).argmax(1)]
    return float((first == (1 if wants else -1)).mean())
