"""Gives cells, and other values that were written without a type, the type of their input."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from promptls.language.data import Data, from_json
from promptls.language.files import BadFile
from promptls.language.inputs import complaint_about
from promptls.language.json_reading import typed_json_in
from promptls.language.tables.table import TableValues
from promptls.language.types.bulk import surely_fit
from promptls.language.types.fitting import misfit_of
from promptls.language.types.shapes import ANY, Kind, Type, json_kind_of
from promptls.language.variables import Fields, ListedValues, Values, field_of, plain_json
from promptls.syntax.literals import spelled_value
from promptls.syntax.problem import quote

_MOST_READINGS = 8  # of one column. They come and go as the author types the schema


class TypedInput(NamedTuple):
    """What `input` says of one name."""

    name: str
    type: Type
    identity: Hashable  # equal for types that mean the same
    is_optional: bool
    default: Data | None

    def value_from(self, data: Data | None) -> Data | None:
        """None if it is absent and has no default."""
        is_empty_cell = data is not None and data.is_untyped and not data.text
        if data is None or (is_empty_cell and (self.is_optional or self.default)):
            return self.default
        return with_type(data, self.type)

    def complaint(self, value: Data | None) -> str | None:
        """About a value that has been given its type. None if it fits."""
        if value is None:
            return None if self.is_optional else f"{quote(self.name)} is missing, and the schema requires it"
        if value.is_null and self.is_optional:
            return None
        return complaint_about(self.name, plain_json(value), self.type)


class TypedColumn(TableValues):
    """A column of `cases` as the values of an input. A cell gets its type when it is asked for."""

    def __init__(self, cells: TableValues, typed_input: TypedInput) -> None:
        super().__init__(cells.table, cells.column, cells.file_name, cells.file)
        self._cells, self._input = cells, typed_input
        default = typed_input.default and repr(ListedValues([typed_input.default]).fingerprint)
        self._reading = typed_input.name, typed_input.identity, typed_input.is_optional, default
        readings: dict[Hashable, dict[Hashable, Any]] = cells.facts.setdefault("readings", {})
        self.facts = readings[self._reading] = readings.pop(self._reading, {})
        if len(readings) > _MOST_READINGS:
            readings.pop(next(iter(readings)), None)

    @property
    def fingerprint(self) -> object:
        return self._cells.fingerprint, self._reading

    def place(self, index: int) -> str:
        return self._cells.place(index)

    def at(self, index: int, fields: Fields = ()) -> Data | None:
        return field_of(self._input.value_from(self._cells.at(index)), fields)

    def is_default(self, index: int) -> bool:
        default = self._input.default
        return default is not None and self._input.value_from(self._cells.at(index)) is default

    def distinct(self, fields: Fields) -> Iterable[Data]:
        cells: list[Data | None] = list(self._cells.distinct(()))
        cells += [] if self._cells.first_lacking(()) is None else [None]
        return filter(None, (field_of(self._input.value_from(cell), fields) for cell in cells))

    def find_lacking(self, fields: Fields) -> int | None:
        if fields:
            return Values.find_lacking(self, fields)
        if self._input.default:
            return None
        if self._input.is_optional and self.table.is_untyped:
            return next(
                (row for row, cell in enumerate(self._cells.every()) if not (cell and cell.text)), None
            )
        return self._cells.first_lacking(())

    def find_longest(self, fields: Fields) -> int:
        return max(self._cells.longest(()), self._input.default.size if self._input.default else 0)

    def first_misfit(self) -> tuple[int, str] | None:
        """The first row that does not fit, and why."""
        if "misfit" not in self.facts:
            self.facts["misfit"] = None if self._surely_fits() else self._find_misfit()
        found: tuple[int, str] | None = self.facts["misfit"]
        return found

    def _surely_fits(self) -> bool:
        typed_input = self._input
        may_lack = typed_input.is_optional or typed_input.default
        if not may_lack and self._cells.first_lacking(()) is not None:
            return False
        assert self.column is not None
        values = self.table.python_values(self.column)
        if values and self.table.is_untyped:
            texts = [str(text) for text in values if text or not may_lack]
            values = texts if Kind.WORD in typed_input.type.kinds else list(map(_spelled_json, texts))
        return values is not None and surely_fit(values, typed_input.type)

    def _find_misfit(self) -> tuple[int, str] | None:
        fitting: set[str] = set()  # the cells of a CSV often repeat
        for index, cell in enumerate(self._cells.every()):
            is_text = cell is not None and cell.is_untyped
            if cell and is_text and cell.text in fitting:
                continue
            value = self._input.value_from(cell)
            is_default = value is not None and value is self._input.default  # which is checked on its own
            if not is_default and (found := self._input.complaint(value)):
                return index, found
            if cell and is_text:
                fitting.add(cell.text)
        return None


def with_type(data: Data, wanted: Type) -> Data:
    """It prints as it was typed. A value whose type is certain, such as one of JSON, stays as it is."""
    if wanted is ANY or wanted.kinds == ANY.kinds:
        return data
    if data.items is not None:
        items = [with_type(item, wanted.inner(index)) for index, item in enumerate(data.items)]
        return data if items == data.items else replace(data, items=items)
    if data.entries is not None:
        entries = [(key, with_type(value, wanted.inner(key.text))) for key, value in data.entries]
        return data if entries == data.entries else replace(data, entries=entries)
    if not data.is_untyped and (data.is_quoted or data.is_json or data.is_null):
        return data
    as_text = replace(data, is_quoted=True, is_untyped=False)
    other = _other_reading(data, wanted)
    if other is None:
        is_plainly_text = not data.is_untyped and isinstance(spelled_value(data.text), str)
        return data if is_plainly_text else as_text
    value = plain_json(other)
    if Kind.WORD not in wanted.kinds:
        return other
    if value is None:
        return other if misfit_of(data.text, wanted) else as_text
    return other if json_kind_of(value) in wanted.kinds and not misfit_of(value, wanted) else as_text


def _other_reading(data: Data, wanted: Type) -> Data | None:
    """The number, bool, null, list or object that a text spells."""
    text = data.text
    if text == "null" or not isinstance(spelled_value(text), str):
        return replace(data, is_quoted=False, is_untyped=False, is_json=True)
    if wanted.kinds.isdisjoint({Kind.LIST, Kind.OBJECT}) or isinstance(value := _spelled_json(text), str):
        return None
    return replace(from_json(value), typed=text)


def _spelled_json(text: str) -> object:
    """The number, bool, list or object that a text spells, or else the text."""
    if not text.lstrip().startswith(("[", "{")):
        return spelled_value(text)
    try:
        return typed_json_in(text)
    except BadFile:
        return text
