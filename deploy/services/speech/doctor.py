"""The recogniser, and the level of the microphone, where the desk listens."""

import math
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from perception.errors import InputError

LISTEN_S = 1.0
LEAST_PEAK, CLIPPED = 3, 32_000
"""Of a 16-bit sample. Any live microphone hisses by more than the first."""
LOUDEST_DB = -20.0
"""Of full scale. A voice has no room above a lobby that is louder."""


def findings(site: Site) -> Iterator[Finding]:
    from deploy.services.speech.hearing import listener_of, listens, model_of

    if not listens(site):
        return
    try:
        listener_of(site)
        yield Finding("recogniser", True, f"{model_of(site)} is ready.")
    except InputError as error:
        yield Finding("recogniser", False, str(error))
    # A running desk holds the microphone, and reports it if that is down.
    if not site.is_occupied:
        yield _level(site)


def _level(site: Site) -> Finding:
    from deploy.services.speech.hearing import microphone_of
    from perception.speech.sound import FULL_SCALE, RATE

    sound = np.zeros(0)
    with closing(microphone_of(site, time.monotonic)) as microphone:
        while len(sound) < LISTEN_S * RATE:
            sound = np.concatenate([sound, microphone.take()[1]])
    name = f'"{microphone.name}"'
    if np.ptp(sound) < 2 * LEAST_PEAK:
        return Finding("microphone", False, f"{name} gives pure silence. Unmute it, or choose another.")
    level = 20 * math.log10(sound.std() / FULL_SCALE)
    if level > LOUDEST_DB or np.mean(np.abs(sound) > CLIPPED) > 0.01:
        return Finding("microphone", False, f"{name} is overloaded, at {level:.0f} dBFS. Turn its gain down.")
    return Finding("microphone", True, f"{name} is live, with the room at {level:.0f} dBFS.")
