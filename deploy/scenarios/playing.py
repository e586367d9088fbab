"""Setting the stage for a scenario: the simulator, a stand-in, or a site's own robot."""

import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from deploy.cli.output import Output
from deploy.robots.standin import StandIn
from deploy.runtime.desk import RunningDesk
from deploy.runtime.extensions import builder
from deploy.scenarios.playback import Playback
from deploy.scenarios.script import read_scenario
from deploy.services.console import Console
from deploy.site.folder import open_site
from deploy.site.toml import refusal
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
    debug: bool = False,
) -> Iterator[tuple[RunningDesk, Playback]]:
    """Running the desk's loop then plays the scenario."""
    site = open_site(site_folder)
    scenario = read_scenario(path, Engine(site.policy, builder(site)).outline)
    for table in scenario.settings.keys() & {"extensions", "console"}:
        raise refusal(path, ("settings", table), "can be set only in site.toml")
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
            debug=debug or stand_in is not None,
            rehearsal=scenario.starts.replace(tzinfo=scenario.starts.tzinfo or site.zone),
        )
        stack.enter_context(desk)
        watcher = None if pixels else Watcher(site.settings.vision, site.folder)
        console = next((service for service in desk.services if isinstance(service, Console)), None)
        stage = (stand_in or desk.robot).stage
        yield desk, desk.add(Playback(path.stem, scenario, lambda: desk.ready, stage, watcher, console))
