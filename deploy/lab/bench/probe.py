"""What `usher_probe` adds to a tick of 200 nodes that do next to nothing, while `usher debug` records it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from operator import sub
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from py_trees.behaviours import CheckBlackboardVariableExists, StatusQueue, Success
from py_trees.blackboard import Blackboard
from py_trees.common import ParallelPolicy, Status
from py_trees.composites import Parallel, Sequence
from py_trees.trees import BehaviourTree

from deploy.lab.figures import Figure
from deploy.probe import usher_probe
from perception.errors import InputError

ROUNDS, PERIOD_S, RUN = 300, 0.01, 1000


@dataclass
class _Pose:
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0


def _tree(changing: bool) -> BehaviourTree:
    """Every node runs in every tick. If it is `changing`, so do ten of the statuses."""
    last = [Status.RUNNING, Status.SUCCESS] if changing else [Status.SUCCESS]
    rows = [
        Sequence(
            f"Row {row}",
            memory=False,
            children=[
                CheckBlackboardVariableExists("Is set", f"key_{row}"),
                *(Success(f"Step {step}") for step in range(17 if row else 16)),
                StatusQueue("Last", last, None),
            ],
        )
        for row in range(10)
    ]
    return BehaviourTree(Parallel("Root", ParallelPolicy.SuccessOnAll(synchronise=False), rows))


def _cost(name: str, port: int, changing: bool, ticks: int, rounds: int) -> Figure:
    """Two like trees take turns, so that both meet the same load. With no rest, the probe's thread counts too."""
    pose, plain, probed = _Pose(), _tree(changing), _tree(changing)
    for row in range(10):
        Blackboard.set(f"key_{row}", row or pose)
    clock = time.thread_time if ticks == 1 else time.process_time
    costs: dict[BehaviourTree, list[float]] = {plain: [], probed: []}
    with closing(usher_probe.attach(probed, port=port)):
        for tree in [plain, probed] * usher_probe.FIRST_TICKS:
            tree.tick()
        for tree in [plain, probed] * rounds:
            time.sleep(PERIOD_S)
            began = clock()
            for _ in range(ticks):
                pose.x += changing
                tree.tick()
            costs[tree].append(1e3 * (clock() - began) / ticks)
    alone, added = median(costs[plain]), median(map(sub, costs[probed], costs[plain]))
    return Figure(name, round(100 * added / alone, 1), "%", rounds * ticks, {"tick_ms": round(alone, 3)})


def figures(data: Path | None) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        options = "--port", "0", "--probe-port", "0", "--record", f"{folder}/run.mcap"
        command = [str(Path(sys.executable).with_name("usher")), "debug", *options]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": "true"}
        ) as debugger:
            try:
                found = next(filter(None, (re.search(r"port=(\d+)", line) for line in debugger.stderr or ())), None)
                if not found:
                    raise InputError("`usher debug` did not start.")
                yield _cost("added to a tick, steady tree", int(found[1]), False, 1, ROUNDS)
                yield _cost("added to a tick, changing tree", int(found[1]), True, 1, ROUNDS)
                yield _cost("added to a tick, with no rest", int(found[1]), True, RUN, 5)
            finally:
                debugger.terminate()
    Blackboard.clear()
