"""`usher init`, `usher doctor` and `usher calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Robot, SiteArgument
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

app = typer.Typer()
SHEET = "calibration-sheet.pdf"


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")], json: JsonFlag = False) -> None:
    """Write a commented example site."""
    from deploy.site.template import write_site

    write_site(folder)
    sentence = f"Wrote {folder}. Edit {folder / 'site.toml'}, then check it with: usher doctor {folder}"
    Output(json).line("site", sentence, folder=str(folder))


@app.command()
def doctor(site: SiteArgument = None, robot: Robot = None, json: JsonFlag = False) -> None:
    """Check the site, robot, camera, sound and notifications, and say how to mend each fault."""
    from deploy.robots.peripherals import equipped
    from deploy.runtime.doctor import examine
    from deploy.site.folder import open_site

    output, faults = Output(json), 0
    for finding in examine(equipped(open_site(site).on(robot))):
        faults += not finding.ok
        sentence = f"{'ok   ' if finding.ok else 'FAULT'}  {finding.subject}: {finding.text}"
        output.line("finding", sentence, subject=finding.subject, ok=finding.ok, text=finding.text)
    output.line("summary", f"Faults found: {faults}.", passed=not faults, faults=faults)
    raise typer.Exit(1 if faults else 0)


@app.command()
def calibrate(
    folder: Annotated[Path, typer.Argument(metavar="SITE")],
    near: Annotated[float | None, typer.Option(help="Metres from the robot's middle to the desk's near edge.")] = None,
    far: Annotated[float | None, typer.Option(help="Metres from there to the visitors' edge.")] = None,
    width: Annotated[float | None, typer.Option(help="Of the desk, in metres.")] = None,
    height: Annotated[float | None, typer.Option(help="Of its top, in metres.")] = None,
    webcam: Annotated[int | None, typer.Option(help="The number of a fixed camera that watches the desk.")] = None,
    view_deg: Annotated[float, typer.Option(help="That camera's field of view, across the longer side.")] = 60.0,
    json: JsonFlag = False,
) -> None:
    """Measure where the desk and the camera are. Without measurements, write the sheet to print for that."""
    from PIL import Image
    from pydantic import ValidationError

    from deploy.services.vision import calibration
    from deploy.site.folder import open_site
    from perception.objects.calibration import PRINT_PX_M, Calibration, sheet

    site, given = open_site(folder), {"near": near, "far": far, "width": width, "height": height}
    if missing := [f"--{name}" for name, value in given.items() if value is None]:
        if len(missing) < len(given):
            raise InputError(f"give {' and '.join(missing)} too, in metres.")
        Image.fromarray(sheet()).save(path := site.folder / SHEET, resolution=PRINT_PX_M * 0.0254, quality=95)
        advice = f"Print {path} at full size and lay it as it says. Then run this again with {', '.join(missing)}."
        Output(json).line("sheet", advice, file=str(path))
        return
    try:
        measured = Calibration.model_validate(given | {"webcam": webcam, "view_deg": view_deg})
    except ValidationError as errors:
        error = errors.errors()[0]
        option = "".join(f"--{name}: ".replace("_", "-") for name in error["loc"])
        raise InputError(f"{option}{error['msg'].removeprefix('Value error, ')}; lengths are in metres.") from None
    with site.occupied():
        fitted = calibration.calibrate(site, measured)
        path = calibration.save(site, fitted)
    Output(json).line("calibration", f"Saved the calibration in {path}.", **fitted.model_dump())
