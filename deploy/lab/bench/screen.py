"""The screen robot through the real command and a sound server, with vision running: how soon it answers, and its cost.

The visitor's voice is synthesised.
"""

import logging
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from deploy.lab import sound_server
from deploy.lab.figures import Figure, processor_s
from deploy.lab.spoken_visit import SpokenVisit, portrait, synthesised
from deploy.robots.voice.synthesis import RATE, Piper
from deploy.robots.voice.voices import installed_voices
from deploy.site.folder import Site, open_site
from deploy.site.template import write_site

LINES = (
    *("Where is the lift?", "What are your opening hours?", "Where are the toilets?") * 2,
    "Hello, I'm Ana Ruiz, and I'm here to see Tom Bell.",
    "Yes.",
)
REPLIES = (
    "Good morning, and welcome to Example House. What is your name, and whom have you come to see?",
    "Checking in Ana Ruiz, to see Tom Bell. Is that right?",
    "Thank you, you're checked in.",
    "The toilets are down the corridor on my left, second door.",
    "We are open from eight to six, Monday to Friday.",
)
PARTS = {
    "speech": "hearing",
    "vision": "vision",
    "piper_server": "Piper",
    "voice": "the speaker",
    "robots": "the robot",
}
"""By a word in a process's command."""


def figures(data: Path | None) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        write_site(Path(folder, "site"))
        site = open_site(Path(folder, "site"))
        if model := installed_voices(site).get("en"):
            yield from _piper(model)
        if sound_server.is_installed():
            yield from _conversation(site, portrait(Path(folder, "visitor.mp4"), seconds=240, fps=15))
        else:
            logging.warning("the figures of a conversation are left out: %s", sound_server.MISSING)


def _piper(model: Path) -> Iterator[Figure]:
    with closing(Piper()) as piper:
        list(piper.speak(REPLIES[0], model))
        assert piper.process
        pid, firsts, spoken_s = piper.process.pid, [], 0.0
        began_s = processor_s(pid)
        for reply in REPLIES:
            pieces, before_s, before = piper.speak(reply, model), processor_s(pid), time.monotonic()
            first = next(pieces)
            firsts.append((time.monotonic() - before, processor_s(pid) - before_s))
            spoken_s += sum(map(len, [first, *pieces])) / RATE
        waited_s, worked_s = map(statistics.median, zip(*firsts, strict=True))
        yield Figure("Piper's first sound, median", waited_s, "s", len(firsts), {"processor": round(worked_s, 2)})
        yield Figure("Piper, for a second of speech", (processor_s(pid) - began_s) / spoken_s, "s")


def _conversation(site: Site, video: Path) -> Iterator[Figure]:
    sounds, delays = synthesised(site, *LINES), []
    with SpokenVisit(site, video) as visit:
        visit.listen()
        began, before = time.monotonic(), _costs(visit.process.pid)
        for sound in sounds:
            delays.append(visit.say(sound))
            visit.listen()
        seconds, after = time.monotonic() - began, _costs(visit.process.pid)
    slowest = {"slowest": round(max(delays), 2)}
    yield Figure("last word to first sound, median", round(statistics.median(delays), 2), "s", len(delays), slowest)
    for part, (spent_s, memory_mb) in after.items():
        load = {"% of a core": round(100 * (spent_s - before.get(part, (0.0, 0.0))[0]) / seconds, 1)}
        yield Figure(f"memory (PSS) of {part}", round(memory_mb), "MB", beside=load)


def _costs(pid: int) -> dict[str, tuple[float, float]]:
    """The processor seconds and the megabytes of each part of the desk, and of the whole."""
    desk, costs = psutil.Process(pid), dict[str, tuple[float, float]]()
    for process in desk, *desk.children(recursive=True):
        part = next((name for word, name in PARTS.items() if word in " ".join(process.cmdline())), "the rest")
        for name in part, "the whole desk":
            spent_s, memory_mb = costs.get(name, (0.0, 0.0))
            costs[name] = spent_s + sum(process.cpu_times()[:2]), memory_mb + process.memory_full_info().pss / 1e6
    return costs
