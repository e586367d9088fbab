"""Setting the stage for a scenario: the simulator, a stand-in, or a site's own robot."""

import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from deploy.cli.output import Output
from deploy.robots.standin import StandIn
from deploy.runtime.desk import RunningDesk
from deploy.scenarios.director import Director
from deploy.scenarios.script import read_scenario
from deploy.site.folder import open_site
from perception.watcher import Watcher
from trees.engine.engine import Engine


@contextmanager
def staged(
    path: Path,
    *,
    robot: str | None = None,
    site_folder: Path | None = None,
    fast: bool = False,
    headless: bool = True,
    record: Path | None = None,
    output: Output | None = None,
) -> Iterator[tuple[RunningDesk, Director]]:
    """Running the desk's loop then plays the scenario."""
    site = open_site(site_folder)
    scenario = read_scenario(path, Engine(site.policy).outline)
    site = site.overridden(scenario.settings, path, "settings").on(robot)
    kind = site.settings.robot.kind
    with ExitStack() as stack:
        stand_in: StandIn | None = None
        if kind != "sim" and site_folder is None:
            make = pkgutil.resolve_name(f"deploy.robots.{kind}.standin:{kind.title()}StandIn")
            stand_in = stack.enter_context(closing(make()))
            site = replace(site, settings=site.settings.model_copy(update={"robot": stand_in.settings}))
        # A real robot's camera would not show the scenario's visitors.
        pixels, virtual = not fast and (kind == "sim" or stand_in is not None), fast and kind == "sim"
        desk = RunningDesk(
            site,
            camera="robot" if pixels else None,
            output=output,
            record=record,
            headless=headless or virtual,
            virtual=virtual,
            rehearsal=scenario.starts.replace(tzinfo=scenario.starts.tzinfo or site.zone),
        )
        stack.enter_context(desk)
        watcher = None if pixels else Watcher(site.settings.vision)
        yield desk, desk.add(Director(scenario, lambda: desk.ready, (stand_in or desk.robot).stage, watcher))
