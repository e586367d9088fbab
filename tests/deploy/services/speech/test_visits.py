"""Synthesised visitors before the real recogniser and tree, in a room where the desk hears its own echo."""

from contextlib import closing
from random import Random

import pytest

from deploy.lab.bench._sites import site_of
from deploy.lab.bench._voices import VISITOR, Room, noise_at, spoken
from deploy.lab.bench.speech import NOON, SpokenCaller, visit
from perception.percepts.speech import Heard
from perception.speech.listener import Listener


@pytest.fixture
def room(tmp_path, parakeet):
    staff = [("Name", "Email"), ("Tom Bell", "tom@example.com")]
    site = site_of(tmp_path, staff, [("Visitor", "Host", "Start"), ("Mary Jackson", "Tom Bell", f"{NOON:%F %R}")])
    with closing(Room(site, NOON, Listener(parakeet), noise_at(20.0), timed=False)) as made:
        yield made


def test_a_visit_completes_by_voice_and_the_desk_never_hears_itself(room):
    match = visit(room, SpokenCaller("Mary Jackson", "Tom Bell"), Random(0))
    assert (match.visitor, match.host) == ("Mary Jackson", "Tom Bell")
    assert [heard.listed for heard in room.heard] == [("Mary Jackson", "Tom Bell"), ()]


def test_a_near_namesake_hears_neither_name_and_is_asked_to_spell(room):
    room.desk.lobby.people = (VISITOR,)
    room.wait(1.5)
    room.settle()
    reply = room.hear(spoken("I'm Mary Johnson, here to see Tom Bell."))
    assert "spell" in reply and "Mary" not in reply


def test_chatter_never_reaches_the_tree_and_an_emergency_does(room):
    room.sound(spoken("It has been raining all week."))
    assert not [one for moment in room.wait(4) for one in moment.inputs if isinstance(one, Heard)]
    assert "raining" in room.heard[0].text
    assert "Leave the building" in room.hear(spoken("There's a fire on the stairs!"))
