"""Completes what stands under `input` and `output`: their keys, a schema, and the defaults."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from promptls.analysis.file import Analysis
from promptls.ide.completion_item import Completion
from promptls.ide.markup import Page
from promptls.ide.yaml_place import YamlPlace, yaml_place
from promptls.language.config.dotprompt_keys import DEFAULT
from promptls.language.config.expect import SCHEMA
from promptls.language.config.keys import KEYS, read_settings
from promptls.language.config.picoschema import (
    FORMS,
    SCALAR_TYPES,
    WILDCARD,
    WILDCARD_MEANING,
    is_json_schema,
    split_key,
)
from promptls.language.data import Base, Data, DataError
from promptls.language.types.phrases import json_text, listed_values, type_text
from promptls.language.types.shapes import Json, Kind
from promptls.language.yaml_text import read_yaml
from promptls.syntax.literals import spelled_value
from promptls.syntax.text import Position, line_range

_JSON_TYPES = {
    **{name: meaning for name, meaning in SCALAR_TYPES.items() if name != "any"},
    "array": "A list. `items` gives the type of its items.",
    "object": "An object. `properties` gives its fields.",
}
_JSON_KEYWORDS = {
    "type": "The kind of the value.",
    "description": "What the value is for.",
    "properties": "An object's fields, each with its schema.",
    "required": "The fields that an object must have.",
    "additionalProperties": "The schema of the fields that are not named. `false` allows none.",
    "items": "The schema of a list's items.",
    "enum": "The only values that are allowed.",
}
_HOLD_A_SCHEMA = ("items", "additionalProperties")
_REST_OF_KEY = re.compile(r"""[\w?*-]*(?:\(\w*\)|\))?(?P<is_whole>(?:[(,].*\))?["']?:)?""")
_REST_OF_VALUE = re.compile(r"[\w.-]*")
_NAME_AND_FORM = re.compile(r"(?P<name>[\w-]+)(?P<optional>\??)(?P<form>\(\w*)?")
_STAND_IN = "_being_typed"


def complete_in_schema(analysis: Analysis, lines: Sequence[str], position: Position) -> list[Completion]:
    """`lines` are those of the front matter, and the cursor is under `input` or `output`."""
    above = [*lines[: position.line], lines[position.line][: position.column]]
    first = max(number for number, line in enumerate(above) if line.startswith(("input:", "output:")))
    place = yaml_place(above[first:])
    if place is None or not place.path or place.path[0] not in KEYS:
        return []
    below = takewhile(lambda line: line[:1] in ("", " ", "#"), lines[position.line + 1 :])
    section = [*lines[first : position.line + 1], *below]
    return list(_Completer(analysis, section, position.line - first, position, place).completions())


class _Completer:
    def __init__(
        self, analysis: Analysis, section: list[str], index: int, position: Position, place: YamlPlace
    ) -> None:
        self.analysis, self.place, self.line = analysis, place, section[index]
        rest = (_REST_OF_KEY if place.is_key else _REST_OF_VALUE).match(self.line, position.column)
        assert rest is not None
        self.typed = self.line[place.start : position.column]
        self.has_colon = bool(place.is_key and rest["is_whole"])
        self.is_quoted = self.line[: place.start].endswith(("'", '"'))
        end = rest.start("is_whole") if self.has_colon else rest.end()
        self.span = line_range(position.line, place.start, end)
        self.mapping = self._mended(section, index, end)

    def completions(self) -> Iterator[Completion]:
        section, *inner = self.place.path
        inner_keys = KEYS[section or ""].inner_keys
        if not inner:
            yield from self._keys({name: key.description for name, key in inner_keys.items()})
        elif inner[0] == SCHEMA:
            schema = self._written_at(self.place.path[:2])
            yield from self._in_json_schema() if schema and is_json_schema(schema) else self._in_picoschema()
        elif inner[0] == DEFAULT and section == "input":
            yield from self._in_default()
        elif len(inner) == 1 and (key := inner_keys.get(inner[0] or "")):
            yield from self._values(key.values)

    def _in_picoschema(self) -> Iterator[Completion]:
        fields = self.place.path[2:]
        if any(key is None or split_key(key).form == "enum" for key in fields):
            return
        if not self.place.is_key:
            yield from self._values(SCALAR_TYPES) if fields and "," not in self.typed else ()
            return
        known: dict[str, str] = {}
        if self.place.path == ("input", SCHEMA):
            settings = self.analysis.settings
            known |= dict.fromkeys(settings.table.names if settings.table else (), "A column of `cases`.")
            known |= dict.fromkeys(sorted(self.analysis.used_variables()), "Used in the prompt.")
        yield from self._keys(known | {WILDCARD: WILDCARD_MEANING})
        if typed := _NAME_AND_FORM.fullmatch(self.typed):
            yield from self._forms(typed["name"], typed["optional"], is_form_begun=bool(typed["form"]))

    def _forms(self, name: str, optional: str, is_form_begun: bool) -> Iterator[Completion]:
        if self.has_colon and self.line[self.span.end.column] in "(,":
            return  # its form has a description, which must stay
        for mark in [optional] if optional or is_form_begun else ["", "?"]:
            note = " It may be left out, or be null." if mark else ""
            if mark and not is_form_begun:
                yield self._key(name + mark, Page().paragraph(note.strip()))
            for form, meaning in FORMS.items():
                yield self._key(f"{name}{mark}({form})", Page().paragraph(meaning + note))

    def _in_json_schema(self) -> Iterator[Completion]:
        path = self.place.path
        keys = path[2:-1] if path[-1] is None else path[2:]
        if self.place.is_key and _is_schema_at(path[2:]):
            yield from self._keys(_JSON_KEYWORDS)
        elif keys[-1:] == ("type",) and _is_schema_at(keys[:-1]):
            yield from self._values(_JSON_TYPES)
        elif path[-2:] == ("required", None):
            properties, listed = self._written_at((*path[:-2], "properties")), self._written_at(path[:-1])
            given = {item.text for item in (listed and listed.items) or ()}
            names = (key.text for key, _ in (properties and properties.entries) or ())
            yield from self._values({name: "A field." for name in names if name not in given})

    def _in_default(self) -> Iterator[Completion]:
        settings = self.analysis.settings
        wanted = (
            read_settings(self.mapping, self.analysis.defaults)[0] if self.mapping else settings
        ).input_type
        if wanted is None:
            return
        for step in self.place.path[2:]:
            wanted = wanted.inner(0 if step is None else step)
        if self.place.is_key and Kind.OBJECT in wanted.kinds:
            names = dict.fromkeys(name for shape in wanted.shapes for name in shape.properties)
            for name in self._absent(list(names)):
                field = wanted.inner(name)
                yield self._key(name, Page().about(field))._replace(detail=type_text(field))
        elif not self.place.is_key or self.place.path[-1] is None:
            values = listed_values(wanted) or (
                [True, False] if wanted.kinds - {Kind.NULL} == {Kind.BOOL} else []
            )
            yield from self._values({self._spelling(value): "" for value in values})

    def _keys(self, meanings: Mapping[str, str]) -> Iterator[Completion]:
        for name in self._absent(list(meanings)) if self.place.is_key else ():
            yield self._key(name, _page(meanings[name]))

    def _key(self, name: str, page: Page) -> Completion:
        if self.is_quoted or self.has_colon:
            return Completion(name, "key", self.span, name, documentation=page)
        # Inside brackets, some readers of YAML end a key at `?`.
        is_plain = re.fullmatch(r"[\w()*-]+" if self.place.closers else r"[\w()*?-]+", name)
        return Completion(
            name, "key", self.span, f"{name if is_plain else json_text(name)}: ", None, "", page
        )

    def _values(self, meanings: Mapping[str, str]) -> Iterator[Completion]:
        if not self.place.is_key or self.place.path[-1] is None:
            for text, meaning in meanings.items():
                yield Completion(text, "value", self.span, text, documentation=_page(meaning))

    def _spelling(self, value: Json) -> str:
        if not isinstance(value, str):
            return json_text(value)
        is_plain = (
            re.fullmatch(r"\w[\w-]*", value) and value.lower() != "null" and spelled_value(value) == value
        )
        return value if is_plain or self.is_quoted else json_text(value)

    def _absent(self, names: list[str]) -> list[str]:
        written = self._written_at(self.place.path)
        keys = [key.text for key, _ in (written and written.entries) or ()]
        given = {*keys, *(split_key(key).name for key in keys)}
        return [name for name in names if name not in given]

    def _written_at(self, path: Sequence[str | None]) -> Data | None:
        data = self.mapping
        for step in path:
            if step is None:
                data = next(
                    (item for item in (data and data.items) or () if _STAND_IN in item.as_typed()), None
                )
            else:
                data = data and data.get(step)
        return data

    def _mended(self, section: list[str], index: int, end: int) -> Data | None:
        """The section with a stand-in for what is being typed, so that YAML can read the rest."""
        start, after = self.place.start, self.line[end:]
        if self.is_quoted:
            start, after = start - 1, after.removeprefix(self.line[start - 1])
        stand_in = _STAND_IN + (": any" if self.place.is_key and not self.has_colon else "")
        for ending in after, after + self.place.closers:
            lines = [*section[:index], self.line[:start] + stand_in + ending, *section[index + 1 :]]
            with suppress(DataError):
                return read_yaml("\n".join(lines), Base()).data
        return None


def _is_schema_at(path: Sequence[str | None]) -> bool:
    """Whether these keys lead from a JSON Schema to another."""
    while path:
        if path[0] in _HOLD_A_SCHEMA:
            path = path[1:]
        elif len(path) > 1 and path[0] in ("properties", "$defs", "definitions", "anyOf", "oneOf", "allOf"):
            path = path[2:]
        else:
            return False
    return True


def _page(meaning: str) -> Page:
    return Page().paragraph(meaning.replace("`", "")) if meaning else Page()
