"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class RobotKind(StrEnum):
    SIM = "sim"
    PEPPER = "pepper"
    ICUB = "icub"


SiteArgument = Annotated[Path | None, typer.Argument(help="The site's folder; by default, the built-in example.")]
Robot = Annotated[RobotKind | None, typer.Option(case_sensitive=False, help="By default, the site's.")]
Headless = Annotated[bool, typer.Option("--headless", help="Serve no console and open no browser.")]
Record = Annotated[Path | None, typer.Option(dir_okay=False, help="Record the run in this MCAP file.")]
