import numpy as np
import pytest

from deploy.robots.driver import LinkError
from deploy.robots.pepper import camera, senses, tablet
from deploy.robots.pepper.camera import QVGA, TOP, VGA, YUV422, Resolution, decode
from deploy.robots.pepper.standin.messages import Quirks
from tests.deploy.robots.pepper.waiting import picture, until
from tests.deploy.robots.pepper.wifi import Relay


def test_a_real_robots_list_decodes_as_y_u_y_v():
    red_pair = bytearray([81, 90, 81, 240])
    assert np.allclose(decode([2, 1, 2, YUV422, 0, 0, red_pair, 0, 0.0, 0.0, 0.0, 0.0]), [255, 0, 0], atol=2)


@pytest.mark.parametrize("record", [None, [], [0, 0, 2, YUV422, 0, 0, b""], [640, 480, 2, YUV422, 0, 0, b"short"]])
def test_a_record_without_a_whole_picture_is_no_picture(record):
    assert decode(record) is None


def test_its_own_leaked_handles_are_purged_and_no_one_elses(other, unconnected, pepper):
    for name in ["usher"] * 6 + ["usherette", "ros"]:
        assert other.call("ALVideoDevice.subscribeCamera", name, TOP, VGA, YUV422, 5)
    driver = unconnected()
    driver.connect()
    assert np.allclose(picture(driver), (200, 120, 40), atol=2)
    assert sorted(pepper.report().cameras) == ["ros_0", "usher_0", "usherette_0"]


def test_a_dead_camera_is_reported_and_retried_while_the_rest_works(unconnected, pepper, caplog, monkeypatch):
    monkeypatch.setattr(camera, "_DEAD_S", 0.2)
    pepper.misbehave(Quirks(dead_camera=True))
    pepper.report()
    driver = unconnected()
    driver.connect()
    until(lambda _: driver.picture() is None and "restart the robot" in caplog.text, driver)
    pepper.misbehave(Quirks())
    assert picture(driver).shape == (480, 640, 3)


def changes(took_s, seconds):
    """When the resolution changes on a network where a picture takes `took_s(t, resolution)`."""
    quality, t, seen = Resolution(), 1000.0, []
    while t < 1000 + seconds:
        before, took = quality.resolution, took_s(t - 1000, quality.resolution)
        t += max(took, 1 / 15)
        quality.note(took, t)
        if quality.resolution != before:
            seen.append(t - 1000)
    return seen


def test_one_stall_does_not_lower_the_resolution():
    assert not changes(lambda t, _: 2.0 if 5 < t < 5.1 else 0.03, 60)


def test_a_network_that_carries_only_small_pictures_is_tried_ever_less_often():
    seen = changes(lambda _, resolution: 0.25 if resolution == VGA else 0.05, 600)
    assert list(np.diff(seen)[::2].round()) == [5, 10, 20, 40, 80, 160, 160]


def test_poor_wifi_lowers_the_resolution_keeps_the_page_and_recovers(unconnected, pepper, monkeypatch):
    monkeypatch.setattr(tablet, "AGAIN_S", 30.0)
    wifi = Relay(pepper.settings.pepper.port)
    driver = unconnected(port=wifi.port)
    driver.connect()
    driver.show("http://desk.invalid/")
    until(lambda: pepper.report().page)
    assert picture(driver).shape == (480, 640, 3)

    wifi.bytes_a_second = 3 * 640 * 480 * 2
    until(lambda _: picture(driver).shape == (240, 320, 3), driver)

    wifi.flowing.clear()
    with monkeypatch.context() as patch:
        patch.setattr(senses, "SILENCE_S", 0.7)
        with pytest.raises(LinkError, match="stopped answering"):
            until(lambda _: False, driver)
        driver.close(hand_back=False)
    wifi.flowing.set()
    driver.connect()
    driver.show("http://desk.invalid/")
    assert list(pepper.report().cameras.values()) == [QVGA]

    wifi.bytes_a_second = None
    until(lambda _: picture(driver).shape == (480, 640, 3), driver)
    assert pepper.report().page_loads == 1
    wifi.close()
