"""`usher init` and `usher doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Robot, SiteArgument
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")], json: JsonFlag = False) -> None:
    """Write a commented example site."""
    from deploy.site.template import write_site

    write_site(folder)
    sentence = f"Wrote {folder}. Edit {folder / 'site.toml'}, then check it with: usher doctor {folder}"
    Output(json).line("site", sentence, folder=str(folder))


@app.command()
def doctor(site: SiteArgument = None, robot: Robot = None, json: JsonFlag = False) -> None:
    """Check the site, robot, camera and notifications, and say how to mend each fault."""
    from deploy.runtime.doctor import examine
    from deploy.site.folder import open_site

    output, faults = Output(json), 0
    for finding in examine(open_site(site).on(robot and robot.value)):
        faults += not finding.ok
        sentence = f"{'ok   ' if finding.ok else 'FAULT'}  {finding.subject}: {finding.text}"
        output.line("finding", sentence, subject=finding.subject, ok=finding.ok, text=finding.text)
    output.line("summary", f"Faults found: {faults}.", passed=not faults, faults=faults)
    raise typer.Exit(1 if faults else 0)
