"""Hearing: human voices beside stock Whisper base; then whole visits, strangers and chatter in synthetic voices.

The human voices and the babble come from `speech/` in the data folder. Without it, the noise is pink.
"""

import resource
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz import fuzz

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.receiving.visit import Visit
from deploy.lab.bench import _sites
from deploy.lab.bench._recordings import BABBLE_DB, RecogniserPair, recordings_in, voices_in
from deploy.lab.bench._voices import VISITOR, Room, Samples, as_sound, noise_at, overheard, reverberant, spoken
from deploy.lab.figures import Figure
from deploy.robots.voice.voices import installed_voices
from deploy.runtime.progress import progress
from deploy.services.understanding.site_words import site_words
from deploy.site.folder import Site
from knowledge.receiving.directory import Match
from knowledge.understanding import learning
from knowledge.understanding.interpreter import Interpreter
from perception.percepts.speech import Heard
from perception.speech import recogniser
from perception.speech.files import read_sound
from perception.speech.listener import Listener
from perception.speech.settings import PARAKEET
from perception.speech.sound import RATE
from perception.text import fold

ESPEAK = ("en-us+m2", "en-gb")
STAFF, VISITORS, STRANGERS, REMARKS, SEED = 100, 40, 200, 180, 2027
NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
OPENINGS = (
    "I'm {}, here to see {}.",
    "My name is {} and I'm here to see {}.",
    "Hello, {} to see {}.",
    "I am {} and I have a meeting with {}.",
)
AGREEMENTS = ("Yes.", "Yes, that's right.", "That's right.", "Yes, please.")
MOST_TURNS = 10


@dataclass(frozen=True)
class SpokenCaller:
    name: str
    host: str
    voice: str | Path = "en-us"


def figures(data: Path | None) -> Iterator[Figure]:
    recogniser.prepare(PARAKEET)
    model, rng = recogniser.load(PARAKEET, ["en"]), Random(SEED)
    with TemporaryDirectory() as scratch:
        folder = voices_in(data, Path(scratch)) if data else None
        babble = read_sound(folder / "babble.flac").astype(float) if folder else None
        site, callers = _generated(Path(scratch), rng)
        recordings, noise = recordings_in(folder) if folder else [], noise_at(BABBLE_DB, babble)
        with closing(Room(site, NOON, Listener(model), noise)) as room:
            yield from _visits(room, callers, rng)
            yield Figure("peak memory, with the tree", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, "MB")
            yield from _strangers(room.listener, noise, callers, rng)
        remarks = [one.voice for one in recordings if one.kind in ("accented", "otherwords", "firstnames", "french")]
        chatter = [text for language, text in overheard("chatter") if language == "en"]
        remarks += [spoken(remark, caller.voice) for remark, caller in zip(chatter, cycle(callers))]
        # With a log of its own, or the alerts about those who checked in above would count.
        (empty := Path(scratch, "idle")).mkdir()
        with closing(Room(replace(site, state=empty), NOON, Listener(model), noise)) as room:
            yield _idle_hour(room, rng.sample(remarks, len(remarks)), "human and synthetic" if folder else "synthetic")
        if babble is not None:
            learning.prepare((words := site_words(site)).folders)
            yield from RecogniserPair(model, Interpreter(words), babble).figures(recordings)


def _generated(folder: Path, rng: Random) -> tuple[Site, list[SpokenCaller]]:
    staff = list(dict.fromkeys(_sites.invented_name(rng) for _ in range(STAFF)))
    meetings = [(_sites.invented_name(rng), rng.choice(staff)) for _ in range(VISITORS)]
    calendar = [("Visitor", "Host", "Start"), *((*meeting, f"{NOON:%Y-%m-%d %H:%M}") for meeting in meetings)]
    listed = [("Name", "Email"), *((name, f"{number}@example.com") for number, name in enumerate(staff))]
    site = _sites.site_of(folder, listed, calendar)
    voices: list[str | Path] = [*ESPEAK, *[piper for code, piper in installed_voices(site).items() if code == "en"] * 2]
    return site, [SpokenCaller(*meeting, voice) for meeting, voice in zip(meetings, cycle(voices))]


def visit(room: Room, caller: SpokenCaller, rng: Random) -> Match | None:
    """Who was checked in. The caller never touches the kiosk, and agrees only to their own two names."""
    room.desk.lobby.people = (replace(VISITOR, id=rng.randrange(2, 10**6)),)
    room.wait(1.5)
    room.settle()
    for _ in range(MOST_TURNS):
        if (now := room.desk.visit) is None or now.checked_in:
            break
        room.hear(spoken(_answer(caller, now, rng), caller.voice, rng.uniform(0.85, 1.05)))
    return room.desk.visit.checked_in if room.desk.visit else None


