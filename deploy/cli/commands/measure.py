"""`usher study` and `usher bench`."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from deploy.lab import bench as benchmarks
from deploy.lab import studies
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

app = typer.Typer()
Data = Annotated[Path | None, typer.Option(envvar="USHER_DATA", exists=True, file_okay=False, help="Real recordings.")]

TAKEN_BY = {"--model": ("gestures", "motion", "nonverbal"), "--sweep": ("gestures",)}


def _names(package: ModuleType) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(package.__path__) if not module.name.startswith("_")]


def _choose(package: ModuleType, name: str) -> ModuleType:
    if name not in _names(package):
        raise InputError(f'there is no "{name}"; choose from {", ".join(_names(package))}.')
    return importlib.import_module(f"{package.__name__}.{name}")


@app.command()
def study(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(_names(studies))}.")],
    data: Data = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    plot: Annotated[Path | None, typer.Option(file_okay=False, help="Draw plots into this folder.")] = None,
    model: Annotated[Path | None, typer.Option(help="Study this model file instead of the built-in one.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Few trials, to see that it runs.")] = False,
    sweep: Annotated[bool, typer.Option("--sweep", help="Also repeat the paper's sweep of settings.")] = False,
    json: JsonFlag = False,
) -> None:
    """Repeat a paper's experiment, with the paper's model beside ours."""
    module = _choose(studies, name)
    for option, given in (("--model", model), ("--sweep", sweep)):
        if given and name not in TAKEN_BY[option]:
            raise InputError(f"the {name} study takes no {option}; that is for {', '.join(TAKEN_BY[option])}.")
    if plot:
        plot.mkdir(parents=True, exist_ok=True)
    Output(json).figures(module.figures(studies.Study(seed, data, plot, model, quick, sweep)))


@app.command()
def bench(
    names: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(_names(benchmarks))}.")] = None,
    data: Data = None,
    json: JsonFlag = False,
) -> None:
    """Time each feature beside its peer."""
    for module in [_choose(benchmarks, name) for name in names or _names(benchmarks)]:
        Output(json).figures(module.figures(data))
