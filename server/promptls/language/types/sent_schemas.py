"""Schemas as they are sent. Servers refuse some valid ones, so those get a spelling of the same meaning."""

from collections.abc import Mapping
from typing import Any

from promptls.language.types.schema import KINDS_NAMED, Schema, referent, type_names
from promptls.language.types.shapes import json_kind_of
from promptls.language.types.subschemas import rewritten, subschemas, with_standard_type

ANY_VALUE: Schema = {"description": "Any JSON value"}  # llama.cpp would take `{}` for any object
_ANNOTATIONS = frozenset(["title", "description", "$schema", "$comment", "$defs", "definitions"])
_OF_AN_OPEN_OBJECT = _ANNOTATIONS | {"type", "properties", "required"}
_COMBINERS = ("allOf", "anyOf", "oneOf")


def mended_schema(schema: Mapping[str, Any]) -> Schema:
    """Of a tool's arguments, or of a reply's object. A schema that servers take is sent as it is written."""
    return _as_object(rewritten(schema, _completed))


def enforceable_schema(schema: Mapping[str, Any]) -> Schema:
    """Mended, and also without what would needlessly keep it from being strict."""
    return _as_object(rewritten(schema, lambda inner: _completed(_enforceable(inner))))


def _completed(schema: Schema) -> Schema:
    """An inner object that is open stays without `properties`: to llama.cpp, those would close it."""
    schema = with_standard_type(schema)
    types = type_names(schema)
    if "array" in types and "items" not in schema:
        return {**schema, "items": schema.get("unevaluatedItems", ANY_VALUE)}
    if "object" in types and "properties" not in schema and schema.get("additionalProperties") is False:
        return {**schema, "properties": {}}
    return schema


def _enforceable(schema: Schema) -> Schema:
    schema = {keyword: value for keyword, value in schema.items() if keyword not in ("$schema", "$comment")}
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if "type" in schema or not values or not isinstance(values, list):
        return schema
    names = list(dict.fromkeys(map(_type_name_of, values)))
    if "number" in names and "integer" in names:
        names.remove("integer")
    return {"type": names if len(names) > 1 else names[0], **schema}


def _type_name_of(value: object) -> str:
    return next(name for name, kinds in KINDS_NAMED.items() if json_kind_of(value) in kinds)


def _as_object(root: Schema) -> Schema:
    """Only an object is ever given, and servers look for its `properties` at the top."""
    while joined := _joined(root):
        root = joined
    root = {"type": "object", **root}
    return {**root, "type": "object", "properties": root.get("properties", {})}


def _joined(root: Schema) -> Schema | None:
    """With its `$ref`, its `allOf` or a union of one written out. None if that could change its meaning."""
    keywords = [keyword for keyword in ("$ref", *_COMBINERS) if keyword in root]
    if len(keywords) != 1:
        return None
    [keyword] = keywords
    written = [{keyword: root[keyword]}] if keyword == "$ref" else root[keyword]
    if not isinstance(written, list) or (len(written) != 1 and keyword != "allOf"):
        return None
    if any(str(inner.get("$ref")).startswith(f"#/{keyword}/") for _, inner in subschemas(root)):
        return None
    own = {name: value for name, value in root.items() if name != keyword}
    parts = [_followed(part, root) for part in written]
    if not all(isinstance(part, dict) and not part.keys() & {"$defs", "definitions"} for part in parts):
        return None
    if len(parts) == 1 and own.keys() <= _ANNOTATIONS | {"type"}:
        return {**parts[0], **own}
    return _merged([*parts, own])


def _followed(schema: Any, root: Schema) -> Any:
    return referent(schema, root) if isinstance(schema, dict) and schema.keys() == {"$ref"} else schema


def _merged(objects: list[Schema]) -> Schema | None:
    """None unless each is open, and they agree on the properties that they share."""
    merged: Schema = {}
    properties: Schema = {}
    required: list[object] = []
    for part in objects:
        own, needed = part.get("properties", {}), part.get("required", [])
        if not (part.keys() <= _OF_AN_OPEN_OBJECT and isinstance(own, dict) and isinstance(needed, list)):
            return None
        if any(properties.get(name, inner) != inner for name, inner in own.items()):
            return None
        merged |= part
        properties |= own
        required += [name for name in needed if name not in required]
    return {**merged, "properties": properties, "required": required}
