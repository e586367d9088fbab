import errno
import threading
from contextlib import ExitStack, closing

import pytest

from behaviours.emergency.reports import Acknowledged, AllClear
from behaviours.perceiving.robot import StaffStop
from deploy.services.experiments.data import DataFolder
from deploy.services.experiments.runner import ExperimenterAct, Withdraw
from deploy.services.kiosk.display import Answered
from perception.errors import InputError
from perception.percepts.speech import Heard, Meaning
from tests.experiments import STUDY, Lab

RATINGS = {"near": (2, 4), "far": (5, 1)}


@pytest.fixture
def lab_of(tmp_path):
    with ExitStack() as stack:
        yield lambda text=STUDY: stack.enter_context(closing(Lab(tmp_path, text)))


def files_of(lab):
    lab.close()
    lab.data.tidy()
    return sorted(path.relative_to(lab.data.path).as_posix() for path in lab.data.path.rglob("*") if path.is_file())


def test_each_trial_has_a_new_desk_with_its_conditions_settings_and_nobody_is_seen_between_them(lab_of):
    lab = lab_of()
    assert "P01" in lab.take_part(RATINGS).caption
    lab.take_part(RATINGS)
    trials = [(moment, moment.after.board.get("trial")) for moment in lab.moments]
    greeted = [trial.plan for moment, trial in trials if any(one.action == "greet" for one in moment.decisions)]
    assert {(one.participant, one.label, one.condition) for one in greeted} == {
        (who, "far", "Perlin noise") for who in ("P01", "P02")
    }
    assert sorted(one.number for one in greeted) == [1, 2]
    assert not any(moment.people for moment, trial in trials if not trial and "trial" not in moment.before.board)
    assert lab.desks == 5
    lab.close()
    assert [(one.status, one.agreed_to[-1]) for one in lab.data.participants()] == 2 * [
        ("complete", "I am 18 or older.")
    ]


@pytest.mark.parametrize("presses", [["I do not agree"], ["I agree", "I do not agree"]])
def test_declining_leaves_nothing_and_uses_up_no_order(lab_of, presses):
    lab = lab_of()
    lab.act("Next participant")
    assert "Nothing about you" in lab.press(*presses).caption
    assert (lab.runner.session.free_slot, files_of(lab)) == (0, ["experiment.toml", "tally.json"])


@pytest.mark.parametrize("presses", [[], ["Start"], ["Start", "I have finished", "3"]])
def test_withdrawing_leaves_nothing_and_the_next_takes_that_order_under_a_new_id(lab_of, presses):
    lab = lab_of()
    lab.enrol()
    lab.press(*presses)
    lab.give("leave")
    lab.press("Stay in the study")
    lab.give("leave")
    assert "have been deleted" in lab.press("Leave and delete").caption
    assert files_of(lab) == ["experiment.toml", "tally.json"]
    lab.restart()
    lab.enrol()
    assert (lab.runner.session.participant.id, lab.runner.session.participant.slot) == ("P02", 0)


def test_an_earlier_participant_is_withdrawn_while_another_goes_on(lab_of):
    lab = lab_of()
    lab.take_part(RATINGS)
    lab.enrol()
    lab.press("Start")
    assert lab.run(1, Withdraw("P01"), Withdraw("../study-data")).choices == ("I have finished",)
    assert {name.split("/")[0] for name in files_of(lab)} == {"P02", "experiment.toml", "tally.json"}


def test_a_trial_that_a_crash_cut_short_keeps_its_recording(lab_of):
    lab = lab_of()
    lab.enrol()
    lab.press("Start")
    lab.data.recording.write_bytes(b"so far")
    assert "P01/trial-01-interrupted-1/recording.mcap" in files_of(lab)


