"""What a desk costs while its lobby is empty: the simulated one, and one on a screen that listens and watches."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from deploy.lab import sound_server
from deploy.lab.browser import Served
from deploy.lab.figures import Figure, memory_mb, memory_without_models_mb, processor_s
from deploy.lab.spoken_visit import SpokenVisit
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.sources.video import VideoWriter

SETTLE_S, IDLE_S, FPS = 30.0, 20.0, 15


def figures(data: Path | None) -> Iterator[Figure]:
    with closing(Served("run")) as desk:
        yield from _costs("the simulated desk", desk.process.pid)
    if not sound_server.is_installed():
        logging.warning("the figures of a screen desk are left out: %s", sound_server.MISSING)
        return
    with TemporaryDirectory() as folder:
        write_site(Path(folder, "site"))
        with SpokenVisit(open_site(Path(folder, "site")), _empty(Path(folder, "empty.mp4")), headless=False) as screen:
            yield from _costs("a screen desk", screen.process.pid)


def _empty(path: Path) -> Path:
    wall = np.tile(np.linspace(90, 170, 640, dtype=np.uint8)[:, None], (480, 1, 3))
    with closing(VideoWriter(path, FPS)) as writer:
        for _ in range(round(2 * (SETTLE_S + IDLE_S) * FPS)):
            writer.write(wall)
    return path


def _costs(name: str, pid: int) -> Iterator[Figure]:
    time.sleep(SETTLE_S)
    began, before_s = time.monotonic(), processor_s(pid)
    time.sleep(IDLE_S)
    share = (processor_s(pid) - before_s) / (time.monotonic() - began)
    yield Figure(f"{name}, all processes", round(100 * share, 1), "% of a core")
    yield Figure(
        f"{name}, memory (PSS)",
        round(memory_without_models_mb(pid)),
        "MB",
        beside={"with_models": round(memory_mb(pid))},
    )
