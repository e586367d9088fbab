"""How fast each robot stack stops, notices a lost robot, and is back. Each figure is the worst of its trials."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from deploy.lab.figures import Figure
from deploy.lab.robot_harness import RobotHarness
from deploy.lab.soak.robots import outages, worst
from deploy.site.plugins import built_in_robots
from perception.errors import InputError


def figures(data: Path | None) -> Iterator[Figure]:
    for kind in (plugin.name for plugin in built_in_robots()):
        try:
            harness = RobotHarness(kind, pixels=True)
        except InputError as error:
            logging.warning("%s is left out: %s", kind, error)
            continue
        with contextlib.closing(harness):
            harness.look_ahead()
            yield worst(f"{kind}: stop", [harness.time_stop() for _ in range(15)], 0.1)
            if harness.standin:
                yield from outages(harness, cycles=2)
