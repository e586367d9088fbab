"""Lee and Breazeal's problem: someone wants the thing or does not, and the robot watches, gives or withdraws.

An observation is a glance: what one look at a person can show, which is a cue alone or two together.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from knowledge.nonverbal.pomdp import Pomdp
from perception.arrays import Floats
from perception.percepts.people import CUES, Cue

WANTS, DOES_NOT = 0, 1
WATCH, GIVE, TAKE = 0, 1, 2
PRIZE, WATCH_COST = 100.0, 1.0
DISCOUNT = 0.95
"""The paper states none."""
QUESTION_COST = 50.0
"""Ours: a question is a quarter as bad as the wrong action, and takes a step like any other."""
SMILE_OR_FROWN = np.array([[0.9, 0.1], [0.1, 0.9]])
"""Table III."""
GRID = np.linspace(0, 1, 33)
"""Beliefs that they want it."""
GUESS = PRIZE * np.abs(2 * GRID - 1)
"""The expected reward for giving or taking at once."""
_EVEN = len(GRID) // 2
Glance = tuple[Cue, ...]
GLANCES: tuple[Glance, ...] = (*combinations(CUES, 1), *combinations(CUES, 2))
"""The POMDP's observations. The first are the single cues, in the order of `CUES`."""
HOLDS = np.array([[cue in glance for cue in CUES] for glance in GLANCES], float)
"""[glance, cue]"""
_PLACES = {frozenset(glance): place for place, glance in enumerate(GLANCES)}
PAIRS = np.array(np.triu_indices(len(CUES), 1))
"""[first or second, pair]: the cues of the glances that follow the single ones."""
USUAL = np.array([1 if cue in ("smile", "nod", "lean in", "happy tone") else -(cue != "fidget") for cue in CUES])
"""Whether each cue commonly speaks for wanting or against. Fidgeting can be eagerness or impatience."""


def offer_model(table: Floats = SMILE_OR_FROWN) -> Pomdp:
    """Tables I to III, with `table`, [state, observation], for what watching shows."""
    reset, nothing = np.full((2, 2), 0.5), np.full(table.shape, 1 / table.shape[1])
    reward = np.array([[-WATCH_COST, -WATCH_COST], [PRIZE, -PRIZE], [-PRIZE, PRIZE]])
    return Pomdp(np.array([np.eye(2), reset, reset]), np.array([table, nothing, nothing]), reward, DISCOUNT, reset[0])


@dataclass(frozen=True, eq=False)
class Policies:
    watching: Floats
    """[table, belief]: what it is worth to watch once more, as a reward now that would be as good. See `GUESS`."""
    value: Floats
    """[table], at even odds."""

    def thresholds(self, table: int) -> tuple[float, float]:
        """Take below the first belief, and give above the second."""
        edge = GUESS - self.watching[table]
        if edge[_EVEN] >= 0:
            return 0.5, 0.5
        low, high = np.flatnonzero(edge < 0)[[0, -1]]
        below, above = [low, low - 1], [high, high + 1]
        return float(np.interp(0, edge[below], GRID[below])), float(np.interp(0, edge[above], GRID[above]))


def policies(tables: Floats) -> Policies:
    """Solve `offer_model` for many tables at once, by policy iteration on a grid of beliefs.

    With two states a belief is one number, which makes this some fifty times faster than the general solver.
    """
    count, size = len(tables), len(GRID)
    wanting = GRID[:, None] * tables[:, None, WANTS]
    chance = wanting + (1 - GRID[:, None]) * tables[:, None, DOES_NOT]
    place = wanting / np.maximum(chance, 1e-300) * (size - 1)
    below = np.minimum(place.astype(np.intp), size - 2)
    cells, upper = (np.arange(count * size).reshape(count, size, 1) * size + below).ravel(), chance * (place - below)
    lower_share = np.bincount(cells, (chance - upper).ravel(), count * size * size)
    upper_share = np.bincount(cells + 1, upper.ravel(), count * size * size)
    onward, restart = DISCOUNT * (lower_share + upper_share).reshape(count, size, size), DISCOUNT * np.eye(size)[_EVEN]
    watches = np.tile(GUESS < PRIZE / 2, (count, 1))
    for _ in range(size):
        flow = np.eye(size) - np.where(watches[..., None], onward, restart)
        values = np.linalg.solve(flow, np.where(watches, -WATCH_COST, GUESS)[..., None])
        watching = (onward @ values)[..., 0] - WATCH_COST - DISCOUNT * values[:, _EVEN]
        watches, before = watching > GUESS, watches
        if (watches == before).all():
            break
    return Policies(watching, values[:, _EVEN, 0])


def sure_enough(value: float) -> float:
    """The belief above which giving is worth more than asking first, where the next offer is worth `value`."""
    asking = -QUESTION_COST + DISCOUNT * (PRIZE + DISCOUNT * value) - DISCOUNT * value
    return 0.5 + max(0.0, asking) / (2 * PRIZE)


def chance_of(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(log_odds / 2) / 2)


def place_of(glance: Iterable[Cue]) -> int:
    return _PLACES[frozenset(glance)]


def without_context(rates: Floats, paired: float) -> Floats:
    """[..., glance] from [..., cue], if a share `paired` of glances hold two cues that mean what each means alone."""
    pairs = rates[..., PAIRS[0]] * rates[..., PAIRS[1]]
    return np.concatenate([(1 - paired) * rates, paired * pairs / pairs.sum(-1, keepdims=True)], -1)
