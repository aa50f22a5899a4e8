"""Reads `input`, `output` and `guided`. A released file may hold anything there, so none gives an error."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from promptls.language.config.expect import SCHEMA, Expect
from promptls.language.config.settings import Declaration
from promptls.language.config.values_reader import ValuesReader
from promptls.language.data import Data
from promptls.language.types.shapes import ANY, Kind
from promptls.syntax.quota import MAX_PROBLEMS

if TYPE_CHECKING:
    from promptls.language.config.picoschema import WrittenSchema

DEFAULT, FORMAT = "default", "format"
_NO_SCHEMA: dict[str, Any] = {
    "input_schema": None,
    "input_type": None,
    "schema_inputs": {},
    "has_open_inputs": False,
}
NO_INPUT: dict[str, Any] = {**_NO_SCHEMA, "has_input": False, "input_defaults": {}}


def read_input(reader: ValuesReader, data: Data) -> None:
    """A `schema` replaces the project's, and the names under `default` merge with the project's."""
    reader.set(has_input=True)
    for key, value in data.entries or ():
        if key.text == SCHEMA:
            _read_input_schema(reader, key, value)
        elif key.text == DEFAULT:
            _read_defaults(reader, value)
        else:
            reader.unknown_key(key, (SCHEMA, DEFAULT))


def read_output(reader: ValuesReader, data: Data) -> None:
    """Sets `expect`, unless that key stands beside it."""
    schema, form = data.get(SCHEMA), data.get(FORMAT)
    unsent = [] if data.entries is not None else ["output"]
    for key, value in data.entries or ():
        if key.text not in (SCHEMA, FORMAT):
            reader.unknown_key(key, (SCHEMA, FORMAT))
        if key.text != SCHEMA and not (key.text == FORMAT and value.text in ("json", "text")):
            unsent.append(f"output.{key.text}")
    reader.set(unsent_keys=(*reader.settings.unsent_keys, *unsent))
    written = _schema_in(reader, schema) if schema and not schema.is_null else None
    if "expect" in reader.keys:
        return
    if written and schema and schema.is_scalar and "type" not in written.json:
        expect = Expect("json", schema, is_from_output=True)
    elif written:
        expect = Expect(SCHEMA, data, schema=written.json, type=written.type, is_from_output=True)
    elif form and form.text == "json":
        expect = Expect("json", form, is_from_output=True)
    else:
        if form and form.text == "text":
            clear_output(reader)
        return
    reader.set(expect=expect, schema_file=None)


def clear_output(reader: ValuesReader) -> None:
    """Takes back what the project's `output` asks for."""
    if reader.settings.expect and reader.settings.expect.is_from_output:
        reader.set(expect=None)


def read_guided(reader: ValuesReader, data: Data) -> None:
    """`true` or `false`."""
    if (value := reader.flag("guided", data)) is not None:
        reader.set(guided=value)


def _read_input_schema(reader: ValuesReader, key: Data, value: Data) -> None:
    reader.set(**_NO_SCHEMA)
    written = None if value.is_null else _schema_in(reader, value)
    if written is None:
        return
    objects = written.type.of_kind(Kind.OBJECT)
    if not objects:
        message = "This schema is ignored, since it must name the inputs, as in `question: string`"
        if named := value.get("type"):
            message += ". With `type: " + named.text + "`, it is read as JSON Schema"
        reader.report(named or value, message, severity="warning")
        return
    from promptls.language.config.input_keys import top_level_keys

    if value.is_scalar:
        reader.set(has_open_inputs=True)
        return
    keys = value.derived(top_level_keys)
    others = written.json.get("additionalProperties")
    reader.set(
        input_schema=Declaration(key, value, reader.config_file),
        input_type=written.type,
        schema_inputs={name: Declaration(each, each, reader.config_file) for name, each in keys.items()},
        has_open_inputs=others not in (None, False) or (not keys and objects[0].inner("") is ANY),
    )


def _read_defaults(reader: ValuesReader, data: Data) -> None:
    if data.is_null:
        reader.set(input_defaults={})
    elif data.entries is None:
        reader.ignore_key(DEFAULT, data, "names with values, such as `{tone: calm}`")
    else:
        own = {key.text: Declaration(key, value, reader.config_file) for key, value in data.entries}
        reader.set(input_defaults={**reader.settings.input_defaults, **own})


def _schema_in(reader: ValuesReader, data: Data) -> WrittenSchema | None:
    # A file without a schema need not wait for these imports.
    from promptls.language.config.picoschema import UnreadableSchema, read_written_schema

    written = data.derived(read_written_schema)
    if isinstance(written, UnreadableSchema):
        from promptls.language.config.schema_problems import problem_of_unreadable

        reader.problems.append(problem_of_unreadable(written))
        return None
    if written.doubts:
        from promptls.language.config.schema_problems import problem_of_doubt

        reader.problems += map(problem_of_doubt, written.doubts[:MAX_PROBLEMS])
    return written
