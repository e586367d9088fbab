"""The manual's links lead somewhere, and its commands, options, scenarios and files exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from deploy.cli import build
from deploy.scenarios import built_in_names

ROOT = Path(__file__).parents[1]
USHER = get_command(build())
pytestmark = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.stem
)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_source_file_that_is_named_exists(page):
    for path in re.findall(r"`((?:behaviours|deploy|knowledge|perception|tests|trees)/[\w/.]*)`", page.read_text()):
        assert (ROOT / path).exists(), path


def test_every_command_exists_with_its_options(page):
    for line in re.findall(r"(?:^|`|\$ |bin/)usher ([a-z][^`#\n]*)", page.read_text(), re.MULTILINE):
        command, words = USHER, line.split()
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", line)) <= known, line
        if command.name == "demo" and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            assert words[0] in built_in_names(), line
