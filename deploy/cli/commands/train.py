"""`usher train`."""

from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import Force, ModelFile, Seed, check_model_file
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()
models = typer.Typer(help="Train a model from recordings.", no_args_is_help=True)
app.add_typer(models, name="train")


@models.command()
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


@models.command()
def motion(
    data: Annotated[list[Path], typer.Argument(help="Videos or skeleton CSV files of two people, or folders of them.")],
    output: ModelFile = Path("motion.safetensors"),
    paper: Annotated[bool, typer.Option("--paper", help="Use the paper's CNN, and assume no coupling.")] = False,
    seed: Seed = 0,
    force: Force = False,
    json: JsonFlag = False,
) -> None:
    """Learn how to move in a conversation, from recordings of pairs.

    A recording of one person adds postures. The folder of public training sets rebuilds the built-in model.
    """
    check_model_file(output, force=force)
    from deploy.lab.training.motion import recordings, stretches

    found = recordings.gather(data, seed)
    cut = stretches.cut(found.pairs)
    from deploy.lab.training.motion import networks, pipeline

    kind = networks.Papers if paper else networks.Products
    model, accuracy, assumed = pipeline.learn(found.lifter, cut, found.alone, seed, kind)
    model.save(output)
    minutes, postures = round(stretches.minutes(cut), 1), len(model.roadmap.postures)
    sentence = (
        f"Wrote {output}, with {postures} postures, from {minutes} minutes of pairs.\n"
        f"On stretches kept out of training, it tells real pairs from shifted ones {accuracy.value:.0%} of the time "
        f"({accuracy.low:.0%} to {accuracy.high:.0%})."
    )
    if assumed:
        sentence += "\nThat is too near chance, so the model assumes the weak coupling that other real pairs show."
    figures = {"accuracy": accuracy.value, "low": accuracy.low, "high": accuracy.high, "coupling_assumed": assumed}
    Output(json).line("model", sentence, file=str(output), minutes=minutes, postures=postures, **figures)
