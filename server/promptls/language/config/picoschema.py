"""Reads a schema under `input` or `output`, in Dotprompt's Picoschema or in JSON Schema."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from promptls.language.data import Data
from promptls.language.types.schema import Schema, type_from_schema
from promptls.language.types.shapes import Type
from promptls.language.variables import plain_json
from promptls.syntax.problem import quote

WILDCARD = "(*)"
WILDCARD_MEANING = "The type of every field that is not named."
SCALAR_TYPES = {
    "string": "Text.",
    "integer": "A whole number.",
    "number": "A number, whole or not.",
    "boolean": "`true` or `false`.",
    "null": "Only `null`.",
    "any": "Any value.",
}
FORMS = {
    "array": "A list. After the colon stands the type of its items.",
    "enum": "One of the values that are listed after the colon.",
    "object": "An object. After the colon stand its fields.",
}
_KEY = re.compile(r"(?P<name>[^(]*+)(?:\((?P<form>[^,]*?)(?:,(?P<description>.*))?\)|(?P<open>\(.*))?", re.S)


class WrittenSchema(NamedTuple):
    """It holds Data and no offsets, so it stays true when an edit moves the text."""

    json: Schema
    type: Type
    is_picoschema: bool
    doubts: Sequence["Doubt"] = ()


class Doubt(NamedTuple):
    """A type that is missing or is none of Picoschema's. It allows any value."""

    type: Data
    key: Data | None  # of its field. None for the whole schema


class UnreadableSchema(NamedTuple):
    reason: str
    place: Data


class FieldKey(NamedTuple):
    """The parts of a key such as `tags?(array, the topics)`."""

    name: str
    is_optional: bool
    form: str | None
    description: str


def read_written_schema(data: Data) -> WrittenSchema | UnreadableSchema:
    """As JSON Schema and as a Type. An equal schema gives the same Type, and so finds what was cached."""
    reader, is_picoschema = _PicoschemaReader(), not is_json_schema(data)
    try:
        schema = reader.schema_of(data, None) if is_picoschema else _as_json_schema(data)
        return WrittenSchema(schema, _type_of(json.dumps(schema)), is_picoschema, reader.doubts)
    except _Unreadable as error:
        return UnreadableSchema(*error.args)
    except ValueError as reason:
        return UnreadableSchema(str(reason), data)


def is_json_schema(data: Data) -> bool:
    """Dotprompt goes by `type` and `properties`. It refuses the other forms, which are no Picoschema."""
    named, properties = data.get("type"), data.get("properties")
    if named and named.text in (*SCALAR_TYPES, "object", "array"):
        return True
    if properties and properties.entries is not None:
        return True
    lists = (data.get(keyword) for keyword in ("type", "anyOf", "oneOf", "allOf"))
    return any(each and each.items for each in lists) or bool(data.get("$ref"))


def split_key(text: str) -> FieldKey:
    """Any text is a key. A form that is not closed keeps its `(`."""
    parts = _KEY.fullmatch(text)
    assert parts is not None
    name, form = parts["name"].strip(), parts["open"] or parts["form"]
    description = (parts["description"] or "").strip()
    return FieldKey(name.removesuffix("?"), name.endswith("?"), form and form.strip(), description)


def split_type(text: str) -> tuple[str, str]:
    """The name and the description in `string, the title`."""
    name, _, description = text.partition(",")
    return name.strip(), description.strip()


def span_within(data: Data, part: str, start: int = 0) -> tuple[int, int] | None:
    """Where a part of a scalar's text is written. None if escapes or folding hide that."""
    quotes = data.end - data.start - len(data.text)
    index = data.text.find(part, start)
    if index < 0 or (data.is_quoted and quotes not in (0, 2)):
        return None
    first = data.start + index + (1 if quotes == 2 else 0)
    return (first, first + len(part)) if quotes in (0, 2) else None


@lru_cache(maxsize=64)
def _type_of(schema_text: str) -> Type:
    return type_from_schema(json.loads(schema_text))


def _as_json_schema(data: Data) -> Schema:
    schema = {key.text: plain_json(value) for key, value in data.entries or ()}
    return {**schema, "type": "object"} if "properties" in schema and "type" not in schema else schema


class _Unreadable(Exception):
    """With the reason and the place."""


class _PicoschemaReader:
    def __init__(self) -> None:
        self.doubts: list[Doubt] = []

    def schema_of(self, data: Data, key: Data | None) -> Schema:
        if data.items is not None:
            hint = ". For one of these values, write `name(enum)`, and for a list `name(array)`"
            raise _Unreadable("a list is no type" + hint, data)
        if data.entries is not None:
            return self._object(data.entries)
        name, description = split_type(data.text)
        if name not in SCALAR_TYPES:
            self.doubts.append(Doubt(data, key))
        schema: Schema = {"type": name} if name in SCALAR_TYPES and name != "any" else {}
        return schema | ({"description": description} if description else {})

    def _object(self, entries: list[tuple[Data, Data]]) -> Schema:
        properties: Schema = {}
        required: list[str] = []
        others: Any = False
        for key, value in entries:
            if key.text == WILDCARD:
                others = self.schema_of(value, key)
                continue
            field = split_key(key.text)
            if not field.name:
                raise _Unreadable("a field has no name", key)
            if field.name in properties:
                raise _Unreadable(f"{quote(field.name)} is given twice", key)
            properties[field.name] = self._field(field, key, value)
            required += [] if field.is_optional else [field.name]
        schema: Schema = {"type": "object", "properties": properties}
        schema |= {"required": required} if required else {}
        return schema | {"additionalProperties": others}

    def _field(self, field: FieldKey, key: Data, value: Data) -> Schema:
        schema: Schema
        if field.form in (None, "object"):
            schema = self.schema_of(value, key)
        elif field.form == "array":
            schema = {"type": "array", "items": self.schema_of(value, key)}
        elif field.form == "enum" and value.items:
            schema = {"enum": plain_json(value)}
        elif field.form == "enum":
            raise _Unreadable("`(enum)` needs a list of values, such as `[free, pro]`", key)
        else:
            raise _Unreadable("only `(array)`, `(enum)` or `(object)` can follow a name", key)
        if field.is_optional and schema.get("type", "null") != "null":
            schema["type"] = [schema["type"], "null"]
        if field.is_optional and None not in schema.get("enum", [None]):
            schema["enum"].append(None)
        return schema | ({"description": field.description} if field.description else {})
