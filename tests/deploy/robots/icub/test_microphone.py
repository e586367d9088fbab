import time
from contextlib import closing

import pytest

from deploy.robots.icub import microphone as module
from deploy.robots.robot import described
from perception.errors import InputError
from tests.deploy.robots.icub.bench import changed, inside
from tests.deploy.robots.listening import hears_a_tone, loud_sound, pitch


def opened(settings):
    return closing(described(settings).microphone(time.monotonic))


def test_it_hears_the_lobby_and_reports_a_frozen_recorder_and_hears_again_after(standin, monkeypatch):
    with opened(standin.settings) as microphone:
        assert hears_a_tone(microphone, standin)
        standin.freeze("face")
        monkeypatch.setattr(microphone, "_within_s", 0.5)
        with pytest.raises(InputError, match="has stopped sending"):
            loud_sound(microphone, 60.0)
    standin.revive()
    with opened(standin.settings) as microphone:
        assert hears_a_tone(microphone, standin)


def test_it_reads_yarps_own_recorder_started_as_the_manual_says(standin):
    options = "--name", "/real", "--start", "true", "--send_sound_on_stop", "false"
    with inside(standin, "recorder", *options), opened(changed(standin, microphone="/real/audio:o")) as microphone:
        assert pitch(loud_sound(microphone, 0.5)) == pytest.approx(440, abs=5)


def test_a_port_that_is_absent_or_silent_is_named_with_its_cure(standin, monkeypatch):
    with pytest.raises(InputError, match="/nowhere is not there"):
        opened(changed(standin, microphone="/nowhere"))
    monkeypatch.setattr(module, "FIRST_S", 1.0)
    with pytest.raises(InputError, match="--start true --send_sound_on_stop false"):
        opened(changed(standin, microphone="/iSpeak"))
