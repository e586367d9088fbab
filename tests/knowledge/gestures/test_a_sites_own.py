"""A site's ontology and confidence reach the tree, its recording, the answers and `usher analyse`."""

import json

import pytest

from knowledge.gestures.ontology import SHIPPED
from tests.performances import as_csv, perform

SCENARIO = """
description = "A punch."
[[visitor]]
name = "visitor"
steps = [{ walk_to = [1.3, 0.1] }, { wait = 2 }, { do = "punch" }, { wait = 2 }]
"""


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def site(tmp_path):
    """Here only a very fast movement is a blow, and a punch is also called a wallop."""
    owl = SHIPPED.read_text().replace(">1.3<", ">30.0<").replace(">thump<", ">wallop<")
    (tmp_path / "gestures.owl").write_text(owl)
    (tmp_path / "site.toml").write_text("[aggression]\nleast_confidence = 0.75")
    return tmp_path


def test_the_tree_and_its_answers_follow_the_ontology_even_once_the_file_is_gone(usher, site):
    (site / "punch.toml").write_text(SCENARIO)
    run = lines(
        usher(
            "demo", site / "punch.toml", "--site", site, "--fast", "--headless", "--json", "--record", site / "r.mcap"
        )
    )
    assert "keep still" not in {line.get("action") for line in run}
    (site / "gestures.owl").unlink()
    (answer,) = lines(usher("ask", site / "r.mcap", "Why did you think that was a wallop?", "--json"))
    assert "it was slow, so I held back the alarm" in answer["text"]
    assert {item["fact"]: item["threshold"] for item in answer["evidence"]}["confidence"] == 0.75


def test_analyse_follows_the_ontology(usher, site):
    (site / "punch.csv").write_text(as_csv(perform("punch")))
    for options, alarmed in (((), True), (("--site", site), False)):
        summary = lines(usher("analyse", site / "punch.csv", "--json", *options))[-1]
        assert (summary["gesture"], summary["alarm"]) == ("punching", alarmed)
