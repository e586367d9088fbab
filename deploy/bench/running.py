"""The whole desk, through the real command: how soon it sees, and what its ticks cost with the console open."""

import json
import logging
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.figures import Figure
from perception.errors import InputError
from perception.percepts.people import People
from trees.engine.recording.reader import Recording

SETTLE_S = 5.0


def figures(data: Path | None) -> Iterator[Figure]:
    try:
        with TemporaryDirectory() as folder:
            yield from _figures(Path(folder, "run.mcap"))
    except (ImportError, InputError) as error:
        logging.warning("the figures that need playwright and Chromium are left out: %s", error)


def _figures(path: Path) -> Iterator[Figure]:
    from deploy.console.browsing import USHER, Served, chromium

    yield Figure("usher --help", _quickest(USHER, "--help"), "s", 3)
    launched = time.time()
    with closing(Served("run", "--record", path)):
        time.sleep(SETTLE_S)
    yield Figure("from usher run to seeing", round(_first_sight(path) - launched, 2), "s")
    with chromium() as browser, closing(Served("demo", "greeting", "--json", "--record", path)) as desk:
        browser.new_page().goto(f"{desk.address}debugger")
        desk.process.wait()
    summary = json.loads(desk.output.splitlines()[-1])
    yield Figure("tick p99 with the debugger open", summary["tick_p99_ms"], "ms", summary["ticks"])
    yield Figure("usher ask", _quickest(USHER, "ask", path, "Why did you greet me?"), "s", 3)


def _quickest(*command: str | Path) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        times.append(time.perf_counter() - began)
    return round(min(times), 2)


def _first_sight(path: Path) -> float:
    with closing(Recording(path)) as recording:
        seeing = (entry for entry in recording.entries() if any(isinstance(one, People) for one in entry.inputs))
        return next((entry.tick.now.timestamp() for entry in seeing), float("inf"))
