"""Several scenarios, sweeps and seeds as one suite."""

import json
from contextlib import closing
from xml.etree import ElementTree

import pytest

from deploy.scenarios.cases import cases_of
from deploy.scenarios.playing import prepared
from deploy.scenarios.suite import Staging, run_suite
from perception.errors import InputError
from trees.recording.reader import Recording

NEAR = """
[settings.reception]
greet_within_m = 0.4

[[visitor]]
name = "Ida <&>"
enters_at = [1.3, 0]
steps = [{ expect = "greet", within = 2 }, { robot = { say = "A bell \\u0007 rings." } }]
"""


def names(*options, seeds=(), scenarios=("greeting",)):
    return [case.name for case in cases_of(scenarios, options, seeds)]


def test_commas_and_lists_sweep_a_setting_unless_it_takes_them_as_one_value():
    assert names("motion.size=0.2, 0.4", seeds=["1-2", "2"]) == [
        f"greeting[motion.size={size}, seed={seed}]" for size in (0.2, 0.4) for seed in (1, 2)
    ]
    assert names("name=Smith, Jones and Co", 'languages=["en", "de"]', "motion.size=0.3") == ["greeting"]
    assert names('name=["A", "B"]') == ["greeting[name=A]", "greeting[name=B]"]
    assert len(names('languages=[["en"], ["de", "en"]]', "motion.method=still,Perlin noise")) == 4


def test_a_swept_secret_is_not_printed():
    shown = names('robot.pepper.password=["first secret", "second secret"]')
    assert shown == [f"greeting[robot.pepper.password=value {number}]" for number in (1, 2)]


def test_a_folder_gives_its_scenarios_and_namesakes_are_told_apart(tmp_path):
    for name in ("a/x.toml", "a/y.toml", "a/notes.txt", "b/x.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = names(scenarios=[str(tmp_path / name) for name in ("a", "b", "a/y.toml")])
    assert found == [str(tmp_path / "a/x"), "y", str(tmp_path / "b/x")]


@pytest.mark.parametrize(
    ("options", "seeds", "message"),
    [
        (["motion.method=still,perlin nois"], [], "--set: motion.method .*choose 'keeping in step'"),
        (['wizard.hold=["stop"]'], [], r'--set: wizard.hold\[1\] is "stop", which cannot be held'),
        ([], ["5-1"], '--seed is "5-1"; give a whole number'),
        ([], ["1-10000", "20000"], "past the limit"),
    ],
)
def test_a_wrong_value_is_refused_before_anything_is_played(options, seeds, message):
    with pytest.raises(InputError, match=message):
        next(run_suite(cases_of(["greeting"], options, seeds), Staging()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[settings.wizard]\nhold = ["great"]', 'line 3: settings.wizard.hold.*did you mean "greet"'),
        ('[[visitor]]\nsteps = [{ press = "Hi" }]', 'line 3.*press is "Hi"; there are none'),
        ('[[settings.wizard.buttons]]\nlabel = "A"\nsay = "a"\nkey = "y"', "line 5.*y approves"),
    ],
)
def test_a_wrong_wizard_setting_gets_its_line(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(f"staff.steps = [{{ wait = 1 }}]\n{text}\n")
    with pytest.raises(InputError, match=message):
        prepared(tmp_path / "s.toml", None, None)


def test_a_sweep_overrules_the_scenario_writes_junit_and_keeps_only_the_failed_recording(usher, tmp_path):
    (tmp_path / "near.toml").write_text(NEAR)
    options = "--fast", "--set", "reception.greet_within_m=0.5,2", "--seed", "7", "--json"
    result = usher("demo", tmp_path / "near.toml", *options, "--junit", tmp_path / "out" / "report.xml")
    failed, passed, summary = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, failed["passed"], passed["passed"], summary["passed"]) == (1, False, True, False)
    suite = ElementTree.parse(tmp_path / "out" / "report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    assert suite[0].find("failure").get("message").startswith("Ida <&> expected the robot to greet")
    assert "rings." in suite[1].find("system-out").text
    (kept,) = (tmp_path / "out").glob("*.mcap")
    assert (str(kept), passed["recording"]) == (failed["recording"], None)
    with closing(Recording(kept)) as recording:
        assert (recording.header.config.seed, recording.header.config.reception.greet_within_m) == (7, 0.5)
