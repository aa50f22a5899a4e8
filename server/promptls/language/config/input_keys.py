"""Finds where the names of inputs and of their fields are written, for navigation."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from promptls.language.config.picoschema import WILDCARD, is_json_schema, span_within, split_key
from promptls.language.config.settings import Declaration
from promptls.language.data import Data
from promptls.language.files import File
from promptls.language.variables import field_of

FieldPath: TypeAlias = tuple[str | None, ...]  # None stands for each item of a list
Role: TypeAlias = Literal["field", "required", "default"]
_MOST_VISITED = 10_000  # `$ref`s can lead to one schema by very many paths


class InputKey(NamedTuple):
    """One place where a name is written."""

    name: str
    data: Data  # the whole key, such as `docs?(array)`
    role: Role
    config: File | None  # its offsets count in this file, or else in the front matter

    @property
    def span(self) -> tuple[int, int]:
        """Of the name alone, without quotes, `?` or a form."""
        return span_within(self.data, self.name) or (self.data.start, self.data.end)


def find_input_keys(
    schema: Declaration | None, defaults: Mapping[str, Declaration]
) -> dict[FieldPath, list[InputKey]]:
    """For each path, the field's own key comes first, if the schema has one."""
    found: dict[FieldPath, list[InputKey]] = {}

    def add(path: FieldPath, data: Data, role: Role, config: File | None) -> None:
        keys = found.setdefault(path, [])
        if not keys or keys[-1].data is not data:
            keys.append(InputKey(path[-1] or "", data, role, config))

    if schema and is_json_schema(schema.value):
        for path, part in islice(_json_schemas(schema.value), _MOST_VISITED):
            properties, required = part.get("properties"), part.get("required")
            for key, _ in (properties and properties.entries) or ():
                add((*path, key.text), key, "field", schema.config)
            for item in (required and required.items) or ():
                add((*path, item.text), item, "required", schema.config)
    elif schema:
        for path, key in _picoschema_keys(schema.value, ()):
            add(path, key, "field", schema.config)
    for name, default in defaults.items():
        for path, key in ((name,), default.key), *value_keys(default.value, (name,)):
            add(path, key, "default", default.config)
    return {path: sorted(keys, key=lambda key: key.role != "field") for path, keys in found.items()}


def top_level_keys(schema: Data) -> dict[str, Data]:
    """The key of each input that a schema names."""
    if not is_json_schema(schema):
        return {split_key(key.text).name: key for key, _ in schema.entries or () if key.text != WILDCARD}
    keys: dict[str, Data] = {}
    for path, part in islice(_json_schemas(schema), _MOST_VISITED):
        if path:
            break
        properties = part.get("properties")
        for key, _ in (properties and properties.entries) or ():
            keys.setdefault(key.text, key)
    return keys


def value_keys(value: Data, path: FieldPath) -> Iterator[tuple[FieldPath, Data]]:
    """Every key in the value that lies at this path."""
    for item in value.items or ():
        yield from value_keys(item, (*path, None))
    for key, inner in value.entries or ():
        yield (*path, key.text), key
        yield from value_keys(inner, (*path, key.text))


def _picoschema_keys(schema: Data, path: FieldPath) -> Iterator[tuple[FieldPath, Data]]:
    for key, value in schema.entries or ():
        if key.text != WILDCARD:
            field = split_key(key.text)
            own = (*path, field.name)
            yield own, key
            yield from _picoschema_keys(value, (*own, None) if field.form == "array" else own)


def _json_schemas(root: Data) -> Iterator[tuple[FieldPath, Data]]:
    """Each schema with the path that it describes, the shortest paths first. None is read inside itself."""
    pending: deque[tuple[FieldPath, Data, tuple[Data, ...]]] = deque([((), root, ())])
    while pending:
        path, schema, outer = pending.popleft()
        if schema in outer:
            continue
        yield path, schema
        outer = (*outer, schema)
        pending.extendleft((path, part, outer) for part in reversed(list(_parts_of(schema, root))))
        if items := schema.get("items"):
            pending.append(((*path, None), items, outer))
        properties = schema.get("properties")
        for key, inner in (properties and properties.entries) or ():
            pending.append(((*path, key.text), inner, outer))


def _parts_of(schema: Data, root: Data) -> Iterator[Data]:
    """The other schemas that describe the same value."""
    reference = schema.get("$ref")
    if reference and reference.text.startswith("#"):
        yield from filter(None, [field_of(root, reference.text.split("/")[1:])])
    for keyword in "allOf", "anyOf", "oneOf":
        options = schema.get(keyword)
        yield from (options and options.items) or ()
