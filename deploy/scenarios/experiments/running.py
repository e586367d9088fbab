"""A desk for each trial."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from behaviours.perceiving.robot import STOPPED
from deploy.console.service import Console
from deploy.desk import RunningDesk
from deploy.services.experiments.conditions import Treatment
from deploy.services.experiments.data import PLAN, DataFolder
from deploy.services.experiments.plan import Plan
from deploy.services.experiments.runner import Runner
from deploy.services.kiosk.service import Kiosk
from deploy.services.vision.service import camera_source
from deploy.site.folder import stored_key
from perception.errors import InputError


@contextmanager
def next_desk(
    plan: Plan,
    treatments: Mapping[str, Treatment],
    data: DataFolder,
    camera: str | None = None,
    *,
    stopped: bool = False,
    ports: Mapping[str, int] | None = None,
    **options: Any,
) -> Iterator[tuple[RunningDesk, Runner]]:
    """The one for whichever trial comes next. `options` are a `RunningDesk`'s; a virtual one has no camera."""
    data.tidy()
    runner = Runner(plan, treatments, data, stopped=stopped)
    site = runner.site.overridden(ports or {}, data.path / PLAN)
    # A tablet that is paired with the site stays so. The example site keeps nothing, not even a key.
    key = stored_key(site.state / "kiosk.key" if site.state == site.folder else data.path / ".kiosk.key")
    (data.scratch / "kiosk.key").write_text(key, "ascii")
    source = camera_source(camera) if camera else camera_source(site.settings.running.camera, site.folder)
    with RunningDesk(
        site,
        camera=None if options.get("virtual") else source,
        record=data.recording if plan.trial.record else None,
        rehearsal=datetime.now(site.zone),
        experiment=data.path.resolve(),
        scratch=data.scratch.resolve(),
        **options,
    ) as desk:
        desk.add(runner).meet(desk.loop)
        yield desk, runner
    if error := runner.trouble:
        raise InputError(f"{data.path}: cannot be written: {error.strerror}. Mend that, and run again to go on.")


def run(plan: Plan, treatments: Mapping[str, Treatment], data: DataFolder, camera: str | None, *, debug: bool) -> None:
    """Until Ctrl-C, or the end of a video file."""
    interrupted, carried = threading.Event(), dict[str, Any]()
    while True:
        with next_desk(plan, treatments, data, camera, headless=False, debug=debug, **carried) as (desk, runner):
            # Ctrl-C between two desks is caught by the earlier one.
            desk.loop.interrupted = interrupted
            desk.loop.run()
        if interrupted.is_set() or not runner.finished:
            return
        stopped = desk.robot.stopped_in_console or bool(desk.engine.state.board.get(STOPPED.name))
        carried = {"stopped": stopped, "ports": carried.get("ports", {}) | _ports(desk)}


def _ports(desk: RunningDesk) -> dict[str, int | None]:
    """As settings. The open pages look for the next desk there, even if they are not the ports that were asked for."""
    pages = (one for one in desk.services if isinstance(one, Console | Kiosk) and one.address)
    return {f"{'kiosk' if isinstance(one, Kiosk) else 'console'}.port": urlsplit(one.address).port for one in pages}
