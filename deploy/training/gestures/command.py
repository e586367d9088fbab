"""`usher train gestures`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.output import JsonFlag, Output
from perception.errors import InputError

app = typer.Typer()


@app.command()
def gestures(
    data: Annotated[list[Path], typer.Argument(help="The public data sets, or folders named after what they show.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="Write the model here.")] = Path(
        "gestures.safetensors"
    ),
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many steps; fewer is quicker.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
    json: JsonFlag = False,
) -> None:
    """Rebuild the gesture model, or teach it a site's own gestures.

    A folder such as "saluting" holds videos, BVH or skeleton CSV files of that gesture. A folder named "none" holds
    harmless movement that should be ignored.
    """
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"{output}: cannot be written; name a file in a folder that exists.")
    if output.exists() and not force:
        raise InputError(f"{output} exists; name another with -o, or replace it with --force.")
    from deploy.training.gestures import sources

    found = sources.find(data)
    from deploy.training.gestures import course

    network = course.learn(found, steps, seed)
    network.save(output)
    labels = list(network.labels[1:])
    Output(json).line("model", f"Wrote {output}, which knows {', '.join(labels)}.", file=str(output), labels=labels)
