"""`usher train`. Each subpackage of `deploy.lab.training` brings its own command, as the Typer `app` of its `command`."""

import importlib
import pkgutil

import typer

from deploy.lab import training

app = typer.Typer()
models = typer.Typer(help="Train a model from recordings.", no_args_is_help=True)
app.add_typer(models, name="train")
for package in pkgutil.iter_modules(training.__path__, f"{training.__name__}."):
    models.add_typer(importlib.import_module(f"{package.name}.command").app)
