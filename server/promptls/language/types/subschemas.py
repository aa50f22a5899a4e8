"""Walks the schemas inside a JSON Schema. A property's name or an `enum`'s value is never a keyword."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from promptls.language.types.schema import KINDS_NAMED, Schema, type_names

# The keywords whose value is a schema or a list of them, and those that have a schema under each name.
_HOLDING = frozenset(
    [
        *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
        *("additionalProperties", "unevaluatedProperties", "propertyNames"),
        *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
    ]
)
_NAMING = frozenset(
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"]
)


def subschemas(schema: object, pointer: str = "#") -> Iterator[tuple[str, Schema]]:
    """The schema and each one inside it, with its place as a `$ref` would give it."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from subschemas(item, f"{pointer}/{index}")
    elif isinstance(schema, dict):
        yield pointer, schema
        for keyword, value in schema.items():
            if keyword in _HOLDING:
                yield from subschemas(value, f"{pointer}/{keyword}")
            elif keyword in _NAMING and isinstance(value, dict):
                for name, inner in value.items():
                    yield from subschemas(inner, f"{pointer}/{keyword}/{name}")


def rewritten(schema: Any, change: Callable[[Schema], Schema]) -> Any:
    """A copy in which each schema has gone through `change`, the inner ones first."""
    if isinstance(schema, list):
        return [rewritten(item, change) for item in schema]
    if not isinstance(schema, Mapping):
        return schema
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in _HOLDING:
            copy[keyword] = rewritten(value, change)
        elif keyword in _NAMING and isinstance(value, dict):
            copy[keyword] = {name: rewritten(inner, change) for name, inner in value.items()}
    return change(copy)


def with_standard_type(schema: Schema) -> Schema:
    """Gemini's `OBJECT` becomes `object`, and YAML's unquoted null the name of that type."""
    names = type_names(schema)
    if not names or not KINDS_NAMED.keys() >= set(names):
        return schema
    return {**schema, "type": names if isinstance(schema["type"], list) else names[0]}
