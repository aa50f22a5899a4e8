"""CSV and TSV. Python's `csv` reads the cells; this finds the separator and the header among them."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import Literal, NamedTuple

from promptls.language.data import Data, from_text
from promptls.language.files import BadFile, File
from promptls.language.tables.table import Table
from promptls.syntax.limits import MAX_FILE_BYTES

_SEPARATORS = {",": "`,`", ";": "`;`", "\t": "tabs"}
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_NUMBER = re.compile(r"\s*[-+]?[0-9][0-9.,]*\s*")
_CELL = r'"(?:[^"]|"")*+"|[^{}\n]*'
_EXPORT_NOTE = re.compile(r"# [^:]+:")
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}")
_SAMPLE_ROWS, _SAMPLE_BYTES, _MOST_ROWS_ABOVE = 60, 20_000, 20

Cells = list[str]


def lines_of(file: File) -> Iterator[str]:
    """One at a time, since a copy of the whole text would double the memory that a table takes."""
    return io.TextIOWrapper(io.BytesIO(file.content), encoding="utf-8-sig")


class DelimitedTable(Table):
    rows: list[Cells]
    is_untyped = True

    def __init__(self, file: File) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
        self._file = File(file.path, file.content)  # a copy, as the file holds this table
        self._format, header = _find_format(file)
        self._header_row = header.row if header else -1
        self.rows = self._read_rows()
        if header is None or not self.rows:
            raise BadFile("it has no rows below its header" if header else "it is empty")
        self.headers = header.cells
        widths = set(map(len, self.rows))
        self._shortest = min(widths)
        if max(widths) > len(self.headers):
            self._refuse_long_rows()
        if len(self.headers) == 1:
            self._refuse_doubtful_title()
        if self._format == _Format("\t") and b'"' in file.content:
            self._refuse_doubtful_quotes()
        if file.content.find(BOM_UTF8, 1) >= 0:
            self._refuse_second_header()

    def _below_header(self) -> Iterator[Cells]:
        return islice(_rows(lines_of(self._file), self._format), self._header_row + 1, None)

    def _read_rows(self) -> list[Cells]:
        try:
            return [row for row in self._below_header() if row and (row[0].strip() or "".join(row).strip())]
        except csv.Error:
            if self._format == _Format("\t"):
                # Spreadsheets quote a TSV's cells, and most other programs write quotes as text.
                self._format = _Format("\t", has_quotes=False)
                return self._read_rows()
        number = self._header_row + 2
        with suppress(csv.Error):
            for _ in self._below_header():
                number += 1
        raise BadFile(f'row {number} has a quote that does not end its cell. Inside quotes, write `"` twice')

    def _refuse_long_rows(self) -> None:
        width = len(self.headers)
        # Where the last column may be empty, an unquoted separator pushes only an empty cell out.
        may_shift = any(len(row) == width and not row[-1].strip() for row in self.rows)
        for index, row in enumerate(self.rows):
            if len(row) > width and "".join(row[width - 1 if may_shift else width :]).strip():
                header = f"the header in row {self._header_row + 1}"
                count = max(len(_without_padding(row)), width + 1)
                message = f"{self.place(index)} has {count} cells, and {header} has {width}."
                separator = _SEPARATORS.get(self._format.separator, "the separator")
                message += f" Put quotes around a cell that holds {separator}"
                raise BadFile(message + (", or an empty row below a title" if index == 0 else ""))

    def _refuse_doubtful_title(self) -> None:
        """With one column, only the empty row below it could tell a title from a header."""
        spacing = [bool(_without_padding(each)) for each in islice(self._below_header(), 3)]
        if spacing == [False, True, True] and len(self.headers[0].split()) > 1:
            row = self._header_row + 1
            raise BadFile(f"row {row} could be a title or the header. Remove it, or the empty row below it")

    def _refuse_doubtful_quotes(self) -> None:
        """Two quotes that are text would join the rows between them."""
        joined = (
            index for index, row in enumerate(self.rows) if any("\n" in each and "\t" in each for each in row)
        )
        index = next(joined, None)
        if (
            index is not None
            and len({each.count("\t") for each in lines_of(self._file) if each.strip()}) == 1
        ):
            raise BadFile(
                f"the quote in {self.place(index)} could be text, or join several lines. Save it as CSV"
            )

    def _refuse_second_header(self) -> None:
        for index, row in enumerate(self.rows):
            if row[0].startswith("\ufeff"):
                raise BadFile(f"{self.place(index)} is the start of a second file. Remove that header")

    def cell(self, row: int, column: int) -> Data | None:
        cells = self.rows[row]
        return _as_data(cells[column]) if column < len(cells) else None

    def place(self, row: int) -> str:
        numbered = enumerate(self._below_header(), self._header_row + 2)
        filled = (number for number, cells in numbered if _without_padding(cells))
        return f"row {next(islice(filled, row, None))}"

    def header_span(self, column: int) -> tuple[int, int]:
        lines: list[str] = []

        def remembered() -> Iterator[str]:
            for line in lines_of(self._file):
                lines.append(line)
                yield line

        rows = _rows(remembered(), self._format)
        list(islice(rows, self._header_row))
        start = sum(map(len, lines))
        next(rows)
        cell = re.compile(f" *({_CELL.format(re.escape(self._format.separator))})")
        text, span = "".join(lines), (start, start - 1)
        for _ in range(column + 1):
            found = cell.match(text, span[1] + 1)
            span = found.span(1) if found else span
        return span

    def first_lacking(self, column: int) -> int | None:
        if column < self._shortest:
            return None
        return next(index for index, row in enumerate(self.rows) if len(row) <= column)

    def distinct_cells(self, column: int) -> Iterable[Data]:
        return map(_as_data, {row[column] for row in self.rows if column < len(row)})

    def python_values(self, column: int) -> list[str]:
        return list({_trimmed(row[column]) for row in self.rows if column < len(row)})

    def longest(self, column: int) -> int:
        return max((len(row[column]) for row in self.rows if column < len(row)), default=0)


class _Format(NamedTuple):
    separator: str
    has_quotes: bool = True


class _HeaderRow(NamedTuple):
    row: int  # from 0, as a spreadsheet counts rows
    cells: Cells


def _rows(lines: Iterable[str], form: _Format) -> Iterator[Cells]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if form.has_quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=form.separator, quoting=quoting, skipinitialspace=True, strict=True)


def _without_padding(cells: Cells) -> Cells:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return cells[:width]


def _has_number(cells: Cells) -> bool:
    return any(map(_NUMBER.fullmatch, cells))


def _filled_columns(cells: Cells) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.strip()]


def _is_title(cells: Cells, below: list[Cells], is_set_off: bool, is_prose: Callable[[Cells], bool]) -> bool:
    """Whether a row stands above the header. `below` are the rows after it, without the empty ones."""
    filled, width = _filled_columns(cells), len(_without_padding(cells))
    if width == 1 and _EXPORT_NOTE.match(cells[0]) and below:
        return True
    if len(filled) == 1 and len(cells) > 1:
        # A spreadsheet pads a title to the table's width. An unnamed index column is no padding.
        wide = [each for each in below if len(_filled_columns(each)) > 1]
        if len(wide) * 2 <= len(below) or _has_number(wide[0]):
            return False
        return len(cells) > width or filled[0] <= _filled_columns(wide[0])[0]
    table = list(dropwhile(lambda each: len(_without_padding(each)) <= width, below))
    if len(table) < 2 or _has_number(table[0]) or any(len(each) != len(table[0]) for each in table):
        return False
    # A header over rows with unquoted commas looks much the same, so one sign is not enough.
    has_names = not is_prose(table[0]) and all(len(each.split()) <= 3 for each in table[0])
    is_phrase = len(cells[0].split()) > 2
    signs = [is_set_off, has_names, is_phrase, any(map(_has_number, table))]
    return (width == 1 or is_set_off) and sum(signs) >= 2


def _find_header(file: File, sample: list[Cells], form: _Format, first: int) -> _HeaderRow | None:
    def is_prose(cells: Cells) -> bool:
        as_a_sentence = f"{form.separator} ".join(cells[:2]).encode()
        return cells[-1].endswith((".", "?", "!")) or as_a_sentence in file.content[:_SAMPLE_BYTES]

    filled = [number for number in range(first, len(sample)) if _without_padding(sample[number])]
    for place, number in enumerate(filled[:_MOST_ROWS_ABOVE]):
        cells, below = _without_padding(sample[number]), [sample[each] for each in filled[place + 1 :]]
        next_wider = next(
            (each for each in filled[place:] if len(_without_padding(sample[each])) > len(cells)), 0
        )
        is_set_off = next_wider > number and not _without_padding(sample[next_wider - 1])
        is_dated_note = len(below) > 1 and number + 1 not in filled and any(map(_DATE.match, cells))
        if not (is_dated_note or _is_title(sample[number], below, is_set_off, is_prose)):
            return _HeaderRow(number, cells)
    return None


def _sample(file: File, form: _Format) -> list[Cells]:
    """The first rows, as far as they can be read in this format."""
    sample: list[Cells] = []
    left = _SAMPLE_ROWS
    with suppress(csv.Error):
        for cells in _rows(lines_of(file), form):
            sample.append(cells)
            left -= 1 if _without_padding(cells) else 0
            if not left:
                break
    return sample


def _find_format(file: File) -> tuple[_Format, _HeaderRow | None]:
    first_line = next(lines_of(file), "")
    if first_line.startswith("```"):
        raise BadFile("line 1 opens a code fence. Remove the fence around the table")
    if declared := _EXCEL_SEPARATOR.fullmatch(first_line):
        form = _Format(declared[1])
        if form.separator not in ",;\t|:":
            raise BadFile("line 1 names a separator that is not `,`, `;`, `|`, `:` or a tab")
        return form, _find_header(file, _sample(file, form), form, first=1)
    usual = "\t" if file.path.suffix.lower() == ".tsv" else ","
    headers, scores = {}, {}
    for separator in _SEPARATORS:
        sample = _sample(file, _Format(separator))
        header = headers[separator] = _find_header(file, sample, _Format(separator), first=0)
        if header and len(sample[header.row]) > 1:
            rows = [each for each in sample[header.row + 1 :] if _without_padding(each)]
            width = len(header.cells)
            fitting = sum(len(_without_padding(each)) <= width <= len(each) for each in rows)
            # Names seldom hold a tab, but often a comma.
            scores[separator] = fitting, separator == "\t", width
    best = [each for each in scores if scores[each] == max(scores.values())] or [usual]
    if len(best) > 1:
        choices = " or by ".join(_SEPARATORS[each] for each in best)
        raise BadFile(f"its columns could be split by {choices}. Make `sep={best[-1]}` its first line")
    return _Format(best[0]), headers[best[0]]


def _as_data(cell: str) -> Data:
    return from_text(_trimmed(cell))


def _trimmed(cell: str) -> str:
    """A spreadsheet does not show spaces at a cell's edges. Text of several lines keeps its indentation."""
    return cell if "\n" in cell else cell.strip(" \t")
