"""Side by side with py_trees' own `BehaviourTree`: the same calls, statuses, tips and visits, and then a replay."""

import importlib
import inspect
import operator
import random
import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from py_trees import behaviours, decorators, idioms
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.common import ComparisonExpression, OneShotPolicy, ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml
from py_trees.timers import Timer
from py_trees.trees import BehaviourTree
from py_trees.visitors import VisitorBase

from behaviours.commands.robot import Perform
from behaviours.config import TreeConfig
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Wait
from knowledge.reasons.facts import Fact
from tests.rig import Rig
from tests.trees.engine.test_extensions import extended
from trees.branches import Branches
from trees.composites import Always, QuietSelector, QuietSequence, Together
from trees.engine import scope
from trees.engine.engine import TICK_S, Engine
from trees.engine.forking import fork
from trees.recording.archive import first_difference
from trees.recording.reader import Recording

S, F, R = Status.SUCCESS, Status.FAILURE, Status.RUNNING
HOOKS = ("setup", "initialise", "update", "terminate", "shutdown")
DEMOS = {
    "blackboard": lambda demo: Blackboard.set("/parameters/default_speed", 30.0) or demo.create_root(),
    "context_switching": lambda demo: demo.create_root(),
    "display_modes": lambda demo: demo.create_root(),
    "dot_graphs": lambda demo: demo.create_tree("all"),
    "either_or": lambda demo: demo.create_root(),
    "eternal_guard": lambda demo: demo.create_root(),
    "lifecycle": lambda demo: demo.Counter(),
    "logging": lambda demo: demo.create_tree(),
    "pick_up_where_you_left_off": lambda demo: demo.create_root(),
    "ports.xml_tree": lambda demo: parse_behaviour_tree_xml(demo.__file__.removesuffix("py") + "xml"),
    "selector": lambda demo: demo.create_root(),
    "sequence": lambda demo: demo.create_root(),
    "stewardship": lambda demo: demo.create_tree(),
}


@pytest.fixture(autouse=True)
def empty_blackboard():
    scope._install(scope._PROCESS)
    Blackboard.clear()
    yield
    Blackboard.clear()


def steady(text):
    """Without what differs between two builds of one tree."""
    return re.sub(r"[0-9a-f]{8}([_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}|0x[0-9a-f]+", "", str(text))


class Watcher(VisitorBase):
    def __init__(self, log, subtree, full):
        super().__init__(full)
        self.log, self.nodes = log, list(subtree.iterate())

    def initialise(self):
        self.log.append("visitor begins")

    def run(self, node):
        if node in self.nodes:
            tip = node.tip() and self.nodes.index(node.tip())
            self.log.append((self.full, self.nodes.index(node), node.status, tip, steady(node.feedback_message)))

    def finalise(self):
        self.log.append([(steady(key), steady(value)) for key, value in Blackboard.storage.items()])


def watched(tree, subtree, log):
    for place, node in enumerate(subtree.iterate()):
        for hook in HOOKS:
            own = getattr(node, hook)

            def noted(*arguments, call=(place, hook), method=own):
                log.append((*call, *arguments))
                return method(*arguments)

            vars(node)[hook] = noted
    tree.add_pre_tick_handler(lambda tree: log.append(("before", tree.count)))
    tree.add_post_tick_handler(lambda tree: log.append(("after", tree.count)))
    for full in (False, True):
        tree.add_visitor(Watcher(log, subtree, full))
    return subtree


def in_py_trees(make, ticks, monkeypatch):
    log, clock = [], SimpleNamespace(tick=0)
    with monkeypatch.context() as patch:
        now = lambda: round(clock.tick * TICK_S, 3)  # noqa: E731
        patch.setattr(scope, "time", SimpleNamespace(time=now, monotonic=now))
        tree = BehaviourTree(make(clock))
        watched(tree, tree.root, log)
        tree.setup()
        for clock.tick in range(ticks):
            tree.tick()
    Blackboard.clear()
    return log


def in_usher(build, ticks):
    rig = Rig(build)
    rig.engine.setup()
    for _ in range(ticks):
        rig.tick()
    return rig


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_tree_runs_as_an_extension_as_it_does_alone_and_replays_without_running(name, monkeypatch, tmp_path):
    demo, log = importlib.import_module(f"py_trees.demos.{name}"), []
    expected = in_py_trees(lambda _: DEMOS[name](demo), 24, monkeypatch)
    rig = in_usher(extended(lambda desk: Branches(monitor=[watched(desk.tree, DEMOS[name](demo), log)])), 24)
    assert log == expected
    rig.engine.shutdown()
    assert not any(moment.faults for moment in rig.moments)

    spare = Engine(TreeConfig(), extended(lambda desk: Branches(monitor=[DEMOS[name](demo)])))
    for node in spare.nodes:
        if type(node).__module__.startswith(("py_trees.demos", "py_trees.behaviours")):
            vars(node).update(dict.fromkeys(HOOKS))
    with closing(Recording(rig.record(tmp_path / "run.mcap"))) as recording:
        assert first_difference(recording, spare) == (24, None)
        assert [entry.live for entry in recording.entries()] == [moment.live for moment in rig.moments]


