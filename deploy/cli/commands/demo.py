"""`usher demo`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Debug, Headless, Record, Robot, named_only
from deploy.runtime.output import JsonFlag, Output
from deploy.scenarios import BUILT_IN, built_in_names
from perception.errors import InputError

app = typer.Typer()


@app.command()
def demo(
    scenario: Annotated[str, typer.Argument(help="A built-in scenario's name, or a scenario file.")] = "greeting",
    robot: Robot = None,
    site: Annotated[Path | None, typer.Option(callback=named_only, help="Have this site's own robot perform.")] = None,
    headless: Headless = False,
    fast: Annotated[bool, typer.Option("--fast", help="Skip the pixels, and run on a virtual clock.")] = False,
    lockstep: Annotated[
        bool, typer.Option("--lockstep", help="Keep the pixels, on a virtual clock that waits for them.")
    ] = False,
    sound: Annotated[
        bool, typer.Option("--sound", help="Play the visitors' lines as sound, for the recogniser to make out.")
    ] = False,
    record: Record = None,
    video: Annotated[Path | None, typer.Option(dir_okay=False, help="Save it as a .webm or .mp4 video.")] = None,
    stay: Annotated[
        bool | None, typer.Option(help="Keep the console open after it; by default, in a terminal.")
    ] = None,
    debug: Debug = False,
    list_: Annotated[bool, typer.Option("--list", help="Name the built-in scenarios.")] = False,
    json: JsonFlag = False,
) -> None:
    """Play a scenario, and exit 1 if one of its expectations fails."""
    output = Output(json)
    if list_:
        for name in built_in_names():
            output.line("scenario", name, name=name)
        return

    from deploy.robots.settings import SIMULATOR
    from deploy.scenarios.playing import staged
    from deploy.scenarios.script import find_scenario

    path, kind = find_scenario(scenario), robot and robot.lower()
    if video or lockstep:
        if kind not in (None, SIMULATOR):
            raise InputError(f"{'--video' if video else '--lockstep'} needs the simulator; leave out --robot.")
        kind, lockstep = SIMULATOR, True
    stay = sys.stdin.isatty() and not json if stay is None else stay
    stage = partial(
        staged,
        robot=kind,
        site_folder=site,
        fast=fast,
        lockstep=lockstep,
        sound=sound,
        headless=headless,
        output=output,
        debug=debug,
    )
    stopped = False
    while True:
        with stage(path, record=record, stopped=stopped) as (desk, director):
            if video:
                from deploy.scenarios.filming import Film

                desk.add(Film(video, desk.setup, director))
            director.stays = stay and director.console is not None
            if director.stays:
                typer.echo("The desk stays open when the scenario is over. Ctrl-C ends it.", err=True)
            desk.loop.run()
        wanted = director.console.requested if director.console else None
        if wanted is None or desk.loop.interrupted.is_set():
            break
        path, record, stay = BUILT_IN / f"{wanted.name}.toml" if wanted.name else path, None, True
        # Not the latch, which would miss a press that came after the last tick.
        stopped = desk.robot.stopped_in_console
    failures, loop = director.failures, desk.loop
    for failure in failures:
        typer.echo(f"usher: {path.name}: {failure}", err=True)
    output.line(
        "summary",
        f"{path.stem} {'failed' if failures else 'passed'}.",
        passed=not failures,
        ticks=loop.ticks,
        tick_p99_ms=loop.tick_p99_ms,
        failures=failures,
    )
    raise typer.Exit(1 if failures else 0)
