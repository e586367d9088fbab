import json
import shutil

import pytest

from deploy.site.folder import EXAMPLE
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
    questions = ["Why did you greet me?", "how come you didn't greet her?", "what if I was 4 m away", "Blorp \u2603"]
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


def test_a_site_answers_about_any_run_that_it_has_kept(usher, recording, tmp_path):
    site = shutil.copytree(EXAMPLE, tmp_path / "site")
    assert "no recordings to answer from" in usher("ask", site, "why?").stderr
    (site / "recordings").mkdir(exist_ok=True)
    shutil.copy(recording, site / "recordings")
    answer = usher("ask", site, "Why did you greet person 2 on 2027-01-04?").stdout
    assert answer.startswith("I greeted person 2 because they were close by and facing me. That was at")
