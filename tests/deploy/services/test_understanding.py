"""The interpreter's service, with a process that does not answer, and what it keeps out of the inbox."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from behaviours.perceiving.people import PEOPLE
from behaviours.perceiving.routing import is_for_desk
from deploy.services.understanding import service
from deploy.site.folder import open_site
from perception.percepts.people import Engagement, Person
from perception.percepts.speech import Heard, Meaning
from tests.rig import Rig


class Silent(service.Understanding):
    def begin(self, number, job):
        """As when the process is starting, or has hung."""


def started(kind, tmp_path):
    (tmp_path / "site.toml").write_text('[emergency]\nwords = ["code amber"]\n')
    understanding = kind(SimpleNamespace(site=open_site(tmp_path)))
    understanding.meet(Rig())
    return understanding


def labels(inputs):
    return [one.label for one in inputs if isinstance(one, Meaning)]


@pytest.mark.parametrize(
    ("text", "label"),
    [("Fire or smoke", "emergency.fire"), ("We have a Code Amber here", "emergency.other"), ("Sign out", "sign_out")],
)
def test_buttons_and_the_sites_own_alarms_need_no_model(tmp_path, text, label):
    assert labels(started(Silent, tmp_path).intercept(0.0, [Heard(text, "kiosk")])) == [label]


def test_without_the_model_an_emergency_passes_earlier_words_within_a_second(tmp_path):
    understanding = started(Silent, tmp_path)
    understanding.intercept(0.0, [Heard("Good day", "kiosk"), Heard("The bin is on fire", "microphone")])
    assert labels(understanding.intercept(0.6, [])) == ["emergency.fire"]
    assert labels(understanding.intercept(9.0, [])) == ["none"]


@pytest.mark.parametrize(
    ("text", "is_heeded"),
    [
        ("We had a gas leak at the old house.", False),
        ("Are you going to Martin's leaving do?", False),
        ("Why did she buy that one?", False),
        ("Mein Onkel hatte letztes Jahr einen Herzinfarkt.", False),
        ("There's a gas leak in the kitchen, get out!", True),
        ("Vite, elle ne respire plus !", True),
        ("I'm Ana Ruiz, here to see Tom Bell.", True),
    ],
)
def test_with_nobody_facing_the_desk_only_a_cry_or_a_request_is_heeded(tmp_path, text, is_heeded):
    with closing(started(service.InstantUnderstanding, tmp_path)) as understanding:
        assert bool(understanding.intercept(0.0, [Heard(text, "microphone")])) == is_heeded


def test_words_like_chatter_count_from_someone_who_faces_the_desk():
    meaning = Meaning(Heard("I'm off, then", "microphone"), "sign_out", is_chatter=True)
    boards = [{PEOPLE.name: (Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, state),)} for state in Engagement]
    assert [is_for_desk(meaning, board) for board in boards] == [state is Engagement.ENGAGED for state in Engagement]


def test_overheard_talk_is_not_recorded_and_a_request_is_interpreted_once(tmp_path):
    understanding = started(service.InstantUnderstanding, tmp_path)
    assert understanding.intercept(0.0, [Heard("and then the dog ate it, can you believe that", "microphone")]) == []
    request = Heard("I would like to sign out", "microphone")
    heard, meaning = understanding.intercept(1.0, [request])
    assert (heard, meaning.intent, understanding.intercept(2.0, [])) == (request, "sign_out", [])
    understanding.close()
