"""The tick and the quickest commands, turn about with an earlier Usher whose source USHER_EARLIER names.

Times are processor seconds and include starting Python. Each version replays its own recording.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from deploy.lab.bench.scaling import booked_by, write_calendar, write_scenario
from deploy.lab.figures import Figure

ROUNDS = 3
COMMANDS = {
    "usher --help": "--help",
    "15,000 calendar events": "appointments ../calendar.ics",
    "demo --fast, 15 visitors": "demo ../crowd.toml --fast --record crowd.mcap",
    "replay --check of that": "replay crowd.mcap --check",
}
LIVE = "demo greeting --json"
"""With the simulator, perception, the recorder and the console."""


def figures(data: Path | None) -> Iterator[Figure]:
    sources = [Path(__file__).parents[3], *map(Path, filter(None, [os.environ.get("USHER_EARLIER")]))]
    with TemporaryDirectory() as folder:
        write_calendar(Path(folder, "calendar.ics"), booked_by(10)[1])
        write_scenario(Path(folder, "crowd.toml"), 3)
        versions = [(source.resolve(), Path(folder, str(number))) for number, source in enumerate(sources)]
        for name, command in COMMANDS.items():
            yield _figure(name, "s", [[_run(command, *one)[0] for one in versions] for _ in range(ROUNDS)])
        outputs = [[_run(LIVE, *one)[1] for one in versions] for _ in range(ROUNDS)]
        ticks = [[json.loads(output.splitlines()[-1])["tick_p99_ms"] for output in both] for both in outputs]
        yield _figure("tick p99, everything running", "ms", ticks)


def _run(command: str, source: Path, folder: Path) -> tuple[float, str]:
    """Its processor time and its output."""
    folder.mkdir(exist_ok=True)
    usher = [sys.executable, "-c", "from deploy.cli import main; main()", *command.split()]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"PYTHONPATH": str(source)}
    output = subprocess.check_output(usher, stdin=subprocess.DEVNULL, cwd=folder, env=environment, text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output


def _figure(name: str, unit: str, rounds: list[list[float]]) -> Figure:
    ours, *earlier = map(median, zip(*rounds, strict=True))
    beside = {"earlier": round(earlier[0], 2), "times_faster": round(earlier[0] / ours, 2)} if earlier else {}
    return Figure(name, round(ours, 2), unit, len(rounds), beside)
