"""`usher demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Headless, Record, Robot
from deploy.cli.output import JsonFlag, Output
from deploy.scenarios import built_in_names

app = typer.Typer()


@app.command()
def demo(
    scenario: Annotated[str, typer.Argument(help="A built-in scenario's name, or a scenario file.")] = "greeting",
    robot: Robot = None,
    site: Annotated[Path | None, typer.Option(help="Have this site's own robot perform.")] = None,
    headless: Headless = False,
    fast: Annotated[bool, typer.Option("--fast", help="Skip the pixels, and run on a virtual clock.")] = False,
    record: Record = None,
    list_: Annotated[bool, typer.Option("--list", help="Name the built-in scenarios.")] = False,
    json: JsonFlag = False,
) -> None:
    """Play a scenario, and exit 1 if one of its expectations fails."""
    output = Output(json)
    if list_:
        for name in built_in_names():
            output.line("scenario", name, name=name)
        return

    from deploy.scenarios.playing import staged
    from deploy.scenarios.script import find_scenario

    path, kind = find_scenario(scenario), robot and robot.value
    with staged(path, robot=kind, site_folder=site, fast=fast, headless=headless, record=record, output=output) as run:
        desk, director = run
        director.stays = desk.setup.preview is not None and sys.stdin.isatty() and not json
        if director.stays:
            typer.echo("The desk stays open when the scenario is over. Ctrl-C ends it.", err=True)
        desk.loop.run()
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
