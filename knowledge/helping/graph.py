"""The action graph: which step follows which, how often, and how long each takes (section II-B)."""

import random
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

LONGEST_GAP_S = 5.0
"""T_max: primitives further apart than this belong to different actions."""


@dataclass(frozen=True)
class Step:
    """An action primitive with its condition nodes, the things that it needs."""

    primitive: str
    conditions: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return "\n".join((self.primitive, *self.conditions))


@dataclass(frozen=True)
class Performed:
    step: Step
    start: float
    end: float


@dataclass(frozen=True)
class Node:
    step: Step
    count: int = 0
    usual_s: float = 0.0
    """The mean time from its onset to its completion."""
    following: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Prediction:
    step: Step
    probability: float
    """Equation 2."""
    share: float
    """The same, leaving out the times when something followed that is impossible now."""
    usual_s: float
    """Of the step that it follows."""


@dataclass(frozen=True)
class ActionGraph:
    """Never altered: learning returns a new one."""

    nodes: dict[str, Node] = field(default_factory=dict)

    def with_step(self, step: Step, seconds: float, then: Step | None) -> "ActionGraph":
        nodes = dict(self.nodes)
        node = nodes.get(step.key, Node(step))
        following = dict(node.following)
        if then:
            following[then.key] = following.get(then.key, 0) + 1
            nodes.setdefault(then.key, Node(then))
        usual_s = node.usual_s + (seconds - node.usual_s) / (node.count + 1)
        nodes[step.key] = replace(node, count=node.count + 1, usual_s=usual_s, following=following)
        return ActionGraph(nodes)

    def with_action(self, action: Sequence[Performed], longest_gap_s: float = LONGEST_GAP_S) -> "ActionGraph":
        graph = self
        for one, later in zip_longest(action, action[1:]):
            then = later.step if later and later.start - one.end < longest_gap_s else None
            graph = graph.with_step(one.step, one.end - one.start, then)
        return graph

    def predict(self, step: Step, present: Container[str], rng: random.Random | None = None) -> Prediction | None:
        """The likeliest next step whose conditions are all present (equation 4). `rng` breaks ties."""
        if (node := self.nodes.get(step.key)) is None:
            return None
        best: list[Step] = []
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
