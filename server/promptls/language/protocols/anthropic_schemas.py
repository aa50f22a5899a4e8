"""Which schemas Anthropic can hold a reply to. Its client rewrites them, and that can change a meaning."""

import json
from typing import Any

from promptls.extras import needing_extra
from promptls.language.types.sent_schemas import mended_schema

_DEFINITION = "#/$defs/"


def enforceable(schema: object) -> dict[str, Any] | None:
    """With each object closed, and limits such as `minimum` moved into descriptions.

    None if the server would refuse it, or if closing it would rule out what it asks for.
    """
    if not isinstance(schema, dict):
        return None
    root = _with_defs(mended_schema(schema))
    definitions = root.get("$defs", {})
    if not isinstance(definitions, dict):
        return None
    verdicts: dict[str, bool] = {}
    parts = [root, *({"$ref": _DEFINITION + name} for name in definitions)]
    try:
        if not all(_can_be_closed(part, definitions, verdicts) for part in parts):
            return None
    except (AttributeError, TypeError):  # nothing has checked a schema under `response_format`
        return None
    with needing_extra("anthropic", "A schema for Anthropic's protocol"):
        from anthropic import transform_schema
    try:
        return transform_schema(root)
    except ValueError:  # a value of any type
        return None


def _with_defs(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy. The client knows only `$defs`, and would put `$schema` into the description."""
    root: dict[str, Any] = json.loads(
        json.dumps(schema).replace('"$ref": "#/definitions/', f'"$ref": "{_DEFINITION}')
    )
    root.pop("$schema", None)
    if "definitions" in root:
        root.setdefault("$defs", root.pop("definitions"))
    return root


def _can_be_closed(schema: object, definitions: dict[str, Any], verdicts: dict[str, bool]) -> bool:
    """`verdicts` has that of each definition so far."""
    if not isinstance(schema, dict) or schema.keys() & {"patternProperties", "prefixItems"}:
        return False
    if "$ref" in schema:
        name = str(schema["$ref"]).removeprefix(_DEFINITION)
        if name not in verdicts:
            verdicts[name] = False  # while it is read, since the server refuses recursion
            verdicts[name] = _can_be_closed(definitions.get(name), definitions, verdicts)
        return verdicts[name] and "properties" not in schema
    types = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    branches = [branch for key in ("anyOf", "oneOf", "allOf") for branch in schema.get(key, [])]
    # Closed apart, the parts of one object would rule out each other's properties.
    if len(schema.get("allOf", [])) > 1 or (branches and "object" in types):
        return False
    if "object" in types and not _names_its_properties(schema):
        return False
    inner = [*branches, *schema.get("properties", {}).values()]
    inner += [schema.get("items")] if "array" in types else []
    return all(_can_be_closed(part, definitions, verdicts) for part in inner)


def _names_its_properties(schema: dict[str, Any]) -> bool:
    properties, others = schema.get("properties", {}), schema.get("additionalProperties")
    if others is False:
        return True
    is_a_map = not properties or isinstance(others, dict)
    return not is_a_map and all(name in properties for name in schema.get("required", []))
