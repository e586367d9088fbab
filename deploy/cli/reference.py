"""The manual's pages that are made from the code. `make manual` writes them."""

import importlib
import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import typer
from pydantic import BaseModel
from typer.main import get_command

from deploy.cli import build
from deploy.manual.site import PAGES
from deploy.site.template import annotated_settings

_MADE = "`make manual` writes this page from the code."


def pages() -> dict[str, str]:
    """Each one's text, by its file's name."""
    parts = {
        "commands.md": [
            "# Commands",
            f"`--help` after any command gives the same text. {_MADE}",
            "A command exits with 0 when all is well, with 1 when a check that it made has failed, and with 2 on bad "
            "input.\nWhere it takes `--json`, that writes JSON Lines, and nothing else, to standard output.",
            *_commands(get_command(build()), "usher"),
        ],
        "site-toml.md": [
            "# Every setting",
            f"This is the `site.toml` that `usher init` writes. {_MADE}\n[Site settings](settings.md) has the rest.",
            *(f"## {title}\n\n```toml\n{text.strip()}\n```" for title, text in _tables(annotated_settings())),
        ],
        "signatures.md": [
            "# Python signatures",
            f"These are the classes and functions of [the Python API](api.md). {_MADE}",
            *_signatures(),
        ],
    }
    return {name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in parts.items()}


def _commands(command: Any, name: str) -> Iterator[str]:
    for inner in sorted(getattr(command, "commands", ())):
        yield from _commands(command.commands[inner], f"{name} {inner}")
    if hasattr(command, "commands"):
        return
    yield f"## {name}"
    yield inspect.cleandoc(command.help)
    given = [one for one in command.params if one.name != "json" and not one.hidden]
    if rows := [f"| `{_spelling(one, typer.Context(command))}` | {_meaning(one)} |" for one in given]:
        yield "\n".join(["| Takes | Meaning |", "|---|---|", *rows])


def _spelling(parameter: Any, context: typer.Context) -> str:
    """As `--help` has it, less the names of Python's types."""
    return re.sub(r" <(?!\w+\|).*>", "", parameter.get_help_record(context)[0]).replace("|", "\\|")


def _meaning(parameter: Any) -> str:
    default = parameter.default
    is_worth_giving = isinstance(default, str | int | float) and not isinstance(default, bool) and default != ""
    return " ".join(f"{parameter.help or ''} {f'Default: {default}.' * is_worth_giving}".split())


def _tables(settings: str) -> Iterator[tuple[str, str]]:
    """Each outermost table, with those inside it."""
    title, lines = "The site", list[str]()
    for paragraph in settings.split("\n\n"):
        if (heading := re.search(r"^\[+(\w+)", paragraph, re.MULTILINE)) and heading[1] != title:
            yield title, "\n\n".join(lines)
            title, lines = heading[1], []
        lines.append(paragraph)
    yield title, "\n\n".join(lines)


def _signatures() -> Iterator[str]:
    for module, names in re.findall(r"^\| `([\w.]+)` \| (`.*?`) \|", (PAGES / "api.md").read_text(), re.MULTILINE):
        found = {name: getattr(importlib.import_module(module), name) for name in re.findall(r"\w+", names)}
        if entries := [_entry(name, one) for name, one in found.items() if getattr(one, "__name__", "") == name]:
            yield f"## {module}"
            yield "\n".join(entries)


def _entry(name: str, value: Any) -> str:
    if isinstance(value, type) and issubclass(value, BaseModel):
        # Until it is first used, a model's signature does not name its fields.
        value.model_rebuild()
    is_called = inspect.isfunction(value) or is_dataclass(value) or inspect.isfunction(value.__init__)
    parameters = inspect.signature(value).parameters.values() if is_called else ()
    bare = [re.sub(r"=.{20,}|=<.*", "=…", str(one.replace(annotation=one.empty))) for one in parameters]
    summary = " ".join((value.__doc__ or "").split("\n\n")[0].split())
    return f"- `{name}({', '.join(bare)})` {'' if summary.startswith(f'{name}(') else summary}".rstrip()


if __name__ == "__main__":
    for file, text in pages().items():
        (PAGES / file).write_text(text, "utf-8")
