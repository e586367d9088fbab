import json
from typing import Literal

import numpy as np
import pytest
from pydantic import Field

from deploy.lab.figures import report
from deploy.lab.studies import Study, assignments
from deploy.lab.studies.sensitivity import estimate, interval, ratio, sensitivity
from deploy.runtime.output import Output
from perception.errors import InputError
from perception.settings import Section


class People(Section):
    gait: Literal["brisk", "slow"] = "brisk"
    sway_mm: float | None = Field(default=None, ge=0, le=20)


def sway(people):
    yield estimate("sway", np.array([0.5, 1.0, 1.5]) * (people.sway_mm or 1), "mm", paper_model=[4.0, 6.0])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("sway=3", 'sway is not known; did you mean "sway_mm"\\? Choose from gait, sway_mm'),
        ("gait=fast", 'gait is "fast"; choose from brisk, slow'),
        ("sway_mm=nan", "give a number that is at least 0 and at most 20"),
        ("sway_mm=21", "give a number that is at least 0 and at most 20"),
        ("sway_mm", "takes KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_choices(given, message):
    with pytest.raises(InputError, match=message):
        Study(settings=assignments([given])).people(People)


def test_the_table_varies_what_was_not_set_and_holds_what_was(capsys):
    study = Study(settings=assignments(["sway_mm = 6"]))
    table = sensitivity(study, People, {"gait": ("brisk", "slow"), "sway_mm": (2, 8)}, sway)
    report(Output(as_json=True), [table])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(line["name"], line["value"], line["ours"], line["paper_model"]) for line in lines] == [
        ("sway[gait=brisk]", "brisk", 6, 5),
        ("sway[gait=slow]", "slow", 6, 5),
    ]
    report(Output(as_json=False), [table])
    assert capsys.readouterr().out.splitlines()[-1] == "gait=slow   sway    6 (3 to 9)  5 (4 to 6)   3"


def test_an_interval_holds_the_true_mean_nineteen_times_in_twenty():
    ends = np.array([interval(values) for values in np.random.default_rng(0).normal(size=(150, 40))])
    assert 0.89 < np.mean((ends[:, 0] < 0) & (ends[:, 1] > 0)) < 0.99


def test_no_failure_in_fifty_still_leaves_doubt_and_no_trial_gives_no_figure():
    assert interval([False] * 50) == (0, pytest.approx(0.0713, abs=1e-4))
    assert np.isnan(estimate("none", []).ours)


def test_a_ratio_is_resampled_in_pairs():
    figure = ratio("half", [1, 5, 50], [2, 10, 100])
    assert (figure.ours, figure.beside) == (0.5, {"low": 0.5, "high": 0.5})
