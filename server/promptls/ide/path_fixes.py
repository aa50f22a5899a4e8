"""Quick fixes for a path that names no file."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.ide.actions import Action
from promptls.ide.written_paths import WrittenPath, declared_paths
from promptls.rewriting.outcomes import Unwritable
from promptls.workspace.reader import ProjectReader


def path_fixes(analysis: Analysis, placed: PlacedProblem) -> Iterator[Action]:
    """One for each file that the message suggests."""
    reader = analysis.surroundings.reader
    if placed.code != "bad-file" or placed.cause or not isinstance(reader, ProjectReader):
        return
    written = _path_at(analysis, placed, reader.path)
    if written is None or reader.exists(written.text):
        return
    for index, path in enumerate(reader.paths_like(written.text)):
        with suppress(Unwritable):
            edits = [written.replaced_by(path)]
            yield Action(f"Change to `{path}`", "quickfix", partial(list, edits), placed, index == 0)


def _path_at(analysis: Analysis, placed: PlacedProblem, holder: Path) -> WrittenPath | None:
    start, end = placed.problem.start, placed.problem.end
    if placed.range.start.line < analysis.front_matter.body_start:
        own = [named for named in analysis.settings.paths if not named.config and named.value.start == start]
        return next(declared_paths(holder, analysis.front_matter.text, own), None)
    line, column = placed.range.start
    literal = analysis.source.lines[line][column : placed.range.end.column]
    if not literal.startswith(("'", '"')):
        return None  # an image whose path is a variable's value
    return WrittenPath(holder, literal[1:-1], placed.placement.range(start + 1, end - 1), literal[0])
