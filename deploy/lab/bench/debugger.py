"""The console in a real browser: how soon it shows a change, what it costs a tick, and moving through recordings."""

import logging
import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from py_trees.behaviours import StatusQueue
from py_trees.common import Status
from py_trees.composites import Sequence

from deploy.console.attach import Attachment
from deploy.console.service import Console
from deploy.desk import RunningDesk
from deploy.lab.figures import Figure
from deploy.runtime.service import Service
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.percepts.base import Input
from perception.percepts.people import JOINTS, Engagement, People, Person
from trees.composites import Always
from trees.engine.engine import TICK_S, Engine
from trees.engine.interventions import Force
from trees.recording.archive import first_difference
from trees.recording.format import Header
from trees.recording.reader import Recording
from trees.recording.writer import Recorder

if TYPE_CHECKING:
    from playwright.sync_api import Page

DAY_S = 8 * 3600
TICKS, CHANGES, SEEKS = 40, 20, 20
_NOTE_CHANGES = """node => {
    window.drawn = [];
    let last = node.dataset.status;
    const note = () => last !== (last = node.dataset.status) && requestAnimationFrame(() => drawn.push(Date.now()));
    new MutationObserver(note).observe(node, { attributeFilter: ["data-status"] });
}"""
_TIME_SEEK = """(slider, t) => new Promise((done) => {
    const began = performance.now(), label = document.querySelector("output");
    const look = () => label.textContent.includes(` ${t.toFixed(2)} s`) ? done(performance.now() - began)
        : requestAnimationFrame(look);
    slider.value = t;
    for (const name of ["input", "change"]) slider.dispatchEvent(new Event(name));
    look();
})"""


def figures(data: Path | None) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        short, long = Path(folder, "morning.mcap"), Path(folder, "day.mcap")
        busy_s = _record(short, long)
        with closing(Recording(short)) as recording:
            engine, began = Engine(recording.header.config), time.perf_counter()
            ticks, difference = first_difference(recording, engine)
        assert difference is None, difference
        yield Figure("replay --check", round(busy_s / (time.perf_counter() - began), 1), "x real time", ticks)
        try:
            from deploy.lab.browser import Served, chromium

            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                yield from _live(page)
                yield from _large(page)
                with closing(Served("replay", long)) as served:
                    yield _seeks(page, served.address, busy_s)
        except (ImportError, InputError) as error:
            logging.warning("the figures that need playwright and Chromium are left out: %s", error)


def _record(short: Path, long: Path) -> float:
    """The morning scenario, alone and at the start of a day whose quiet rest has the index of a real one."""
    with staged(BUILT_IN / "morning.toml", fast=True, record=short) as (desk, director):
        setup = desk.setup
        with closing(Recorder(long, Header(setup.site.config, setup.spec, setup.began))) as recorder:
            while not director.finished:
                recorder.write(moment := desk.loop.step(round(desk.loop.ticks * TICK_S, 3)))
            before = replace(moment.before, board={}, grounds={})
            quiet = replace(moment, inputs=(), checks=(), people=(), notable=False)
            for second in range(math.ceil(moment.t) + 1, DAY_S):
                recorder.write(replace(quiet, t=second, tick=20 * second, before=replace(before, t=second)))
    return moment.t


class _Passers(Service):
    """Two people who walk to and fro, so that each tick has the same work and each moment something to draw."""

    def __init__(self) -> None:
        self.extra: list[Input] = []

    def poll(self, t: float) -> list[Input]:
        def passer(id_: int) -> Person:
            y = math.sin(t + id_)
            skeleton = tuple((3.0, y + joint / 50, 1.6 - joint / 10) for joint in range(len(JOINTS)))
            return Person(id_, skeleton[0], 3.0, y / 3, Engagement.PASSING, skeleton)

        extra, self.extra = self.extra, []
        return [People(t, (passer(1), passer(2))), *extra]


def _live(page: "Page") -> Iterator[Figure]:
    with RunningDesk(open_site(None), camera=None, headless=False) as desk:
        console = next(service for service in desk.services if isinstance(service, Console))
        passers, console.opens_browser = desk.add(_Passers()), False

        def run(ticks: int) -> list[float]:
            costs = []
            for _ in range(ticks):
                began = time.perf_counter()
                desk.loop.step(desk.setup.clock())
                costs.append(time.perf_counter() - began)
                time.sleep(max(0.0, TICK_S - costs[-1]))
            return [1e3 * cost for cost in costs]

        while not desk.ready:
            run(5)
        alone, tools = median(run(TICKS)), page.context.new_cdp_session(page)
        page.goto(f"{console.address}debugger")
        calm = page.locator('[data-name="Calm"]')
        while not calm.count():
            run(5)
        run(20)
        node = int(calm.get_attribute("data-index") or 0)

        def change(count: int) -> None:
            passers.extra.append(Force(node, None if count % 2 else "R"))
            costs.extend(run(5))

        costs: list[float] = []
        yield _delays("status change to page", page, '[data-name="Calm"]', change)
        yield Figure("tick with the console open, p99", round(quantiles(costs, n=100)[-1], 2), "ms", len(costs))
        added = {"open": median(run(TICKS))}
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 10})
        added["slow"] = median(run(TICKS))
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        tools.send("Debugger.enable")
        tools.send("Debugger.pause")
        added["frozen"] = median(run(TICKS))
        tools.send("Debugger.disable")
        page.goto("about:blank")
        for state, cost in added.items():
            yield Figure(f"added to a tick, browser {state}", round(cost - alone, 2), "ms", TICKS, {"tick": alone})


def _large(page: "Page") -> Iterator[Figure]:
    def leaf(name: str) -> StatusQueue:
        return StatusQueue(name, [Status.SUCCESS, Status.RUNNING], None)

    rows = [Sequence(f"Row {row}", False, [leaf(f"Leaf {row}.{n}") for n in range(4)]) for row in range(200)]
    root = Always("Root", rows)
    with closing(Attachment(root, port=0, open_browser=False)) as attached:
        root.tick_once()
        page.goto(attached.address)
        page.locator('[data-name="Leaf 0.0"]').wait_for()

        def change(count: int) -> None:
            root.tick_once()
            time.sleep(0.2)

        yield _delays("status change to page, 1,001 nodes unfolded", page, '[data-name="Leaf 0.0"]', change)
        page.goto("about:blank")


def _delays(name: str, page: "Page", node: str, change: Callable[[int], None]) -> Figure:
    """From the start of a tick to the frame that shows it. One that is never shown counts until the next that is."""
    page.locator(node).evaluate(_NOTE_CHANGES)
    starts = []
    for count in range(CHANGES):
        starts.append(1e3 * time.time())
        change(count)
    drawn = [*page.evaluate("drawn"), 1e3 * time.time()]
    delays = [next(at for at in drawn if at >= start) - start for start in starts]
    return Figure(name, round(median(delays), 1), "ms", CHANGES, {"worst": round(max(delays), 1)})


def _seeks(page: "Page", address: str, busy_s: float) -> Figure:
    page.goto(f"{address}debugger")
    page.get_by_text("tick 0").wait_for(timeout=60_000)
    slider, places = page.get_by_role("slider"), random.Random(0).sample(range(3, int(busy_s), 2), SEEKS)
    times = [slider.evaluate(_TIME_SEEK, t) for t in places]
    return Figure("seek in an eight-hour recording", round(median(times), 1), "ms", SEEKS, {"worst": max(times)})
