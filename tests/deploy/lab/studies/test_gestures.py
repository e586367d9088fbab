import pytest

from deploy.lab.studies import Study
from deploy.lab.studies.gestures import boosting, held_out, strangers
from deploy.lab.training.gestures import recordings, vicon


def test_the_study_says_what_data_it_needs(usher, tmp_path):
    done = usher("study", "gestures", "--data", tmp_path)
    assert (done.returncode, "train/vicon" in done.stderr) == (2, True)


def test_strangers_gestures_are_found_and_the_harmless_left_alone(data, tmp_path):
    study = Study(plots=tmp_path, quick=True)
    found = {
        f.name: f for f in strangers.figures(strangers.skeletons(data, study), study, boosting.train([], 256, 2, 0))
    }
    quiet = found["check: none"]
    assert quiet.beside["low"] < quiet.ours <= quiet.beside["high"]
    assert 0 <= quiet.beside["boosting"] <= 1
    assert found["check: false alarms"].ours == 0
    assert found["check: none"].ours >= 0.8
    assert found["check: alarms on blows"].ours > 0
    assert (tmp_path / "gestures_check.png").is_file()


def test_both_models_are_scored_on_every_window_of_a_subject_left_out(data):
    with recordings.unpacked(recordings.find(data / "train", "vicon")) as folder:
        takes = list(vicon.takes(folder))
    study = Study(quick=True, sweep=True)
    windows, _, _, swept = held_out.figures(takes, study)
    assert windows.trials == 6 * 57
    assert windows.ours > 1 / 6
    assert swept.ours == pytest.approx(windows.ours)
    assert next(held_out.unmodelled_figures(takes, study)).trials > 100
