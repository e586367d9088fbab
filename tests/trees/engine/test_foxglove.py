"""Recordings open in Foxglove's open-source parser. `.ci/run` fetches it, and it is never committed."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import pytest
from mcap.writer import Writer

import deploy.desk  # noqa: F401 - defines every input
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from tests.rig import MONDAY, Rig, person
from tests.stored import PACKAGES
from trees.engine.moment import LiveRecord
from trees.engine.transcript import Line
from trees.recording.probed import ProbedNode, Report
from trees.recording.probed_timeline import ProbedRecorder
from trees.recording.rewriting import rewrite
from trees.recording.schemas import schema_of

MODULES = Path(__file__).parents[3] / ".foxglove/node_modules"
pytestmark = pytest.mark.skipif(
    not (MODULES.exists() and shutil.which("node")),
    reason="needs node, and: npm install --prefix .foxglove @foxglove/studio-base@1.48.0 @mcap/core @mcap/support",
)


def opened(*files):
    # Node can hang on ending while a thread still compiles WebAssembly.
    command = ["node", "--single-threaded", Path(__file__).with_name("foxglove.cjs"), MODULES, *files]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def refused(topics):
    return {topic: found["refused"] for topic, found in topics.items() if "refused" in found}


def test_every_message_of_a_desk_a_rewritten_copy_and_a_probed_tree_is_read(tmp_path):
    rig = Rig()
    rig.run(3, person(1))
    desk, copy, probed = rig.record(tmp_path / "desk.mcap"), tmp_path / "copy.mcap", tmp_path / "probed.mcap"
    with desk.open("rb") as source, copy.open("wb") as target:
        rewrite(source, target, lambda topic, _, data: [(topic, data), ("/input/Erased", b"{}")])
    recorder = ProbedRecorder(probed, MONDAY)
    report = Report(1, 0.5, (ProbedNode("a", "Wait", "action"),), "R", board={"/far": [[1.5, None]]})
    recorder.write(report, [Line(0.5, "decision", "Wait")])
    recorder.close()
    desk, copy, probed = opened(desk, copy, probed)
    assert refused(desk) == refused(copy) == refused(probed) == {}
    assert desk["/tick"]["messages"] == copy["/tick"]["messages"] == len(rig.moments)
    assert {"Tick.statuses", "Tick.decisions.because.facts.name", "Tick.decisions.person"} <= {*desk["/tick"]["fields"]}
    assert desk["/reasons"]["messages"] and desk["/keyframe"]["messages"]
    assert probed["/report"]["messages"] == 1 and "Report.nodes.name" in probed["/report"]["fields"]


@dataclass
class Awkward:
    inner: "list[Awkward]"
    anything: Any
    either: int | str
    grid: list[list[float]]
    mixed: tuple[str, int]
    nothing: None
    empty: tuple[()]
    choice: Literal[1, "two"]
    when: datetime | None
    place: tuple[float, int] | None
    raw: bytes


def test_the_schema_of_every_input_is_taken_and_so_is_an_extensions(tmp_path):
    ours = [kind for kind in Input.kinds.values() if kind.__module__.startswith(PACKAGES)]
    schemas = {kind.__name__: schema_of(kind) for kind in (*ours, LiveRecord, Awkward)}
    schemas["reference"] = b'{"type": "object", "properties": {"one": {"$ref": "#/$defs/One"}}}'
    with (tmp_path / "all.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        for name, schema in schemas.items():
            channel = writer.register_channel(name, "json", writer.register_schema(name, "jsonschema", schema))
            writer.add_message(channel, 0, b"{}", 0)
        writer.finish()
    [topics] = opened(tmp_path / "all.mcap")
    assert list(refused(topics)) == ["reference"]
    assert "Heard.text" in topics[Heard.__name__]["fields"]
    assert topics["Awkward"]["fields"] == ["Awkward.when", "Awkward.place", "Awkward.raw"]
