"""The action graph (section II-B): which step follows which, how long each takes, and the prediction error."""

import math
import random
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from statistics import fmean, median

LONGEST_GAP_S = 5.0
"""T_max: primitives further apart than this belong to different actions."""
THRESHOLD = 0.6
"""Of the predicted step's probability."""
CROSSING_S = -math.log(1 - THRESHOLD)
"""From the usual delay until the error reaches its threshold: ln 2.5."""
REMEMBERED = 600
TAIL = 0.1
INTERRUPTED = 0.002
"""The share of people who need no help, and whom patience may still run out on, at each kind of hold-up."""
PRIOR_WEIGHTS = 3, 40
"""In people: against longer hold-ups, and against shorter ones, since a few quick people say little of the slowest."""


@dataclass(frozen=True)
class ActionStep:
    """An action primitive with its condition nodes, the things that it needs."""

    primitive: str
    conditions: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return "\n".join((self.primitive, *self.conditions))


@dataclass(frozen=True)
class Performed:
    step: ActionStep
    start: float
    end: float


@dataclass(frozen=True)
class ActionNode:
    step: ActionStep
    count: int = 0
    usual_s: float = 0.0
    """The mean time from its onset to its completion."""
    following: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Prediction:
    step: ActionStep
    probability: float
    """Equation 2."""
    share: float
    """The same, leaving out the times when something followed that is impossible now."""
    usual_s: float
    """Of the step that it follows."""


@dataclass(frozen=True)
class ActionGraph:
    """Never altered: learning returns a new one."""

    nodes: dict[str, ActionNode] = field(default_factory=dict)

    def with_step(self, step: ActionStep, seconds: float, then: ActionStep | None) -> "ActionGraph":
        nodes = dict(self.nodes)
        node = nodes.get(step.key, ActionNode(step))
        following = dict(node.following)
        if then:
            following[then.key] = following.get(then.key, 0) + 1
            nodes.setdefault(then.key, ActionNode(then))
        usual_s = node.usual_s + (seconds - node.usual_s) / (node.count + 1)
        nodes[step.key] = replace(node, count=node.count + 1, usual_s=usual_s, following=following)
        return ActionGraph(nodes)

    def with_action(self, action: Sequence[Performed], longest_gap_s: float = LONGEST_GAP_S) -> "ActionGraph":
        graph = self
        for one, later in zip_longest(action, action[1:]):
            then = later.step if later and later.start - one.end < longest_gap_s else None
            graph = graph.with_step(one.step, one.end - one.start, then)
        return graph

    def predict(self, step: ActionStep, present: Container[str], rng: random.Random | None = None) -> Prediction | None:
        """The likeliest next step whose conditions are all present (equation 4). `rng` breaks ties."""
        if (node := self.nodes.get(step.key)) is None:
            return None
        best: list[ActionStep] = []
        most = impossible = 0
        for key, count in node.following.items():
            child = self.nodes[key].step
            if not all(map(present.__contains__, child.conditions)):
                impossible += count
            elif count > most:
                best, most = [child], count
            elif count == most:
                best.append(child)
        if not best:
            return None
        chosen = rng.choice(best) if rng else best[0]
        return Prediction(chosen, most / node.count, most / (node.count - impossible), node.usual_s)


def prediction_error(probability: float, usual_s: float, elapsed_s: float, pace: float = 1.0) -> float:
    """Zero until the step is late, then rising towards `probability` (Baraglia et al., eq. 5, where `pace` is 1)."""
    return probability * -math.expm1(min(0.0, usual_s - elapsed_s) * pace)


@dataclass(frozen=True)
class Timing:
    """The longest hold-up of each person who then managed unaided."""

    usual_s: float
    patience_s: float
    seen: tuple[float, ...] = ()

    @property
    def pace(self) -> float:
        """That with which the error crosses its threshold just as patience runs out."""
        return CROSSING_S / max(self.patience_s - self.usual_s, 0.1)

    def with_another(self, seconds: float, prior: "Timing", least_s: float, most_s: float) -> "Timing":
        """Patience is a far quantile, from an exponential fit to the tail, since so few samples lie that far out."""
        seen = (*self.seen, round(seconds, 2))[-REMEMBERED:]
        count = max(round(TAIL * len(seen)), 2)
        tail = sorted(seen)[-count - 1 :]
        quantile = tail[0] + (fmean(tail[1:] or tail) - tail[0]) * math.log(TAIL / INTERRUPTED)
        trust = len(seen) / (len(seen) + PRIOR_WEIGHTS[quantile < prior.patience_s])
        patience_s = min(max(trust * quantile + (1 - trust) * prior.patience_s, least_s), most_s)
        return Timing(round(min(median(seen), patience_s / 2), 2), round(patience_s, 2), seen)
