"""Go to definition: a column's header cell, a fragment's file, an image, a tool in its file, or a name's
declaration. Paths are links."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.bound import bind
from promptls.ide.cursor import Cursor, cursor_at, trees
from promptls.ide.names import Name, declaration_of, name_at, occurrences_in_config
from promptls.ide.python_functions import function_at
from promptls.ide.symbols import inside_quotes
from promptls.language.config.json_files import name_span
from promptls.language.config.project import Project
from promptls.language.tables.table import TableValues
from promptls.syntax import grammar
from promptls.syntax.document import Placement
from promptls.syntax.text import Position, Range, line_range
from promptls.syntax.tree import FragmentUse, Helper, Literal
from promptls.syntax.walking import walk
from promptls.workspace.project_files import MAX_INCLUDERS, UNREADABLE, surroundings_of
from promptls.workspace.reader import ProjectReader

_MAY_LINK = re.compile(f"{grammar.pattern('MEDIA')}|{grammar.pattern('FRAGMENT')}")


class Location(NamedTuple):
    path: Path | None  # None for the file that was asked about
    range: Range


class Link(NamedTuple):
    range: Range
    target: Path


def project_of(analysis: Analysis) -> Project:
    reader = analysis.surroundings.reader
    return reader.project if isinstance(reader, ProjectReader) else Project()


def links(analysis: Analysis) -> Iterator[Link]:
    """Only to files that the prompt may read."""
    yield from _links_in_front_matter(analysis)
    for number, line in enumerate(analysis.document.lines):
        if line.block and "{{" in line.block.text and _MAY_LINK.search(line.block.text):
            for tree in trees(analysis, number, number):
                yield from _links_in(tree, analysis)


def definitions(analysis: Analysis, position: Position) -> list[Location]:
    """In a fragment, one for each file that includes it and declares the name."""
    if function := function_at(analysis, position):
        return [Location(function.file.path, function.range)]
    is_in_body = position.line >= analysis.front_matter.body_start
    cursor = cursor_at(analysis, position) if is_in_body else None
    for link in _links_in(cursor, analysis) if cursor else _links_in_front_matter(analysis):
        if link.range.touches(Range(position, position)):
            return [Location(link.target, line_range(0, 0, 0))]
    found = name_at(analysis, position)
    if found is None:
        return []
    if found.name.kind == "item":
        own = declaration_of(analysis, found.name)
        return [Location(None, own.range)] if own else []
    locations = []
    for path, declarer in _declarers(analysis):
        if location := definition_in(declarer, found.name):
            locations.append(location._replace(path=location.path or path))
    return list(dict.fromkeys(locations))


def definition_in(analysis: Analysis, name: Name) -> Location | None:
    """A schema comes before a table. A field that nothing here spells leads to what holds it."""
    settings = analysis.settings
    if name.kind == "fragment" and (fragment := settings.fragments.get(name.text)):
        return Location(fragment.file.path, line_range(0, 0, 0))
    if name.kind == "function" and (file := settings.file_of_tool.get(name.text)):
        start, end = name_span(file, name.text)
        return Location(file.path, Placement(0, file.text[:end]).range(start, end))
    if name.kind not in ("variable", "field"):
        return _declaration(analysis, name)
    variable, *fields = (step or "0" for step in name.path)
    header = header_cell(analysis, variable, tuple(fields))
    is_in_schema = any(key.role == "field" for key in settings.input_keys.get(name.path, ()))
    if header and not fields and not is_in_schema:
        return header
    found = _declaration(analysis, name) or header
    return found or (definition_in(analysis, Name("variable", variable)) if fields else None)


def header_cell(analysis: Analysis, name: str, fields: tuple[str, ...] = ()) -> Location | None:
    axis = analysis.settings.variables.get(name)
    if axis is None or not isinstance(values := axis.values, TableValues):
        return None
    column, _ = values.column_for(fields)
    if column is None:
        return None
    start, end = values.table.header_span(column)
    text = values.file.text if values.file else analysis.front_matter.text
    return Location(values.file.path if values.file else None, Placement(0, text[:end]).range(start, end))


def _links_in_front_matter(analysis: Analysis) -> Iterator[Link]:
    settings, text = analysis.settings, analysis.front_matter.text
    placement, reader = Placement(0, text), analysis.surroundings.reader
    for named in settings.paths if analysis.front_matter.mapping else ():
        if not named.config and reader.exists(named.value.text):
            path = named.value
            yield Link(
                placement.range(*inside_quotes(text, path.text, path.start, path.end)),
                reader.locate(path.text),
            )


def _links_in(tree: Cursor, analysis: Analysis) -> Iterator[Link]:
    """To an image, and to a fragment that lies beside the prompt, whose path is written nowhere."""
    reader, syntax = analysis.surroundings.reader, bind(analysis, tree).syntax_by_start()
    for node in walk([tree.root]):
        if isinstance(node, FragmentUse):
            fragment = analysis.settings.fragments.get(node.name)
            if fragment and fragment.is_partial:
                span = tree.placement.range(node.name_start, node.name_start + len(node.name))
                yield Link(span, fragment.file.path)
        elif isinstance(node, Helper) and node.start in syntax:
            url = node.options.get("url")
            if isinstance(url, Literal) and isinstance(url.value, str) and reader.exists(url.value):
                yield Link(tree.placement.range(url.start + 1, url.end - 1), reader.locate(url.value))


def _declarers(analysis: Analysis) -> Iterator[tuple[Path | None, Analysis]]:
    """Only their front matter is read."""
    reader, includers = analysis.surroundings.reader, analysis.surroundings.includers
    if not includers or not isinstance(reader, ProjectReader):
        yield None, analysis
        return
    for path in includers[:MAX_INCLUDERS]:
        with suppress(*UNREADABLE):
            text = reader.dependencies.read(path).text
            yield path, Analysis(text, surroundings_of(ProjectReader(reader.dependencies, path)), lazily=True)


def _declaration(analysis: Analysis, name: Name) -> Location | None:
    if own := declaration_of(analysis, name):
        return Location(None, own.range)
    project = project_of(analysis)
    declared = (each for each in occurrences_in_config(project, name) if each.is_declaration)
    return next((Location(Path(project.path), each.range) for each in declared), None)
