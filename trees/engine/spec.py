"""A py_trees tree as plain data: its nodes, their statuses and their costs."""

import inspect
from collections.abc import Callable, Container, Iterator, Sequence

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.leaves.condition import Comparison, Condition
from knowledge.reasons.records import NodeSpec, TreeSpec

STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING, "-": Status.INVALID}
# By value, since hashing an enum runs Python code, and this is done for every node at every tick.
_NOW = {status.value: letter for letter, status in STATUSES.items()}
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


def spec_of(nodes: Sequence[Behaviour]) -> TreeSpec:
    places: dict[Behaviour | None, int] = {node: place for place, node in enumerate(nodes)}
    return tuple(
        NodeSpec(
            name=node.name,
            kind=next(kind for type_, kind in _KINDS if isinstance(node, type_)),  # type: ignore[misc]
            parent=places.get(node.parent),
            memory=getattr(node, "memory", False),
            decision=getattr(node, "decision", None),
            description=inspect.cleandoc(_source(node).__doc__ or "").partition("\n\n")[0].replace("\n", " "),
            source=f"{_source(node).__module__}:{_source(node).__qualname__}",
            vital=_is_vital(node),
            needs_robot=getattr(node, "needs_robot", True),
        )
        for node in nodes
    )


def _source(node: Behaviour) -> Callable[..., object]:
    """The class or function that says what the node does."""
    return node.source if isinstance(node, Comparison) else type(node)


def _is_vital(node: Behaviour | None) -> bool:
    return node is not None and (getattr(node, "vital", False) or _is_vital(node.parent))


def lineage(spec: TreeSpec, node: int | None) -> Iterator[int]:
    """The node, its parent, and so on up to the root."""
    while node is not None:
        yield node
        node = spec[node].parent


def place_of(node: Behaviour) -> str:
    """The file and line of its function, or of its class's first method, or of the nearest base class that has one."""
    members = (_source(node), *(member for type_ in type(node).__mro__ for member in vars(type_).values()))
    code = next(member.__code__ for member in members if inspect.isfunction(member))
    return f"{code.co_filename}:{code.co_firstlineno}"


def statuses_of(nodes: Sequence[Behaviour], ticked: Container[Behaviour]) -> str:
    """See `Trace.statuses`."""
    invalid = Status.INVALID  # As most nodes are.
    return "".join([
        "-" if node.status is invalid else (_NOW if node in ticked else _EARLIER)[node.status._value_] for node in nodes
    ])  # fmt: skip


def current_child(node: composites.Composite) -> Behaviour | None:
    """The one that py_trees would have left, to go by the statuses."""
    if node.status is Status.INVALID or not node.children:
        return None
    alike = [child for child in node.children if child.status is node.status]
    is_parallel = isinstance(node, composites.Parallel)
    if node.status is Status.RUNNING:
        return node.children[-1] if is_parallel else (alike or node.children)[0]
    return (alike or node.children)[0 if is_parallel and node.status is Status.FAILURE else -1]


def same_shape(one: TreeSpec, other: TreeSpec) -> bool:
    return [(node.name, node.parent) for node in one] == [(node.name, node.parent) for node in other]
