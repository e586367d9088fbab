"""`usher tree`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from deploy.cli.options import named_or_enclosing
from perception.errors import InputError

if TYPE_CHECKING:
    from knowledge.reasons.records import TreeSpec

app = typer.Typer()
Depth = Annotated[int | None, typer.Option(min=1, help="Draw only so many levels. 3 fits a slide.")]
Layout = Literal["fitted", "diagram", "outline"]


class Format(StrEnum):
    TEXT = "text"
    DOT = "dot"
    SVG = "svg"
    PNG = "png"
    PDF = "pdf"
    JSON = "json"


_BEGINNINGS = {Format.DOT: b"digra", Format.SVG: b"<svg ", Format.PNG: b"\x89PNG", Format.PDF: b"%PDF-"}
_OTHER_PICTURES = ("jpg", "jpeg", "gif", "webp", "tif", "tiff", "bmp", "eps", "ps", "emf")


@app.command()
def tree(
    node: Annotated[
        str | None, typer.Argument(help='Draw only this subtree, such as Help or "Receive/Listen".')
    ] = None,
    depth: Depth = None,
    format_: Annotated[Format | None, typer.Option("--format", help="By default the file's ending, or text.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")] = None,
    recording: Annotated[Path | None, typer.Option(help="Draw this recording's tree, with its statuses.")] = None,
    at: Annotated[float | None, typer.Option(help="The second of the recording; by default its end.")] = None,
    statuses: Annotated[bool, typer.Option(help="Show the recording's statuses.")] = True,
    layout: Annotated[Layout, typer.Option(help="Fitted is a diagram that lists what is too wide.")] = "fitted",
    legend: Annotated[bool, typer.Option(help="Explain the shapes below the figure.")] = True,
    site: Annotated[
        Path | None, typer.Option(callback=named_or_enclosing, help="Include this site's own branches.")
    ] = None,
) -> None:
    """Draw the behaviour tree, or one subtree."""
    from deploy.runtime.extensions import builder
    from deploy.site.folder import open_site
    from trees.drawing.subtree import find
    from trees.engine.engine import Engine

    chosen = format_of(output, format_)
    if recording:
        spec, letters = _recorded(recording, at)
    elif at is not None:
        raise InputError("--at is a time in a recording; name that with --recording.")
    else:
        opened = open_site(site)
        spec, letters = Engine(opened.config, builder(opened)).spec, ""
    top = 0 if node is None else find(spec, node)
    draw(spec, top, letters * statuses, chosen, output, depth=depth, layout=layout, legend=legend)


def format_of(output: Path | None, chosen: Format | None = None) -> Format:
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if not chosen and ending in _OTHER_PICTURES:
        raise InputError(f"{output}: the tree cannot be drawn as {ending}; choose from {', '.join(Format)}.")
    if chosen in (Format.PNG, Format.PDF) and not output and sys.stdout.isatty():
        raise InputError(f"a terminal cannot show {chosen}; name a file with -o.")
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InputError(f"{output}: cannot be written; name a file in a folder that exists.")
    return chosen or next((known for known in Format if known == ending), Format.TEXT)


def draw(
    spec: "TreeSpec",
    top: int,
    letters: str,
    chosen: Format,
    output: Path | None,
    *,
    depth: int | None,
    layout: Layout = "fitted",
    legend: bool = True,
) -> None:
    from deploy.runtime.overwriting import check_replaceable
    from trees.drawing import listing
    from trees.drawing.subtree import subtree

    part = subtree(spec, top, depth)
    if chosen is Format.TEXT:
        drawn = f"{listing.as_text(part, letters, overview=depth == listing.OVERVIEW_DEPTH)}\n".encode()
    elif chosen in (Format.DOT, Format.JSON):
        drawn = f"{(listing.as_dot if chosen is Format.DOT else listing.as_json)(part, letters)}\n".encode()
    else:
        from trees.drawing.figure import figure

        drawn = figure(part, letters, layout, legend=legend).written_as(chosen)
    if output:
        check_replaceable(output, _BEGINNINGS.get(chosen, drawn[:5]), f"a tree drawn as {chosen}")
        output.write_bytes(drawn)
    else:
        typer.echo(drawn, nl=False)


def _recorded(path: Path, at: float | None) -> tuple["TreeSpec", str]:
    from trees.drawing.look import with_raised
    from trees.engine.transcript import raised_in
    from trees.runs.history import opened, spec_at

    with opened(path) as (timeline, header):
        first, last = timeline.span
        is_within = at is None or first - 0.005 <= at <= last + 0.005
        if not is_within or not (moment := timeline.at((last if at is None else max(first, at)) + 1e-6)):
            raise InputError(f"{path}: it runs from {first:.2f} s to {last:.2f} s, and has nothing at {at} s.")
        spec = spec_at(moment, header.spec if header else ())
        return spec, with_raised(moment.returned, raised_in(spec, moment))
