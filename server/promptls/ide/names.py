"""Where variables, fields, item names, functions and fragments are declared and used: the ground for
highlight, definition, references and rename."""

from collections.abc import Iterable, Iterator

from promptls.analysis.file import Analysis
from promptls.ide.cursor import cursor_at, trees
from promptls.ide.expand_matrix import group_at
from promptls.ide.name_uses import Name as Name
from promptls.ide.name_uses import Occurrence as Occurrence
from promptls.ide.name_uses import UseFinder, name_of, uses_between
from promptls.ide.symbols import SECTIONS, declarations, inside_quotes, own_declarations
from promptls.ide.template_blocks import blocks_around
from promptls.ide.value_keys import WrittenKey, written_keys
from promptls.language.config.project import Project
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.syntax.document import Placement
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import FragmentUse, Tag, Variable


def name_at(analysis: Analysis, position: Position) -> Occurrence | None:
    """The braces of a variable and the sigil of a call count as part of the name."""
    line, column = position
    finder = UseFinder(analysis)
    found = list(_in_settings(analysis)) if line < analysis.front_matter.body_start else []
    found += [use for tree in trees(analysis, line, line) for use in finder.uses_in(tree)]
    cursor = cursor_at(analysis, position)
    node = cursor.path[-1] if cursor else None
    for margin in (0,) if isinstance(node, Tag | Variable) else (0, 2):
        for occurrence in found:
            start, end = occurrence.range
            if start.line == line and start.column - margin <= column <= end.column + margin // 2:
                return occurrence
    if cursor and isinstance(node, Variable | FragmentUse):
        whole = cursor.placement.range(node.start, node.end)
        inside = [occurrence for occurrence in found if whole.holds(occurrence.range)]
        is_after_a_path = isinstance(node, Variable) and inside and position > inside[-1].range.end
        return inside[-1 if is_after_a_path else 0] if inside else None
    return None


def declaration_of(analysis: Analysis, name: Name) -> Occurrence | None:
    """The file's own."""
    found = occurrences(analysis, name) if name.kind == "item" else _in_settings(analysis)
    return next((each for each in found if each.is_declaration and each.name == name), None)


def occurrences(analysis: Analysis, name: Name) -> list[Occurrence]:
    """Those in the front matter come first."""
    finder = UseFinder(analysis)
    uses = (use for tree in trees(analysis) if name.text in tree.text for use in finder.uses_in(tree))
    return _distinct(each for each in (*_in_settings(analysis), *uses) if each.name == name)


def occurrences_in_config(project: Project, name: Name) -> list[Occurrence]:
    """Its declarations, then its uses in the config's `answer`, `checks` and `tool_choice`."""
    text, placement = project.text, Placement(0, project.text)
    symbols = declarations(project.mapping, text, project.settings)
    found = [
        Occurrence(name, symbol.name_range, True)
        for symbol in symbols
        if (symbol.kind, symbol.name) == name[:2]
    ]
    # A dotted key or a table's header may spell the name again.
    for section in (section for section, kind in SECTIONS.items() if kind == name.kind):
        for start, end in project.key_spans.get((section, name.text), [])[1:]:
            found.append(Occurrence(name, placement.range(*inside_quotes(text, name.text, start, end)), True))
    found += _keys(written_keys(project.mapping, project.settings, in_config=True), placement)
    pending = project.settings.criteria
    while pending:
        data = pending.pop(0)
        pending += data.children
        if data.is_scalar:
            found += uses_between(text, data.start, data.end, placement)
    found += _chosen_tools(project.settings.chosen_tools, text, project.settings)
    return _distinct(each for each in found if each.name == name)


def highlights(analysis: Analysis, position: Position) -> list[Occurrence] | list[Range]:
    """Every use of the name at the cursor, or else its tag's partners, or its group's delimiters."""
    if found := name_at(analysis, position):
        return occurrences(analysis, found.name)
    if partners := _partner_tags(analysis, position):
        return partners
    group, block = group_at(analysis, position), analysis.document.block_at(position.line)
    return [block[1].range(*each) for each in group.delimiters] if group and block else []


def _partner_tags(analysis: Analysis, position: Position) -> list[Range]:
    """Between two tags, the cursor is on the second."""
    if "{{" not in analysis.source.lines[position.line]:
        return []
    touched = [
        (tag, block.tags)
        for block in blocks_around(analysis, position.line)
        for tag in block.tags
        if tag.start <= position <= tag.end
    ]
    return max(touched)[1] if touched else []


def _in_settings(analysis: Analysis) -> Iterator[Occurrence]:
    """The file's declarations, the keys of its values, and the tools that its own `tool_choice` names."""
    settings, front_matter = analysis.settings, analysis.front_matter
    for symbol in own_declarations(analysis):
        if symbol.kind in ("variable", "function", "fragment"):
            yield Occurrence(Name(symbol.kind, symbol.name), symbol.name_range, is_declaration=True)
    yield from _keys(written_keys(front_matter.mapping, settings), Placement(0, front_matter.text))
    if settings.chosen_tools != analysis.defaults.chosen_tools:
        yield from _chosen_tools(settings.chosen_tools, front_matter.text, settings)


def _keys(keys: Iterable[WrittenKey], placement: Placement) -> Iterator[Occurrence]:
    for key in keys:
        yield Occurrence(name_of(key.path), placement.range(key.start, key.end), key.is_declaration)


def _chosen_tools(chosen: Iterable[Data], text: str, settings: Settings) -> Iterator[Occurrence]:
    for data in chosen:
        span = Placement(0, text).range(*inside_quotes(text, data.text, data.start, data.end))
        yield Occurrence(Name("function", settings.declared_name(data.text) or data.text), span)


def _distinct(found: Iterable[Occurrence]) -> list[Occurrence]:
    """A YAML alias can name one place twice."""
    by_range: dict[Range, Occurrence] = {}
    for occurrence in found:
        by_range.setdefault(occurrence.range, occurrence)
    return list(by_range.values())
