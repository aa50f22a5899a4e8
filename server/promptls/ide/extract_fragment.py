"""Extract the selection to a fragment: it moves to `_name.prompt`, and `{{> name}}` takes its place."""

import re
from collections.abc import Collection, Sequence
from itertools import count, pairwise
from pathlib import Path

from promptls.analysis.far_closers import far_delimiters
from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.ide.actions import Action, action_with_files
from promptls.language.fragments import partial_file
from promptls.rewriting.front_matter_edits import set_entries, with_declaration
from promptls.rewriting.outcomes import NewFile, Unwritable
from promptls.rewriting.promises import is_costly, require_same_meaning, tried
from promptls.syntax.document import Placement
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Edit, Range

_Plan = tuple[list[Edit], list[NewFile]]
_BRACES = re.compile(r"\{\{[^{}]*\}\}")


def extract_fragment(analysis: Analysis, span: Range) -> Action | None:
    path = analysis.surroundings.reader.path
    if path is None or not analysis.source.slice(span).strip():
        return None

    def plan() -> _Plan:
        edits, new_files = _extracted(analysis, [span], path.parent)
        reason = "A fragment must hold whole groups, blocks, calls and code, and read the same on its own"
        require_same_meaning(analysis, tried(analysis, edits, new_files), reason)
        return edits, new_files

    return action_with_files("Extract the selection to a fragment", plan, is_costly(analysis))


def extract_paragraphs(analysis: Analysis, placed: PlacedProblem) -> Action | None:
    """For a group whose closer lies past a blank line: each alternative that holds one becomes a fragment."""
    path, delimiters = analysis.surroundings.reader.path, far_delimiters(placed, analysis.document)
    if path is None or not delimiters:
        return None

    def plan() -> _Plan:
        alternatives = [Range(left.end, right.start) for left, right in pairwise(delimiters)]
        kinds = analysis.document.kinds
        spans = [each for each in alternatives if LineKind.BLANK in kinds[each.start.line : each.end.line]]
        edits, new_files = _extracted(analysis, spans, path.parent)
        after = tried(analysis, edits, new_files)
        unclosed = [[each.code for each in one.problems()].count(placed.code) for one in (analysis, after)]
        if unclosed[1] >= unclosed[0]:
            raise Unwritable("The group would still hold a blank line, at the edge of an alternative")
        return edits, new_files

    action = action_with_files("Move the paragraphs to a fragment", plan, is_costly(analysis))
    return action._replace(kind="quickfix", problem=placed, is_preferred=True)


def _without_edges(analysis: Analysis, span: Range) -> Range:
    """Editors strip the white space at a file's end, so it stays behind."""
    padded = " " * span.start.column + analysis.source.slice(span)
    return Placement(span.start.line, padded).range(len(padded) - len(padded.lstrip()), len(padded.rstrip()))


def _new_name(analysis: Analysis, text: str, taken: Collection[str]) -> str:
    """From its first words."""
    stem = "_".join(re.findall(r"[a-z]{2,20}", _BRACES.sub(" ", text[:500]).lower())[:2]) or "part"
    names = (stem if number == 1 else f"{stem}{number}" for number in count(1))
    is_taken = analysis.surroundings.reader.is_taken
    return next(each for each in names if each not in taken and not is_taken(partial_file(each)))


def _extracted(analysis: Analysis, spans: Sequence[Range], folder: Path) -> _Plan:
    paths: dict[str, str] = {}
    uses, new_files = [], []
    for span in (_without_edges(analysis, each) for each in spans if analysis.source.slice(each).strip()):
        text = analysis.source.slice(span)
        name = _new_name(analysis, text, {*analysis.settings.include, *paths})
        paths[name] = partial_file(name)
        new_files.append(NewFile(folder / paths[name], text + "\n"))
        uses.append(Edit(span, "{{> " + name + "}}"))
    if not uses:
        raise Unwritable("There is no text to move")
    return [*with_declaration(set_entries(analysis, "include", paths), uses[0]), *uses[1:]], new_files
