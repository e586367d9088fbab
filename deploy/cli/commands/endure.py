"""`usher endure`."""

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import Seed
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.lab.soak.harness import Report

app, endure = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(endure, name="endure")


@endure.callback()
def on_linux() -> None:
    """Try the desk or a robot's driver for a long time, and exit 1 on a crash, a hang, a loss or a leak."""
    if sys.platform != "linux":
        raise InputError("Measuring memory and open files needs Linux.")


@endure.command()
def week(
    days: Annotated[int, typer.Option(min=1, max=60)] = 7,
    visitors: Annotated[int, typer.Option(min=0, max=500, help="Each day. Many come back to sign out.")] = 20,
    seed: Seed = 0,
    json: JsonFlag = False,
) -> None:
    """Serve random visitors on the virtual clock, through a daylight-saving change."""
    from deploy.lab.soak.week import week

    _show(week(days, visitors, seed), json)


@endure.command()
def faults(minutes: Annotated[int, typer.Option(min=3, max=1440)] = 30, seed: Seed = 0, json: JsonFlag = False) -> None:
    """Run the whole desk in real time on the Pepper stand-in, with five kinds of fault."""
    from deploy.lab.soak.faults import faults

    _show(faults(minutes, seed), json)


@endure.command("pepper")
@endure.command("icub")
def driver(
    context: typer.Context,
    cycles: Annotated[int, typer.Option(min=1, help="Each is one kill and one freeze of a busy robot.")] = 100,
    exits: Annotated[int, typer.Option(min=1, help="Times to end the driver while the robot is busy.")] = 50,
    json: JsonFlag = False,
) -> None:
    """Kill and freeze this robot's stand-in many times."""
    from deploy.lab.robot_harness import Rig, RigError
    from deploy.lab.soak import robots

    try:
        with contextlib.closing(Rig("pepper" if context.info_name == "pepper" else "icub")) as rig:
            result = robots.endure(rig, cycles, exits)
    except RigError as error:
        print(f"usher: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    Output(json).figures([*result.times, *result.faults])
    raise typer.Exit(any(figure.ours for figure in result.faults))


def _show(report: "Report", json: bool) -> None:
    Output(json).figures(report.figures)
    for complaint in report.complaints:
        print(f"usher: {complaint}", file=sys.stderr)
    raise typer.Exit(bool(report.complaints))
