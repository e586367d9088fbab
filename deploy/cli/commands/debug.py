"""`usher debug` and `usher replay`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import RecordedSite, recorded_site
from deploy.console import PORT
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()
PROBE_PORT, KEPT_RECORDINGS = 8479, 10
Port = Annotated[int, typer.Option(min=0, max=65535, help="The console's port. If it is busy, another is taken.")]


@app.command()
def debug(
    port: Port = PORT,
    probe_port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port that usher_probe reports to.")
    ] = PROBE_PORT,
    record: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Record in this file. By default the last ten runs are kept.")
    ] = None,
    no_record: Annotated[bool, typer.Option("--no-record", help="Record nothing.")] = False,
) -> None:
    """Open the debugger for any py_trees tree that usher_probe.attach(tree) watches."""
    from deploy.console import probes

    if record and no_record:
        raise typer.BadParameter("choose --record or --no-record, not both.")
    probes.debug(port, probe_port, None if no_record else record or _next_recording())


def _next_recording() -> Path:
    from platformdirs import user_state_path

    folder = user_state_path("usher") / "debug"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in sorted(folder.glob("????-??-??_??????.mcap"))[: 1 - KEPT_RECORDINGS]:
        old.unlink(missing_ok=True)
    return folder / f"{datetime.now():%Y-%m-%d_%H%M%S}.mcap"


@app.command()
def replay(
    recording: Path,
    check: Annotated[bool, typer.Option("--check", help="Run the tree again; exit 1 at the first difference.")] = False,
    site: RecordedSite = None,
    port: Port = PORT,
    json: JsonFlag = False,
) -> None:
    """Open a recording in the console, or check that it replays the same."""
    from contextlib import closing

    from deploy.runtime.extensions import builder
    from trees.engine.engine import Engine
    from trees.recording.archive import first_difference
    from trees.recording.probed_timeline import probed_metadata
    from trees.recording.reader import Recording

    if not check:
        from deploy.console.live import show

        if probed_metadata(recording) is not None:
            show(recording, None, port)
            return
    with closing(Recording(recording)) as opened:
        extended = recorded_site(site, opened.header)
        if not check:
            show(recording, extended, port)
            return
        ticks, difference = first_difference(opened, Engine(opened.header.config, builder(extended)))
        difference = difference or opened.missing() or (None if ticks else "it holds no tick that can be run again")
    sentence = f"{recording} differs: {difference}." if difference else f"All {ticks} ticks replay the same."
    Output(json).line("summary", sentence, passed=not difference, ticks=ticks, difference=difference)
    raise typer.Exit(1 if difference else 0)
