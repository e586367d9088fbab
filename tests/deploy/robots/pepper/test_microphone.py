import socket
import time
from contextlib import closing

import pytest

from deploy.robots.pepper.standin.messages import Quirks
from deploy.robots.robot import described
from perception.errors import InputError
from tests.deploy.robots.listening import hears_a_tone, loud_sound
from tests.deploy.robots.pepper.waiting import until


def opened(pepper, **changes):
    settings = pepper.settings.with_table(pepper.settings.pepper.model_copy(update=changes))
    return closing(described(settings).microphone(time.monotonic))


def test_the_lobby_and_its_own_voice_arrive_through_the_chosen_port_and_closing_leaves_nothing(pepper, other):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    services = other.services()
    with opened(pepper, microphone_port=port) as microphone:
        socket.create_connection(("127.0.0.1", port)).close()
        other.start("ALTextToSpeech.say", "Hello there")
        assert len(loud_sound(microphone, 1.3))
        assert hears_a_tone(microphone, pepper)
    until(lambda: other.services() == services and not pepper.report().listeners)


@pytest.mark.parametrize("mishap", ["kill", "freeze"])
def test_a_lost_robot_is_reported_and_can_be_opened_again(pepper, mishap, monkeypatch):
    with opened(pepper) as microphone, monkeypatch.context() as patch:
        microphone.take()
        patch.setattr("deploy.robots.pepper.microphone.SILENT_S", 0.3)
        getattr(pepper, mishap)()
        with pytest.raises(InputError, match="has stopped sending"):
            loud_sound(microphone, 1.0)
    pepper.revive()
    with opened(pepper) as microphone:
        assert hears_a_tone(microphone, pepper)


def test_a_subscription_that_a_crash_left_is_replaced(pepper):
    with opened(pepper) as crashed:
        crashed._robot.close()
    assert pepper.report().listeners
    with opened(pepper) as microphone:
        assert hears_a_tone(microphone, pepper)


def test_each_obstacle_is_named_with_its_cure(pepper):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="microphone_port"):
        opened(pepper, microphone_port=busy.getsockname()[1])
    pepper.misbehave(Quirks(firewalled=True))
    pepper.report()
    with pytest.raises(InputError, match=r"cannot connect back.*firewall"):
        opened(pepper)
    pepper.kill()
    with pytest.raises(InputError, match="Is Pepper on"):
        opened(pepper)
