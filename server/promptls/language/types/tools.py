"""Tools: functions whose parameters are a JSON Schema, in the shapes of OpenAI, Anthropic and MCP."""

from collections.abc import Mapping
from typing import Any

from promptls.language.types.schema import type_from_schema
from promptls.language.types.shapes import Json, Kind
from promptls.language.types.signature import Function, Parameter
from promptls.syntax import grammar
from promptls.syntax.problem import quote

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
WRAPPERS = ("result", "tools")  # around a list of tools, the outer first
TOOL_NAME_RULE = "ASCII letters, digits, `_`, `.` and `-`"
_NO_PARAMETERS = {"type": "object", "properties": {}}
# What a tool may have beside its schema, in any of the shapes.
_OTHER_KEYS = frozenset(
    [
        *("name", "description", "type", "strict", "title", "annotations", "icons", "execution"),
        *("outputSchema", "output_schema", "cache_control", "defer_loading", "input_examples"),
    ]
)
# The keywords that a schema with no properties may have, by whether their value can be a mapping.
_PLAIN_KEYWORDS = frozenset(
    [
        *("title", "description", "examples", "deprecated", "nullable", "required"),
        *("minProperties", "maxProperties", "allOf", "anyOf", "oneOf"),
    ]
)
_MAPPING_KEYWORDS = frozenset(
    [
        *("additionalProperties", "unevaluatedProperties", "patternProperties", "propertyNames"),
        *("definitions", "default"),
    ]
)


def tool_from(name: str, definition: Mapping[str, Any]) -> Function:
    """Raises ValueError."""
    if not grammar.regex("TOOL_NAME").fullmatch(name):
        raise ValueError(f"its name may hold only {TOOL_NAME_RULE}")
    schema: Any = next((definition[key] for key in SCHEMA_KEYS if definition.get(key)), _NO_PARAMETERS)
    if not isinstance(schema, dict):
        raise ValueError("its parameters must be a JSON Schema, such as `{type: object, properties: {}}`")
    arguments = type_from_schema(schema)
    shapes = arguments.of_kind(Kind.OBJECT)
    if not shapes:
        raise ValueError("the `type` of its parameters must be `object`")
    names = dict.fromkeys(name for shape in shapes for name in (*shape.properties, *shape.required))
    if not names and (stray := _stray_property(schema)):
        raise ValueError(f"its parameters are a JSON Schema, so {quote(stray)} belongs under `properties`")
    parameters = tuple(
        Parameter(field, arguments.inner(field), all(field in shape.required for shape in shapes))
        for field in names
    )
    description = definition.get("description")
    return Function(
        name,
        parameters,
        returns=None,
        description=description if isinstance(description, str) else "",
        schema=schema,
        arguments_type=arguments,
        is_strict=definition.get("strict") is True,
    )


def _stray_property(schema: Mapping[str, Any]) -> str | None:
    """`parameters: {city: {type: string}}` would be a valid schema that declares nothing."""
    if isinstance(schema.get("type"), str | list) or "properties" in schema or "$ref" in schema:
        return None
    for key, value in schema.items():
        is_keyword = key in _MAPPING_KEYWORDS or (key in _PLAIN_KEYWORDS and not isinstance(value, dict))
        if not is_keyword and not key.startswith(("$", "x-")):
            return key
    return None


def is_providers_own(item: Json) -> bool:
    """Such as `{"type": "web_search"}`. It has no schema, so calls to it could not be checked."""
    if not isinstance(item, dict) or item.keys() & {"function", *SCHEMA_KEYS}:
        return False
    kind = item.get("type")
    if kind == "custom":  # to Anthropic an ordinary tool, and to OpenAI one that takes free text
        return "format" in item or "custom" in item
    return isinstance(kind, str) and kind not in ("function", "object")


def _check_keys(definition: Mapping[str, Any]) -> None:
    """Without a schema, a strange key is likely that schema misspelt, or a sign that this is no tool."""
    strange = [key for key in definition if key not in _OTHER_KEYS and not key.startswith(("_", "x-"))]
    if strange and not definition.keys() & SCHEMA_KEYS:
        raise ValueError(f"there is no `parameters`, and {quote(strange[0])} is no key of a tool")


def tools_in(content: Json) -> dict[str, Function]:
    """One tool, a list, `{"tools": […]}`, or MCP's whole response to `tools/list`. Raises ValueError."""
    for wrapper in WRAPPERS:
        if isinstance(content, dict) and wrapper in content and not content.keys() & SCHEMA_KEYS:
            content = content[wrapper]
    tools: dict[str, Function] = {}
    for number, item in enumerate(content if isinstance(content, list) else [content], 1):
        if isinstance(content, list) and is_providers_own(item):
            continue
        definition = item.get("function", item) if isinstance(item, dict) else None
        name = definition.get("name") if isinstance(definition, dict) else None
        if not isinstance(definition, dict) or not isinstance(name, str):
            where = f"item {number}" if isinstance(content, list) else "it"
            raise ValueError(f"{where} is no tool: a tool has a `name`, a `description` and `parameters`")
        if name in tools:
            raise ValueError(f"two tools are called {quote(name, 80)}")
        try:
            _check_keys(definition)
            tools[name] = tool_from(name, definition)
        except ValueError as reason:
            raise ValueError(f"in the tool {quote(name, 80)}, {reason}") from None
    return tools