def test_after_a_crash_it_goes_on_at_the_same_question_and_a_cut_trial_is_run_again(lab_of):
    lab = lab_of()
    lab.enrol()
    lab.press("Start")
    lab.restart()
    lab.press("Start")
    lab.act("Repeat the trial")
    lab.press("Start", "I have finished", "4")
    lab.restart()
    assert lab.runner.display.caption == "How cold was it?"
    assert (lab.give("back").survey.chosen, lab.runner.display.survey.goes_back) == (3, False)
    lab.press("2")
    folders = {name.split("/")[1] for name in files_of(lab) if name.endswith("events.csv")}
    assert folders == {"trial-01", "trial-01-interrupted-1", "trial-01-interrupted-2"}
    (one,) = lab.data.participants()
    assert (one.interrupted, [answer.value for answer in one.answers]) == ((1, 1), [30, 3, 2])


def test_a_late_tap_a_second_click_and_a_wrong_number_change_nothing(lab_of):
    lab = lab_of()
    stale = lab.runner.status.turn
    lab.act("Next participant")
    agree = Answered(lab.runner.display.turn, "button", "1")
    assert lab.run(1, agree, agree, ExperimenterAct("Cancel", stale)).caption == "I am 18 or older."
    lab.press("I agree")
    for wrong in ("17", "121", "²", "twenty"):
        assert "18 to 120" in lab.give("number", wrong).entry.problem
    assert lab.give("language", "Deutsch").entry.label == "Ihre Antwort"


@pytest.mark.parametrize(("ending", "lasts"), [('ends = "on leaving"', 7.5), ("seconds = 6", 6)])
def test_a_trial_ends_by_itself_and_meanwhile_the_kiosk_is_the_desks(lab_of, ending, lasts):
    lab = lab_of(STUDY.replace('ends = "by button"', ending))
    lab.enrol()
    assert lab.act("Start the trial") is None
    lab.run(3)
    lab.people = ()
    assert lab.run(6).caption == "How warm was it?"
    last = (lab.data.path / "P01/trial-01/events.csv").read_text().splitlines()[-1].split(",")
    assert (float(last[0]), last[3]) == (pytest.approx(lasts, abs=0.3), "end")


def test_no_trial_starts_while_the_robot_is_stopped_and_ending_early_frees_the_order(lab_of):
    lab = lab_of()
    lab.enrol()
    assert lab.run(1, StaffStop()).buttons == ()
    assert lab.runner.status.actions == ("End early",)
    lab.act("End early")
    assert (lab.runner.session.participant.status, lab.runner.session.free_slot) == ("ended early", 0)


def test_an_emergency_takes_the_kiosk_and_no_new_desk_wipes_it(lab_of):
    lab = lab_of()
    lab.enrol()
    chat, cry = Heard("Nice robot", "microphone"), Heard("There is a fire", "microphone")
    assert lab.run(1, chat, Meaning(chat), cry, Meaning(cry, "emergency", "fire")) is None
    assert [one for moment in lab.moments for one in moment.inputs if isinstance(one, Heard)] == [cry]
    lab.run(1, Acknowledged(), AllClear())
    lab.press("Start")
    lab.run(1, cry, Meaning(cry, "emergency", "fire"))
    assert (lab.act("End the trial"), lab.run(5), lab.desks) == (None, None, 1)
    assert (lab.run(3, Acknowledged(), AllClear()).caption, lab.desks) == ("How warm was it?", 2)


def test_it_stops_when_answers_cannot_be_written(lab_of, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    lab = lab_of()
    monkeypatch.setattr(DataFolder, "save", full)
    lab.act("Next participant")
    lab.runner.later((written := threading.Event()).set)
    written.wait()
    lab.run(0.25)
    assert (lab.runner.finished, lab.runner.trouble.errno) == (True, errno.ENOSPC)


def test_once_there_is_data_the_wording_may_change_and_the_design_may_not(lab_of):
    lab = lab_of()
    lab.enrol()
    lab.close()
    with pytest.raises(InputError, match=r"line 16: condition is not as in .* --data"):
        lab_of(STUDY.replace("3.0", "2.5"))
    with pytest.raises(InputError, match="questionnaire is not as in"):
        lab_of(STUDY.replace('"Never", "Back"', '"Back", "Never"'))
    reworded = lab_of(STUDY.replace("Go and meet", "Please meet").replace("participants = 4", "participants = 8"))
    assert reworded.runner.display.caption == "Please meet the robot."
    with lab.data.locked(), pytest.raises(InputError, match="is running"), lab.data.locked():
        pass
