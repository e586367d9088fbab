from contextlib import closing

import pytest

from deploy.scenarios import BUILT_IN, built_in_names
from deploy.scenarios.playing import staged
from trees.engine.engine import TICK_S, Engine
from trees.recording.archive import first_difference
from trees.recording.reader import Recording


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_scenario_passes_and_replays_the_same_and_no_condition_writes(name, tmp_path):
    with staged(BUILT_IN / f"{name}.toml", fast=True, record=tmp_path / "run.mcap") as (desk, playback):
        while not playback.finished:
            desk.loop.step(round(desk.loop.ticks * TICK_S, 3))
    assert playback.failures == []
    with closing(Recording(tmp_path / "run.mcap")) as recording:
        engine = Engine(recording.header.config)
        assert first_difference(recording, engine) == (desk.loop.ticks, None)
    writers = [engine.spec[node] for node, keys in engine.desk.board.writes.items() if keys and node < len(engine.spec)]
    assert writers
    assert [node.name for node in writers if node.kind == "condition"] == []
