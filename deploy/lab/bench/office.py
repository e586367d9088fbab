"""The staff pages of a running desk with 10,000 staff and 500,000 visits, in a real browser."""

import logging
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import psutil

from deploy.lab.bench._sites import invented_name, site_of
from deploy.lab.figures import Figure
from deploy.office import visitor_log
from deploy.runtime.progress import progress
from deploy.site.folder import Site
from knowledge.storage import tables
from perception.errors import InputError
from perception.text import fold

if TYPE_CHECKING:
    from playwright.sync_api import Page

STAFF, VISITS, APPOINTMENTS, AUDITED, DAYS, TRIALS, GOAL_MS = 10_000, 500_000, 5000, 50_000, 29, 7, 300
"""All the visits fall within the days that History opens on, which is the worst case."""
PAGES = "Invitations", "History", "Topics", "Opening hours", "Staff", "Accounts", "Audit", "Today"
RARE = "Quennell Zbinden"
"""The one visitor and colleague of this name, whom a search has to read everything to find."""
SEARCHES = {
    "Today": {"a rare name": RARE, "one letter": "e"},
    "Invitations": {"a rare name": RARE},
    "History": {"a rare name": RARE, "a common name": "smith", "one letter": "e"},
    "Staff": {"a rare name": RARE, "one letter": "q"},
    "Audit": {"a rare word": "erased"},
}
_TIME = """([link, words]) => new Promise((done) => {
    const lists = () => [...document.querySelectorAll(".rows")];
    const state = () => document.querySelector(".sheet .card").closest(".stack, .sheet").textContent;
    const before = lists(), was = state(), began = performance.now();
    if (link) document.querySelector(`nav a[title="${link}"]`).click();
    else {
        const box = document.querySelector(".search input");
        box.value = words;
        box.dispatchEvent(new Event("input"));
    }
    const isNew = () => lists().length && lists().every((list) => !before.includes(list) && list.ariaBusy === "false");
    const text = () => lists()[0].textContent.toLowerCase();
    const isFound = () => state() !== was && (words.length < 2 || text().includes(words.toLowerCase()));
    const drawn = () => done(performance.now() - began);
    const look = () => ((link ? isNew() : isFound()) ? setTimeout(drawn) : requestAnimationFrame(look));
    look();
})"""


def figures(data: Path | None) -> Iterator[Figure]:
    try:
        from deploy.lab.browser import Served, chromium

        with TemporaryDirectory() as folder, chromium() as browser:
            site = large_site(Path(folder))
            with closing(Served("run", site.folder)) as served:
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(served.address)
                page.get_by_alt_text("The camera, with skeletons").wait_for(timeout=180_000)
                # The desk's other processes have the long lists to take in too.
                page.wait_for_timeout(20_000)
                yield from _timings(page, served.process.pid)
    except (ImportError, InputError) as error:
        logging.warning("the staff pages are left out, since they need playwright and Chromium: %s", error)


def _timings(page: "Page", desk: int) -> Iterator[Figure]:
    """From the click or the keystroke to the frame that shows the rows.

    `processor` is the time that the console's process and the page's thread worked meanwhile, which other programs on
    the machine do not lengthen much.
    """
    console = next(
        one for one in psutil.Process(desk).children(recursive=True) if "deploy.console" in " ".join(one.cmdline())
    )
    (tools := page.context.new_cdp_session(page)).send("Performance.enable")
    times: dict[str, list[tuple[float, float]]] = {}

    def worked_ms() -> float:
        metrics = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
        return 1e3 * float(metrics["ThreadTime"] + sum(console.cpu_times()[:2]))

    def measure(name: str, link: str, words: str) -> None:
        page.wait_for_timeout(300)
        before = worked_ms()
        times.setdefault(name, []).append((page.evaluate(_TIME, [link, words]), worked_ms() - before))

    for _ in progress(range(TRIALS), "timing pages"):
        for name in PAGES:
            measure(f"open {name}", name, "")
            for what, words in SEARCHES.get(name, {}).items():
                measure(f"search {name} for {what}", "", words)
    for name, each in times.items():
        waits, work = zip(*each, strict=True)
        beside: dict[str, float] = {"worst": round(max(waits)), "processor": round(median(work)), "goal": GOAL_MS}
        yield Figure(name, round(median(waits)), "ms", len(each), beside)
    page.reload()
    page.locator(".entry").first.wait_for()
    yield Figure("load Today in a new tab", round(page.evaluate("performance.now()")), "ms", 1)


def large_site(folder: Path) -> Site:
    rng, now = Random(0), datetime.now(UTC)
    hosts = [*(invented_name(rng) for _ in range(STAFF - 1)), RARE]
    staff = [(name, f"person{at}@example.com", f"{at % 9}.{at % 40:02}") for at, name in enumerate(hosts)]
    starts = (now + timedelta(minutes=rng.randrange(13 * 24 * 60)) for _ in range(APPOINTMENTS))
    calendar = [(invented_name(rng), rng.choice(hosts), f"{start:%Y-%m-%d %H:%M}") for start in starts]
    calendar.append((RARE, hosts[0], f"{now + timedelta(days=9):%Y-%m-%d %H:%M}"))
    site = site_of(folder, [("Name", "Email", "Room"), *staff], [("Visitor", "Host", "Start"), *calendar])
    with visitor_log.opened(site) as log:
        for first in progress(range(0, VISITS, 10_000), "logging visits"):
            rows = [_visit(number, rng, staff, now.timestamp()) for number in range(first, first + 10_000)]
            log.database.execute(tables.visits.insert(), rows)
        actions = ("Erased a person", *["Checked out a visitor"] * (AUDITED - 1))
        entries = [{"at": now.timestamp() - AUDITED + at, "action": action} for at, action in enumerate(actions)]
        log.database.execute(tables.audit.insert().values(who="maria", detail="visit 1"), entries)
    return site


def _visit(number: int, rng: Random, staff: list[tuple[str, str, str]], now: float) -> dict[str, Any]:
    """One in fifty never signs out, and the rest stay for up to two hours."""
    arrived, is_rare = now - DAYS * 86_400 * (1 - number / VISITS), number == VISITS - 1000
    visitor, (host, key, room) = RARE if is_rare else invented_name(rng), rng.choice(staff[:-1])
    answered, left = arrived + rng.expovariate(1 / 120), arrived + rng.uniform(600, 7200)
    return {
        "visitor": visitor,
        "host": host,
        "host_key": key,
        "room": room,
        "search": fold(f"{visitor} {host}"),
        "token": f"{number:024}",
        "uid": f"{number:032}",
        "arrived": arrived,
        "noted": arrived,
        "answer": "coming",
        "answered": min(answered, now),
        "due": arrived + 300 if number % 2 else None,
        "left": None if left > now or is_rare or rng.random() < 0.02 else left,
    }
