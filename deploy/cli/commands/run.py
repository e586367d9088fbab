"""`usher run`."""

from typing import Annotated

import typer

from deploy.cli.options import Debug, Headless, Record, Robot, SiteArgument
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def run(
    site: SiteArgument = None,
    robot: Robot = None,
    camera: Annotated[str | None, typer.Option(metavar="robot|NUMBER|FILE", help="By default, the site's.")] = None,
    headless: Headless = False,
    record: Record = None,
    debug: Debug = False,
    json: JsonFlag = False,
) -> None:
    """Run the desk, until Ctrl-C or the end of a video file."""
    from deploy.desk import RunningDesk
    from deploy.services.vision.service import camera_source
    from deploy.site.folder import open_site

    opened, output = open_site(site).on(robot and robot.value), Output(json)
    source = camera_source(camera) if camera else camera_source(opened.settings.running.camera, opened.folder)
    with RunningDesk(opened, camera=source, output=output, record=record, headless=headless, debug=debug) as desk:
        desk.loop.run()
    loop = desk.loop
    sentence = f"The desk has closed after {loop.ticks} ticks."
    output.line("summary", sentence, passed=True, ticks=loop.ticks, tick_p99_ms=loop.tick_p99_ms)
