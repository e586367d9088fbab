"""`usher endure`."""

import contextlib
import sys
from typing import Annotated, Literal

import typer

from deploy.cli.output import JsonFlag, Output
from perception.errors import InputError

app = typer.Typer()


@app.command()
def endure(
    robot: Annotated[Literal["pepper", "icub"], typer.Argument(help="The stack whose stand-in suffers.")],
    cycles: Annotated[int, typer.Option(min=1, help="Each is one kill and one freeze of a busy robot.")] = 100,
    exits: Annotated[int, typer.Option(min=1, help="Times to end the driver while the robot is busy.")] = 50,
    json: JsonFlag = False,
) -> None:
    """Kill and freeze a stand-in robot many times, and exit 1 on a crash, a hang or a leak."""
    from deploy.robots import endurance
    from deploy.robots.rig import Rig, RigError

    if sys.platform != "linux":
        raise InputError("Counting open files needs Linux.")
    try:
        with contextlib.closing(Rig(robot)) as rig:
            result = endurance.endure(rig, cycles, exits)
    except RigError as error:
        print(f"usher: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    Output(json).figures([*result.times, *result.faults])
    raise typer.Exit(any(figure.ours for figure in result.faults))
