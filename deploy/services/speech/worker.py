"""The process that listens. Sound never leaves it, and is not written anywhere."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from behaviours.kiosk.channels import Expect
from deploy.office.last_good import CopyReader, LastGood
from deploy.office.sources import directory_on
from deploy.runtime.channel import Channel
from deploy.runtime.remote import READY
from deploy.runtime.service import Setup
from deploy.services.speech.hearing import listener_of, microphone_of, names_in
from perception.cues.tone import ToneReader
from perception.errors import InputError
from perception.percepts.devices import DeviceState
from perception.percepts.speech import OwnVoice, VoiceBegan
from perception.speech.sound import RATE, Played, Sound, Source

log = logging.getLogger(__name__)
RETRY_S = REFRESH_S = 2.0
SLOWEST_S = 60.0
"""For opening a microphone or recognising an utterance, before the process counts as hung."""
STALE_S = 10.0
"""Older sound is dropped, so that a PC which has fallen behind catches up."""
MUTE_S = 60.0
"""A sound server gives pure silence in place of a microphone that is muted or gone. So may a good one in an empty
lobby, so only the time within visits counts."""


def serve(channel: Channel, setup: Setup) -> None:
    listen(channel, setup, lambda: microphone_of(setup.site, setup.clock))


def listen(channel: Channel, setup: Setup, open_source: Callable[[], Source]) -> None:
    """Receives each `Expect`, `Played` and `OwnVoice`. Sends what is heard, and when the microphone goes or returns."""
    session = _Session(channel, setup)
    channel.send(READY)
    while not channel.closed.is_set():
        try:
            with channel.busy(SLOWEST_S):
                source = open_source()
            with closing(source):
                while not channel.closed.is_set():
                    with channel.busy(SLOWEST_S):
                        session.take(*source.take())
        except InputError as error:
            session.lose(str(error))
            channel.closed.wait(RETRY_S)


class _Session:
    def __init__(self, channel: Channel, setup: Setup) -> None:
        self._channel, self._setup = channel, setup
        self._listener = listener_of(setup.site)
        self._listener.overhear = self._read_tone
        threading.Thread(target=self._follow_names, daemon=True).start()
        self._tone: ToneReader | None = None
        self._fault: str | None = None
        self._in_visit, self._mute_s = False, 0.0
        self._speaking_since: float | None = None

    def take(self, t: float, block: Sound) -> None:
        self._receive()
        self._mute_s = 0.0 if block.any() else self._mute_s + self._in_visit * len(block) / RATE
        self._report("the microphone gives pure silence; unmute it, or plug it in." if self._mute_s > MUTE_S else "")
        listener, late_s = self._listener, self._setup.clock() - t
        for heard in listener.take(t, block[-round(STALE_S * RATE) :]) if late_s < STALE_S else listener.finish():
            self._channel.send(heard)
        if (since := listener.speaking_since) is not None and since != self._speaking_since:
            self._channel.send(VoiceBegan(since))
        self._speaking_since = since

    def lose(self, fault: str) -> None:
        self._receive()
        for heard in self._listener.finish():
            self._channel.send(heard)
        self._listener.reopen()
        self._report(fault)

    def _report(self, fault: str) -> None:
        if fault != self._fault:
            if fault:
                log.warning("%s", fault)
            self._fault = fault
            self._channel.send(DeviceState("microphone", fault))

    def _receive(self) -> None:
        for message in self._channel.receive():
            match message:
                case OwnVoice():
                    self._listener.own_voice = message
                case Played() if not self._fault:
                    self._listener.hear_played(message)
                case Expect():
                    self._in_visit = message.in_visit
                    self._listener.expect(message.asking, in_visit=message.in_visit)
                    reads = message.in_visit and self._setup.site.settings.vision.read_faces
                    self._tone = (self._tone or ToneReader()) if reads else None

    def _read_tone(self, sound: Sound) -> None:
        for cues in self._tone.hear(sound) if self._tone else ():
            self._channel.send(cues)

    def _follow_names(self) -> None:
        """From the office's copy. They only help, so a database that cannot be read leaves the last ones in use."""
        site, kept, day = self._setup.site, LastGood(), None
        with closing(CopyReader(site)) as copy:
            while not self._channel.closed.is_set():
                today = self._setup.now(self._setup.clock()).date()
                with suppress(sqlite3.Error):
                    if (news := copy.news()) or today != day:
                        kept, day = news or kept, today
                        self._listener.names = names_in(directory_on(site, kept, day))
                self._channel.closed.wait(REFRESH_S)
