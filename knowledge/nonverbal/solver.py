"""Point-based policy iteration for any small POMDP.

The value function is the upper surface of vectors, each the value of a plan that can really be followed, so it never
overstates. Simulated runs find the beliefs at which one step of look-ahead would still gain; the plans are improved
at those beliefs; and that is repeated until the runs find nothing more to gain.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from knowledge.nonverbal.pomdp import Pomdp
from perception.arrays import Floats

Indices = NDArray[np.intp]
PRECISION = 1e-5
"""Of the value at the start."""
MOST_WORK = 2.5e9
"""In comparisons of a belief with a plan. It bounds the time at a few seconds, and gives the same result anywhere."""
_CALL_WORK = 40_000
_EXACT_UNKNOWNS = 160
_LONGEST_RUN = 150
_CHUNK = 100_000
_FEW_BELIEFS = 200
"""With more, new beliefs gain more for the work than further rounds on the old ones."""


@dataclass(frozen=True, eq=False)
class Solution:
    vectors: Floats
    """[plan, state]"""
    actions: Indices
    """Each plan's first action."""
    settled: bool = False
    """The search ended for want of anything to gain, and not at its limit of work."""

    def value(self, belief: Floats) -> float:
        return float((self.vectors @ belief).max())

    def action(self, belief: Floats) -> int:
        return int(self.actions[(self.vectors @ belief).argmax()])


