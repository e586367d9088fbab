"""Every setting can be found in the file that `usher init` writes, or in docs/settings.md."""

import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel, TypeAdapter

from deploy.site.settings import IN_OTHER_FILES, schema
from deploy.site.template import write_site

PAGE = (Path(__file__).parents[3] / "docs/settings.md").read_text()
SITE = schema()


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for inner in get_args(annotation) for model in models_in(inner)]


def keys(model=SITE, table=""):
    for name, field in model.model_fields.items():
        if table or name not in IN_OTHER_FILES:
            yield table, name, field
            for inner in models_in(field.annotation):
                yield from keys(inner, f"{table}.{name}".lstrip("."))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The line of each key."""
    write_site(folder := tmp_path_factory.mktemp("site"))
    table, lines = "", {}
    for line in (folder / "site.toml").read_text().splitlines():
        if heading := re.match(r"\[+([\w.]+)", line):
            table = heading[1]
        elif key := re.match(r"(?:# )?(\w+) = ", line):
            lines[table, key[1]] = line
    return lines


def on_the_page():
    table = ""
    for place, names in re.findall(r"^\| (?:`([\w.]+)` )?\| (`.*?`) \|", PAGE, re.MULTILINE):
        table = place or table
        yield from ((table, name) for name in re.findall(r"\w+", names))


def test_every_key_is_in_the_file_or_on_the_page_and_the_page_has_no_other(written):
    plain = {(table, name) for table, name, field in keys() if not models_in(field.annotation)}
    assert plain - written.keys() - set(on_the_page()) == set()
    assert set(on_the_page()) - plain == set()


def test_every_table_is_on_the_page():
    for table, name, field in keys():
        path = f"{table}.{name}".lstrip(".")
        assert not models_in(field.annotation) or f"`[{path}]`" in PAGE or f"`{path}`" in PAGE, path


def test_a_commented_setting_shows_its_default_or_says_that_it_does_not(written):
    for table, name, field in keys():
        line = written.get((table, name), "")
        if line.startswith("# ") and not re.search("# An example; .*by default", line):
            shown = TypeAdapter(field.annotation).validate_python(tomllib.loads(line[2:])[name])
            assert str(shown) == str(field.get_default(call_default_factory=True)), line
