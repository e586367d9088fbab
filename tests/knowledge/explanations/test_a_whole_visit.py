import pytest

from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from trees.engine.engine import TICK_S
from trees.engine.forking import explainer_for


@pytest.fixture(scope="module")
def asked():
    moments = []
    with staged(BUILT_IN / "tour.toml", fast=True) as (desk, playback):
        while not playback.finished:
            moments.append(desk.loop.step(round(desk.loop.ticks * TICK_S, 3)))
    assert playback.failures == []
    return explainer_for(desk.engine.desk.config, [moment for moment in moments if moment.notable])


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("why did you slide the badge?", "I helped"),
        ("why did you move the book?", "I chose that place"),
        ("why did you tell me to take a seat?", "check-in was done"),
        ("why didn't you offer me a leaflet?", "The offer was of a map of the building"),
        ("what if I had not smiled?", "If you had not smiled, I would"),
        ("why couldn't you find my appointment?", "In fact I did not turn down"),
        ("are you sure I bowed?", "sure that it looked like a bow"),
        ("why didn't you wave back to me?", "a bow from you, not a wave."),
    ],
)
def test_a_question_finds_the_decision_that_it_means(asked, question, words):
    asked.forget_thread()
    assert words in asked.answer(question).text
