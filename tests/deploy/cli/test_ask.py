import json

import pytest

from perception.percepts.people import Engagement
from tests.rig import Rig, person


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    rig = Rig()
    rig.run(0.5, person(1, 2.0, Engagement.PASSING))
    rig.run(3, person(2, 1.4))
    rig.run(2, person(2, 3.0, Engagement.LEAVING))
    rig.run(1)
    return rig.record(tmp_path_factory.mktemp("ask") / "run.mcap")


def test_me_is_the_visitor_last_served_and_staff_can_ask_about_anyone(usher, recording):
    questions = ["Why did you greet me?", "how come you didn't greet her?", "what if I was 4 m away", "Pourquoi \u2603"]
    result = usher("ask", recording, *questions, "--json")
    why, why_not, what_if, unknown = lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["type"], line["question"]) for line in lines] == [("answer", question) for question in questions]
    assert [line["kind"] for line in lines] == ["why", "why_not", "what_if", "unknown"]
    assert why["evidence"][0].items() >= {"fact": "distance", "value": 1.4, "threshold": 2.5}.items()
    assert "person 1, because they were only passing by" in why_not["text"]
    assert "would not have greeted you" in what_if["text"]
    assert unknown["evidence"] == []


def test_an_overlong_question_is_refused(usher, recording):
    result = usher("ask", recording, "why " * 200)
    assert (result.returncode, result.stdout) == (2, "")
    assert "at most 500 characters" in result.stderr


def test_a_name_stands_for_the_visit_in_which_it_was_said(usher, tmp_path):
    assert usher("demo", "morning", "--fast", "--record", tmp_path / "run.mcap").returncode == 0
    questions = "Why did you greet Ana?", "Why did you greet Zebedee?", "Why did you tell me to take a seat?"
    ana, nobody, mine = usher("ask", tmp_path / "run.mcap", *questions).stdout.splitlines()
    assert ana.startswith("I greeted person")
    assert nobody.startswith("I have no record of saying that name")
    assert "person" not in mine
