"""A site's own hearing: its microphone, its recogniser, and today's names. The desk and every command share it."""

import logging
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np

from deploy.office.sources import Sources
from deploy.robots.robot import robot_of
from deploy.site.folder import Site
from knowledge.receiving.directory import Directory
from perception.errors import InputError
from perception.percepts.speech import Asking, Heard
from perception.speech import recogniser
from perception.speech.listener import Listener
from perception.speech.microphone import Microphone
from perception.speech.names import Names
from perception.speech.sound import RATE, Source

log = logging.getLogger(__name__)
SILENT_PEAK = 8
"""From the lowest 16-bit sample to the highest. It allows for dither."""


def model_of(site: Site) -> str | Path:
    """A folder, which may be given from the site's own, or else a name on Hugging Face."""
    model = site.settings.speech.model
    folder = (site.folder or Path()) / Path(model).expanduser()
    return folder.resolve() if folder.is_dir() or model.count("/") != 1 or model[0] in "./~" else model


def listener_of(site: Site) -> Listener:
    return Listener(recogniser.load(model_of(site), site.config.spoken), site.config.spoken)


class FileHearing:
    """Each file is heard as the answer of a new visitor. The recogniser is loaded once there is sound to hear."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def hear(self, file: Path, asking: Asking) -> Iterator[Heard]:
        """Where nobody can be heard speaking, that is one `Heard` with no text."""
        from perception.speech.files import sound_blocks

        fault, peak, t, found = None, 0, 0.0, 0
        listener: Listener | None = None
        try:
            for block in sound_blocks(file):
                listener = listener or self._listener(asking)
                peak, t = max(peak, int(np.ptp(block.astype(int)))), t + len(block) / RATE
                for heard in listener.take(t, block):
                    found += 1
                    yield heard
        except InputError as error:
            fault = error
        yield from (last := listener.finish() if listener else [])
        if fault:
            raise fault
        if peak <= SILENT_PEAK:
            raise InputError(f"{file}: the file is silent.")
        if not (found or last):
            log.warning("%s: nobody can be heard speaking.", file)
            yield Heard("", "microphone", 0.0, listed=())

    def _listener(self, asking: Asking) -> Listener:
        listener = Listener(self._recogniser, self._site.config.spoken)
        listener.names = self._names
        listener.expect(asking, in_visit=asking != "opening")
        return listener

    @cached_property
    def _recogniser(self) -> recogniser.Recogniser:
        recogniser.prepare(model_of(self._site))
        return recogniser.load(model_of(self._site), self._site.config.spoken)

    @cached_property
    def _names(self) -> Names:
        return names_in(Sources(self._site, datetime.now(self._site.zone)).directory)


def listens(site: Site) -> bool:
    return site.settings.speech.microphone is not False or robot_of(site).microphone is not None


def microphone_of(site: Site, clock: Callable[[], float]) -> Source:
    """The one on this computer if the site asks for that, and otherwise the robot's own."""
    name, robots_own = site.settings.speech.microphone, robot_of(site).microphone
    if name is False and robots_own:
        return robots_own(clock)
    return Microphone(name if isinstance(name, str) else None, clock)


def names_in(directory: Directory) -> Names:
    return Names(*directory.spoken_names(), directory.meetings())
