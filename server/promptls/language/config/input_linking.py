"""Joins `input` to the variables: their values get its types and defaults, and are checked against it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from promptls.language.config.picoschema import WrittenSchema, read_written_schema
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.files import File
from promptls.language.tables.table import TableValues
from promptls.language.tables.typed import TypedColumn, TypedInput, with_type
from promptls.language.types.shapes import ANY
from promptls.language.variables import Axis, ListedValues, Origin
from promptls.syntax.problem import Problem

Found = tuple[Problem, File | None]  # with the config that its offsets count in, if any


def with_typed_inputs(settings: Settings, given: Mapping[str, Data]) -> tuple[Settings, list[Found]]:
    """`given` are the values that will replace the file's own. They are checked here too."""
    variables = dict(settings.variables)
    problems: list[Found] = []
    for order, name in enumerate(settings.typed_inputs):
        typed_input, axis = input_named(name, settings), variables.get(name)
        if axis is None and typed_input.default:
            values, folder = ListedValues([typed_input.default]), settings.input_defaults[name].folder
            variables[name] = Axis(name, values, Origin.INPUT, order, folder=folder)
        elif axis and axis.origin is Origin.CASES and isinstance(axis.values, TableValues):
            variables[name] = axis._replace(values=TypedColumn(axis.values, typed_input))
        elif axis and isinstance(axis.values, ListedValues):
            items = [with_type(item, typed_input.type) for item in axis.values.items]
            if items != axis.values.items:
                variables[name] = axis._replace(values=ListedValues(items))
        if name in settings.input_types:
            problems += _default_problems(typed_input, settings)
            if name in given:
                problems += _given_problems(typed_input, given[name])
            elif axis:
                problems += _value_problems(typed_input, variables[name], settings)
    return replace(settings, variables=variables), problems


def input_named(name: str, settings: Settings) -> TypedInput:
    """One that only `default` names takes any value."""
    wanted, default = settings.input_types.get(name, ANY), settings.input_defaults.get(name)
    return TypedInput(
        name,
        wanted,
        _identity_of(name, settings),
        is_optional=name in settings.optional_inputs,
        default=with_type(default.value, wanted) if default else None,
    )


def _identity_of(name: str, settings: Settings) -> object:
    """The field's own schema if that says it all, so that an edit of one field rechecks one column."""
    written = settings.input_schema and settings.input_schema.value.derived(read_written_schema)
    if name not in settings.input_types or not isinstance(written, WrittenSchema):
        return None
    if written.json.keys().isdisjoint({"$ref", "allOf", "anyOf", "oneOf"}):
        own = json.dumps(written.json["properties"].get(name))
        if "$ref" not in own:
            return own
    return written.type


def _default_problems(typed_input: TypedInput, settings: Settings) -> Iterator[Found]:
    if typed_input.default and (complaint := typed_input.complaint(typed_input.default)):
        key, value, config = settings.input_defaults[typed_input.name]
        yield _problem(f"In `default`, {complaint}", value if value.start < value.end else key), config


def _given_problems(typed_input: TypedInput, given: Data) -> Iterator[Found]:
    if complaint := typed_input.complaint(typed_input.value_from(given)):
        yield _problem(f"In the value that is given, {complaint}", None), None


def _value_problems(typed_input: TypedInput, axis: Axis, settings: Settings) -> Iterator[Found]:
    values, cases = axis.values, settings.cases
    if isinstance(values, TypedColumn) and cases and (misfit := values.first_misfit()):
        row, complaint = misfit
        place = cases.value
        if place.items and values.column is not None:
            cell = values.table.cell(row, values.column)
            place = cell if cell and cell.start < cell.end else place.items[row]
        yield _problem(f"In {values.place(row)}, {complaint}", place), cases.config
    elif isinstance(values, ListedValues):
        section = "vars" if axis.origin is Origin.VARS else "data"
        for index, item in enumerate(values.items):
            if found := typed_input.complaint(item):
                written = item if axis.key and section == "vars" and item.start < item.end else axis.key
                yield _problem(f"In {values.place(index)} under `{section}`, {found}", written), None
                return


def _problem(message: str, place: Data | None) -> Problem:
    return Problem("bad-input", message, place.start if place else 0, place.end if place else 0)
