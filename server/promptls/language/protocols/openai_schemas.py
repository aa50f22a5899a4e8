"""What OpenAI takes of JSON Schema: in any tool, and in a schema that it is to enforce."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from promptls.language.types.schema import Schema, type_names
from promptls.language.types.schema_patterns import patterns_of
from promptls.language.types.subschemas import subschemas
from promptls.syntax.problem import quote

MAX_TOOLS = 128
_NOT_AT_THE_TOP = ("anyOf", "oneOf", "allOf", "enum", "not")
_STRICT_KEYWORDS = frozenset(
    [
        *("type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf"),
        *("$ref", "$defs", "definitions", "description", "title", "minItems", "maxItems", "pattern"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "format"),
    ]
)
# Generators write these into strict tools, and OpenAI passes over them.
_TOLERATED_IN_TOOLS = frozenset(["$schema", "default", "minLength", "maxLength"])
_STRICT_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_MAX_PROPERTIES, _MAX_ENUM_VALUES, _MAX_DEPTH = 5000, 1000, 10
_TOP_DEFINITION = re.compile(r"#(?:/(?:\$defs|definitions)/[^/]+)?")
_PATTERN_PIECE = re.compile(
    r"""(?P<property>\\[pP]\{) | (?P<backreference>\\[1-9]|\\k<) | (?P<lookaround>\(\?<?[=!]) | \\.""",
    re.VERBOSE | re.DOTALL,
)


def why_refused(parameters: Mapping[str, Any], is_strict: bool) -> str | None:
    """Of a tool's schema, as it is sent. One such tool fails the whole request."""
    if reason := _fault_at_the_top(parameters):
        return reason
    for pointer, schema in subschemas(parameters):
        if any("property" in _features_of(pattern) for pattern in patterns_of(schema)):
            return rf"{_place(pointer)} has a pattern with `\p{{…}}`"
    reason = why_not_strict(parameters, _TOLERATED_IN_TOOLS) if is_strict else None
    return reason and f"it is `strict`, and {reason}"


def why_not_strict(root: Mapping[str, Any], tolerated: frozenset[str] = frozenset()) -> str | None:
    """None if OpenAI can enforce it."""
    if reason := _fault_at_the_top(root):
        return reason
    schemas = list(subschemas(root))
    for pointer, schema in schemas:
        if fault := next(_strict_faults(schema, tolerated), None):
            return f"{_place(pointer)} {fault}"
    for keyword, most in ("properties", _MAX_PROPERTIES), ("enum", _MAX_ENUM_VALUES):
        if sum(len(schema.get(keyword, ())) for _, schema in schemas) > most:
            return f"the schema has over {most:,} entries under `{keyword}`"
    if max(pointer.count("/properties/") for pointer, _ in schemas) > _MAX_DEPTH:
        return f"the schema's objects are nested over {_MAX_DEPTH} deep"
    return None


def _fault_at_the_top(root: Mapping[str, Any]) -> str | None:
    return next((f"the schema has `{name}` at its top" for name in _NOT_AT_THE_TOP if name in root), None)


def _place(pointer: str) -> str:
    return "the schema" if pointer == "#" else quote(pointer, 80)


def _features_of(pattern: str) -> list[str]:
    return [match.lastgroup for match in _PATTERN_PIECE.finditer(pattern) if match.lastgroup]


def _strict_faults(schema: Schema, tolerated: frozenset[str]) -> Iterator[str]:
    """Of the schema itself, and not of those inside it."""
    yield from (f"has {quote(name)}" for name in schema if name not in _STRICT_KEYWORDS | tolerated)
    if not _is_well_formed(schema):
        yield "is malformed, or has `true` or `false` as a schema"
        return
    if not schema.keys() & {"type", "anyOf", "$ref"}:
        yield "has no `type`"
    if "$ref" in schema and len(schema) > 1:
        yield "has other keywords beside its `$ref`"
    if not _TOP_DEFINITION.fullmatch(str(schema.get("$ref", "#"))):
        yield "has a `$ref` that leads to no entry of the top `$defs`"
    if schema.get("format", "date") not in _STRICT_FORMATS:
        yield f"has the format {quote(str(schema['format']))}"
    yield from (f"has a pattern with a {name}" for name in _features_of(str(schema.get("pattern", ""))))
    if "object" in type_names(schema):
        if schema.get("additionalProperties") is not False:
            yield "lacks `additionalProperties: false`"
        required = set(map(str, schema.get("required", ())))
        optional = (name for name in schema.get("properties", ()) if name not in required)
        yield from (f"does not require {quote(name)}" for name in optional)


def _is_well_formed(schema: Schema) -> bool:
    mappings = [schema.get(keyword, {}) for keyword in ("properties", "$defs", "definitions")]
    options, *lists = (schema.get(keyword, []) for keyword in ("anyOf", "required", "enum"))
    if not all(isinstance(each, dict) for each in mappings):
        return False
    if not all(isinstance(each, list) for each in (options, *lists)):
        return False
    inner = [*options, *(each for mapping in mappings for each in mapping.values())]
    inner += [schema.get("items")] if "array" in type_names(schema) else []
    return all(isinstance(each, dict) for each in inner)
