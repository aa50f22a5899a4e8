"""Completes variables, columns and their fields. In a call, only those whose every value fits."""

import re
from collections.abc import Iterator
from dataclasses import replace

from promptls.guide.brackets import FITTING
from promptls.ide.call_place import OpenBracket, variable_fits
from promptls.ide.complete_calls import place_at, placeholder_at, replacing
from promptls.ide.completion_item import Completion
from promptls.ide.cursor import Cursor
from promptls.ide.scope_names import ScopeName, has_own_names, is_second_spelling, names_at
from promptls.language.config.settings import Settings
from promptls.language.tables.table import TableValues
from promptls.language.template.scope import Scope, reference_of
from promptls.language.types.fitting import overlaps
from promptls.language.types.shapes import ANY
from promptls.language.variables import Axis, ListedValues, Origin
from promptls.syntax import grammar
from promptls.syntax.text import Range
from promptls.syntax.tree import Literal, Variable
from promptls.syntax.walking import path_to

_PATH = rf"(?:{grammar.pattern('NAME_CHARACTER')}|[.@/]|(?<=\.)\[[^\[\]{{}}|\n]+\])*"
_BEING_TYPED = re.compile(rf"(?<!\\)(?:\\\\)*(?P<open>\{{\{{~?[ \t]*)(?!/)(?P<name>{_PATH})\Z")
_AFTER_WORD = r"(?:(?P<closer>[ \t]*~?\}\}?)|(?P<more>(?=[ \t][^{}\n]{1,200}\}\})))?"
_LONGEST_NAME, _MOST_FIELDS = 200, 200


def offered_variables(settings: Settings) -> Iterator[Variable]:
    yield from (each for axis in settings.variables.values() for each in _readings(axis))
    yield from (_variable(name) for name in settings.inputs if name not in settings.variables)


def path_completion(cursor: Cursor, start: int, path: ScopeName, then: str = "}}") -> Completion:
    """Replaces the path from `start` on. `then` follows it, unless the tag goes on already."""
    end, ending = tag_ending(cursor, then)
    item = _completion(path, cursor.placement.range(start, end), path.label + ending)
    # An outer name is found by its own letters, before its `../` is typed.
    is_climbing = cursor.text.startswith(".", start, cursor.offset)
    return item._replace(
        filter_text=None if is_climbing or "../" not in path.label else path.label.lstrip("./"),
        leads_on=ending == " ",
    )


def tag_ending(cursor: Cursor, then: str, rest_of_word: str = _PATH) -> tuple[int, str]:
    """Where the word at the cursor ends, with any braces that close its tag, and what to write there."""
    rest = re.compile(rest_of_word + _AFTER_WORD).match(cursor.text, cursor.offset)
    assert rest is not None
    if rest["more"] is not None:
        return rest.end(), ""
    if then != "}}":
        return (rest.start("closer") if rest["closer"] else rest.end()), then
    return rest.end(), rest["closer"] if (rest["closer"] or "").endswith("}}") else "}}"


def printable_names(typed: str, scope: Scope, settings: Settings) -> list[ScopeName]:
    """The file's own objects are spelled out to their fields, since those are what a prompt prints."""
    names = [name for name in names_at(typed, scope, settings) if name.is_printable]
    if has_own_names(scope):
        return names
    holder = typed[: typed.rfind(".") + 1]
    spelled_out = {
        variable.dotted_name: ScopeName(variable.dotted_name, reference_of(variable), scope, settings)
        for variable in offered_variables(settings)
        if variable.dotted_name.startswith(holder)
    }
    others = (name for name in names if holder or name.rank or name.label in settings.input_types)
    return list((spelled_out | {name.label: name for name in others}).values())


def complete_variable(cursor: Cursor, scope: Scope, settings: Settings) -> Iterator[Completion]:
    if not (settings.variables or settings.inputs or scope):
        return
    typed = _BEING_TYPED.search(cursor.text, max(cursor.offset - _LONGEST_NAME, 0), cursor.offset)
    placeholder = placeholder_at(cursor, settings)
    start = typed.start("open") if typed else placeholder.start if placeholder else cursor.offset
    place = place_at(cursor, start, replace(settings, variables={}) if has_own_names(scope) else settings)
    is_in_quotes = any(isinstance(each, Literal) for each in path_to(cursor.root, start))
    if place is None and (typed is None or (cursor.outermost_call(start) and not is_in_quotes)):
        return
    if place and FITTING not in place.allowed():
        return
    for path in printable_names(typed["name"] if typed else "", scope, settings):
        if place and not _fits(path, place, settings):
            continue
        if typed:
            yield path_completion(cursor, typed.start("name"), path)
        else:
            text = "{{" + path.label + "}}"
            item = _completion(path, cursor.placement.range(start, start), text, text)
            yield replacing(item, placeholder, cursor) if placeholder else item


def _variable(name: str, fields: tuple[str, ...] = ()) -> Variable:
    return Variable(0, 0, "{{" + ".".join([name, *fields]) + "}}", name, fields)


def _readings(axis: Axis) -> Iterator[Variable]:
    """The variable itself, or the fields that all of its values have."""
    values = axis.values
    if is_second_spelling(axis):
        return
    pending: list[tuple[str, ...]] = [()]
    if isinstance(values, TableValues) and values.column is None:
        pending = [(name,) for name in values.table.names]
    for _ in range(_MOST_FIELDS):
        if not (pending and len(values)):
            return
        fields = pending.pop(0)
        variable = _variable(axis.name, fields)
        if grammar.regex("VARIABLE").fullmatch(variable.text) and values.first_lacking(fields) is None:
            data = values.at(0, fields)
            if data and data.entries:
                pending += [(*fields, key.text) for key, _ in data.entries if "." not in key.text]
            else:
                yield variable


def _completion(path: ScopeName, span: Range, text: str, label: str = "") -> Completion:
    order = f"{path.rank}{path.label}"
    return Completion(label or path.label, "variable", span, text, None, path.detail, path.page, None, order)


def _fits(path: ScopeName, place: OpenBracket, settings: Settings) -> bool:
    name, fields, _ = path.reference
    if name in settings.variables:
        return variable_fits(_variable(name, fields), place, settings)
    if path.type is not ANY or not path.values:
        return overlaps(path.type, place.wanted)
    axis = Axis(name, ListedValues(path.values), Origin.CASES)
    return variable_fits(_variable(name), place, replace(settings, variables={name: axis}))
