"""`usher demo`."""

import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import Debug, Headless, Record, Robot, named_only
from deploy.runtime.output import JsonFlag, Output
from deploy.scenarios import BUILT_IN, built_in_names
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.scenarios.cases import Case
    from deploy.scenarios.suite import Staging

app = typer.Typer()


@app.command()
def demo(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(help="Built-in scenarios' names, scenario files, or folders of them. By default, greeting."),
    ] = None,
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
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. KEY=A,B,C plays with each value in turn."),
    ] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="N", help="For the tree's random choices: 7, or 1,2,3, or 1-10.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the results as JUnit XML.")] = None,
    keep: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Where failed runs' recordings go; by default beside --junit's file."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many play at once; by default, one a core.")] = None,
    record: Record = None,
    video: Annotated[Path | None, typer.Option(dir_okay=False, help="Save it as a .webm or .mp4 video.")] = None,
    stay: Annotated[
        bool | None, typer.Option(help="Keep the console open after it; by default, in a terminal.")
    ] = None,
    debug: Debug = False,
    list_: Annotated[bool, typer.Option("--list", help="Name the built-in scenarios.")] = False,
    json: JsonFlag = False,
) -> None:
    """Play a scenario, or several as a test suite, and exit 1 if an expectation fails."""
    output = Output(json)
    if list_:
        for name in built_in_names():
            output.line("scenario", name, name=name)
        return

    from deploy.runtime.child import share_imports, use_one_thread

    if fast or lockstep or video:
        use_one_thread()
    else:
        share_imports()

    from deploy.robots.settings import SIMULATOR
    from deploy.scenarios.cases import cases_of
    from deploy.scenarios.playing import staged
    from deploy.scenarios.presenter import TerminalKeys
    from deploy.scenarios.suite import Staging, record_again

    cases, kind = cases_of(scenarios or ["greeting"], set_ or (), seed or (), site), robot and robot.lower()
    if video or lockstep:
        if kind not in (None, SIMULATOR):
            raise InputError(f"{'--video' if video else '--lockstep'} needs the simulator; leave out --robot.")
        kind, lockstep = SIMULATOR, True
    staging, path = Staging(kind, site, fast, sound), cases[0].path
    if cases[1:] or junit or keep:
        for option, given in {"--record": record, "--video": video, "--stay": stay, "--debug": debug}.items():
            if given:
                raise InputError(f"{option} is for one scenario at a time, without --junit or --keep.")
        raise typer.Exit(0 if _play_suite(cases, staging, output, junit, keep, jobs) else 1)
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
        settings=cases[0].settings,
    )
    stopped = False
    while True:
        with stage(path, record=record, stopped=stopped) as (desk, director):
            if video:
                from deploy.scenarios.filming import Film

                desk.add(Film(video, desk.setup, director))
            if director.wants_presenter and not desk.setup.virtual:
                desk.add(TerminalKeys(director))
            director.stays = stay and director.console is not None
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
    if failures and fast and desk.setup.virtual and not (record or loop.interrupted.is_set()):
        typer.echo(f"usher: its recording is {record_again(cases[0], staging)}", err=True)
    output.line(
        "summary",
        f"{path.stem} {'failed' if failures else 'passed'}.",
        passed=not failures,
        ticks=loop.ticks,
        tick_p99_ms=loop.tick_p99_ms,
        failures=failures,
    )
    raise typer.Exit(1 if failures else 0)


def _play_suite(
    cases: list["Case"], staging: "Staging", output: Output, junit: Path | None, keep: Path | None, jobs: int | None
) -> bool:
    from deploy.scenarios import reports
    from deploy.scenarios.suite import run_suite

    if junit:
        reports.check_junit_file(junit)
    results, began = [], time.monotonic()
    for result in run_suite(cases, staging, keep=keep or (junit and junit.parent), jobs=jobs):
        results.append(result)
        typer.echo(f"[{len(results)}/{len(cases)}] {result.case.name}: {result.outcome}", err=True)
    results.sort(key=lambda result: result.case.number)
    seconds = time.monotonic() - began
    if junit:
        reports.write_junit(junit, results, seconds)
    reports.summarise(output, results, seconds)
    return all(result.outcome == "passed" for result in results)
