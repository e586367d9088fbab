"""`usher replay`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import RecordedSite
from deploy.cli.sites import recorded_site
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
    from trees.recording.reader import Recording
    from trees.recording.replay import first_difference

    with closing(Recording(recording)) as opened:
        extended = recorded_site(site, opened.header)
        if not check:
            from deploy.console.replaying import show

            show(recording, extended)
            return
        ticks, difference = first_difference(opened, Engine(opened.header.policy, builder(extended)))
    sentence = f"{recording} differs: {difference}." if difference else f"All {ticks} ticks replay the same."
    Output(json).line("summary", sentence, passed=not difference, ticks=ticks, difference=difference)
    raise typer.Exit(1 if difference else 0)
