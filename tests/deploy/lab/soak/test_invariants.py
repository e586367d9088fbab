"""The rules over random visitors, on the real tree and controller."""

import json
from datetime import datetime
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from deploy.lab.soak.crowd import arrivals, callers
from deploy.lab.soak.mock_site import ZONE
from deploy.lab.soak.week import live_through


@settings(max_examples=4, phases=[Phase.generate])
@given(st.integers(0, 2**32).map(Random), st.sampled_from(["pepper", "icub"]))
def test_no_rule_is_broken_whoever_comes_and_whatever_goes_wrong(chance, body):
    coming = callers(chance, arrivals(chance, 3, 20), trouble=0.7)
    assert live_through(coming, datetime(2025, 6, 2, 9, tzinfo=ZONE), 20, body).complaints == []


def test_a_day_through_midnight_and_the_end_of_summer_time(usher):
    result = usher("endure", "week", "--days", 1, "--visitors", 2, "--json")
    assert result.returncode == 0, result.stderr
    figures = {line["name"]: line["ours"] for line in map(json.loads, result.stdout.splitlines())}
    assert figures["messages delivered"] >= figures["checked in"] >= 2
