"""A robot's own microphones, and keeping its own voice out of them."""

import math
from dataclasses import replace

import pytest

from behaviours.commands.base import Outcome
from behaviours.commands.robot import Say
from behaviours.perceiving.robot import StaffStop
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.sim.driver import speaking_time_s
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from deploy.services.speech import doctor
from deploy.services.speech.hearing import listens
from deploy.services.speech.own_voice import ECHO_S, Deafness, OwnWords
from deploy.site.folder import open_site
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, Rig, person
from trees.engine.engine import TICK_S

TAIL_S = 0.6


def deaf_for(ending):
    """Seconds after the greeting has ended in that way, and how long the greeting would have taken."""
    rig, deafness = Rig(), Deafness(TAIL_S)
    while not rig.holding(Say):
        rig.run(TICK_S, person())
        deafness.follow(rig.moments[-1])
    assert deafness.voice.until == math.inf
    handle, say = next((handle, say) for handle, say in rig.live.items() if isinstance(say, Say))
    moment = rig.tick(*ending(handle))
    assert deafness.follow(moment)
    return deafness.voice.until - moment.t, speaking_time_s(say.text)


def test_the_desk_is_deaf_for_as_long_as_the_robot_may_be_speaking():
    assert deaf_for(lambda handle: [Outcome(handle)])[0] == pytest.approx(ECHO_S)
    assert deaf_for(lambda handle: [StaffStop(), Outcome(handle, False, "stopped")])[0] == pytest.approx(TAIL_S)
    deaf_s, sentence_s = deaf_for(lambda handle: [replace(HEALTHY, linked=False), Outcome(handle, False, "lost")])
    assert deaf_s > sentence_s


def test_words_that_only_repeat_what_the_robot_was_saying_are_its_echo():
    rig, own = Rig(), OwnWords()
    while not rig.holding(Say):
        rig.run(TICK_S, person())
    for moment in rig.moments:
        own.follow(moment)
    began = rig.moments[-1].t

    def is_echo(text, after_s=0.0):
        return own.is_echo(Heard(text, "microphone", began=began + after_s, ended=began + after_s + 1))

    assert is_echo("Good morning. Welcome.")
    assert not is_echo("Good morning. Welcome.", after_s=1.0)
    assert not any(map(is_echo, ("Good morning, I'm Ana.", "Welcome", "")))


@pytest.mark.parametrize(
    ("robot", "expected"),
    [
        ('kind = "pepper"', True),
        ('kind = "pepper"\npepper.microphone = false', False),
        ('kind = "icub"', False),
        ('kind = "icub"\nicub.microphone = "/icub/microphone/audio:o"', True),
        ('kind = "sim"', False),
    ],
)
def test_a_desk_listens_where_its_robot_has_a_microphone(tmp_path, robot, expected):
    (tmp_path / "site.toml").write_text(f"[robot]\n{robot}")
    assert listens(open_site(tmp_path)) is expected


def test_a_released_pepper_site_opens_and_is_told_how_to_get_the_recogniser(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("USHER_MODELS", str(tmp_path / "none"))
    (tmp_path / "site.toml").write_text(
        '[robot]\nkind = "pepper"\npepper = { host = "127.0.0.1", least_confidence = 0.5 }'
    )
    site = open_site(tmp_path)
    assert site.table(PepperSettings).microphone
    assert "least_confidence" in caplog.text
    finding = next(doctor.findings(site))
    assert not finding.ok
    assert "usher models" in finding.text


def test_a_scenario_passes_as_sound_with_each_speaker_told_by_their_mouth(parakeet, monkeypatch):
    monkeypatch.setattr("perception.speech.recogniser.load", lambda *_: parakeet)
    heard = []
    with staged(BUILT_IN / "bystander.toml", fast=True, sound=True) as (desk, playback):
        while not playback.finished:
            moment = desk.loop.step(round(desk.loop.ticks * TICK_S, 3))
            heard += [(one.source, one.person) for one in moment.inputs if isinstance(one, Heard)]
    assert playback.failures == []
    assert heard == [("microphone", speaker) for speaker in (1, 2, None, 1)]
