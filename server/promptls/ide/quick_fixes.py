"""Quick fixes: each diagnostic's own fixes, and those that change the file's front matter."""

from collections.abc import Callable, Iterator
from functools import partial

from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.ide.actions import Action
from promptls.ide.block_fixes import block_fixes
from promptls.ide.declaration_fixes import declaration_fixes
from promptls.ide.extract_fragment import extract_paragraphs
from promptls.ide.formatting import harmless_spacing
from promptls.ide.markup import counted
from promptls.ide.path_fixes import path_fixes
from promptls.rewriting.front_matter_edits import remove_entry, set_entry
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import Group
from promptls.syntax.walking import walk

_MOST_FINDINGS = 20  # a selection can hold thousands, and no menu can


def quick_fixes(analysis: Analysis, span: Range) -> Iterator[Action]:
    problems = [
        problem
        for problem in analysis.problems(span.start.line, span.end.line)
        if problem.range.touches(span)
    ]
    harmful = _harmful_spacing(analysis, problems[:_MOST_FINDINGS])
    for placed in problems[:_MOST_FINDINGS]:
        if extraction := extract_paragraphs(analysis, placed):
            yield extraction
        for index, fix in enumerate(() if placed in harmful else placed.fixes):
            is_preferred = index == 0 and not extraction
            yield Action(fix.title, "quickfix", partial(list, fix.edits), placed, is_preferred)
        yield from block_fixes(analysis, placed)
        yield from path_fixes(analysis, placed)
        yield from declaration_fixes(analysis, placed)
        if placed.code == "unused-variable":
            yield from _removal(analysis, placed)
    if optional := next((each for each in problems if _is_about_an_optional(analysis, each)), None):
        turn_off = partial(set_entry, analysis, "matrix", "optional_brackets", "null")
        title, real = "Turn optional brackets off for this file", _count_real_optionals(analysis)
        title += (
            f" ({counted(real, 'real optional')} will become text)" if real else " (it has no real optionals)"
        )
        yield Action(title, "quickfix", lambda: [turn_off()], optional)
    for placed in problems[:1]:
        line = placed.range.start.line
        if (
            placed.severity != "error"
            and placed.code != "front-matter"
            and analysis.document.kinds[line] == LineKind.PROSE
        ):
            start = Position(line, 0)
            comment = Edit(Range(start, start), f"%% ignore: {placed.code}\n")
            yield Action(f"Ignore {placed.code} on this line", "quickfix", partial(list, [comment]), placed)


def _harmful_spacing(analysis: Analysis, problems: list[PlacedProblem]) -> list[PlacedProblem]:
    """Each trial parses a whole line. If all the spaces can go, any of them can, so that is tried first."""
    hints = [each for each in problems if each.code == "spacing"]
    edit_count = sum(len(fix.edits) for each in hints for fix in each.fixes)
    if len(harmless_spacing(analysis, hints)) == edit_count:
        return []
    return [each for each in hints if not harmless_spacing(analysis, [each])]


def _is_about_an_optional(analysis: Analysis, placed: PlacedProblem) -> bool:
    line, column = placed.range.start
    opens_with_bracket = analysis.source.lines[line].startswith("[", column)
    return placed.code == "unclosed-optional" or (placed.code == "looks-literal" and opens_with_bracket)


def _count_real_optionals(analysis: Analysis) -> int:
    """Those that have no warning, here and in the fragments that the file uses."""
    fragments = analysis.settings.fragments
    documents = [analysis.document, *(fragments[name].content.document for name in analysis.used_fragments())]
    roots = (line.block.root for each in documents if each for line in each.lines if line.block)
    count = sum(isinstance(node, Group) and node.is_optional for node in walk(roots))
    doubtful = (each for each in [*analysis.problems(), *analysis.problems_elsewhere()] if not each.cause)
    return count - sum(each.code == "looks-literal" and "is an optional" in each.message for each in doubtful)


def _removal(analysis: Analysis, placed: PlacedProblem) -> Iterator[Action]:
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    for section, noun in ("vars", "variable"), ("data", "variable"), ("include", "fragment"):
        declared = mapping.get(section) if mapping else None
        for key, value in (declared and declared.entries) or ():
            if key.start == placed.problem.start:
                remove = partial(remove_entry, text, key, value)
                yield Action(f"Remove the {noun}", "quickfix", partial(_one, remove), placed)


def _one(edit: Callable[[], Edit]) -> list[Edit]:
    return [edit()]
