"""`usher tree`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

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
) -> None:
    """Draw the behaviour tree."""
