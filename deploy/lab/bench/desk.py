"""Whether visits with corrupted names end at the right host, and how fast the desk looks up and replies."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from anyascii import anyascii
from rapidfuzz import fuzz, process, utils

from behaviours.emergency.reports import EMERGENCY, AllClear
from deploy.lab.bench import _sites
from deploy.lab.bench._sites import site_of
from deploy.lab.figures import Figure, each_ms, timed
from deploy.office import visitor_log
from deploy.office.sources import Sources
from deploy.office.text_desk import TextDesk
from deploy.site.folder import Site
from knowledge.receiving.directory import Claim, Match
from perception.percepts.speech import Heard

STAFF, APPOINTMENTS, DAYS, VISITS = 10_000, 50_000, 25, 1000
WALK_INS, MOST_TURNS = 0.15, 20
SEED = 2027
NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


@dataclass(frozen=True)
class TypedCaller:
    name: str
    host: str
    host_mail: str


def figures(data: Path | None) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from _visits(*generated(Path(folder), Random(SEED), NOON, DAYS), Random(SEED))
    with TemporaryDirectory() as folder:
        site, callers = generated(Path(folder), Random(SEED), datetime.now(UTC), days=1)
        yield from _look_ups(site, callers[:200], Random(SEED))
        yield _replies(site, callers[:15])


def generated(folder: Path, rng: Random, today: datetime, days: int) -> tuple[Site, list[TypedCaller]]:
    """A large site, and callers: today's visitors, with some walk-ins among them."""
    staff = [(_sites.invented_name(rng), f"{number}@example.com") for number in range(STAFF)]
    booked = [TypedCaller(_sites.invented_name(rng), *rng.choice(staff)) for _ in range(APPOINTMENTS)]
    starts = [today.replace(hour=8 + n // days % 9, minute=0) + timedelta(n % days) for n in range(APPOINTMENTS)]
    calendar = [
        (one.name, one.host, one.host_mail, f"{at:%Y-%m-%d %H:%M}") for one, at in zip(booked, starts, strict=True)
    ]
    site = site_of(folder, [("Name", "Email"), *staff], [("Visitor", "Host", "Host email", "Start"), *calendar])
    callers = [
        TypedCaller(_sites.invented_name(rng), *rng.choice(staff)) if rng.random() < WALK_INS else one
        for one in booked[::days]
    ]
    return site, callers[:VISITS]


def visit(desk: TextDesk, caller: TypedCaller, rng: Random) -> tuple[Match | None, bool]:
    """Where the visit ended, and whether a wrong host was proposed. Each name is corrupted afresh each time."""
    desk.say(Heard("Check in", "kiosk"))
    misled = False
    for _ in range(MOST_TURNS):
        if not (now := desk.visit) or now.question == "more" or EMERGENCY.name in desk.engine.state.board:
            break
        name, host = _sites.corrupted(caller.name, rng), _sites.corrupted(caller.host, rng)
        match now.question:
            case "confirm" if isinstance(now.finding, Match):
                # They can tell only by the name, so they agree to a namesake.
                misled |= now.finding.host_key != caller.host_mail
                desk.say("yes" if now.finding.host == caller.host else "no")
            case "spell_visitor":
                desk.say(_spelt(caller.name.split()[-1]))
            case "call" | "urgent":
                desk.say("yes" if now.question == "call" else "no")
            case "spell_host" | "which_host":
                desk.say(_spelt(caller.host))
            case "name" | "full_name" | "host":
                desk.say(host if now.question == "host" else name)
            case _:
                desk.say(f"I'm {name}, here to see {host}")
    # A garbled name that was taken for an alarm costs this visit, and must not hold up the next.
    desk.lobby.inputs.append(AllClear())
    desk.say(Heard("Cancel", "kiosk"))
    desk.moments.clear()
    for entry in visitor_log.roll_call(desk.setup.site):
        visitor_log.check_out(desk.setup.site, entry.id, NOON)
    return now.checked_in if now else None, misled


def _spelt(name: str) -> str:
    return " ".join(filter(str.isalpha, anyascii(name)))


def _visits(site: Site, callers: list[TypedCaller], rng: Random) -> Iterator[Figure]:
    ours, plain = Counter[str](), Counter[str]()
    today = Sources(site, NOON).directory.appointments
    pairs = [utils.default_process(anyascii(f"{one.visitor} {one.host}")) for one in today]
    with closing(TextDesk(site, NOON, rehearsal=True)) as desk:
        for caller in callers:
            match, misled = visit(desk, caller, rng)
            ours["human" if match is None else "right" if match.host_key == caller.host_mail else "wrong"] += 1
            ours["misled"] += misled
            said = f"{_sites.corrupted(caller.name, rng)} {_sites.corrupted(caller.host, rng)}"
            best = process.extractOne(said, pairs, scorer=fuzz.token_sort_ratio, score_cutoff=70)
            plain["human" if not best else "right" if today[best[2]].host_email == caller.host_mail else "wrong"] += 1
    for outcome, title in (("right", "at the right host"), ("wrong", "at a wrong host"), ("human", "with a human")):
        share = {"rapidfuzz": 100 * plain[outcome] / len(callers)}
        yield Figure(f"visits that end {title}", 100 * ours[outcome] / len(callers), "%", len(callers), share)
    yield Figure("visits with a wrong host proposed", 100 * ours["misled"] / len(callers), "%", len(callers))


def _look_ups(site: Site, callers: list[TypedCaller], rng: Random) -> Iterator[Figure]:
    """With all the appointments on one day, which is the worst case. In processor time."""
    now = datetime.now(UTC)
    directory, reading_ms = timed(lambda: Sources(site, now).directory)
    yield Figure("reading staff and appointments", reading_ms / 1e3, "s")
    claims = [Claim(_sites.corrupted(one.name, rng), _sites.corrupted(one.host, rng)) for one in callers]
    pairs = [utils.default_process(anyascii(f"{one.visitor} {one.host}")) for one in directory.appointments]
    ours = each_ms(lambda claim: directory.find(claim, now), claims)
    said = [f"{claim.name} {claim.host}" for claim in claims]
    plain = each_ms(lambda both: process.extractOne(both, pairs, scorer=fuzz.token_sort_ratio), said)
    for title, rank in (("median", 50), ("99th percentile", 99)):
        beside = {"rapidfuzz": float(np.percentile(plain, rank))}
        yield Figure(f"look-up, {title}", float(np.percentile(ours, rank)), "ms", len(claims), beside)


def _replies(site: Site, callers: list[TypedCaller]) -> Figure:
    """In real time, through the office's own process and the disk."""
    delays = []
    with closing(TextDesk(site)) as desk:
        while not all(service.ready for service in desk.loop.services):
            desk.tick()
        for caller in callers:
            for words in (f"I'm {caller.name}, here to see {caller.host}", "yes", "Cancel"):
                desk.moments.clear()
                heard_at = desk.setup.clock()
                desk.say(words)
                delays += [moment.t - heard_at for moment in desk.moments if moment.said][:1]
    return Figure("from words heard to reply, worst", max(delays), "s", len(delays))
