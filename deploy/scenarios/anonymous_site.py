"""A recorded desk's settings, as a scenario's, with nothing in them that tells which site it was."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from behaviours.config import TreeConfig
from deploy.scenarios.pseudonyms import Pseudonyms
from deploy.site.folder import open_site
from deploy.site.settings import IN_OTHER_FILES
from deploy.site.template import BARE_DESK
from knowledge.storage.redaction import with_texts

FIRST_MONDAY = date(2027, 1, 4)
_LEFT_OUT: Any = {"name": True, "motion": {"model", "replay"}} | dict.fromkeys(IN_OTHER_FILES, True)
_NO_WORDS = re.compile(r"\d\d:\d\d(:\d\d)?|#[0-9a-fA-F]{6}")
_CODED = ("languages", "language", "colour", "hold", "key")
"""Settings whose texts are codes of Usher's."""


def settings_of(config: TreeConfig, names: Pseudonyms) -> dict[str, Any]:
    """Those that differ from the settings that a scenario starts with."""
    usual = open_site(None).overridden(BARE_DESK, "a scenario").config
    given, base = (one.model_dump(mode="json", exclude=_LEFT_OUT, exclude_none=True) for one in (config, usual))
    # The example's own words are nobody's.
    harmless = {*_choices(TreeConfig.model_json_schema()), *_texts(base)}

    def anonymous(text: str, key: str) -> str:
        return text if text in harmless or key in _CODED or _NO_WORDS.fullmatch(text) else names.text(text)

    changed: dict[str, Any] = with_texts(_differences(given, base), anonymous)
    return changed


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
