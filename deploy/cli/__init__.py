"""The `usher` command. Each module of `commands` holds a Typer `app`, and imports its work only when run."""

import gc
import importlib
import logging
import pkgutil
import signal
import sys
from typing import Annotated

import typer

from deploy.cli import commands
from perception.errors import InputError, missing_libraries_named


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"usher {version('usher-robot')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Those that come before a command."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        help="Run a reception desk on a Pepper, an iCub or the simulator.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).app)
    return app


def main() -> None:
    # At Python's usual 700 objects, a tenth of a short command goes on looking for garbage among its imports.
    gc.set_threshold(10_000)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    logging.basicConfig(format="usher: %(message)s")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with missing_libraries_named():
            build()()
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print(f"usher: {named or error}", file=sys.stderr)
        sys.exit(2)
