"""Visits made by voice alone in a noisy lobby, through the real tree; and what strangers and chatter set off.

The recogniser's thresholds were set with other voices and names. Piper voices (.onnx) in the data folder's `voices`
take the place of eSpeak NG's; they need the piper-tts package.
"""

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

from deploy.lab.bench import _sites
from deploy.lab.bench._sites import site_of
from deploy.lab.bench._voices import CHATTER, VISITOR, Room, noise, spoken
from deploy.lab.figures import Figure
from deploy.site.folder import Site
from knowledge.receiving.directory import Match
from perception.percepts.speech import Heard

VOICES = ("en-us+m2", "en-us+f2", "en-gb", "en-gb-x-rp+f4", "en-us+m7", "en-gb-scotland")
STAFF, VISITORS, STRANGERS, SNR_DB, SEED = 100, 30, 12, 10.0, 2027
NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
OPENINGS = (
    "I'm {}, here to see {}.",
    "My name is {} and I'm here to see {}.",
    "Hello, {} to see {}.",
    "I am {} and I have a meeting with {}.",
)
AGREEMENTS = ("Yes.", "Yes, that's right.", "That's right.", "Yes, please.")
HESITATIONS = ("Wait a moment.", "Sorry, who?", "Let me think.", "Not really.", "I doubt it.", "Who is that?")
MOST_TURNS, PACES = 10, (140, 185)


@dataclass(frozen=True)
class SpokenCaller:
    name: str
    host: str
    voice: str


def figures(data: Path | None) -> Iterator[Figure]:
    piper = sorted(map(str, (data / "voices").glob("*.onnx"))) if data else []
    voices, rng = piper or VOICES, Random(SEED)
    with TemporaryDirectory() as folder:
        site, callers = _generated(Path(folder), rng, voices)
        with closing(Room(site, NOON, noise(SNR_DB))) as room:
            yield from _visits(room, callers, rng)
            walk_ins = [replace(caller, name=_sites.invented_name(rng)) for caller in callers[:STRANGERS]]
            yield from _strangers(room, walk_ins, {caller.name for caller in callers}, rng)
            yield from _idle(room, voices)


def _generated(folder: Path, rng: Random, voices: Sequence[str]) -> tuple[Site, list[SpokenCaller]]:
    staff = list(dict.fromkeys(_sites.invented_name(rng) for _ in range(STAFF)))
    callers = [
        SpokenCaller(_sites.invented_name(rng), rng.choice(staff), voice)
        for _, voice in zip(range(VISITORS), cycle(voices))
    ]
    calendar = [("Visitor", "Host", "Start"), *((one.name, one.host, f"{NOON:%Y-%m-%d %H:%M}") for one in callers)]
    listed = [("Name", "Email"), *((name, f"{number}@example.com") for number, name in enumerate(staff))]
    return site_of(folder, listed, calendar), callers


def visit(room: Room, caller: SpokenCaller, rng: Random, turns: int = MOST_TURNS) -> tuple[Match | None, list[Match]]:
    """Who was checked in, and all who were proposed. The caller agrees only to their own two names."""
    desk, proposed = room.desk, []
    desk.lobby.people = (replace(VISITOR, id=rng.randrange(2, 10**6)),)
    room.wait(1.5)
    for turn in range(turns + 1):
        if (now := desk.visit) is None or now.question == "more":
            break
        if now.question == "confirm" and isinstance(now.finding, Match):
            proposed.append(now.finding)
            is_right = (now.finding.visitor, now.finding.host) == (caller.name, caller.host)
            words = rng.choice(AGREEMENTS) if is_right else "No."
        elif now.question in ("name", "spell_visitor"):
            words = rng.choice(("{}.", "My name is {}.")).format(caller.name)
        elif now.question in ("host", "spell_host"):
            words = rng.choice(("{}.", "I'm here to see {}.")).format(caller.host)
        else:
            words = rng.choice(OPENINGS).format(caller.name, caller.host)
        if turn < turns:
            room.hear(spoken(words, caller.voice, rng.randrange(*PACES)))
    return now.checked_in if now else None, proposed


def _visits(room: Room, callers: list[SpokenCaller], rng: Random) -> Iterator[Figure]:
    ends = Counter[str]()
    for caller in callers:
        match, _ = visit(room, caller, rng)
        ends["complete" if match and match.host == caller.host else "end at a wrong host" if match else ""] += 1
        room.leave()
    for end in ("complete", "end at a wrong host"):
        yield Figure(f"visits by voice that {end}", 100 * ends[end] / len(callers), "%", len(callers))
    for title, rank in (("median", 50), ("95th percentile", 95), ("worst", 100)):
        delay_s = float(np.percentile(room.delays_s, rank))
        yield Figure(f"from the last word to the reply, {title}", delay_s, "s", len(room.delays_s))


def _strangers(room: Room, strangers: list[SpokenCaller], expected: set[str], rng: Random) -> Iterator[Figure]:
    """Each asks for a host who is expecting someone else, and later hesitates in place of a yes."""
    named = agreed = 0
    for stranger, hesitation in zip(strangers, cycle(HESITATIONS)):
        _, proposed = visit(room, stranger, rng, turns=2)
        named += any(match.visitor in expected - {stranger.name} for match in proposed)
        room.leave()
        room.desk.say(Heard(f"I'm {stranger.name}, here to see {stranger.host}", "kiosk"))
        room.hear(spoken(hesitation, stranger.voice))
        agreed += bool(room.desk.visit and room.desk.visit.checked_in)
        room.leave()
    yield Figure("strangers told another visitor's name", named, "", len(strangers))
    yield Figure("hesitations taken for a yes", agreed, "", len(strangers))


def _idle(room: Room, voices: Sequence[str]) -> Iterator[Figure]:
    earlier = len(room.heard)
    room.wait(20.0)
    yield Figure("words heard in 20 s of noise", len(room.heard) - earlier)
    earlier, started = len(room.heard), 0
    for remark, voice in zip(CHATTER, cycle(voices)):
        room.hear(spoken(remark, voice))
        started += room.desk.visit is not None
        room.leave()
    yield Figure("remarks that start something", started, "", len(CHATTER), {"passed on": len(room.heard) - earlier})
