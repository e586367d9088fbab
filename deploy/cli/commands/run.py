"""`usher run` and `usher acknowledge`."""

from typing import Annotated

import typer

from deploy.cli.options import Debug, DeskSite, Headless, Record, Robot, Set, SiteArgument
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def run(
    site: DeskSite = None,
    robot: Robot = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="robot, a webcam's number or path, an rtsp:// address, or a video file. By default, the site's.",
        ),
    ] = None,
    set_: Set = None,
    headless: Headless = False,
    record: Record = None,
    debug: Debug = False,
    json: JsonFlag = False,
) -> None:
    """Run the desk, until Ctrl-C or the end of a video file."""
    from deploy.runtime.child import share_imports

    share_imports()

    from deploy.desk import RunningDesk
    from deploy.robots.peripherals import equipped
    from deploy.robots.robot import robot_of
    from deploy.services.vision.service import camera_source
    from deploy.site.folder import open_site
    from deploy.site.overrides import SET, assignments

    opened, output = equipped(open_site(site).overridden(assignments(set_ or ()), SET).on(robot)), Output(json)
    if camera == "robot" and "webcam" in robot_of(opened).peripherals:
        camera = None
    source = camera_source(camera) if camera else camera_source(opened.settings.running.camera, opened.folder)
    with RunningDesk(opened, camera=source, output=output, record=record, headless=headless, debug=debug) as desk:
        desk.loop.run()
    loop = desk.loop
    sentence = f"The desk has closed after {loop.ticks} ticks."
    output.line("summary", sentence, passed=True, ticks=loop.ticks, tick_p99_ms=loop.tick_p99_ms)


@app.command()
def acknowledge(
    site: SiteArgument = None,
    all_clear: Annotated[bool, typer.Option("--all-clear", help="Also send the desk back to its work.")] = False,
    json: JsonFlag = False,
) -> None:
    """Say that you have seen an emergency alert, so that it is not repeated."""
    from behaviours.emergency.reports import Acknowledged, AllClear
    from deploy.office.acknowledgements import leave_for_desk
    from deploy.site.folder import open_site

    leave_for_desk(open_site(site, extended=False), AllClear if all_clear else Acknowledged)
    sentence = "Any emergency that has been reported so far is " + ("ended." if all_clear else "acknowledged.")
    Output(json).line("acknowledged", sentence, all_clear=all_clear)
