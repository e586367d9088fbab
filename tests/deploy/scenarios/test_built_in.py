from contextlib import closing

import pytest
from py_trees.visitors import VisitorBase

from deploy.scenarios import BUILT_IN, built_in_names
from deploy.scenarios.playing import staged
from trees.engine.engine import TICK_S, Engine
from trees.recording.archive import first_difference
from trees.recording.reader import Recording


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_scenario_passes_and_replays_the_same_and_no_condition_writes(name, tmp_path):
    with staged(BUILT_IN / f"{name}.toml", fast=True, record=tmp_path / "run.mcap") as (desk, playback):
        live = []
        while not playback.finished:
            live.append(desk.loop.step(round(desk.loop.ticks * TICK_S, 3)))
    assert playback.failures == []
    with closing(Recording(tmp_path / "run.mcap")) as recording:
        engine = Engine(recording.header.config)
        # With a visitor no subtree is skipped, so this also shows that skipping changed nothing.
        engine.desk.tree.visitors.append(VisitorBase())
        again, tick = [], engine.tick
        engine.tick = lambda *given: again.append(tick(*given)) or again[-1]
        assert first_difference(recording, engine) == (desk.loop.ticks, None)
    for skipping, whole in zip(live, again, strict=True):
        assert (skipping.checks, skipping.stopped) == (whole.checks, whole.stopped)
        assert (skipping.after.grounds, skipping.costs.keys()) == (whole.after.grounds, whole.costs.keys())
    writers = [engine.spec[node] for node, keys in engine.desk.board.writes.items() if keys and node < len(engine.spec)]
    assert writers
    assert [node.name for node in writers if node.kind == "condition"] == []
