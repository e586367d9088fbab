"""What the tests use to try a robot's microphone."""

import time

import numpy as np

from deploy.robots.sim.air import Voiced
from perception.speech.sound import RATE

LOUD = 1000


def loud_sound(microphone, seconds):
    """The next so many, from the first loud block."""
    blocks, deadline = [], time.monotonic() + 60
    while sum(map(len, blocks)) < seconds * RATE:
        assert time.monotonic() < deadline, "it stayed quiet"
        _, block = microphone.take()
        if blocks or np.abs(block).max() > LOUD:
            blocks.append(block)
    return np.concatenate(blocks)


def pitch(sound):
    return np.fft.rfftfreq(len(sound), 1 / RATE)[np.abs(np.fft.rfft(sound - sound.mean())).argmax()]


def hears_a_tone(microphone, standin):
    tone = (8000 * np.sin(2 * np.pi * 700 * np.arange(20 * RATE) / RATE)).astype(np.int16)
    standin.play(Voiced("someone", time.monotonic(), tone))
    heard = loud_sound(microphone, 0.5)
    standin.play(Voiced("someone", 0.0, tone[:0]))
    return abs(pitch(heard) - 700) < 5 and 7500 < np.abs(heard).max() < 9000
