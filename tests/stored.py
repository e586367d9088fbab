"""Every place at which today's code stores something. At a release: `python -m tests.stored > tests/format-N.txt`."""

import importlib

from pydantic import TypeAdapter

from behaviours.board import Key
from behaviours.config import BLANK, default_phrases
from deploy.site.settings import schema as settings
from perception.percepts.base import Input
from trees.engine.moment import LiveRecord, State
from trees.engine.transcript import Line
from trees.recording.format import Header, Reasons, Tick

PACKAGES = ("behaviours", "deploy", "knowledge", "perception", "trees")


def places():
    """Each path, and whether a stored value must have it."""
    importlib.import_module("deploy.desk")
    inputs = {name: kind for name, kind in Input.kinds.items() if kind.__module__.startswith(PACKAGES)}
    kinds = {
        "settings": settings(),
        **{f"board/{name}": key.type for name, key in Key.named.items()},
        **{f"inputs/{name}": kind for name, kind in inputs.items()},
        **{f"records/{kind.__name__}": kind for kind in (Header, Tick, Reasons, State, Line, LiveRecord)},
    }
    found = {}
    for path, kind in kinds.items():
        schema = TypeAdapter(kind).json_schema()
        found |= dict(_walk(schema, schema.get("$defs", {}), path, False))
    for name, text in default_phrases().items():
        found |= {f"settings/phrases/{name}{blank}": False for blank in ("", *(f"/{b}" for b in BLANK.findall(text)))}
    return {path: needed for path, needed in found.items() if not path.startswith("records/Header/policy/")}


def _walk(schema, definitions, path, needed):
    yield path, needed
    if name := schema.get("$ref", "").rpartition("/")[2]:
        others = {other: inner for other, inner in definitions.items() if other != name}
        yield from _walk(definitions.get(name, {}), others, path, needed)
    for choice in schema.get("anyOf", ()):
        yield from _walk(choice, definitions, path, needed)
    for name, field in schema.get("properties", {}).items():
        yield from _walk(field, definitions, f"{path}/{name}", name in schema.get("required", ()))
    for item in (schema.get("items"), schema.get("additionalProperties"), *schema.get("prefixItems", ())):
        if isinstance(item, dict):
            yield from _walk(item, definitions, f"{path}/*", False)


if __name__ == "__main__":
    paths = sorted(places())
    holders = {path.rpartition("/")[0] for path in paths}
    leaves = {}
    for path in paths:
        if path not in holders:
            leaves.setdefault(path.rpartition("/")[0], []).append(path.rpartition("/")[2])
    print("\n".join(f"{holder}: {', '.join(names)}" for holder, names in leaves.items()))
