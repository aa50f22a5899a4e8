"""The paths that can be written at a place, each with its type from the schema, or else from its values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from promptls.analysis.paths import known_fields
from promptls.analysis.situations import as_data, situations_at
from promptls.ide.hover_sections import add_variable
from promptls.ide.markup import Page, shortened
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.tables.table import TableValues
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import (
    ALL_INPUTS,
    POSITIONS,
    Context,
    Reference,
    Scope,
    contexts_in,
    item_names_in,
    resolve,
)
from promptls.language.template.values import MISSING, plain
from promptls.language.types.phrases import type_text
from promptls.language.types.shapes import ANY, Kind, Type, kind_of
from promptls.language.variables import Axis, cell_as_json
from promptls.syntax import grammar
from promptls.syntax.literals import variable_from
from promptls.syntax.tree import Variable

_MOST_FIELDS, _MOST_VALUES, _MOST_SHOWN = 200, 200, 5
_HOLDER = re.compile(r"(.*[^./])\.[^./]*")
_PLAIN_STEP = re.compile(grammar.pattern("NAME_CHARACTER") + "+")
_OWN, _POSITION, _OUTER = range(3)


@dataclass(frozen=True)
class ScopeName:
    """A path as it is written in a scope, and what it reads there."""

    label: str
    reference: Reference
    scope: Scope
    settings: Settings
    rank: int = _OWN  # a lower one is listed first

    @cached_property
    def type(self) -> Type:
        """ANY where the schema is silent."""
        typed = typed_at(self.settings.input_type, self.reference.source)
        return typed.type if typed.unknown_step is None else ANY

    @cached_property
    def values(self) -> list[Data]:
        """The first ones that the file gives it."""
        reference = self.reference
        found: Iterator[object]
        if axis := self.settings.variables.get(reference.name):
            found = axis.values.every(reference.fields)
        else:
            situations = situations_at(self.settings, self.scope, ()) if reference.is_local else ()
            found = (situation.read(reference) for situation in situations)
        return [as_data(each) for each in islice(found, _MOST_VALUES) if each not in (None, MISSING)]

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        """All of them if nothing is known."""
        if self.type is not ANY or not self.values:
            return self.type.kinds
        return frozenset(_kind_of(cell_as_json(value)) for value in self.values)

    @property
    def is_printable(self) -> bool:
        """A field that some value here lacks can only be tested, unless the schema names it."""
        if self.type is not ANY or not self.reference.fields:
            return True
        situations = situations_at(self.settings, self.scope, [self.reference.name])
        return all(situation.read(self.reference) is not MISSING for situation in situations[:_MOST_VALUES])

    @property
    def detail(self) -> str:
        if self.type is not ANY:
            return shortened(type_text(self.type), 60)
        values = ", ".join(value.as_typed() for value in self.values[:_MOST_SHOWN])
        return shortened(values or ("" if self.reference.is_local else "an input"), 60)

    @property
    def page(self) -> Page | None:
        name, fields, _ = self.reference
        page = Page()
        if self.type is ANY and (name in self.settings.variables or name in self.settings.inputs):
            add_variable(page, Variable(0, 0, self.label, name, fields), self.settings)
        return page.about(self.type) or None


def names_at(typed: str, scope: Scope, settings: Settings) -> list[ScopeName]:
    """The fields of the path that `typed` goes on from, or else the names in scope."""
    if holder := _HOLDER.fullmatch(typed):
        named = name_written(holder[1], scope, settings)
        return list(_members(named)) if named else []
    found: dict[str, ScopeName] = {}
    for label, rank in _labels(scope, settings):
        if named := name_written(label, scope, settings, rank):
            found.setdefault(label, named)
    return list(found.values())


def name_written(label: str, scope: Scope, settings: Settings, rank: int = _OWN) -> ScopeName | None:
    """None if it is no path, or means nothing there."""
    match = grammar.regex("PATH").fullmatch(label)
    variable = variable_from(match, False) if match else None
    reference = resolve(scope, variable.name, variable.fields) if variable else None
    return ScopeName(label, reference, scope, settings, rank) if reference else None


def has_own_names(scope: Scope) -> bool:
    """Whether a bare name there may be other than the file's variable."""
    return len(contexts_in(scope)) > 1


def is_second_spelling(axis: Axis) -> bool:
    """Of a column, which answers to several."""
    values = axis.values
    return (
        isinstance(values, TableValues) and values.column is not None and axis.name not in values.table.names
    )


def _labels(scope: Scope, settings: Settings) -> Iterator[tuple[str, int]]:
    item_names = item_names_in(scope)
    yield from ((name, _OWN) for name in item_names)
    for climbed, context in enumerate(contexts_in(scope)):
        climb, rank = "../" * climbed, _OUTER if climbed else _OWN
        if climbed and context == Context() and resolve(scope, climb + "this", ()) is None:
            # No `../` leads out of a fragment that lies beside the prompt.
            inputs = _fields(context.this, scope, settings)
            yield from ((f"{ALL_INPUTS}.{_step(name)}", rank) for name in inputs)
        for name in [*dict(context.added), *_fields(context.this, scope, settings)]:
            is_bare = grammar.regex("VARIABLE_NAME").fullmatch(name) and (climbed or name not in item_names)
            yield climb + (name if is_bare else f"this.{_step(name)}"), rank
        if context.this.name != ALL_INPUTS:
            yield f"{climb}this", rank or _POSITION
    yield from ((name, _POSITION) for name in POSITIONS)
    if has_own_names(scope):
        yield ALL_INPUTS, _OUTER


def _fields(holder: Reference, scope: Scope, settings: Settings) -> list[str]:
    names = known_fields(holder, scope, settings)
    if holder.name != ALL_INPUTS:
        return names[:_MOST_FIELDS]
    variables = settings.variables
    return [name for name in names if not (name in variables and is_second_spelling(variables[name]))]


def _members(holder: ScopeName) -> Iterator[ScopeName]:
    scope, settings = holder.scope, holder.settings
    steps = _fields(holder.reference, scope, settings)
    if holder.kinds - {Kind.NULL} == {Kind.LIST}:
        count = len(cell_as_json(holder.values[0]).children) if holder.values else 1
        steps += ["length", *map(str, range(min(count, _MOST_FIELDS)))]
    for step in steps:
        if named := name_written(f"{holder.label}.{_step(step)}", scope, settings):
            yield named


def _step(name: str) -> str:
    return name if _PLAIN_STEP.fullmatch(name) else f"[{name}]"


def _kind_of(data: Data) -> Kind:
    if data.items is not None:
        return Kind.LIST
    return Kind.OBJECT if data.entries is not None else kind_of(plain(data))
