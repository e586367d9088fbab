"""`usher replay` and `usher tree`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import RecordedSite, named_or_enclosing, recorded_site
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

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


class Format(StrEnum):
    TEXT = "text"
    DOT = "dot"
    SVG = "svg"
    JSON = "json"


@app.command()
def tree(
    node: Annotated[
        str | None, typer.Argument(help='Draw only this subtree, such as Help or "Receive/Listen".')
    ] = None,
    depth: Annotated[int | None, typer.Option(min=1, help="Draw only so many levels. 3 fits a slide.")] = None,
    format_: Annotated[Format | None, typer.Option("--format", help="By default the file's ending, or text.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")] = None,
    site: Annotated[
        Path | None, typer.Option(callback=named_or_enclosing, help="Include this site's own branches.")
    ] = None,
) -> None:
    """Draw the behaviour tree, or one subtree."""
    from deploy.runtime.extensions import builder
    from deploy.runtime.overwriting import check_replaceable
    from deploy.site.folder import open_site
    from trees import drawing
    from trees.engine.engine import Engine

    ending = output.suffix.lower().removeprefix(".") if output else ""
    if not format_ and ending in ("png", "pdf", "jpg", "jpeg"):
        raise InputError(f"{output}: the tree cannot be drawn as {ending}; choose from {', '.join(Format)}.")
    chosen = format_ or next((known for known in Format if known == ending), Format.TEXT)
    opened = open_site(site)
    spec = Engine(opened.config, builder(opened)).spec
    top = 0 if node is None else drawing.find(spec, node)
    drawn = getattr(drawing, f"as_{chosen}")(drawing.subtree(spec, top, depth))
    if output:
        check_replaceable(output, drawn.encode()[:5], f"a tree drawn as {chosen}")
        output.write_text(drawn + "\n", "utf-8")
    else:
        print(drawn)
