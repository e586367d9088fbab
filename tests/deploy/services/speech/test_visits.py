"""Synthesised speech at 20 dB, through the gate, the recogniser and the real tree."""

import math
import os
from contextlib import closing
from random import Random

import pytest

from behaviours.emergency.reports import AllClear
from deploy.lab.bench._voices import CHATTER, VISITOR, Room, noise, spoken
from deploy.lab.bench.speech import NOON, SpokenCaller, visit
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.percepts.speech import Heard, OwnVoice
from perception.speech.sphinx import pronunciations

DIARY = "Visitor,Host,Start\nAna Ruiz,Tom Bell,2027-01-04 12:00\nZoë Kalworth-Adeyemi,Priya Nair,2027-01-04 12:00\n"
VOICE = "en-us"


def room_in(folder, speech=""):
    (folder / "diary.csv").write_text(DIARY, "utf-8")
    (folder / "site.toml").write_text(f'timezone = "UTC"\n[office]\nappointments = "diary.csv"\n[speech]\n{speech}')
    return closing(Room(open_site(folder), NOON, noise(20.0), timed=False))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with room_in(tmp_path_factory.mktemp("site")) as made:
        yield made


@pytest.fixture
def room(shared):
    yield shared
    shared.listener.own_voice = OwnVoice()
    shared.leave()


@pytest.mark.parametrize(("name", "host"), [("Ana Ruiz", "Tom Bell"), ("Zoë Kalworth-Adeyemi", "Priya Nair")])
def test_a_visit_completes_by_voice_also_with_a_name_that_no_dictionary_has(room, name, host):
    match, _ = visit(room, SpokenCaller(name, host, VOICE), Random(name))
    assert (match.visitor, match.host) == (name, host)


def test_a_stranger_is_not_given_the_name_of_their_hosts_visitor(room):
    hosts = []
    for name in ("Anna Miller", "Oliver Hughes", "Peter Walsh"):
        assert visit(room, SpokenCaller(name, "Tom Bell", VOICE), Random(name), turns=2) == (None, [])
        hosts.append(room.desk.visit.claim.host)
        room.leave()
    assert "Tom Bell" in hosts


def test_other_words_are_not_taken_for_a_yes(room):
    room.desk.say(Heard("I'm Ana Ruiz, here to see Tom Bell", "kiosk"))
    for words in ("Maybe later.", "Just a second."):
        room.hear(spoken(words, VOICE))
        assert (room.desk.visit.question, room.desk.visit.confirmed) == ("confirm", False)


def test_noise_and_chatter_do_not_even_reach_the_tree(room):
    earlier = len(room.heard)
    room.wait(5)
    for remark in CHATTER[:3]:
        room.hear(spoken(remark, VOICE))
    assert (room.heard[earlier:], room.desk.visit) == ([], None)


def test_a_why_question_and_a_code_are_heard(room):
    room.desk.lobby.people = (VISITOR,)
    room.wait(1.5)
    room.hear(spoken("four seven one two nine three five six", VOICE))
    room.hear(spoken("Why did you greet me?", VOICE))
    assert [heard.text for heard in room.heard[-2:]] == ["4 7 1 2 9 3 5 6", "why did you greet me"]


def test_nothing_is_heard_while_the_robot_speaks(room):
    room.desk.say(Heard("I'm Ana Ruiz, here to see Tom Bell", "kiosk"))
    room.listener.own_voice = OwnVoice(math.inf)
    assert room.hear(spoken("Yes, that's right.", VOICE)) == ""
    room.listener.own_voice = OwnVoice(room.desk.t)
    assert "checked in" in room.hear(spoken("Yes, that's right.", VOICE))


def test_each_word_gets_its_own_pronunciation_and_a_missing_espeak_is_named(monkeypatch):
    assert pronunciations(["2", "x" * 300, "carter"])["carter"] == ["K AA R T ER", "K AA T AH"]
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="install the espeak-ng package"):
        pronunciations(["carter"])


@pytest.mark.skipif("USHER_WHISPER" not in os.environ, reason="USHER_WHISPER does not name a Whisper model")
def test_whisper_takes_down_a_walk_in_and_never_the_lobby(tmp_path):
    with room_in(tmp_path, f'whisper = "{os.environ["USHER_WHISPER"]}"') as room:
        room.hear(spoken(CHATTER[3], VOICE))
        assert room.heard == []
        _, proposed = visit(room, SpokenCaller("Peter Jackson", "Tom Bell", VOICE), Random(0), turns=3)
        assert (proposed[0].host, proposed[0].due) == ("Tom Bell", None)


@pytest.mark.parametrize("opening", ["", "I'm Ana Ruiz, here to see Tom Bell"])
def test_an_emergency_is_heard_with_nobody_in_view_and_during_a_read_back(room, opening):
    if opening:
        room.desk.say(Heard(opening, "kiosk"))
    assert "Leave the building" in room.hear(spoken("There's a fire on the stairs!", VOICE))
    room.desk.say(AllClear())
