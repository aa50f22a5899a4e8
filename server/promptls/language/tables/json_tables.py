"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from promptls.language.data import Data, from_json
from promptls.language.files import BadFile, File
from promptls.language.json_reading import check_depth, decoded
from promptls.language.tables.delimited import lines_of
from promptls.language.tables.table import Table

_STRING = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?')


def json_items(file: File) -> list[Any]:
    if _starts_as_json_lines(file):
        raise BadFile(
            "it is JSON Lines, with one object on each line. "
            "Rename it to end in .jsonl, or put the objects in one list"
        )
    items = decoded(file.text, 1) if file.content.strip() else []
    if not isinstance(items, list):
        raise BadFile("it must hold one list, in `[` and `]`")
    check_depth(items)
    return items


def json_lines(file: File) -> list[Any]:
    rows = []
    for number, line in enumerate(lines_of(file), 1):
        if not line.isspace():
            # Files that were joined have a byte-order mark where each began.
            rows.append(row := decoded(line.removeprefix("\ufeff"), number))
            if type(row) is not dict:
                raise BadFile(f"line {number} is no object in `{{` and `}}`")
    check_depth(rows)
    return rows


class JsonTable(Table):
    def __init__(self, file: File, rows: Sequence[dict[str, Any]], is_one_a_line: bool) -> None:
        self._file = File(file.path, file.content)  # a copy, as the file holds this table
        self.rows, self._is_one_a_line = rows, is_one_a_line
        self.headers = list(dict.fromkeys(chain.from_iterable(rows)))

    def cell(self, row: int, column: int) -> Data | None:
        cells, header = self.rows[row], self.headers[column]
        return from_json(cells[header]) if header in cells else None

    def cells_of(self, row: int) -> Iterable[tuple[str, Data | None]]:
        return ((header, from_json(value)) for header, value in self.rows[row].items())

    def place(self, row: int) -> str:
        if not self._is_one_a_line:
            return f"row {row + 1}"
        filled = (number for number, line in enumerate(lines_of(self._file), 1) if not line.isspace())
        return f"line {next(islice(filled, row, None))}"

    def header_span(self, column: int) -> tuple[int, int]:
        keys = (each for each in _STRING.finditer(self._file.text) if each[2])
        return next(each.span(1) for each in keys if json.loads(each[1]) == self.headers[column])

    def first_lacking(self, column: int) -> int | None:
        header = self.headers[column]
        return next((index for index, row in enumerate(self.rows) if header not in row), None)

    def python_values(self, column: int) -> list[Any]:
        header = self.headers[column]
        return [row[header] for row in self.rows if header in row]

    def longest(self, column: int) -> int:
        header = self.headers[column]
        return max(len(str(row.get(header))) for row in self.rows)


def _starts_as_json_lines(file: File) -> bool:
    filled = (line.strip("\ufeff \t\r\n") for line in lines_of(file) if not line.isspace())
    first = next(filled, "")
    return first.startswith("{") and first.endswith("}") and next(filled, "").startswith("{")
