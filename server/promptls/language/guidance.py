"""Guidance: holding a reply to what `expect` asks for."""

import json
from typing import Any, NamedTuple

from promptls.language.config.expect import CALL, Expect, label_text
from promptls.language.config.settings import Settings
from promptls.language.types.sent_schemas import ANY_VALUE
from promptls.language.types.shapes import ANY, Json, Kind

GUIDED_TYPES = ("int", "float", "bool", "list[int]", "list[float]", "list[str]", "json", CALL)
CANNOT_GUIDE = f"needs `expect` to be labels, a schema, or one of {', '.join(GUIDED_TYPES)}"
_KEY, _JSON = "answer", "json"
_SCALARS = {"int": "integer", "float": "number", "bool": "boolean", "str": "string"}
_DEFINITIONS = ("$defs", "definitions")


class Guidance(NamedTuple):
    """Servers guide only objects, so any other value is asked for as `{"answer": …}`, and taken out again."""

    expect: Expect
    schema: dict[str, Any] | None = None  # of the object that is asked for. None for calls
    is_wrapped: bool = False

    @property
    def is_any_json(self) -> bool:
        return self.expect.name == _JSON

    def unwrapped(self, text: str) -> str:
        """A server may have ignored the format, and then the reply stays as it is."""
        if not self.is_wrapped:
            return text
        try:
            wrapper = json.loads(text)
            value = wrapper[_KEY]
        except (ValueError, LookupError, TypeError, RecursionError):
            return text
        if self.is_any_json and len(wrapper) > 1:  # it is the value itself, which has such a key
            return text
        is_label = self.expect.labels and isinstance(value, str)
        return str(value) if is_label else json.dumps(value, ensure_ascii=False)


def guidance_for(settings: Settings, guided: bool | None = None) -> Guidance | None:
    """`guided` overrides the file's key. Raises ValueError if `expect` names an installed verifier."""
    expect = settings.expect
    if expect is None or not is_guided(settings, guided):
        return None
    if not can_guide(settings):
        raise ValueError(f"`guided: true` {CANNOT_GUIDE}")
    if expect.is_call:
        return Guidance(expect)
    if schema := _object_schema(expect):
        return Guidance(expect, schema)
    return Guidance(expect, _wrapped(_schema_of(expect)), is_wrapped=True)


def is_guided(settings: Settings, guided: bool | None = None) -> bool:
    """Where nothing says, only an object's schema is, unless `config` has a format of its own."""
    wanted = settings.guided if guided is None else guided
    if settings.expect is None:
        return False
    if wanted is None:
        return bool(_object_schema(settings.expect)) and "response_format" not in settings.config
    return wanted


def can_guide(settings: Settings) -> bool:
    """Whether we know what a valid reply looks like."""
    expect = settings.expect
    return expect is not None and (expect.is_mapping or expect.name in GUIDED_TYPES)


def _object_schema(expect: Expect) -> dict[str, Any] | None:
    is_object = expect.type is not ANY and expect.type.kinds == {Kind.OBJECT}
    return expect.schema if is_object and isinstance(expect.schema, dict) else None


def _schema_of(expect: Expect) -> Json:
    if expect.labels:
        return {"type": "string", "enum": [label_text(each) for each in expect.labels]}
    if expect.is_mapping:
        return expect.schema
    if expect.name == _JSON:  # `json_object` would rule out lists, and needs "json" in a message
        return ANY_VALUE
    item: Json = {"type": _SCALARS[expect.name.removeprefix("list[").removesuffix("]")]}
    return {"type": "array", "items": item} if expect.name.startswith("list") else item


def _wrapped(schema: Json) -> dict[str, Any]:
    """Its definitions move to the top, where its `$ref`s look for them."""

    def moved(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(moved, part))
        if not isinstance(part, dict):
            return part
        inner = {key: moved(each) for key, each in part.items()}
        target = part.get("$ref")
        if isinstance(target, str) and target[:1] == "#" and target[2:].partition("/")[0] not in _DEFINITIONS:
            inner["$ref"] = f"#/properties/{_KEY}{target[1:]}"
        return inner

    value = moved(schema)
    definitions = {key: value.pop(key) for key in _DEFINITIONS if isinstance(value, dict) and key in value}
    closed = {"required": [_KEY], "additionalProperties": False}
    return {"type": "object", "properties": {_KEY: value}, **closed, **definitions}
