import contextlib

import numpy as np
import pytest

from deploy.robots.microphones import BLOCK, UNSEEN_DELAY_S, Packet, RobotMicrophone
from perception.speech.sound import RATE


class Replayed(RobotMicrophone):
    def __init__(self, packets):
        super().__init__(lambda: 0.0)
        self._packets = iter(packets)

    def receive(self):
        return next(self._packets)

    def close(self):
        pass


def blocks_of(stamps, arrivals, rate=RATE):
    """Each packet is 0.2 s long."""
    sound, blocks = np.ones(rate // 5, np.int16), []
    microphone = Replayed(Packet(stamp, arrived, rate, sound) for stamp, arrived in zip(stamps, arrivals, strict=True))
    with contextlib.suppress(StopIteration):
        while True:
            blocks.append(microphone.take())
    return blocks


def test_sound_that_the_network_held_up_keeps_the_time_at_which_it_was_made():
    made = 10 + 0.2 * np.arange(1, 11)
    times = [t for t, _ in blocks_of(made + 1.5e9, np.where(made > 10.5, 12.0, made))]
    assert times == pytest.approx(10 + BLOCK / RATE * np.arange(1, 101) - UNSEEN_DELAY_S, abs=0.003)


@pytest.mark.parametrize("stamps", [[5000.0, 5000.2, 7.0, 7.2], [7.0, 7.2, 5000.0, 5000.2], [0.0] * 4])
def test_a_robots_clock_that_is_set_or_absent_misdates_nothing(stamps):
    times = [t for t, _ in blocks_of(stamps, [1.0, 1.2, 1.4, 1.6])]
    assert times[9::10] == pytest.approx(np.array([1.0, 1.2, 1.4, 1.6]) - UNSEEN_DELAY_S, abs=0.003)


@pytest.mark.parametrize("rate", [8_000, 44_100, 48_000])
def test_any_rate_becomes_the_desks(rate):
    times = 0.2 * np.arange(50)
    assert sum(len(block) for _, block in blocks_of(times, times, rate)) == pytest.approx(10 * RATE, rel=0.01)
