"""`usher replay`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import RecordedSite, recorded_site
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def replay(
    recording: Path,
    check: Annotated[bool, typer.Option("--check", help="Run the tree again; exit 1 at the first difference.")] = False,
    site: RecordedSite = None,
    json: JsonFlag = False,
) -> None:
    """Open a recording in the console, or check that it replays the same."""
    from contextlib import closing

    from deploy.runtime.extensions import builder
    from trees.engine.engine import Engine
    from trees.recording.archive import first_difference
    from trees.recording.reader import Recording

    with closing(Recording(recording)) as opened:
        extended = recorded_site(site, opened.header)
        if not check:
            from deploy.console.live import show

            show(recording, extended)
            return
        ticks, difference = first_difference(opened, Engine(opened.header.config, builder(extended)))
        difference = difference or opened.missing() or (None if ticks else "it holds no tick that can be run again")
    sentence = f"{recording} differs: {difference}." if difference else f"All {ticks} ticks replay the same."
    Output(json).line("summary", sentence, passed=not difference, ticks=ticks, difference=difference)
    raise typer.Exit(1 if difference else 0)
