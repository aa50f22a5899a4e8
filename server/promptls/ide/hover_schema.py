"""Hover under `input` and `output`: a field's type and values, and what Picoschema's words mean."""

from collections.abc import Iterator

from promptls.ide.hover_sections import add_variable
from promptls.ide.markup import Page, Verbatim, explained
from promptls.language.config.expect import SCHEMA
from promptls.language.config.input_keys import FieldPath, find_input_keys
from promptls.language.config.keys import KEYS
from promptls.language.config.picoschema import (
    FORMS,
    SCALAR_TYPES,
    WILDCARD,
    WILDCARD_MEANING,
    WrittenSchema,
    read_written_schema,
    span_within,
    split_key,
    split_type,
)
from promptls.language.config.settings import Declaration, Settings
from promptls.language.data import Data
from promptls.language.types.phrases import type_text
from promptls.language.types.shapes import ANY, Kind, Type
from promptls.language.variables import Origin
from promptls.syntax.tree import Variable

Span = tuple[int, int]


def describe_in_schema(
    section: str, value: Data, offset: int, settings: Settings
) -> tuple[Page, Span] | None:
    """`value` is that of `input` or `output`."""
    for span, page in _pages(section, value, offset, settings):
        if span and span[0] <= offset <= span[1]:
            return page, span
    return None


def _pages(section: str, value: Data, offset: int, settings: Settings) -> Iterator[tuple[Span | None, Page]]:
    schema = value.get(SCHEMA)
    found = schema.derived(read_written_schema) if schema and not schema.is_null else None
    written = found if isinstance(found, WrittenSchema) else None
    for key, inner in value.entries or ():
        if known := KEYS[section].inner_keys.get(key.text):
            page = explained(key.text, known.description)
            if key.text == SCHEMA and written:
                page.excerpt(type_text(written.type))
            yield (key.start, key.end), page
            if inner.text in known.values:
                yield (inner.start, inner.end), explained(inner.text, known.values[inner.text])
    is_input = section == "input"
    if is_input:
        root, places = settings.input_type or ANY, settings.input_keys
    elif schema and written:
        root, places = written.type, find_input_keys(Declaration(schema, schema), {})
    else:
        return
    for path, keys in places.items():
        for place in keys:
            if not place.config and place.span[0] <= offset <= place.span[1]:
                page = _field_page(path, root)
                if is_input and len(path) == 1:
                    _add_values(page, place.name, settings)
                yield place.span, page
    if schema and written and written.is_picoschema:
        yield from _words(schema, offset)


def _field_page(path: FieldPath, root: Type) -> Page:
    outer = root
    for step in path[:-1]:
        outer = outer.inner(0 if step is None else step)
    name, objects = path[-1] or "", outer.of_kind(Kind.OBJECT)
    wanted = outer.inner(name) if any(name in shape.properties for shape in objects) else ANY
    is_required = all(name in shape.required for shape in objects)
    return Page().excerpt(f"{name}{'' if is_required else '?'}: {type_text(wanted)}").about(wanted)


def _add_values(page: Page, name: str, settings: Settings) -> None:
    if default := settings.input_defaults.get(name):
        page.paragraph("Default: ", Verbatim(default.value.as_typed()))
    axis = settings.variables.get(name)
    if axis and axis.origin is not Origin.INPUT:
        add_variable(page, Variable(0, 0, "", name, ()), settings)


def _words(schema: Data, offset: int) -> Iterator[tuple[Span | None, Page]]:
    """The types and forms of a Picoschema, on the way to the offset."""
    if schema.is_scalar and (name := split_type(schema.text)[0]):
        meaning = SCALAR_TYPES.get(name, "None of Picoschema's types, so any value fits it.")
        yield span_within(schema, name), explained(name, meaning)
    for key, value in schema.entries or ():
        if key.start <= offset <= max(key.end, value.end):
            form = split_key(key.text).form
            if key.text == WILDCARD:
                yield (key.start, key.end), explained(WILDCARD, WILDCARD_MEANING)
            elif form in FORMS:
                yield span_within(key, form, key.text.index("(")), explained(form, FORMS[form])
            yield from _words(value, offset)
