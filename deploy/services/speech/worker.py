"""The microphone's process. Sound never leaves it, and is not written anywhere."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from behaviours.config import TreeConfig
from behaviours.emergency.reports import kind_reported
from behaviours.kiosk.channels import Expect
from deploy.office.sources import Sources
from deploy.runtime.channel import Channel
from deploy.runtime.remote import READY
from deploy.runtime.service import Setup
from deploy.services.speech.vocabulary import EVERY_EXPECT, REFRESH_S, SLOWEST_S, expectation, names_in
from deploy.site.folder import Site
from perception.cues.tone import ToneReader
from perception.percepts.speech import OwnVoice
from perception.speech.grammar import Names
from perception.speech.listener import Listener
from perception.speech.microphone import Microphone
from perception.speech.sphinx import Sphinx
from perception.speech.vad import Sound
from perception.speech.whisper import Whisper

STALE_S = 3.0
"""Older sound is dropped: its question may no longer be the open one."""


def microphone_of(site: Site, clock: Callable[[], float]) -> Microphone:
    name = site.settings.speech.microphone
    return Microphone(name if isinstance(name, str) else None, clock)


def listener_of(site: Site, names: Names) -> Listener:
    speech, config = site.settings.speech, site.config
    sphinx = _sphinx(names, config) if speech.language == "en" else None
    whisper = Whisper(speech.whisper, speech.language) if speech.whisper else None
    return Listener(sphinx, whisper, lambda text: kind_reported(text, config) is not None)


def serve(channel: Channel, setup: Setup) -> None:
    with closing(microphone_of(setup.site, setup.clock)) as microphone:
        listen(channel, setup, microphone.take)


def listen(channel: Channel, setup: Setup, take: Callable[[], tuple[float, Sound]]) -> None:
    """Receives each `Expect` and `OwnVoice`, and sends what is heard."""
    sources, config = Sources(setup.site, setup.now(setup.clock())), setup.site.config
    listener = listener_of(setup.site, names_in(sources.directory))
    listener.expect(expectation(Expect(), config), in_visit=False)
    grammars = _Grammars(listener, config)
    threading.Thread(target=grammars.follow_names, args=[channel, setup, sources], daemon=True).start()
    tone: ToneReader | None = None
    channel.send(READY)
    while not channel.closed.is_set():
        t, block = take()
        with channel.busy(SLOWEST_S):
            for message in channel.receive():
                if isinstance(message, OwnVoice):
                    listener.own_voice = message
                else:
                    grammars.teach(message.taught)
                    listener.expect(expectation(message, config), in_visit=message.in_visit)
                    tone = (
                        (tone or ToneReader()) if message.in_visit and setup.site.settings.vision.read_faces else None
                    )
            if setup.clock() - t < STALE_S and (heard := listener.take(t, block)):
                for percept in (*(tone.hear(listener.sound) if tone else ()), heard):
                    channel.send(percept)


def _sphinx(names: Names, config: TreeConfig, taught: tuple[str, ...] = ()) -> Sphinx:
    return Sphinx(names, [expectation(replace(expect, taught=taught), config) for expect in EVERY_EXPECT])


class _Grammars:
    """Compiles them again when today's names change, or those of the things that staff have taught."""

    def __init__(self, listener: Listener, config: TreeConfig) -> None:
        self._listener, self._config, self._compiling = listener, config, threading.Lock()
        self._taught: tuple[str, ...] = ()

    def teach(self, taught: tuple[str, ...]) -> None:
        if taught != self._taught and self._listener.sphinx:
            with self._compiling:
                self._listener.sphinx, self._taught = _sphinx(self._listener.sphinx.names, self._config, taught), taught

    def follow_names(self, channel: Channel, setup: Setup, sources: Sources) -> None:
        directory, listener = sources.directory, self._listener
        while listener.sphinx and not channel.closed.wait(REFRESH_S):
            sources.refresh(setup.now(setup.clock()))
            if (
                sources.directory is not directory
                and (names := names_in(directory := sources.directory)) != listener.sphinx.names
            ):
                with self._compiling:
                    listener.sphinx = _sphinx(names, self._config, self._taught)
