"""The `usher` command. Each module of `commands` holds a Typer `app`, and imports its work only when run."""

import importlib
import logging
import pkgutil
import signal
import sys

import typer

from deploy.cli import commands
from perception.errors import InputError
from perception.extras import EXTRAS, not_installed


def build() -> typer.Typer:
    app = typer.Typer(
        help="Run a reception desk on a Pepper, an iCub or the simulator.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).app)
    return app


def _run() -> None:
    try:
        build()()
    except ModuleNotFoundError as error:
        if error.name in EXTRAS:
            raise not_installed(error.name) from None
        raise


def main() -> None:
    logging.basicConfig(format="usher: %(message)s")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _run()
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print(f"usher: {named or error}", file=sys.stderr)
        sys.exit(2)
