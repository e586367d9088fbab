"""Arguments that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.sites import named_or_example
from perception.errors import InputError


class RobotKind(StrEnum):
    SIM = "sim"
    PEPPER = "pepper"
    ICUB = "icub"


_SITE_HELP = "The site's folder; by default the one that you are in, or else the built-in example."
SiteArgument = Annotated[Path | None, typer.Argument(callback=named_or_example, help=_SITE_HELP)]
SiteOption = Annotated[Path | None, typer.Option(callback=named_or_example, help=_SITE_HELP)]
Robot = Annotated[RobotKind | None, typer.Option(case_sensitive=False, help="By default, the site's.")]
Headless = Annotated[bool, typer.Option("--headless", help="Serve no console and open no browser.")]
Debug = Annotated[bool, typer.Option("--debug", help="Let the debugger intervene on a real robot.")]
RecordedSite = Annotated[Path | None, typer.Option(help="The site whose extensions the recorded tree had.")]
ModelFile = Annotated[Path, typer.Option("-o", "--output", help="Write the model here.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32)]
Record = Annotated[Path | None, typer.Option(dir_okay=False, help="Record the run in this MCAP file.")]


def check_model_file(output: Path, *, force: bool) -> None:
    """Before training starts, so that minutes of it are not lost."""
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"{output}: cannot be written; name a file in a folder that exists.")
    if output.exists() and not force:
        raise InputError(f"{output} exists; name another with -o, or replace it with --force.")
