"""What a variable's value is as an argument, which depends on the parameter that takes it."""

from contextlib import suppress

from promptls.language.data import Data
from promptls.language.files import BadFile
from promptls.language.json_reading import plain_json_in
from promptls.language.types.fitting import Misfit, misfit_of
from promptls.language.types.shapes import Json, Type
from promptls.language.variables import Fields, Values, argument_value, plain_json
from promptls.syntax.literals import spelled_value, with_all_digits


def value_for(wanted: Type, data: Data, is_cell: bool) -> Json:
    """A cell has no type of its own: for a tool, `12` is a string where it must be."""
    if not wanted.is_json:
        return argument_value(data)
    if data.items is not None:
        return [value_for(wanted.inner(index), each, is_cell) for index, each in enumerate(data.items)]
    if data.entries is not None:
        return {key.text: value_for(wanted.inner(key.text), each, is_cell) for key, each in data.entries}
    if not (data.is_untyped or (is_cell and not data.is_quoted and not data.is_json)):
        return with_all_digits(plain_json(data))
    readings = _readings(data.text)
    fitting = [each for each in readings if not misfit_of(each, wanted)]
    of_the_kind = (
        reading
        for reading in readings
        if (found := misfit_of(reading, wanted)) and (found.shape or found.path)
    )
    return fitting[0] if fitting else next(of_the_kind, readings[0])


def _readings(text: str) -> list[Json]:
    """The likeliest first."""
    if text in ("", "null"):
        return [text, None] if text == "" else [None, text]
    if text[0] in "[{":
        with suppress(BadFile):
            return [plain_json_in(text), text]
    spelled = spelled_value(text)
    return [text] if spelled is text else [with_all_digits(spelled), text]


def first_misfit(values: Values, fields: Fields, wanted: Type) -> tuple[int, Misfit] | None:
    """The first value that does not fit, by its index."""
    key = "misfit", fields, wanted
    if key not in values.facts:
        first = None
        seen: set[tuple[str, bool]] = set()
        for index, data in enumerate(values.every(fields)):
            if data is None or (data.is_scalar and (data.text, data.is_quoted) in seen):
                continue
            if data.is_scalar:
                seen.add((data.text, data.is_quoted))
            if misfit := misfit_of(value_for(wanted, data, values.is_from_table), wanted):
                first = index, misfit
                break
        values.facts[key] = first
    found: tuple[int, Misfit] | None = values.facts[key]
    return found