def _answer(caller: SpokenCaller, now: Visit, rng: Random) -> str:
    question, found = now.question, now.finding
    is_name = isinstance(found, Match) and fold(found.called or found.visitor) in fold(caller.name)
    is_host = isinstance(found, Match) and found.host == caller.host
    match question:
        case "confirm" | "call" | "urgent":
            return rng.choice(AGREEMENTS) if is_name and is_host and question == "confirm" else "No."
        case "mistake":
            return f"My name is {caller.name}." if is_host else f"I'm here to see {caller.host}."
        case "spell_visitor" if "first name" in " ".join(now.lines[-1:]):
            return _spelt(caller.name.split()[0])
        case "name" | "full_name":
            return rng.choice(("{}.", "My name is {}.")).format(caller.name)
        case "host" | "which_host":
            return rng.choice(("{}.", "I'm here to see {}.")).format(caller.host)
        case "spell_visitor" | "spell_host":
            return _spelt((caller.name if question == "spell_visitor" else caller.host).split()[-1])
    return rng.choice(OPENINGS).format(caller.name, caller.host)


def _spelt(name: str) -> str:
    return " ".join(f"{letter}." for letter in fold(name).upper())


def _visits(room: Room, callers: list[SpokenCaller], rng: Random) -> Iterator[Figure]:
    matches = []
    for caller in progress(callers, "Visits"):
        matches.append(visit(room, caller, rng))
        room.leave()
    hosts = [(caller, match and match.host) for caller, match in zip(callers, matches, strict=True)]
    for engine, kind in (("Piper", Path), ("eSpeak NG", str)):
        if ends := [host == caller.host for caller, host in hosts if isinstance(caller.voice, kind)]:
            yield Figure(f"synthetic: visits complete, {engine}", 100 * sum(ends) / len(ends), "%", len(ends))
    wrong = sum(host not in (None, caller.host) for caller, host in hosts)
    yield Figure("synthetic: visits at a wrong host", wrong, "", len(callers))
    for title, rank in (("median", 50), ("95th percentile", 95)):
        delay_s = float(np.percentile(room.delays_s, rank))
        yield Figure(f"synthetic: last word to reply, {title}", delay_s, "s", len(room.delays_s))


def _strangers(listener: Listener, noise: Samples, callers: list[SpokenCaller], rng: Random) -> Iterator[Figure]:
    """Each asks for a host who expects someone else. Half have the name most like that visitor's in a thousand."""
    named, expected = Counter[bool](), {fold(caller.name) for caller in callers}
    for number, caller in zip(progress(range(STRANGERS), "Strangers"), cycle(callers)):
        is_near = number < STRANGERS // 2
        names = [name for _ in range(1000 if is_near else 9) if fold(name := _sites.invented_name(rng)) not in expected]
        name = max(names, key=lambda one: fuzz.ratio(one, caller.name)) if is_near else names[0]
        voice = np.pad(reverberant(spoken(rng.choice(OPENINGS).format(name, caller.host), caller.voice)), RATE)
        sound = as_sound(voice + noise.take(rng.randrange(len(noise)) + np.arange(len(voice)), mode="wrap"))
        listener.expect("opening", in_visit=False)
        heard: list[Heard] = [*listener.take(1e6 + 100 * number, sound), *listener.finish()]
        named[is_near] += any(fold(listed) in expected for one in heard for listed in one.listed or ())
    for is_near, title in ((False, "strangers"), (True, "near-namesakes")):
        yield Figure(f"synthetic: {title} taken for a visitor", named[is_near], "", STRANGERS // 2)


def _idle_hour(room: Room, remarks: Sequence[Samples], voices: str) -> Figure:
    """The remarks are as loud as a visitor at the desk, and nobody is in view."""
    started = 0
    for number, remark in zip(progress(range(REMARKS), "An idle hour"), cycle(remarks)):
        room.sound(reverberant(remark))
        moments = room.wait(max(1.0, 3600 * (number + 1) / REMARKS - room.desk.t))
        orders = [order.command for moment in moments for order in moment.orders if isinstance(order, Start)]
        started += any(moment.said for moment in moments) or any(isinstance(order, Alert) for order in orders)
        room.leave()
    return Figure(f"{voices}: started by an hour of chatter", started, "", REMARKS)
