"""A py_trees tree as plain data, for recordings, drawings and explanations."""

import inspect
from collections.abc import Iterator, Sequence, Set

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.leaves.condition import Condition
from knowledge.reasons.records import Node, Outline

STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING, "-": Status.INVALID}
_NOW = {status: letter for letter, status in STATUSES.items()}
_EARLIER = {status: letter.lower() for status, letter in _NOW.items()}
_KINDS = (
    (composites.Sequence, "sequence"),
    (composites.Selector, "selector"),
    (composites.Composite, "parallel"),
    (decorators.Decorator, "decorator"),
    (Condition, "condition"),
    (Behaviour, "action"),
)


def depth_first(node: Behaviour) -> Iterator[Behaviour]:
    yield node
    for child in node.children:
        yield from depth_first(child)


def outline_of(nodes: Sequence[Behaviour]) -> Outline:
    places: dict[Behaviour | None, int] = {node: place for place, node in enumerate(nodes)}
    return tuple(
        Node(
            name=node.name,
            kind=next(kind for type_, kind in _KINDS if isinstance(node, type_)),  # type: ignore[arg-type]
            parent=places.get(node.parent),
            memory=getattr(node, "memory", False),
            decision=getattr(node, "decision", None),
            description=inspect.cleandoc(type(node).__doc__ or "").partition("\n\n")[0].replace("\n", " "),
            source=f"{type(node).__module__}:{type(node).__qualname__}",
        )
        for node in nodes
    )


def statuses_of(nodes: Sequence[Behaviour], ticked: Set[Behaviour]) -> str:
    """See `Trace.statuses`."""
    return "".join([(_NOW if node in ticked else _EARLIER)[node.status] for node in nodes])


def same_shape(one: Outline, other: Outline) -> bool:
    return [(node.name, node.parent) for node in one] == [(node.name, node.parent) for node in other]
