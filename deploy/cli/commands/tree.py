"""`usher tree`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.sites import named_or_enclosing
from perception.errors import InputError

app = typer.Typer()


class Format(StrEnum):
    TEXT = "text"
    DOT = "dot"
    SVG = "svg"
    JSON = "json"


@app.command()
def tree(
    format_: Annotated[Format | None, typer.Option("--format", help="By default the file's ending, or text.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")] = None,
    site: Annotated[
        Path | None, typer.Option(callback=named_or_enclosing, help="Include this site's own branches.")
    ] = None,
) -> None:
    """Draw the behaviour tree."""
    from deploy.runtime.extensions import builder
    from deploy.runtime.overwriting import check_replaceable
    from deploy.site.folder import open_site
    from trees.engine import drawing
    from trees.engine.engine import Engine

    ending = output.suffix.lower().removeprefix(".") if output else ""
    if not format_ and ending in ("png", "pdf", "jpg", "jpeg"):
        raise InputError(f"{output}: the tree cannot be drawn as {ending}; choose from {', '.join(Format)}.")
    chosen = format_ or next((known for known in Format if known == ending), Format.TEXT)
    opened = open_site(site)
    drawn = getattr(drawing, f"as_{chosen}")(Engine(opened.policy, builder(opened)).outline)
    if output:
        check_replaceable(output, drawn.encode()[:5], f"a tree drawn as {chosen}")
        output.write_text(drawn + "\n", "utf-8")
    else:
        print(drawn)
