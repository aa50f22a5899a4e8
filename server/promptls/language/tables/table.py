"""A table, whatever its format. Rows stay as their parser gave them, and a cell becomes Data on request."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from promptls.language.data import Data
from promptls.language.files import File
from promptls.language.variables import Fields, ListedValues, Values, field_of
from promptls.syntax import grammar

Item = TypeVar("Item")


def plain_form(header: str) -> str:
    """`Expected Answer` is `expected_answer`."""
    separators = rf"(?s)(?:[_-]|(?!{grammar.pattern('NAME_CHARACTER')}).)+"
    return re.sub(separators, "_", unicodedata.normalize("NFC", header.strip()).lower())


class Table(ABC):
    headers: Sequence[str]
    rows: Sequence[Any]
    is_untyped = False  # every cell is text, as in a CSV

    @abstractmethod
    def cell(self, row: int, column: int) -> Data | None:
        """None if the row lacks it."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row stands in its file, as `row 3` or `line 3`."""

    @abstractmethod
    def header_span(self, column: int) -> tuple[int, int]:
        """Offsets into the text of its file."""

    def cells_of(self, row: int) -> Iterable[tuple[str, Data | None]]:
        return ((header, self.cell(row, column)) for column, header in enumerate(self.headers))

    def first_lacking(self, column: int) -> int | None:
        return next((row for row in range(len(self.rows)) if self.cell(row, column) is None), None)

    def distinct_cells(self, column: int) -> Iterable[Data]:
        return filter(None, (self.cell(row, column) for row in range(len(self.rows))))

    def python_values(self, column: int) -> Sequence[object] | None:
        """The cells that a column has, for a quick check of them all. None if only their Data tells."""
        return None

    def longest(self, column: int) -> int:
        return max((each.size for each in self.distinct_cells(column)), default=0)

    @property
    def fingerprint(self) -> object:
        return self  # there is one for each version of its file

    @cached_property
    def facts(self) -> dict[int | None, dict[Hashable, Any]]:
        """What is known of each column, and of whole rows."""
        return {}

    @cached_property
    def columns_named(self) -> dict[str, list[int]]:
        """Each name that can be written in braces, and the columns that answer to it."""
        named: dict[str, list[int]] = {}
        for column, header in enumerate(self.headers):
            for name in dict.fromkeys([header.strip(), plain_form(header)]):
                named.setdefault(name, []).append(column)
        # `Price (USD)` is `price_usd_`, but people will write `price_usd`.
        stripped: dict[str, list[int]] = {}
        for column, header in enumerate(self.headers):
            stripped.setdefault(plain_form(header).strip("_"), []).append(column)
        named |= {name: columns for name, columns in stripped.items() if name not in named}
        is_name = re.compile(grammar.pattern("NAME_CHARACTER") + "+").fullmatch
        return {name: columns for name, columns in named.items() if is_name(name)}

    @cached_property
    def names(self) -> list[str]:
        """One for each column that has a name of its own: the one to offer."""
        offered = []
        for column, header in enumerate(self.headers):
            candidates = header.strip(), plain_form(header).strip("_"), plain_form(header)
            offered += [each for each in candidates if self.columns_named.get(each) == [column]][:1]
        return offered


class DataTable(Table):
    """A list of mappings in YAML or TOML."""

    def __init__(self, rows: Sequence[Data]) -> None:
        self.rows = rows
        self._keys = {key.text: key for row in reversed(rows) for key, _ in row.entries or ()}
        self.headers = list(dict.fromkeys(key.text for row in rows for key, _ in row.entries or ()))

    def cell(self, row: int, column: int) -> Data | None:
        found: Data | None = self.rows[row].get(self.headers[column])
        return found

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def cells_of(self, row: int) -> Iterable[tuple[str, Data | None]]:
        return ((key.text, value) for key, value in self.rows[row].entries)

    def header_span(self, column: int) -> tuple[int, int]:
        key = self._keys[self.headers[column]]
        return key.start, key.end

    @cached_property
    def fingerprint(self) -> object:
        return ListedValues(self.rows).fingerprint


def aliased_row(row: Mapping[Any, Item]) -> dict[Any, Item]:
    """A mapping whose keys also answer to the names that they would have as a table's columns."""
    keys = tuple(row)
    return {**{name: row[keys[columns[0]]] for name, columns in _names_of(keys).items()}, **row}


class TableValues(Values):
    """One column's cells, or with no column the whole rows."""

    is_from_table = True

    def __init__(self, table: Table, column: int | None, file_name: str, file: File | None) -> None:
        self.file = file  # None for a table in the prompt's own front matter
        self.table, self.column, self.file_name = table, column, file_name
        self.facts = table.facts.setdefault(column, {})

    def __len__(self) -> int:
        return len(self.table.rows)

    @property
    def fingerprint(self) -> object:
        return self.table.fingerprint, self.column, self.file_name

    def place(self, index: int) -> str:
        if ("place", index) not in self.facts:  # finding it may read the file again
            self.facts["place", index] = self.table.place(index)
        return f"{self.facts['place', index]} of {self.file_name}"

    def column_for(self, fields: Fields) -> tuple[int | None, Fields]:
        """The column that the fields lead to, and those left to read within its cells."""
        if self.column is not None or not fields:
            return self.column, fields
        return next(iter(self.table.columns_named.get(fields[0], ())), None), fields[1:]

    def at(self, index: int, fields: Fields = ()) -> Data | None:
        column, rest = self.column_for(fields)
        if column is not None:
            return field_of(self.table.cell(index, column), rest)
        return None if fields else self._row(index)

    def _row(self, index: int) -> Data:
        cells = self.table.cells_of(index)
        entries = [(Data(0, 0, header.strip()), cell) for header, cell in cells if header and cell]
        row = Data(0, 0, entries=entries, size=1 + sum(len(key.text) + cell.size for key, cell in entries))
        for name, columns in self.table.columns_named.items():
            row.answer_to(name, self.table.headers[columns[0]].strip())
        return row

    def distinct(self, fields: Fields) -> Iterable[Data]:
        column, rest = self.column_for(fields)
        return super().distinct(fields) if column is None or rest else self.table.distinct_cells(column)

    def find_lacking(self, fields: Fields) -> int | None:
        column, rest = self.column_for(fields)
        if column is None:
            return 0 if fields else None
        return super().find_lacking(fields) if rest else self.table.first_lacking(column)

    def find_longest(self, fields: Fields) -> int:
        column, _ = self.column_for(fields)
        columns = range(len(self.table.headers)) if column is None else [column]
        return sum(map(self.table.longest, columns))


@lru_cache(maxsize=64)
def _names_of(keys: tuple[object, ...]) -> dict[str, list[int]]:
    cells = [(Data(0, 0, str(key)), Data(0, 0)) for key in keys]
    return DataTable([Data(0, 0, entries=cells)]).columns_named
