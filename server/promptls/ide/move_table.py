"""Move the table to a file: an inline `cases`, or a list of mappings under `vars`, becomes a CSV if that
keeps every value, or else JSON Lines, or else YAML."""

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from textwrap import dedent

from promptls.analysis.file import Analysis
from promptls.ide.actions import Action, action_with_files
from promptls.language.data import Data
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.files import BadFile, File
from promptls.language.tables.reading import read_table
from promptls.language.tables.table import DataTable, Table
from promptls.language.template.binding import variables_of
from promptls.language.template.values import plain
from promptls.language.variables import argument_value, cell_as_json, json_value
from promptls.rewriting.differences import smallest_edit
from promptls.rewriting.front_matter_edits import remove_entry, set_entry
from promptls.rewriting.outcomes import NewFile, Unwritable
from promptls.rewriting.promises import tried
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Position, apply_edits
from promptls.syntax.tree import Tag, Text, Variable
from promptls.syntax.walking import walk
from promptls.workspace.analyses import analysis_with

_COSTLY_CHARACTERS = 5000
_FORMULA = re.compile(r"[=@]|[+-](?![0-9.]+\Z)")  # a spreadsheet would run it


def move_table(analysis: Analysis, position: Position) -> Action | None:
    front_matter, path = analysis.front_matter, analysis.surroundings.reader.path
    if path is None or front_matter.mapping is None or not 0 < position.line < front_matter.body_start - 1:
        return None
    offset = Placement(0, front_matter.text).offset(position)
    variables = front_matter.mapping.get("vars")
    candidates = [
        (key, value, True) for key, value in front_matter.mapping.entries or () if key.text == "cases"
    ]
    candidates += [(key, value, False) for key, value in (variables and variables.entries) or ()]
    for key, value, is_cases in candidates:
        if key.start <= offset <= value.end and value.items and all(each.entries for each in value.items):
            plan = partial(_plan, analysis, path, key, value, is_cases)
            return action_with_files(
                "Move the table to a file", plan, analysis.source.byte_count > _COSTLY_CHARACTERS
            )
    return None


def _plan(
    analysis: Analysis, prompt: Path, key: Data, table: Data, is_cases: bool
) -> tuple[list[Edit], list[NewFile]]:
    reason = Unwritable("No file would give the prompt the same values")
    for suffix, text in _spellings(table, analysis.front_matter.text):
        stem = re.sub(r"[^\w-]+", "-", f"{prompt.stem}-{key.text}").strip("-")
        names = (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
        name = next(each for each in names if not analysis.surroundings.reader.is_taken(each))
        new_file = NewFile(prompt.with_name(name), text)
        edits = [
            _name_in_cases(analysis, key, table, name)
            if is_cases
            else _name_in_data(analysis, key, table, name)
        ]
        try:
            after = tried(analysis, edits, [new_file])
            if _cells(table) == _cells_in(new_file) and _what_is_read(after) == _what_is_read(analysis):
                return edits, [new_file]
        except Unwritable as error:
            reason = error
    raise reason


def _spellings(table: Data, front_matter: str) -> Iterator[tuple[str, str]]:
    rows = table.children
    headers = DataTable(rows).headers
    cells = [[row.get(header) for header in headers] for row in rows]
    if all(cell and cell.is_scalar and not _FORMULA.match(cell.text) for row in cells for cell in row):
        output = io.StringIO()
        writer = csv.writer(output, lineterminator="\n")
        writer.writerows([headers, *([cell.text for cell in row if cell] for row in cells)])
        yield ".csv", output.getvalue()
    yield ".jsonl", "".join(json.dumps(json_value(row), ensure_ascii=False) + "\n" for row in rows)
    indent = " " * (table.start - front_matter.rfind("\n", 0, table.start) - 1)
    yield ".yaml", dedent(indent + front_matter[table.start : table.end]).rstrip() + "\n"


def _name_in_cases(analysis: Analysis, key: Data, table: Data, name: str) -> Edit:
    text = analysis.front_matter.text
    if table.start < key.end:
        raise Unwritable("The table is shared through a YAML anchor")
    return Edit(Placement(0, text).range(key.end, len(text[: table.end].rstrip())), f": {name}")


def _name_in_data(analysis: Analysis, key: Data, table: Data, name: str) -> Edit:
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    section = next(each for each in (mapping and mapping.entries) or () if each[0].text == "vars")
    is_alone = len(section[1].entries or ()) == 1
    removal = remove_entry(text, *section) if is_alone else remove_entry(text, key, table)
    without = analysis_with(analysis, apply_edits(text + "---", [removal]))
    result = apply_edits(without.source.text, [set_entry(without, "data", key.text, name)])
    return smallest_edit(0, text, result.removesuffix("---"))


def _cells(table: Data | Table) -> list[object]:
    """All of them, since the prompt may come to use those that it does not use yet."""
    table = DataTable(table.children) if isinstance(table, Data) else table
    rows = (table.cells_of(row) for row in range(len(table.rows)))
    return [{name: cell and repr(json_value(cell)) for name, cell in row} for row in rows]


def _cells_in(new_file: NewFile) -> list[object] | None:
    try:
        return _cells(read_table(File(new_file.path, new_file.text.encode(errors="replace"))))
    except BadFile:
        return None


def _what_tags_read(prompt: ResolvedPrompt) -> list[object]:
    """A tag tells `"0"` from `0`, which a CSV's cell cannot."""
    tags = (node for node in walk(prompt.nodes) if isinstance(node, Tag))
    paths = dict.fromkeys((read.name, read.fields) for tag in tags for read in variables_of(tag))
    variables = prompt.settings.variables
    return [
        [cell and repr(plain(cell_as_json(cell))) for cell in variables[name].values.every(fields)]
        for name, fields in paths
        if name in variables
    ]


def _what_is_read(analysis: Analysis) -> list[object]:
    """Each use of a variable with all of its values, as text and as an argument, and the text around them."""
    read: list[object] = []
    for prompt in analysis.prompts():
        answer = walk(prompt.criteria.roots)
        uses = [
            *(each for each, _ in prompt.variables()),
            *(each for each in answer if isinstance(each, Variable)),
        ]
        for name, fields in dict.fromkeys((each.name, each.fields) for each in uses):
            axis = prompt.settings.variables.get(name)
            values = axis.values.every(fields) if axis else ()
            read.append([each and (each.as_typed(), repr(argument_value(each))) for each in values])
        read.append(_what_tags_read(prompt))
        read.append([each.value for each in walk(prompt.nodes) if isinstance(each, Text)])
    return read
