"""A recording turned into a scenario: it plays alike, and nothing personal is left in it."""

import re
from contextlib import closing

import pytest

from deploy.scenarios.converting import Conversion
from deploy.scenarios.playing import staged
from deploy.scenarios.pseudonyms import Pseudonyms
from deploy.scenarios.recorded import Happenings
from perception.errors import InputError
from perception.text import fold
from trees.engine.engine import TICK_S
from trees.recording.reader import Recording

VISIT = """
starts = 2031-06-18T14:05:00
colleague = [{ name = "Will Page" }, { name = "Ingeborg Håkansson" }]
appointment = [{ visitor = "Zofia Brzeczek", host = "Will Page", start = 2031-06-18T14:15:00, room = "Vesuvius" }]
signed_in = [{ visitor = "Quentin Abernathy", host = "Ingeborg Håkansson" }]

[settings]
name = "Globex Clinic"
reception.topics = [{ title = "Parking", answer = "Ring Thaddeus on 07700 900123, or write to cars@globex.example." }]

[[visitor]]
enters_at = [2.2, 0.2]
steps = [
    { walk_to = [1.3, 0] },
    { expect = "greet" },
    { say = "I'm Zofia Brzeczeck from Initech, to see Will Page.", interrupt = true },
    { expect = "confirm" },
    { say = "Yes.", interrupt = true },
    { expect = "check in" },
    { send = { type = "Heard", text = "A parcel for Perpetua Finch.", source = "kiosk", screen = "Wolfgang" } },
    { wait = 1 },
    { vanish = true },
]

[staff]
steps = [
    { expect = "say goodbye", within = 60 },
    { send = { type = "Heard", text = "I'm Quentin Abernathy, and I'm leaving.", source = "kiosk" } },
    { expect = "confirm sign-out" },
    { send = { type = "Heard", text = "Yes.", source = "kiosk" } },
    { expect = "check out" },
]
"""
PERSONAL = (
    "zofia brzecz page ingeborg hakansson vesuvius quentin abernathy globex thaddeus 07700 900123 initech perpetua "
    "finch wolfgang 2031"
)


def play(path, record=None):
    with staged(path, fast=True, record=record) as (desk, playback):
        while not playback.finished:
            desk.loop.step(round(desk.loop.ticks * TICK_S, 3))
    return playback.failures


def test_a_recorded_visit_plays_alike_as_a_scenario_that_names_nobody(tmp_path):
    (tmp_path / "real.toml").write_text(VISIT)
    assert play(tmp_path / "real.toml", tmp_path / "real.mcap") == []
    with closing(Recording(tmp_path / "real.mcap")) as recording:
        text = Conversion(Happenings.of(recording, None, None), recording.header.config).toml()
        with pytest.raises(InputError, match="nothing is recorded then; it runs from 0"):
            Happenings.of(recording, 5000, None)
    assert [word for word in PERSONAL.split() if word in fold(text)] == []
    assert "starts = 2027-01-06T14:05" in text
    assert {"check in", "check out"} <= set(re.findall(r'action = "(.*)"', text))
    (tmp_path / "test.toml").write_text(text)
    assert play(tmp_path / "test.toml") == []


@pytest.mark.parametrize(
    ("said", "gone", "kept"),
    [
        ("Will you tell Will that I'm here?", "tell Will", "Will you tell"),
        ("tell mark and siobhan i am late", "mark|siobhan", "i am late"),
        ("There's a fire, and Dr. Hope is hurt!", "Hope", "There's a fire, and Dr."),
        ("It's spelt K-O-W-A-L, please", "K.O.W.A.L", ", please"),
        ("kilo oscar whiskey alfa lima", "kilo|oscar|whiskey|alfa|lima", ""),
        ("call me on oh seven seven double nine four, or 020 7946 0018", "seven|nine|four|7946|0018", "call me on"),
        ("write to j.kowal@firm.example or see www.kowal.example", "kowal|firm", "write to"),
        ("我是王小明 and my car is AB12 CDE", "王|AB|12|CDE", "and my car is"),
        ("Ich heiße Jürgen Müller und habe einen Termin.", "rgen|ller", "und habe einen Termin."),
    ],
)
def test_names_and_numbers_go_even_where_the_desk_never_recognised_them(said, gone, kept):
    rewritten = Pseudonyms(["Will Page"], [], [said]).text(said)
    assert not re.search(gone, rewritten)
    assert kept in rewritten


def test_a_stand_in_says_nothing_of_the_name_that_it_replaces_and_is_the_same_when_spelt():
    one, other = Pseudonyms(["Ada Quist"], [], []), Pseudonyms(["Bo Zelenka"], [], [])
    assert one.name("Ada Quist") == other.name("Bo Zelenka")
    assert one.text("Q U I S T") == " ".join(one.name("Quist").upper())
