"""The PC's microphone and its recognisers, where the site asks for them."""

import time
from collections.abc import Iterator
from contextlib import closing

from deploy.runtime.doctor import Finding
from deploy.site.folder import Site

LISTEN_BLOCKS = 50
LEAST_PEAK, CLIPPED = 3, 32_000
"""Of a 16-bit sample. Any live microphone hisses by more than the first."""


def findings(site: Site) -> Iterator[Finding]:
    speech = site.settings.speech
    # A running desk holds the microphone, and reports it if that is down.
    if speech.microphone is False or site.is_occupied:
        return
    from deploy.services.speech.worker import listener_of, microphone_of
    from perception.speech.grammar import Names

    with closing(microphone_of(site, time.monotonic)) as microphone:
        peaks = sorted(int(abs(microphone.take()[1].astype(int)).max()) for _ in range(LISTEN_BLOCKS))
    if peaks[-1] < LEAST_PEAK:
        yield Finding("microphone", False, f'"{microphone.name}" gives pure silence. Unmute it, or choose another.')
    elif peaks[len(peaks) // 2] > CLIPPED:
        yield Finding("microphone", False, f'"{microphone.name}" is overloaded. Turn its gain down.')
    else:
        yield Finding("microphone", True, f'"{microphone.name}" is live.')
    listener_of(site, Names())
    yield Finding("recogniser", True, f"{speech.whisper or 'PocketSphinx'} is ready.")
