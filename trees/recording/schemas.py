"""The JSON schemas in a recording, in the part of that language that Foxglove's parser takes.

That has no references, no choices of type, no lists of lists, and no object without `properties`. A field that needs
one of those is left out of the schema. It is still in the messages, where Foxglove's Raw Messages panel shows it.
"""

import json
from functools import cache
from typing import Any

from trees.recording.format import adapter

Schema = dict[str, Any]
_SCALARS = ("boolean", "integer", "number", "string")


@cache
def schema_of(kind: Any) -> bytes:
    whole = adapter(kind).json_schema(mode="serialization")
    return json.dumps(_simple(whole, whole.get("$defs", {})) or {"type": "object", "properties": {}}).encode()


def _simple(schema: Schema, definitions: dict[str, Schema]) -> Schema | None:
    """None if it cannot be put in Foxglove's terms. A value that may be null has the type of its other choice."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        others = {other: inner for other, inner in definitions.items() if other != name}
        return _simple(definitions.get(name, {}), others)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _common([choice for choice in choices if choice.get("type") != "null"], definitions)
    if schema.get("type") == "object":
        fields = {name: _simple(field, definitions) for name, field in schema.get("properties", {}).items()}
        return {"type": "object", "properties": {name: field for name, field in fields.items() if field}}
    if schema.get("type") == "array":
        items = _common(schema.get("prefixItems") or [schema.get("items") or {}], definitions)
        return {"type": "array", "items": items} if items and items["type"] != "array" else None
    return {"type": schema["type"]} if schema.get("type") in _SCALARS else None


def _common(schemas: list[Schema], definitions: dict[str, Schema]) -> Schema | None:
    first, *rest = [_simple(schema, definitions) for schema in schemas] or [None]
    if all(one in ({"type": "integer"}, {"type": "number"}) for one in (first, *rest)) and rest:
        return {"type": "number"}
    return first if all(one == first for one in rest) else None
