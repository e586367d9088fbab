"""What the debugger shows agrees with py_trees' own visitors, and each node can say why."""

import importlib
import operator
import pkgutil
import random
from functools import partial

import py_trees
import pytest
from py_trees import behaviours, decorators, idioms
from py_trees.blackboard import Blackboard
from py_trees.common import ComparisonExpression, OneShotPolicy, ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.trees import BehaviourTree
from py_trees.visitors import SnapshotVisitor

from knowledge.explanations.nodes import why_node
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal
from tests.rig import Rig

STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING, "-": Status.INVALID}


def leaf(name, letters):
    return behaviours.StatusQueue(name, [STATUSES[letter] for letter in letters], None)


def why(moment, name):
    spec = moment.shape.spec
    return why_node(Shape(spec), Journal(), [node.name for node in spec].index(name), moment)


def assert_agrees(debugger, root, ticks, between=lambda: None):
    tree, visitor = BehaviourTree(root), SnapshotVisitor()
    tree.add_visitor(visitor)
    probe = debugger.attach(tree)
    for count in range(1, ticks + 1):
        tree.tick()
        moment = debugger.after(count)
        ids, nodes = [node.id for node in moment.shape.nodes], list(root.iterate())
        visited = {key: STATUSES[letter] for key, letter in zip(ids, moment.returned, strict=True) if letter in "SFR"}
        assert visited == {key.hex: status for key, status in visitor.visited.items()}
        left = {key: STATUSES[letter.upper()] for key, letter in zip(ids, moment.statuses, strict=True)}
        assert left == {node.id.hex: node.status for node in nodes}
        shape = Shape(moment.shape.spec)
        for place, key in enumerate(ids):
            reason = why_node(shape, Journal(), place, moment)
            assert reason.startswith("It did not run") == (key not in visited), reason
            assert "rule of its own" not in reason and "without ticking" not in reason, reason
        between()
    probe.close()
    debugger.until(lambda moment: moment.known.ended is not None)


def demos():
    for found in pkgutil.iter_modules(py_trees.demos.__path__):
        module = importlib.import_module(f"py_trees.demos.{found.name}")
        for name in ("create_root", "create_tree"):
            if (create := getattr(module, name, None)) is not None:
                yield pytest.param(partial(create, "all") if found.name == "dot_graphs" else create, id=found.name)


def either_or():
    Blackboard.set("left", True)
    Blackboard.set("right", False)
    checks = [ComparisonExpression(key, True, operator.eq) for key in ("left", "right")]
    return idioms.either_or(checks, [leaf("Left", "RRSF"), leaf("Right", "S")])


IDIOMS = [
    either_or,
    lambda: idioms.oneshot(leaf("Once", "RFRS")),
    lambda: idioms.oneshot(leaf("Once", "RF"), policy=OneShotPolicy.ON_COMPLETION),
    lambda: idioms.pick_up_where_you_left_off("Tasks", [leaf("One", "RS"), leaf("Two", "RFRS")]),
]


@pytest.mark.parametrize("create", [*demos(), *IDIOMS])
def test_statuses_agree_on_py_trees_demos_and_idioms(debugger, create):
    Blackboard.set("/parameters/default_speed", 30.0)
    assert_agrees(debugger, create(), 12)


def random_tree(rng, depth=4):
    name, choice = f"Node {rng.randrange(20)}", rng.random()
    if not depth or choice < 0.15:
        return leaf(name, rng.choices("SFRR", k=rng.randint(1, 5)))
    if choice < 0.65:
        children = [random_tree(rng, depth - 1) for _ in range(rng.randint(0, 3))]
        policy = rng.choice([ParallelPolicy.SuccessOnAll(rng.random() < 0.5), ParallelPolicy.SuccessOnOne()])
        kind = rng.choice([Sequence, Selector, Parallel])
        return kind(name, policy if kind is Parallel else rng.random() < 0.5, children)
    mapping = [getattr(decorators, name) for name in dir(decorators) if "Is" in name]
    kinds = [
        *mapping,
        decorators.Inverter,
        decorators.Count,
        partial(decorators.Timeout, duration=rng.choice([-1.0, 1e6])),
        partial(decorators.Retry, num_failures=2),
        partial(decorators.Repeat, num_success=2),
        partial(decorators.Condition, status=Status.FAILURE),
        partial(decorators.OneShot, policy=OneShotPolicy.ON_COMPLETION),
        partial(decorators.EternalGuard, condition=lambda: rng.random() < 0.7),
    ]
    return rng.choice(kinds)(name, random_tree(rng, depth - 1))


def test_statuses_agree_on_random_trees_that_change_their_shape(debugger):
    rng = random.Random(23)

    def graft(root):
        parent = rng.choice([node for node in root.iterate() if isinstance(node, Sequence | Selector | Parallel)])
        if rng.random() < 0.3:
            parent.insert_child(random_tree(rng, 2), rng.randint(0, len(parent.children)))
        elif parent.children and parent.status != Status.RUNNING:
            parent.remove_child(rng.choice(parent.children))

    for _ in range(40):
        root = Parallel("Root", ParallelPolicy.SuccessOnAll(False), [random_tree(rng), random_tree(rng)])
        assert_agrees(debugger, root, 8, partial(graft, root))


@pytest.mark.parametrize(
    ("parent", "reason"),
    [
        (partial(decorators.Timeout, "Top", duration=-1.0), '"Work" was still running and the time ran out'),
        (partial(decorators.RunningIsFailure, "Top"), '"Work" was still running and it takes running for failure'),
        (lambda work: Parallel("Top", ParallelPolicy.SuccessOnAll(), [work, leaf("Fuse", "F")]), '"Fuse" failed'),
    ],
)
def test_a_node_that_its_parent_stopped_is_said_to_have_run_first(debugger, parent, reason):
    debugger.attach(root := parent(leaf("Work", "R")))
    root.tick_once()
    moment = debugger.after(1)
    assert (
        why(moment, "Work")
        == f'It ran and was still running, and then "Top" stopped it. "Top" failed, because {reason}.'
    )


def test_so_is_one_in_a_tree_that_ushers_engine_ticks():
    rig = Rig(lambda desk: Parallel("Top", ParallelPolicy.SuccessOnAll(), [leaf("Work", "R"), leaf("Fuse", "F")]))
    rig.tick()
    [moment] = rig.moments
    assert (moment.statuses, moment.returned) == ("F-F", "FRF")
    assert why_node(Shape(rig.engine.spec), Journal(), 1, moment).startswith(
        'It ran and was still running, and then "Top"'
    )


def test_a_guard_gives_its_condition_and_the_keys_that_it_read(debugger):
    def charged(blackboard):
        return blackboard.battery > 20

    Blackboard.set("battery", 12)
    debugger.attach(root := decorators.EternalGuard("Guard", leaf("Drive", "R"), charged, ["battery"]))
    root.tick_once()
    moment = debugger.after(1)
    assert why(moment, "Drive") == 'It did not run, because "Guard" failed, because its condition is false.'
    assert moment.shape.spec[0].description.endswith("Its condition is charged.")
    assert "/battery is 12" in moment.feedback[0]


def test_a_retry_says_whether_attempts_are_left(debugger):
    debugger.attach(root := decorators.Retry("Again", leaf("Grasp", "F"), 2))
    reasons = [why(root.tick_once() or debugger.after(count), "Again") for count in (1, 2)]
    assert [reason.partition(" and ")[2] for reason in reasons] == [
        "there are attempts left.",
        "that was the last attempt.",
    ]
