"""No mistake in a site's settings, or in a scenario's, makes Usher print a secret."""

import json
import re
import traceback
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from deploy.scenarios.playing import staged
from deploy.site.folder import open_site
from deploy.site.settings import schema
from perception.errors import InputError

SECRET = "Tr0ub4dor"
ADDRESS = json.dumps(f"mailtos://desk:{SECRET}@mail.invalid")
MISTAKES = {
    f"[[office]]\nmail = {ADDRESS}": r"line 1: .*office must be a table; .* \[.*office\], not \[\[",
    f'[[robot.pepper]]\npassword = "{SECRET}"': r"pepper must be a table",
    f'[[robot]]\npepper.password = "{SECRET}"': r"robot must be a table",
    f'[[office.notes]]\nWi-Fi = "{SECRET}"': r"notes must be a table",
    f'[[running]]\nheartbeat = "https://monitor.invalid/{SECRET}"': r"running must be a table",
    f"[office]\n{ADDRESS} = true": r"line 2: .*office\.… is not known",
    f"[office.notes]\n{ADDRESS} = 1": r"line 2: .*notes\.… is wrong",
    f"[office]\nmail = {ADDRESS[1:-1]}": r"not valid TOML.*line 2",
    f"[office]\nmail = {ADDRESS[:-1]}\n": r"not valid TOML.*line 2",
    f"[office]\nnotes = {{ {ADDRESS} = 1, {ADDRESS} = 2 }}": r"not valid TOML: Duplicate.*line 2",
    f"[office.{ADDRESS}]\n[office.{ADDRESS}]": r"not valid TOML: Cannot declare.*line 2",
    f"[office]\ndirectory = {ADDRESS}": r"line 2: .*directory holds an address with a password",
    f'[running]\ncamera = "http://camera.invalid/live?key={SECRET}"': r"line 2: .*camera is wrong; a network camera",
    f'[running]\ncamera = "rtsp://desk:{SECRET}/1@camera.invalid"': r"line 2: .*camera is wrong; write a network",
}
SITE = schema()


def places(model=SITE, *table):
    for name, field in model.model_fields.items():
        yield ".".join((*table, name))
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from places(inner, *table, name)


def refusal_of(opening):
    """With the whole traceback, as a program that does not catch it would print it."""
    try:
        opening()
    except InputError as error:
        return "".join(traceback.format_exception(error))
    return ""


def site_refusal(folder, text):
    (folder / "site.toml").write_text(text)
    return refusal_of(lambda: open_site(folder))


@pytest.mark.parametrize("text", [*MISTAKES], ids=range(len(MISTAKES)))
def test_a_mistake_is_named_in_a_site_and_in_a_scenario_without_the_secret(tmp_path, text):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text(re.sub(r"(?m)^\[+", r"\g<0>settings.", text) + "\n[staff]\nsteps = [{ wait = 1 }]\n")
    (tmp_path / "site.toml").write_text(text)
    for opening in (lambda: open_site(tmp_path), lambda: staged(scenario, fast=True).__enter__()):
        with pytest.raises(InputError, match=MISTAKES[text]):
            opening()
        assert SECRET not in refusal_of(opening)


@pytest.mark.parametrize(
    "value", [f'"{SECRET}"', ADDRESS, f'["{SECRET}"]', f'{{ token = "{SECRET}" }}', f"[{{ a = {ADDRESS} }}]"]
)
def test_a_secret_at_any_key_is_not_printed(tmp_path, value):
    refusals = [site_refusal(tmp_path, f"{place} = {value}") for place in places()]
    assert sum(map(bool, refusals)) > 80
    assert [refusal for refusal in refusals if SECRET in refusal] == []


def test_a_password_typed_as_a_number_is_not_printed(tmp_path):
    for line in ("console.token = 4815162342", "office.staff = [4815162342]", "robot.pepper = 4815162342"):
        assert "is wrong" in (refusal := site_refusal(tmp_path, line)) or "must be a table" in refusal
        assert "4815162342" not in refusal


def test_the_whole_of_a_scenarios_settings_in_a_list_is_not_printed(tmp_path):
    (scenario := tmp_path / "scenario.toml").write_text(f"[[settings]]\noffice.mail = {ADDRESS}")
    refusal = refusal_of(lambda: staged(scenario, fast=True).__enter__())
    assert "not [[settings]]" in refusal
    assert SECRET not in refusal


def test_a_cameras_address_given_as_the_site_is_not_quoted():
    with pytest.raises(InputError, match="--camera") as error:
        open_site(Path(f"rtsp://desk:{SECRET}@camera.invalid/door"))
    assert SECRET not in str(error.value)
