"""`usher analyse`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import named_or_enclosing
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def analyse(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Videos, BVH or skeleton CSV files.")],
    overlay: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write a video of what was seen; for several, name a folder.")
    ] = None,
    site: Annotated[
        Path | None,
        typer.Option(metavar="DIR", callback=named_or_enclosing, help="Use this site's camera, gestures and alarm."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Run the desk's own perception on every frame of some files, as fast as it can."""
    from deploy.runtime.child import use_one_thread

    use_one_thread()

    from deploy.services.vision.analysis import analyse_files
    from perception.people.settings import VisionSettings

    settings, folder, ontology = VisionSettings(), Path(), None
    if site:
        from deploy.site.folder import open_site

        opened = open_site(site)
        settings, folder, ontology = opened.settings.vision, opened.folder, opened.config.ontology
    if not analyse_files(files, overlay, Output(json), settings, folder, ontology):
        raise typer.Exit(2)
