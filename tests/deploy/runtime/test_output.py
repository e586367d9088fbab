import json
import math

from deploy.lab.figures import Figure, report
from deploy.runtime.output import Output


def test_a_figure_that_could_not_be_measured_is_still_json(capsys):
    report(Output(as_json=True), [Figure("gap", math.inf, "px", 3, {"peer": math.nan})])
    line = {"type": "figure", "name": "gap", "ours": None, "unit": "px", "peer": None, "trials": 3}
    assert json.loads(capsys.readouterr().out) == line
