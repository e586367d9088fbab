"""`usher train gestures`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Force, ModelFile, Seed, check_model_file
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def gestures(
    data: Annotated[list[Path], typer.Argument(help="The public data sets, or folders named after what they show.")],
    output: ModelFile = Path("gestures.safetensors"),
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many steps; fewer is quicker.")] = None,
    seed: Seed = 0,
    force: Force = False,
    json: JsonFlag = False,
) -> None:
    """Rebuild the gesture model, or teach it a site's own gestures.

    A folder such as "saluting" holds videos, BVH or skeleton CSV files of that gesture. A folder named "none" holds
    harmless movement that should be ignored.
    """
    check_model_file(output, force=force)
    from deploy.lab.training.gestures import sources

    found = sources.find(data)
    from deploy.lab.training.gestures import pipeline

    network = pipeline.learn(found, steps, seed)
    network.save(output)
    labels = list(network.labels[1:])
    Output(json).line("model", f"Wrote {output}, which knows {', '.join(labels)}.", file=str(output), labels=labels)
