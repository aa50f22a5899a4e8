"""As the front matter's closing `---` is typed, it loses the indentation that the editor gave it."""

from promptls.analysis.file import Analysis
from promptls.analysis.placed import place
from promptls.language.config.front_matter import OUTDENT
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Position, line_range


def edits_on_type(analysis: Analysis, position: Position) -> list[Edit]:
    """After its last `-`, or the line end that follows. One in closed front matter is part of a value."""
    if analysis.front_matter.body_start:
        return []
    edits = [
        edit
        for problem in analysis.front_matter.problems
        for fix in place(problem, Placement(0, analysis.front_matter.text)).fixes
        for edit in fix.edits
        if fix.title == OUTDENT and position.line - 1 <= edit.range.start.line <= position.line
    ]
    if edits and edits[0].range.start.line < position.line:
        indentation = analysis.source.slice(edits[0].range)
        if analysis.source.lines[position.line].startswith(indentation):  # the new line has inherited it
            edits.append(Edit(line_range(position.line, 0, len(indentation)), ""))
    return edits
