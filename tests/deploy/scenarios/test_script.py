import shutil
from contextlib import closing
from pathlib import Path

import pytest

from behaviours.config import TreeConfig
from deploy.scenarios.script import find_scenario, read_scenario
from perception.errors import InputError
from trees.engine.engine import Engine
from trees.recording.reader import Recording

VISITOR = '[[visitor]]\nname = "ana"\nsteps = [\n  { walk_to = [1.3, 0] },\n  STEP,\n]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VISITOR.replace("STEP", "{ walkto = [1, 0] }"), r'line 5: visitor\[1\].steps\[2\].walkto .*mean "walk_to"'),
        (VISITOR.replace("STEP", '{ do = "wav" }'), 'line 5.*did you mean "wave"'),
        (VISITOR.replace("STEP", '{ expect = "great" }'), 'line 5.*did you mean "greet"'),
        (VISITOR.replace("STEP", '{ wait = 1, say = "hi" }'), "line 5.*exactly one of"),
        (VISITOR.replace("STEP", '{ send = { type = "Herd" } }'), 'line 5.*did you mean "Heard"'),
        (VISITOR.replace("STEP", "{ wait = 1 }") + '[[expect]]\naction = "greet"\nvisitor = "bo"', "line 9.*ana"),
        ('[staff]\nsteps = [{ do = "wave" }]', "line 2.*needs a body"),
        ("", "nothing happens"),
        (VISITOR.replace("STEP", '{ robot = { gesture = "wav" } }'), "line 5.*choose 'wave', 'bow'"),
        (VISITOR.replace("STEP", '{ robot = { sya = "Hi" } }'), 'line 5.*did you mean "say"'),
        (VISITOR.replace("STEP", '{ robot = { look = "door" } }'), "line 5.*choose from visitor, ahead"),
        (VISITOR.replace("STEP", '{ hold = ["greet", "report emergency"] }'), "line 5.*cannot be held.*greet"),
        (VISITOR.replace("STEP", '{ approve = "great" }'), 'line 5.*did you mean "greet"'),
    ],
    ids=range(13),
)
def test_a_wrong_scenario_names_the_line_and_the_choices(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_scenario(tmp_path / "s.toml", Engine(TreeConfig()).spec)


def test_an_unknown_name_lists_the_built_in_scenarios():
    with pytest.raises(InputError, match='did you mean "greeting"'):
        find_scenario("greting")


def test_a_failed_expectation_exits_1_and_shows_what_happened(usher, tmp_path):
    (tmp_path / "s.toml").write_text(VISITOR.replace("STEP", '{ expect = "rest", within = 3 }'))
    result = usher("demo", tmp_path / "s.toml", "--fast")
    assert result.returncode == 1
    assert "ana expected the robot to rest" in result.stderr
    assert "greet (ana)" in result.stderr
    kept = Path(result.stderr.rpartition("its recording is ")[2].strip())
    with closing(Recording(kept)) as recording:
        assert "greet (person 1)" in [line.text for line in recording.lines()]
    shutil.rmtree(kept.parent)
