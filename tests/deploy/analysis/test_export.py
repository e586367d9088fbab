import csv
import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from scipy import stats
from typer.testing import CliRunner

from behaviours.motion.trials import EndTrial, StartTrial
from behaviours.wizard.operator import Direct, HoldDecisions
from behaviours.wizard.settings import Direction
from deploy import cli
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.services.trials import TrialFiles
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.percepts.speech import Heard
from tests.experiments import STUDY, Lab
from tests.rig import MONDAY, Rig, person

FORMULA = '=HYPERLINK("x"), „so“'


def usher(*args):
    result = CliRunner().invoke(cli.build(), list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def exported(folder, *args):
    """Every column is in the dictionary, and no other."""
    usher("export", *args, "-o", folder)
    lines = {path.stem: path.read_text("utf-8-sig").splitlines() for path in folder.glob("*.csv")}
    listed = {(row["table"], row["column"]) for row in csv.DictReader(lines.pop("dictionary")) if row["description"]}
    assert listed == {(name, column) for name, own in lines.items() for column in own[0].split(",")}
    return {name: list(csv.DictReader(own)) for name, own in lines.items()}


def reported(folder, *sources):
    return [json.loads(line) for line in usher("report", *sources, "-o", folder, "--json").splitlines()][:-1]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with closing(Lab(folder := tmp_path_factory.mktemp("study"))) as lab:
        for near, far in [((2, 4), (5, 1)), ((3, 3), (4, 2)), ((1, 4), (4, 1))]:
            lab.take_part({"near": near, "far": far}, FORMULA)
        lab.enrol()
        lab.press("Start", "I have finished", "5", "1")
        lab.act("End early")
    return folder


def test_an_experiment_is_exported_with_its_scores_and_no_formula(study, tmp_path):
    tables = exported(tmp_path, study / "study.toml")
    trials = {(row["participant"], row["condition"]): row for row in tables["trials"]}
    wanted = ("rating_warm", "rating_cold", "rating_liking", "greetings", "mean_distance_m", "status")
    assert [trials["P03", "near"][name] for name in wanted] == ["1", "4", "1.5", "0", "2.0", "complete"]
    assert (trials["P03", "far"]["greetings"], len(trials), len(tables["answers"])) == ("1", 7, 25)
    first = tables["participants"][0]
    assert (first["you_age"], first["you_met"], first["end_comment"]) == ("30", "Often", f"'{FORMULA}")


def test_the_report_pairs_the_complete_participants_and_goes_by_the_kind_of_outcome(study, tmp_path):
    liking, greetings = reported(tmp_path, study / "study-data")
    assert (liking["test"], liking["n"], greetings["test"]) == ("paired t test", "3", "Wilcoxon signed-rank test")
    assert liking["p"] == pytest.approx(stats.ttest_rel([2, 3, 1.5], [5, 4, 4.5]).pvalue)
    page = (tmp_path / "report.html").read_text()
    assert "Greeting &lt;b&gt;" in page and "1 who ended early" in page and "Cronbach" in page
    assert (tmp_path / "plot-rating_liking.pdf").read_bytes().startswith(b"%PDF")


def test_exporting_again_after_a_withdrawal_leaves_no_trace_and_other_files_are_never_overwritten(study, tmp_path):
    shutil.copytree(study, copy := tmp_path / "copy")
    exported(tmp_path / "out", copy / "study-data")
    usher("experiment", "withdraw", copy / "study.toml", "p02")
    assert "P02" not in str(exported(tmp_path / "out", copy / "study-data"))
    with pytest.raises(InputError, match="would be overwritten"):
        usher("export", copy / "study-data", "-o", copy / "study-data/P01/trial-01")
    (copy / "study.toml").write_text(STUDY.replace("points = 5", "points = 7"))
    with pytest.raises(InputError, match="questionnaire is not as in"):
        usher("export", copy / "study.toml", "-o", tmp_path / "out")


def test_a_copy_of_a_participants_folder_is_not_counted_and_does_not_outlive_their_withdrawal(study, tmp_path):
    shutil.copytree(study, copy := tmp_path / "copy")
    shutil.copytree(copy / "study-data/P01", copy / "study-data/Copy of P01")
    for command in (
        ("export", copy / "study.toml", "-o", tmp_path),
        ("experiment", "withdraw", copy / "study.toml", "P01"),
    ):
        with pytest.raises(InputError, match="Copy of P01: this holds P01's data"):
            usher(*command)


def test_a_recorded_trial_is_exported_with_its_words_and_what_the_operator_did(study, tmp_path):
    shutil.copytree(study, copy := tmp_path / "copy")
    rig = Rig()
    rig.tick(StartTrial("P01", "still"))
    rig.tick(HoldDecisions(("greet",)), Direct(Direction(say="Hello there.", gesture="bow")))
    rig.run(2)
    rig.tick(EndTrial())
    (trial := copy / "study-data/P01/trial-01").joinpath("events.csv").unlink()
    rig.record(trial / "recording.mcap")
    events = exported(tmp_path / "out", copy / "study.toml")["events"]
    assert [row["detail"] for row in events if row["event"] == "operator"] == ["hold greet", "say", "gesture bow"]
    assert [row["text"] for row in events if row["text"]] == ["Hello there."]
    assert "Hello there" not in str(exported(tmp_path / "out", copy / "study.toml", "--no-words"))


def trial_files(rig, state):
    setup = Setup(replace(open_site(None), state=state), rig.engine.spec, Clock(), MONDAY, virtual=True)
    with closing(TrialFiles(setup)) as files:
        for moment in rig.moments:
            files.follow(moment)
    return state / "trials"


def test_a_line_is_put_down_to_whom_it_was_said_in_a_trials_files_and_in_a_recording(tmp_path):
    rig = Rig()
    rig.run(0.5)
    rig.tick(StartTrial("P1", "still"))
    rig.run(3, person(1))
    rig.run(4, person(1), person(2, 1.9))
    rig.tick(EndTrial())
    rig.tick(Heard("+44 is my code", "console"))
    recorded = exported(tmp_path / "a", rig.record(tmp_path / "run.mcap"))
    written = exported(tmp_path / "b", trial_files(rig, tmp_path))
    for tables in (recorded, written):
        assert [row["person"] for row in tables["events"] if row["event"] == "said" and row["trial"]] == ["1", "2", "1"]
    apart = {"source": "", "began": ""}
    assert [row | apart for row in recorded["trials"]] == [row | apart for row in written["trials"]]
    heard = next(row for row in recorded["events"] if row["event"] == "heard")
    assert (heard["text"], heard["trial"], heard["time"]) == ("'+44 is my code", "", "2027-01-04T09:00:07.600+00:00")
    assert "my code" not in str(exported(tmp_path / "a", tmp_path / "run.mcap", "--no-words"))


def test_trials_from_before_there_were_experiments_are_compared_as_their_design_shows(tmp_path):
    rig = Rig()
    for who, method, seconds in [("A", "still", 1), ("B", "still", 1.5), ("C", "replayed", 2), ("D", "replayed", 3)]:
        rig.tick(StartTrial(who, method))
        rig.run(seconds)
    rig.tick(StartTrial("E", "still"))
    for newer in trial_files(rig, tmp_path).glob("*/people.csv"):
        newer.unlink()
    archive = shutil.make_archive(tmp_path / "trials", "zip", tmp_path / "trials")
    (test,) = reported(tmp_path / "report", archive)
    assert (test["outcome"], test["test"], test["n"]) == ("duration_s", "Welch's t test", "2 + 2")
    assert test["estimate"] == pytest.approx(1.25)
    assert [row["finished"] for row in exported(tmp_path / "out", tmp_path)["trials"]] == 4 * ["TRUE"] + ["FALSE"]


def test_a_trial_of_a_fast_demo_is_exported(tmp_path):
    (scenario := tmp_path / "pilot.toml").write_text("""linger = 0
        [[visitor]]
        enters_at = [1.6, 0]
        steps = [{ send = { type = "StartTrial", participant = "P01", condition = "Perlin noise" } },
            { do = "talk" }, { send = { type = "EndTrial" } }, { wait = 0.2 }]""")
    usher("demo", scenario, "--fast", "--record", tmp_path / "pilot.mcap")
    tables = exported(tmp_path / "out", tmp_path / "pilot.mcap")
    (trial,) = tables["trials"]
    assert (trial["condition"], trial["finished"]) == ("Perlin noise", "TRUE")
    assert float(trial["hand_speed_m_s"]) > 0.02
    assert float(tables["skeletons"][0]["head_z"]) < -1 and tables["robot"]


@pytest.mark.parametrize(("name", "told"), [("lost", "no such file"), (".", "holds no"), ("a.zip", "damaged")])
def test_what_cannot_be_exported_is_named_and_nothing_is_written(tmp_path, name, told):
    (tmp_path / "a.zip").write_text("words")
    with pytest.raises(InputError, match=told):
        usher("export", tmp_path / name, "-o", tmp_path / "out")
    assert not list(tmp_path.glob("out/*"))
