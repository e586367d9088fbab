"""A recorded desk's settings, as a scenario's, with nothing in them that tells which site it was."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any

from behaviours.config import TreeConfig
from deploy.scenarios.pseudonyms import Pseudonyms
from deploy.site.folder import open_site
from deploy.site.settings import IN_OTHER_FILES
from deploy.site.template import BARE_DESK
from knowledge.storage.redaction import with_texts

FIRST_MONDAY = date(2027, 1, 4)
_LEFT_OUT: Any = {"name": True, "motion": {"model", "replay"}} | dict.fromkeys(IN_OTHER_FILES, True)
_NO_WORDS = re.compile(r"\d\d:\d\d(:\d\d)?|#[0-9a-fA-F]{6}|112|999|911|000|1[578]")
"""Times, colours and public emergency numbers."""
_CODED = ("languages", "language", "colour", "hold", "key")
"""Settings whose texts are codes of Usher's."""


def settings_of(config: TreeConfig, names: Pseudonyms) -> dict[str, Any]:
    """Those that differ from the settings that a scenario starts with."""
    changed = _differences(_plain(config), _usual())
    found: dict[str, Any] = with_texts(changed, lambda text, key: text if key in _CODED else site_text(text, names))
    return found


def site_text(text: str, names: Pseudonyms) -> str:
    return text if text in _harmless() or _NO_WORDS.fullmatch(text) else names.text(text)


def _plain(config: TreeConfig) -> dict[str, Any]:
    return config.model_dump(mode="json", exclude=_LEFT_OUT, exclude_none=True)


@cache
def _usual() -> dict[str, Any]:
    return _plain(open_site(None).overridden(BARE_DESK, "a scenario").config)


@cache
def _harmless() -> set[str]:
    """The example site's own words are nobody's."""
    return {*_choices(TreeConfig.model_json_schema()), *_texts(_plain(open_site(None).config))}


def _differences(given: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in given.items():
        if value != base.get(key):
            is_table = isinstance(value, dict) and isinstance(base.get(key), dict)
            found[key] = _differences(value, base[key]) if is_table else value
    return found


def _texts(plain: object) -> Iterator[str]:
    if isinstance(plain, str):
        yield plain
    elif isinstance(plain, dict | list):
        for inner in plain.values() if isinstance(plain, dict) else plain:
            yield from _texts(inner)


def _choices(schema: object) -> Iterator[str]:
    """Every text that some setting offers as a choice."""
    if isinstance(schema, dict):
        yield from _texts([schema.get("enum"), schema.get("const")])
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from _choices(inner)