def solve(model: Pomdp) -> Solution:
    search, rng = _Search(model), np.random.default_rng(0)
    states = len(model.start)
    runs, quiet, value = 4 * states, 0, -math.inf
    # Where the value is next to nothing, a share of it means nothing.
    floor = 1e-3 * float(np.abs(model.reward).max()) + 1e-12
    while quiet < 2 and search.work < MOST_WORK:
        tolerance = PRECISION * max(abs(search.solution.value(model.start)), floor)
        search.improve(tolerance)
        before, value = value, search.solution.value(model.start)
        gain = search.widen(*search.explore(runs, rng), tolerance)
        quiet = quiet + 1 if gain < tolerance and value - before < tolerance else 0
        runs = min(2 * runs, max(8 * states, len(search.beliefs) // 8))
    return replace(search.solution, settled=quiet == 2)


class _Search:
    def __init__(self, model: Pomdp) -> None:
        self.model, self.work = model, 0.0
        actions, observations, states, _ = model.dynamics.shape
        self._forward = model.dynamics.transpose(2, 0, 1, 3).reshape(states, -1)
        self._back = model.discount * model.dynamics.transpose(0, 1, 3, 2).reshape(actions, -1, states)
        self._shape = actions, observations, states
        self._horizon = min(_LONGEST_RUN, math.ceil(2 / (1 - model.discount)))
        blind = np.linalg.solve(np.eye(states) - model.discount * model.transition, model.reward[..., None])
        self.solution = Solution(blind[..., 0], np.arange(actions))
        self.beliefs = np.vstack([model.start, np.eye(states)])
        self._seeing = _if_seen(model)

    def improve(self, tolerance: float) -> None:
        """Policy iteration on the beliefs at hand. The value at none of them ever falls."""
        for _ in range(12 if len(self.beliefs) < _FEW_BELIEFS else 3):
            plans = self.solution
            owner, before = self._best(self.beliefs, plans.vectors)
            vectors, actions, sequels = self._look_ahead(self.beliefs)
            _, first, place = np.unique(vectors, axis=0, return_index=True, return_inverse=True)
            # Each old plan hands over to the new plan of a belief where it was best. That closes the loops.
            heir = np.full(len(plans.vectors), -1)
            heir[owner[::-1]] = place[::-1]
            looped = self._evaluate(vectors[first], actions[first], heir[sequels[first]], plans.vectors[sequels[first]])
            pool = np.vstack([looped, vectors[first], plans.vectors])
            kept, after = self._best(self.beliefs, pool)
            kept = np.unique(kept)
            self.solution = Solution(pool[kept], np.concatenate([actions[first], actions[first], plans.actions])[kept])
            if (after - before).max() < tolerance or self.work > MOST_WORK:
                return

    def explore(self, runs: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The beliefs met on simulated runs, and how much each counts at the start.

        Runs follow the plans, or act as if the state were about to be seen, and stray at rates of their own.
        """
        model, (actions, observations, _) = self.model, self._shape
        beliefs, each = np.tile(model.start, (runs, 1)), np.arange(runs)
        strays = rng.random((self._horizon, runs)) < np.resize([0.0, 0.05, 0.15, 0.4, 0.8], runs)
        hopes = rng.random((self._horizon, runs)) < np.resize([0.0, 0.0, 0.0, 0.3, 0.0, 0.0, 1.0], runs)
        whims, draws = rng.integers(actions, size=strays.shape), rng.random((*strays.shape, 1))
        met = []
        for stray, hope, whim, draw in zip(strays, hopes, whims, draws, strict=True):
            planned = self.solution.actions[(beliefs @ self.solution.vectors.T).argmax(1)]
            action = np.where(stray, whim, np.where(hope, (beliefs @ self._seeing).argmax(1), planned))
            joint = (beliefs @ self._forward).reshape(runs, *self._shape)[each, action]
            chances = joint.sum(2).cumsum(1)
            beliefs = joint[each, (chances <= draw * chances[:, -1:]).sum(1).clip(max=observations - 1)]
            beliefs /= beliefs.sum(1, keepdims=True)
            met.append(beliefs)
        self.work += self._horizon * (_CALL_WORK + runs * len(self.solution.vectors))
        every = np.vstack(met)
        _, first, place = np.unique((every @ rng.random(every.shape[1])).round(10), True, True)
        return every[first], np.bincount(place, np.repeat(model.discount ** np.arange(self._horizon), runs)) / runs

    def widen(self, met: Floats, weights: Floats, tolerance: float) -> float:
        """Take on the beliefs with most to gain, and return what the runs stood to gain in all."""
        vectors, _, _ = self._look_ahead(met)
        gains = weights * ((vectors * met).sum(1) - self._best(met, self.solution.vectors)[1]).clip(0)
        best = np.argsort(-gains)[: max(30, len(self.beliefs) // 2)]
        self.beliefs = np.vstack([self.beliefs, met[best[gains[best] > tolerance * 1e-4]]])
        return float(gains.sum())

    def _look_ahead(self, beliefs: Floats) -> tuple[Floats, Indices, Indices]:
        """Bellman's backup: at each belief, the best new plan, its action, and its sequel for each observation."""
        model, plans, each = self.model, self.solution.vectors, np.arange(len(beliefs))
        joint = (beliefs @ self._forward).reshape(len(beliefs), *self._shape)
        possible = joint.any(3)
        sequels, values = np.zeros(possible.shape, np.intp), np.zeros(possible.shape)
        sequels[:] = (model.dynamics.sum(2) @ plans.T).argmax(2)
        sequels[possible], values[possible] = self._best(joint[possible], plans)
        actions = (beliefs @ model.reward.T + model.discount * values.sum(2)).argmax(1)
        sequels = sequels[each, actions]
        return self._backed_up(actions, plans[sequels]), actions, sequels

    def _backed_up(self, actions: Indices, sequels: Floats) -> Floats:
        every = sequels.reshape(len(actions), -1) @ self._back
        return np.asarray(self.model.reward[actions] + every[actions, np.arange(len(actions))])

    def _evaluate(self, vectors: Floats, actions: Indices, heirs: Indices, old: Floats) -> Floats:
        """The plans' values when each goes on to its `heirs` or, where it has none, to its `old` sequels."""
        model, count, states = self.model, *vectors.shape
        fixed = self._backed_up(actions, old * (heirs < 0)[..., None])
        if count * states <= _EXACT_UNKNOWNS:
            links = (heirs[..., None] == np.arange(count)).astype(float)
            flow = np.einsum("kon,kost->ksnt", links, model.dynamics[actions]).reshape(vectors.size, -1)
            return np.linalg.solve(np.eye(vectors.size) - model.discount * flow, fixed.ravel()).reshape(count, states)
        padded, each = np.vstack([vectors, np.zeros(states)]), np.arange(count)
        for _ in range(self._horizon):
            padded[:-1] = fixed + (padded[heirs].reshape(count, -1) @ self._back)[actions, each]
        self.work += self._horizon * (_CALL_WORK / 4 + count * self._back.size / 6)
        return padded[:-1]

    def _best(self, beliefs: Floats, vectors: Floats) -> tuple[Indices, Floats]:
        self.work += _CALL_WORK + len(beliefs) * len(vectors)
        step = max(1, _CHUNK // len(vectors))
        # Single precision is twice as fast, and enough to choose by once what all plans share is taken off.
        rows, columns = beliefs.astype(np.float32), (vectors - vectors[0]).T.astype(np.float32, order="C")
        best = np.concatenate([(rows[at : at + step] @ columns).argmax(1) for at in range(0, len(rows), step)])
        return best, np.einsum("bs,bs->b", beliefs, vectors[best])


def _if_seen(model: Pomdp) -> Floats:
    """[state, action]: each action's value if every later state could be seen."""
    states = np.arange(len(model.start))
    worth = model.reward
    for _ in range(len(states)):
        policy = worth.argmax(0)
        flow = np.eye(len(states)) - model.discount * model.transition[policy, states]
        worth = model.reward + model.discount * model.transition @ np.linalg.solve(flow, model.reward[policy, states])
    return worth.T