def scripted(chance, world, bases):
    """A leaf whose status goes by the tick. Given Usher's `bases`, it may be a condition or an action."""
    kind, script = chance.randrange(4), chance.choices((S, F, R), (2, 2, 3), k=7)

    def result(self):
        self.feedback_message = f"tick {world.tick}"
        status = script[world.tick % 7]
        return F if kind == 0 and status is R else status

    def act(self):
        self.send(Perform("nod"))
        return result(self)

    hooks = dict.fromkeys(chance.sample(("setup", "initialise", "terminate"), chance.randrange(2)), lambda *_: None)
    if kind > 1 or not bases:
        return type("Plain", (Behaviour,), hooks | {"update": result})("Leaf")
    own = {"act": act, "decision": "nod"} if kind else {"check": lambda self: self.holds(Fact("so", result(self) is S))}
    return type("Own", (bases[kind],), hooks | own)(world, "Leaf")


def decorations(chance, world):
    key, once = f"key{chance.randrange(3)}", chance.choice(list(OneShotPolicy))
    simple = ("Inverter", "PassThrough", "Count", "RunningIsFailure", "RunningIsSuccess", "FailureIsRunning")
    return {
        **dict.fromkeys((*simple, "FailureIsSuccess", "SuccessIsFailure", "SuccessIsRunning"), ()),
        "Condition": (chance.choice((S, F, R)),),
        "EternalGuard": (lambda: world.tick % 5 > 0,),
        "ForEach": ("items", key),
        "OneShot": (once,),
        "Repeat": (2,),
        "Retry": (2,),
        "StatusToBlackboard": (key,),
        "Timeout": (0.12,),
    }


def any_tree(chance, world, bases, depth=3):
    def some(count=None):
        return [any_tree(chance, world, bases, depth - 1) for _ in range(count or chance.randint(1, 3))]

    name = f"Node {chance.randrange(10**6)}"
    match chance.randrange(12) if depth else chance.choice((0, 0, 0, 1)):
        case 0:
            return scripted(chance, world, bases)
        case 1:
            return chance.choice((Timer(name, 0.12), behaviours.TickCounter(name, 2, S)))
        case 2 | 3 | 4:
            return chance.choice((QuietSequence, QuietSelector) if bases else (Sequence, Selector))(
                name, chance.random() < 0.5, some()
            )
        case 5:
            children = some()
            policies = ParallelPolicy.SuccessOnOne(), ParallelPolicy.SuccessOnSelected(children[:1], False)
            return Parallel(name, chance.choice(policies), children)
        case 6:
            return Together(name, some()) if bases else Parallel(name, ParallelPolicy.SuccessOnAll(), some())
        case 7:
            checks = [ComparisonExpression("side", side, operator.eq) for side in (0, 1)]
            return chance.choice((
                lambda: idioms.oneshot(some(1)[0], name, name),
                lambda: idioms.pick_up_where_you_left_off(name, some()),
                lambda: idioms.either_or(checks, some(2), name),
            ))()  # fmt: skip
    kind, arguments = chance.choice(list(decorations(chance, world).items()))
    return getattr(decorators, kind)(name, some(1)[0], *arguments)


def seeded_tree(seed, world, bases=()):
    Blackboard.set("items", [1, 2])
    Blackboard.set("side", seed % 2)
    return any_tree(random.Random(seed), world, bases)


def test_the_random_trees_have_every_decorator():
    kinds = inspect.getmembers(decorators, lambda kind: inspect.isclass(kind) and issubclass(kind, Behaviour))
    assert {name for name, _ in kinds} - {"Decorator"} == set(decorations(random.Random(0), None))


def test_random_trees_of_plain_nodes_and_ushers_leaves_run_as_in_py_trees_and_fork_from_any_tick(monkeypatch):
    for seed in range(150):
        log = []

        def build(desk, seed=seed, log=log):
            return Always("Root", [watched(desk.tree, seeded_tree(seed, desk, (Condition, Action)), log)])

        expected = in_py_trees(lambda clock, seed=seed: seeded_tree(seed, clock), 14, monkeypatch)
        rig = in_usher(build, 14)
        assert log == expected, seed
        rig.engine.shutdown()
        assert not any(moment.faults for moment in rig.moments), seed
        later = rig.moments[seed % 10 :]
        for then, now in zip(later, fork(Engine(TreeConfig(), build), later), strict=True):
            assert (now.statuses, now.orders, now.decisions, now.after) == (
                then.statuses, then.orders, then.decisions, then.after,
            ), seed  # fmt: skip


def test_always_has_a_parallels_life_cycle_and_tip():
    calls = []

    class Noting(Always):
        def initialise(self):
            calls.append("initialise")

        def terminate(self, new_status):
            calls.append(new_status)

    last = behaviours.Running("Last")
    always = Noting("Both", [behaviours.Failure("First"), last])
    assert always.tip() is None
    always.tick_once()
    always.tick_once()
    assert (always.status, always.tip(), always.current_child) == (R, last, last)
    always.stop(Status.INVALID)
    assert (always.tip(), always.current_child, last.status) == (None, None, Status.INVALID)
    assert calls == ["initialise", Status.INVALID]


def test_ushers_tree_has_the_same_tips_after_a_restore():
    rig, spare = Rig(), Engine(TreeConfig())
    rig.run(0.2)
    spare.restore(rig.engine.state)

    def tips(engine):
        return [node.tip() and engine.nodes.index(node.tip()) for node in engine.nodes if node.status is R]

    assert tips(spare) == tips(rig.engine)
    assert any(isinstance(node.tip(), Wait) for node in rig.engine.root.children)
    assert not rig.engine.desk.tree.tip().children
