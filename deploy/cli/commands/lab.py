"""`usher study`, `usher bench` and `usher endure`."""

import contextlib
import importlib
import pkgutil
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from deploy import lab
from deploy.cli.options import Seed
from deploy.runtime.output import JsonFlag, Output
from deploy.site.plugins import built_in_robots
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.lab.figures import Figure, Sensitivity
    from deploy.lab.soak.harness import SoakReport

app = typer.Typer()
Data = Annotated[Path | None, typer.Option(envvar="USHER_DATA", exists=True, file_okay=False, help="Real recordings.")]
Whole = Annotated[
    bool, typer.Option("--whole", help="Add speech, a second desk on PostgreSQL, a printer and a mailbox.")
]

TAKEN_BY = {"--model": ("gestures", "motion", "nonverbal"), "--sweep": ("gestures",)}
endure = typer.Typer(no_args_is_help=True)
app.add_typer(endure, name="endure")


def _report(json: bool, figures: "Iterable[Figure | Sensitivity]") -> None:
    from deploy.lab.figures import report

    report(Output(json), figures)


def _names(package: str) -> list[str]:
    """Of a package of `lab`, without importing it. A study is a folder, and a benchmark may be a file."""
    found = pkgutil.iter_modules([str(Path(lab.__file__).with_name(package))])
    return [one.name for one in found if not one.name.startswith("_") and (one.ispkg or package != "studies")]


def _choose(package: str, name: str) -> ModuleType:
    if name not in _names(package):
        raise InputError(f'there is no "{name}"; choose from {", ".join(_names(package))}.')
    return importlib.import_module(f"{lab.__name__}.{package}.{name}")


@app.command()
def study(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(_names('studies'))}.")],
    data: Data = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    plot: Annotated[Path | None, typer.Option(file_okay=False, help="Draw plots into this folder.")] = None,
    model: Annotated[Path | None, typer.Option(help="Study this model file instead of the built-in one.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Few trials, to see that it runs.")] = False,
    sweep: Annotated[bool, typer.Option("--sweep", help="Also repeat the paper's sweep of settings.")] = False,
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the simulated people, as in teacher=lifting."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Repeat a paper's experiment, with the paper's model beside ours."""
    from deploy.lab import studies

    module = _choose("studies", name)
    for option, given in (("--model", model), ("--sweep", sweep)):
        if given and name not in TAKEN_BY[option]:
            raise InputError(f"the {name} study takes no {option}; that is for {', '.join(TAKEN_BY[option])}.")
    asked = studies.Study(seed, data, plot, model, quick, sweep, studies.assignments(set_ or ()))
    if asked.settings:
        if not hasattr(module, "People"):
            raise InputError(f"the {name} study takes no --set; it has no settings for simulated people.")
        asked.people(module.People)
    if plot:
        plot.mkdir(parents=True, exist_ok=True)
    _report(json, module.figures(asked))


@app.command()
def bench(
    names: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(_names('bench'))}.")] = None,
    data: Data = None,
    json: JsonFlag = False,
) -> None:
    """Time each feature beside its peer."""
    from deploy.runtime.child import use_one_thread

    use_one_thread()
    for module in [_choose("bench", name) for name in names or _names("bench")]:
        _report(json, module.figures(data))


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
    whole: Whole = False,
    json: JsonFlag = False,
) -> None:
    """Serve random visitors on the virtual clock, through a daylight-saving change."""
    from deploy.lab.soak.week import week

    _show(week(days, visitors, seed, whole=whole), json)


@endure.command()
def faults(
    minutes: Annotated[int, typer.Option(min=3, max=1440)] = 30,
    seed: Seed = 0,
    whole: Whole = False,
    json: JsonFlag = False,
) -> None:
    """Run the whole desk in real time on the Pepper stand-in, with five kinds of fault."""
    from deploy.lab.soak.faults import faults

    _show(faults(minutes, seed, whole=whole), json)


def driver(
    context: typer.Context,
    cycles: Annotated[int, typer.Option(min=1, help="Each is one kill and one freeze of a busy robot.")] = 100,
    exits: Annotated[int, typer.Option(min=1, help="Times to end the driver while the robot is busy.")] = 50,
    json: JsonFlag = False,
) -> None:
    """Kill and freeze this robot's stand-in many times."""
    from deploy.lab.robot_harness import HarnessError, RobotHarness
    from deploy.lab.soak import robots

    try:
        with contextlib.closing(RobotHarness(str(context.info_name))) as harness:
            result = robots.endure(harness, cycles, exits)
    except HarnessError as error:
        print(f"usher: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    _report(json, [*result.times, *result.faults])
    raise typer.Exit(any(figure.ours for figure in result.faults))


for robot in built_in_robots("standin"):
    endure.command(robot.name)(driver)


def _show(soak: "SoakReport", json: bool) -> None:
    _report(json, soak.figures)
    for complaint in soak.complaints:
        print(f"usher: {complaint}", file=sys.stderr)
    raise typer.Exit(bool(soak.complaints))
