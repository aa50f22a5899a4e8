"""Completion, hover and definition in `file.py:name`. The file is read, and never imported."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.completion_item import Completion
from promptls.ide.markup import Page
from promptls.language.files import BadFile, File
from promptls.language.python_source import Defined, names_defined
from promptls.syntax.document import Placement
from promptls.syntax.text import Position, Range, line_range

_NAME_BEING_TYPED = re.compile(r"""\bpython:[ \t]+["']?(?P<path>[^"'{}\[,:#]+\.py):(?P<name>\w*)\Z""")


class NamedFunction(NamedTuple):
    """The one that the cursor is on."""

    written: Range
    name: str
    file: File
    defined: Defined

    @property
    def page(self) -> Page:
        return _page_of(self.name, self.defined)

    @property
    def range(self) -> Range:
        """Of its name, in its file."""
        line = self.defined.line
        text = self.file.content.decode("utf-8-sig", errors="replace")
        found = re.search(rf"\b{re.escape(self.name)}\b", re.split(r"\r\n?|\n", text)[line])
        return line_range(line, *(found.span() if found else (0, 0)))


def function_at(analysis: Analysis, position: Position) -> NamedFunction | None:
    """On its path or its name."""
    if position.line >= analysis.front_matter.body_start or analysis.front_matter.mapping is None:
        return None
    placement = Placement(0, analysis.front_matter.text)
    for function in analysis.settings.python_functions:
        if function.config or not function.value.start <= placement.offset(position) <= function.value.end:
            continue
        file, names = _read(analysis, function.path.text)
        if file and function.name in names:
            written = placement.range(function.value.start, function.value.end)
            return NamedFunction(written, function.name, file, names[function.name])
    return None


def complete_function(analysis: Analysis, position: Position) -> list[Completion]:
    """After `file.py:`, the public functions that can take a reply and a case."""
    line = analysis.source.lines[position.line]
    typed = _NAME_BEING_TYPED.search(line[: position.column])
    if typed is None:
        return []
    rest = re.compile(r"\w*").match(line, position.column)
    span = line_range(position.line, typed.start("name"), rest.end() if rest else position.column)
    return [
        Completion(name, "value", span, name, None, "", _page_of(name, defined))
        for name, defined in _read(analysis, typed["path"])[1].items()
        if defined.signature and defined.takes_two_arguments and not name.startswith("_")
    ]


def _read(analysis: Analysis, path: str) -> tuple[File | None, Mapping[str, Defined]]:
    try:
        file = analysis.surroundings.reader.read(path)
        return file, file.summary(names_defined)
    except BadFile:
        return None, {}


def _page_of(name: str, defined: Defined) -> Page:
    return Page().excerpt(defined.signature or name).description(defined.docstring)
