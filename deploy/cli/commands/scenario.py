"""`usher scenario`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Force, check_model_file
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

app = typer.Typer()


@app.command()
def scenario(
    recording: Annotated[Path, typer.Argument(help="An .mcap file.")],
    file: Annotated[Path, typer.Option("-o", "--output", help="Write the scenario here.")],
    since: Annotated[float | None, typer.Option(min=0, max=1e8, help="From this second, on the desk's clock.")] = None,
    until: Annotated[float | None, typer.Option(min=0, max=1e8, help="To this second.")] = None,
    force: Force = False,
    json: JsonFlag = False,
) -> None:
    """Turn a recording into a scenario with its names replaced, and see whether it plays alike."""
    from deploy.scenarios.cases import Case
    from deploy.scenarios.converting import Conversion
    from deploy.scenarios.recorded import Happenings
    from deploy.scenarios.suite import Staging, play
    from trees.recording.reader import Recording

    check_model_file(file, force=force)
    if file.exists() and file.samefile(recording):
        raise InputError(f"{file} is the recording itself; name another file with -o.")
    with closing(Recording(recording)) as opened:
        conversion = Conversion(Happenings.of(opened, since, until), opened.header.config)
    file.write_text(conversion.toml(), "utf-8")
    typer.echo(f"usher: wrote {file}, and is playing it.", err=True)
    result, lacks = play(Case(file), Staging()), sorted(conversion.left_out)
    lines = [f"It lacks {one}." for one in lacks]
    lines += [f"It does not play as it was recorded: {one}" for one in result.failures] or ["It plays as recorded."]
    if result.outcome == "skipped":
        raise typer.Abort
    Output(json).line(
        "scenario",
        "\n".join(lines),
        file=str(file),
        plays_alike=not result.failures,
        differences=result.failures,
        left_out=lacks,
    )
