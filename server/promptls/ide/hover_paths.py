"""Hover on one step of a path: its type, description and values, from the schema or else from the rows."""

from collections.abc import Sequence
from itertools import islice

from promptls.analysis.situations import as_data, situations_at
from promptls.ide.hover_sections import MOST_LISTED, add_categories, add_list, add_variable
from promptls.ide.markup import Page, Verbatim
from promptls.ide.path_steps import PathStep
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.categories import Token, split_prose
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import ALL_INPUTS, CONSTANT, Reference, Scope
from promptls.language.template.values import MISSING, plain
from promptls.language.types.phrases import type_text
from promptls.language.types.shapes import ANY, Kind, Type, of_kinds
from promptls.language.variables import cell_as_json
from promptls.syntax.tree import Variable

POSITION_MEANINGS = {
    "@index": "The number of the loop's item, from 0.",
    "@key": "The item's key in a loop over an object, or else its number.",
    "@first": "Whether this is the loop's first item.",
    "@last": "Whether this is the loop's last item.",
}
_LONGEST_SAMPLE, _MOST_TOKENS = 2000, 50
_MOST_READ = 100  # values, to tell their type
_KINDS = {
    bool: Kind.BOOL,
    int: Kind.INTEGER,
    float: Kind.FLOAT,
    list: Kind.LIST,
    dict: Kind.OBJECT,
    type(None): Kind.NULL,
}
_CATEGORIES = {
    Kind.BOOL: "bool",
    Kind.INTEGER: "integer",
    Kind.FLOAT: "float",
    Kind.WORD: "word",
    Kind.LIST: "list",
}


def add_step_categories(page: Page, step: PathStep, scope: Scope, settings: Settings) -> None:
    """Those of its values as prose, or without values those of its type."""
    texts = [value.as_typed() for value in _values(step.reference, scope, settings)[:MOST_LISTED]]
    tokens = [
        piece.token for text in texts for piece in islice(split_prose(text[:_LONGEST_SAMPLE]), _MOST_TOKENS)
    ]
    typed = typed_at(settings.input_type, step.reference.source)
    if not tokens and typed.unknown_step is None and typed.type is not ANY:
        kinds = typed.type.kinds
        tokens = [Token("", name, "default", "none") for kind, name in _CATEGORIES.items() if kind in kinds]
    add_categories(page, tokens)


def add_step(page: Page, step: PathStep, scope: Scope, settings: Settings) -> None:
    """Its path must be known."""
    reference = step.reference
    if reference.name == ALL_INPUTS:
        page.rule().paragraph(Verbatim(step.text), " holds all the inputs, inside any block.")
        return
    values = _values(reference, scope, settings)
    _add_type(page.rule(), step, values, settings)
    if not reference.is_local:
        add_variable(page, Variable(0, 0, "", reference.name, reference.fields), settings)
        if not reference.fields and (default := settings.input_defaults.get(reference.name)):
            page.paragraph("Default: ", Verbatim(default.value.as_typed()))
        return
    page.paragraph(*_origin(reference))
    samples = list(dict.fromkeys(value.as_typed() for value in values))
    if samples:
        add_list(page, [(Verbatim(text),) for text in samples[:MOST_LISTED]], len(samples))


def _add_type(page: Page, step: PathStep, values: Sequence[Data], settings: Settings) -> None:
    typed = typed_at(settings.input_type, step.reference.source)
    if typed.unknown_step is None and (typed.type is not ANY or not values):
        page.excerpt(f"{step.text}{'?' if typed.is_optional else ''}: {type_text(typed.type)}").about(
            typed.type
        )
    elif values:
        page.excerpt(f"{step.text}: {type_text(_type_of(values))}")
        fields = dict.fromkeys(key.text for value in values for key, _ in cell_as_json(value).entries or ())
        if listed := [part for name in islice(fields, 2 * MOST_LISTED) for part in (", ", Verbatim(name))]:
            page.paragraph("Fields: ", *listed[1:], ", …" if len(fields) > 2 * MOST_LISTED else "")


def _type_of(values: Sequence[Data]) -> Type:
    kinds = (_KINDS.get(type(plain(cell_as_json(value))), Kind.WORD) for value in values)
    return of_kinds(*dict.fromkeys(kinds))


def _origin(local: Reference) -> tuple[str, ...]:
    first = str(local.source[0])
    if first in POSITION_MEANINGS:
        return (POSITION_MEANINGS[first],)
    if first == CONSTANT:
        return ("A value that is written in a tag.",)
    way = "".join("[]" if step is None else f".{step}" for step in local.source[1:])
    return "Reads ", Verbatim(first + way), ", for each item of the loop."


def _values(reference: Reference, scope: Scope, settings: Settings) -> list[Data]:
    """The first ones. A loop's item has those that reach this scope."""
    if not reference.is_local:
        axis = settings.variables.get(reference.name)
        return list(filter(None, islice(axis.values.every(reference.fields), _MOST_READ))) if axis else []
    read = (situation.read(reference) for situation in situations_at(settings, scope, [reference.name]))
    return [
        as_data(value) for value in islice(read, _MOST_READ) if value is not None and value is not MISSING
    ]
