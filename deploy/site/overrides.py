"""Settings named by dotted keys, such as `motion.method`, on the command line or in a file."""

import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from deploy.site.toml import MOST_DOTS, refusal
from perception.errors import InputError

SET = "--set"


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    both = {key for key in base.keys() & over.keys() if isinstance(base[key], dict) and isinstance(over[key], dict)}
    return {**base, **over, **{key: merged(base[key], over[key]) for key in both}}


def nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """`{"motion.method": "still"}` as `{"motion": {"method": "still"}}`. Tables stay as they are."""
    tables: dict[str, Any] = {}
    for key, value in settings.items():
        outermost, *inner = key.split(".", MOST_DOTS)
        for name in reversed(inner):
            value = {name: value}
        tables = merged(tables, {outermost: value})
    return tables


def assignments(options: Iterable[str]) -> dict[str, Any]:
    """Each `KEY=VALUE` of `--set`, for `Site.overridden`.

    A list, a table or a quoted text is read as TOML. Anything else stays text, which the setting's own type reads.
    """
    found: dict[str, Any] = {}
    for option in options:
        key, equals, text = (part.strip() for part in unicodedata.normalize("NFC", option).partition("="))
        if not key or not equals:
            # It is not quoted, since it may be a secret that has lost its key.
            raise InputError(f"{SET} takes KEY=VALUE, as in {SET} reception.greet_within_m=2.")
        if key in found:
            raise refusal(SET, key.split("."), "is given twice")
        try:
            found[key] = tomllib.loads(f"value = {text}")["value"] if text.startswith(tuple("[{\"'")) else text
        except (ValueError, RecursionError):
            advice = """is not valid TOML; quote it for the shell, as in 'languages=["en", "de"]'"""
            raise refusal(SET, key.split("."), advice) from None
    return found
