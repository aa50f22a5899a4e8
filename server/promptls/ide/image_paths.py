"""Finds where the paths of images are written: in a tag, the front matter, the config or a table's cell.

A table's cells keep no places, and only some of them are images. So each ending such as `.png` gets a
numbered mark in a copy of the files. The marks that arrive at a `media` tag tell which of those places count.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.written_paths import WrittenPath, quote_before
from promptls.language.data import Data
from promptls.language.expansion.resolving import resolve_prompt
from promptls.language.files import NotText
from promptls.language.template.scope import CONSTANT, reference_of
from promptls.language.variables import cell_as_json, field_of
from promptls.syntax.text import line_range
from promptls.syntax.tree import Helper, Variable
from promptls.syntax.walking import walk
from promptls.workspace.analyses import Analyses
from promptls.workspace.files import real_path
from promptls.workspace.reader import ProjectReader

_MARK = re.compile(r"__mark([0-9]+)__")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def image_paths(analyses: Analyses, prompts: Iterable[Path]) -> set[WrittenPath]:
    """Those that these prompts show, in any case. The prompts must be readable."""
    shown = {path: names for path in prompts if (names := set(_image_names(analyses.of(path))))}
    if not shown:
        return set()
    suffixes = {PurePosixPath(name).suffix or name for names in shown.values() for name in names}
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(suffixes)))})(?![\w./])")
    endings: list[_PathEnding] = []
    texts = _texts_read(analyses, shown)
    marked = analyses.with_texts(
        {path: _marked(path, text, pattern, endings) for path, text in texts.items()}
    )
    found = set()
    for name in {name for path in shown for name in _image_names(marked.of(path))}:
        if numbers := _MARK.findall(name):
            found.add(_written_up_to(endings[int(numbers[-1])], _MARK.sub("", name)))
    return {path for path in found if path}


class _PathEnding(NamedTuple):
    holder: Path
    line_number: int
    line: str
    end: int


def _image_names(analysis: Analysis) -> Iterator[str]:
    settings = analysis.resolvable_settings
    references = {
        reference_of(url)
        for span in analysis.document.prompts()
        for node in walk(resolve_prompt(analysis.document, span, settings).nodes)
        if isinstance(node, Helper) and node.name == "media"
        if isinstance(url := node.options["url"], Variable)
    }
    for reference in references:
        names: list[object] = []
        if reference.name.startswith(CONSTANT):
            names = [json.loads(reference.name.removeprefix(CONSTANT))]
        elif reference.source and (axis := settings.variables.get(str(reference.source[0]))):
            values = (axis.values.at(index) for index in range(len(axis.values)))
            names = [text for value in values for text in _texts_at(value, reference.source[1:])]
        yield from (name for name in names if isinstance(name, str) and name and not _URL.match(name))


def _texts_at(value: Data | None, steps: Sequence[str | None]) -> Iterator[str]:
    """A step of None is each item."""
    if value is None:
        return
    if not steps:
        yield value.text
    elif steps[0] is not None:
        yield from _texts_at(field_of(value, [steps[0]]), steps[1:])
    else:
        collection = cell_as_json(value)
        for item in collection.items or [inner for _, inner in collection.entries or ()]:
            yield from _texts_at(item, steps[1:])


def _texts_read(analyses: Analyses, prompts: Iterable[Path]) -> dict[Path, str]:
    files = set()
    for path in prompts:
        files.add(analyses.files.read(real_path(path)))
        if isinstance(reader := analyses.of(path).surroundings.reader, ProjectReader):
            files.update(reader.dependencies.read_files)
    texts = {}
    for file in files:
        with suppress(NotText):  # an image
            texts[file.path] = file.text
    return texts


def _marked(holder: Path, text: str, pattern: re.Pattern[str], endings: list[_PathEnding]) -> str:
    """Adds to `endings` the place of each mark."""
    pieces: list[str] = []
    for number, line in enumerate(text.split("\n")):
        done = 0
        for match in pattern.finditer(line):
            pieces += line[done : match.end()], f"__mark{len(endings)}__"
            endings.append(_PathEnding(holder, number, line, done := match.end()))
        pieces += line[done:], "\n"
    return "".join(pieces[:-1])


def _written_up_to(ending: _PathEnding, name: str) -> WrittenPath | None:
    escaped = [json.dumps(name, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)]
    for spelling in (
        *(text.replace("/", "\\/") for text in escaped),
        *escaped,
        name.replace("'", "''"),
        name,
    ):
        if ending.line.endswith(spelling, 0, ending.end):
            start = ending.end - len(spelling)
            span = line_range(ending.line_number, start, ending.end)
            return WrittenPath(ending.holder, name, span, quote_before(ending.line, start))
    return None
