"""The whole desk, through the real command: how soon it sees and acts, and what it costs at work."""

import json
import logging
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from deploy.lab.figures import Figure, memory_mb, memory_without_models_mb
from perception.errors import InputError
from perception.percepts.people import People
from trees.recording.reader import Recording

BUSY = "badge"
"""A scenario with a visitor, things, faces and a check-in."""
SETTLE_S = 15.0


def figures(data: Path | None) -> Iterator[Figure]:
    try:
        with TemporaryDirectory() as folder:
            yield from _figures(Path(folder, "run.mcap"))
    except (ImportError, InputError) as error:
        logging.warning("the figures that need playwright and Chromium are left out: %s", error)


def _figures(path: Path) -> Iterator[Figure]:
    from deploy.lab.browser import USHER, Served, chromium

    yield Figure("usher --help", _quickest(USHER, "--help"), "s", 3)
    launched = time.time()
    with closing(Served("run", "--record", path)):
        time.sleep(SETTLE_S)
    yield Figure("from usher run to seeing", round(_first_sight(path) - launched, 2), "s")
    with closing(Served("demo", BUSY, "--json", "--record", path)) as desk:
        most_mb = own_mb = 0.0
        while desk.process.poll() is None:
            most_mb = max(most_mb, memory_mb(desk.process.pid))
            own_mb = max(own_mb, memory_without_models_mb(desk.process.pid))
            time.sleep(1.0)
    yield Figure("memory (PSS), most", round(most_mb), "MB", beside={"without_models": round(own_mb)})
    yield _tick("tick p99", desk.output)
    delays_ms = _delays_ms(path)
    yield Figure("from a frame to its command, p95", round(np.percentile(delays_ms, 95)), "ms", len(delays_ms))
    with chromium() as browser, closing(Served("demo", "greeting", "--json", "--record", path)) as desk:
        browser.new_page().goto(f"{desk.address}debugger")
        desk.process.wait()
    yield _tick("tick p99 with the debugger open", desk.output)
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


def _tick(name: str, output: str) -> Figure:
    summary = json.loads(output.splitlines()[-1])
    return Figure(name, summary["tick_p99_ms"], "ms", summary["ticks"])


def _delays_ms(path: Path) -> list[float]:
    """From the start of each frame with someone in it to the tick that acts on it, which sends its commands at once."""
    with closing(Recording(path)) as recording:
        seen = ((entry.tick.t, one) for entry in recording.entries() for one in entry.inputs if isinstance(one, People))
        return [1e3 * (t - people.t) for t, people in seen if people.people]
