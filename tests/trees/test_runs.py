"""Which branch ran when, coverage and comparison."""

import json

import pytest
from typer.testing import CliRunner

from deploy import cli
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import NodeSpec
from perception.errors import InputError
from tests.rig import Rig, person
from trees.drawing.subtree import find, path_of
from trees.engine.transcript import Line
from trees.runs.activity import Spell, chooser, deciding, spells
from trees.runs.comparison import abridged, compare
from trees.runs.coverage import Coverage
from trees.runs.history import Change, History, merged, read_history

SPEC = (
    NodeSpec("Root", "parallel", None),
    NodeSpec("Choose", "selector", 0),
    NodeSpec("Fetch", "sequence", 1),
    NodeSpec("Is wanted", "condition", 2),
    NodeSpec("Carry", "action", 2),
    NodeSpec("Idle", "action", 1),
    NodeSpec("Gaze", "action", 0),
)
IDLE, CARRYING, CARRIED = "RRFF-RR", "RRRSR-R", "RSSSS-R"


def history(*changes, spec=SPEC, said=()):
    lines = tuple(Line(t, "said", text) for t, text in said)
    return History("run", {}, tuple(Change(t, statuses, spec) for t, statuses in changes), 10.0, lines)


def usher(*arguments):
    result = CliRunner().invoke(cli.build(), [*map(str, arguments), "--json"], catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, rigs = tmp_path_factory.mktemp("runs"), {"quiet": Rig(), "visit": Rig(name="The Annexe")}
    for name, rig in rigs.items():
        rig.run(0.5)
        rig.run(1.5, *[person()] * (name == "visit"))
        rig.record(folder / f"{name}.mcap")
    return folder, rigs


def test_the_deciding_node_is_not_the_gaze_when_the_choice_ends_within_a_tick(runs):
    assert [SPEC[deciding(Shape(SPEC), row)].name for row in (IDLE, CARRYING, CARRIED)] == ["Idle", "Carry", "Carry"]
    rig = runs[1]["visit"]
    shape = Shape(rig.engine.spec)
    act = chooser(shape)
    assert path_of(shape.spec, act) == "Act"
    assert all(deciding(shape, moment.statuses) in shape.under(act) for moment in rig.moments)


def test_each_branch_has_a_spell_for_each_status_and_node_at_work():
    found = spells(Shape(SPEC), [(0, IDLE), (2, CARRYING), (5, CARRIED), (6, IDLE)], 10, 1)
    assert found[2] == [Spell(0, 2, "F", 2), Spell(2, 5, "R", 4), Spell(5, 6, "S", 4), Spell(6, 10, "F", 2)]
    assert found[5] == [Spell(0, 2, "R", 5), Spell(6, 10, "R", 5)]


def test_a_recordings_history_has_every_change_and_its_coverage_every_ticked_node(runs):
    rig, read = runs[1]["visit"], read_history(runs[0] / "visit.mcap")
    for moment in rig.moments:
        assert next(change for change in reversed(read.changes) if change.t <= moment.t).statuses == moment.statuses
    assert read.end == rig.moments[-1].t
    ticked = {node for moment in rig.moments for node in moment.costs}
    assert Coverage.of(Shape(rig.engine.spec), [read]).reached == ticked


def test_runs_of_different_trees_are_matched_by_path_and_counted_together():
    other = (
        NodeSpec("Renamed", "parallel", None),
        SPEC[1],
        NodeSpec("Dock", "action", 1),
        NodeSpec("Idle", "action", 1),
        NodeSpec("Idle", "action", 1),
    )
    both = [history((0, IDLE)), history((0, "RRFR-"), spec=other)]
    found = Coverage.of(Shape(merged(run.spec for run in both)), both)
    assert [path_of(found.shape.spec, gap) for gap in found.gaps()] == ["Choose/Fetch/Carry", "Choose/Idle #2"]
    assert (found.count(), found.letters) == ((7, 9), "~~~+!++!+")


def test_a_comparison_pairs_the_same_lines_and_takes_no_notice_of_when_a_run_began():
    words = [(float(t), f"line {t}") for t in range(9)]
    first = history((0, IDLE), said=words)
    later = history((100, IDLE), said=[(t + 100.25, text) for t, text in words])
    assert not (same := compare(Shape(SPEC), first, later)).differs and same.shift_s == 0.25
    found = compare(Shape(SPEC), first, history((0, CARRYING), said=[*words[:5], (5.5, "other"), *words[6:]]))
    parts = [part if isinstance(part, int) else [one and one.text for one in part] for part in abridged(found.lines, 1)]
    assert parts == [4, ["line 4"] * 2, ["line 5", None], [None, "other"], ["line 6"] * 2, 2]
    assert (found.only(0), found.only(1)) == ([5], [4])


def test_the_compare_command_names_the_setting_the_first_difference_and_the_branch(runs):
    quiet, visit = runs[0] / "quiet.mcap", runs[0] / "visit.mcap"
    assert usher("compare", visit, visit)[0] == 0
    status, lines = usher("compare", quiet, visit)
    assert status == 1
    assert any(
        line["type"] == "setting" and (line["key"], line["second"]) == ("name", '"The Annexe"') for line in lines
    )
    assert any(line["type"] == "line" and line["run"] == "second" and "greet" in line["text"] for line in lines)
    assert any(line["type"] == "branch" and line["node"] == "Act/Receive" and line["first_s"] == 0 for line in lines)


def test_the_coverage_command_adds_up_a_folder_and_can_fail_a_build(runs, tmp_path):
    folder, spec = runs[0], runs[1]["quiet"].engine.spec

    def is_greeting_missed(*arguments):
        gaps = [line["node"] for line in usher("coverage", *arguments)[1] if line["type"] == "unreached"]
        return any(path_of(spec, find(spec, "Greet")).startswith(gap) for gap in gaps)

    assert is_greeting_missed(folder / "quiet.mcap") and not is_greeting_missed(folder)
    status, lines = usher("coverage", folder, "--node", "calm", "--fail-under", 50, "-o", tmp_path / "calm.txt")
    assert (status, lines[-1]["reached"], lines[-1]["runs"]) == (1, 2, 2)
    assert "Stay calm [never reached]" in (tmp_path / "calm.txt").read_text()
    with pytest.raises(InputError, match='try "Calm"'):
        usher("coverage", "--node", "Clam")
