"""The folder that `usher init` writes."""

import ast
import inspect
import json
import re
import shutil
import sys
import textwrap
import tomllib
from collections.abc import Iterator
from importlib import resources
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from deploy.site import phrases
from deploy.site.editing import inline
from deploy.site.folder import EXAMPLE
from deploy.site.settings import IN_OTHER_FILES, schema
from knowledge.storage.formats import FORMAT
from perception.errors import InputError

BARE_DESK: dict[str, Any] = {"helping": {"things": [], "names": []}, "offers": {"things": []}}
"""Settings that clear the example's desk."""
SETTINGS_HEADING = f"""\
## Remove the "# " before a setting to change it. Each shows its default, unless its line says otherwise.
## A name ends in its unit: _s seconds, _min minutes, _m metres, _deg degrees. docs/settings.md has more.

## The version of this file's layout. Leave it as it is.
format = {FORMAT}

"""


def write_site(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: this exists and is not an empty folder; choose another name.")
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / "site.toml").write_text(annotated_settings(), "utf-8")
    (folder / "site.toml").chmod(0o600)
    (folder / "phrases.toml").write_text(phrases.template(), "utf-8")
    unit = resources.files(__package__).joinpath("usher.service").read_text("utf-8")
    places = {"python": Path(sys.executable).parent, "site": folder.resolve()}
    quoted = {name: json.dumps(str(path), ensure_ascii=False)[1:-1].replace("%", "%%") for name, path in places.items()}
    (folder / "usher.service").write_text(unit.format(**quoted), "utf-8")


def annotated_settings() -> str:
    return SETTINGS_HEADING + _annotated(starting_settings())


def starting_settings() -> str:
    """The example's, less what lies on its desk: a new site must not look for or offer things that it has not got."""
    paragraphs = (EXAMPLE / "site.toml").read_text("utf-8").split("\n\n")
    return "\n\n".join(one for one in paragraphs if tomllib.loads(one).keys().isdisjoint(BARE_DESK))


def _annotated(example: str) -> str:
    """The example's text, with every setting that it leaves out added as a comment under the right heading."""
    given, text = tomllib.loads(example), example.rstrip() + "\n"
    for table, comments in _tables(schema(), given, ""):
        heading = re.search(rf"^\[{re.escape(table)}\].*\n" if table else r"\A", text, re.MULTILINE)
        if heading is None:
            text += f"\n[{table}]\n{comments}" if comments else ""
        else:
            after = re.compile(r"\n*(^#.*\n)*^\[|\n*\Z", re.MULTILINE).search(text, heading.end())
            assert after
            text = f"{text[: after.start()].rstrip()}\n{comments}\n{text[after.start() :].lstrip()}"
    return text


def _tables(model: type[BaseModel], given: dict[str, Any], table: str) -> Iterator[tuple[str, str]]:
    notes, lines = _notes(model), []
    inner: list[tuple[str, str]] = []
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            inner += _tables(field.annotation, given.get(name, {}), f"{table}.{name}".lstrip("."))
        elif name not in given and name not in IN_OTHER_FILES and not field.exclude:
            note = textwrap.wrap(" ".join(notes.get(name, "").split()), 116)
            if value := _value(field, default):
                lines += [*(f"## {line}" for line in note), f"# {name} = {value}"]
    yield table, "".join(f"{line}\n" for line in lines)
    yield from inner


def _value(field: FieldInfo, default: object) -> str:
    """An example that says what the default is, or else the default. Empty for a setting that only Usher writes."""
    if field.examples:
        usual = "not set by default" if default in (None, "") else f"by default {_toml(default)}"
        return f"{_toml(field.examples[0])}  # An example; {usual}."
    if get_origin(field.annotation) is Literal:
        others = ", ".join(_toml(other) for other in get_args(field.annotation) if other != default)
        return f"{_toml(default)}  # Or {others}."
    return "" if default is None else _toml(default)


def _notes(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field. Pydantic can collect these, but would then do so at every start."""
    notes = {}
    for base in (base for base in model.__mro__ if issubclass(base, BaseModel) and base is not BaseModel):
        for statement, following in pairwise(ast.parse(inspect.getsource(base)).body[0].body):  # type: ignore[attr-defined]
            match statement, following:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(note))):
                    notes[name] = note
    return notes


def _toml(value: object) -> str:
    return inline(to_jsonable_python(value)).as_string()
