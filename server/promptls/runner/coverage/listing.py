"""The source of a prompt and its fragments in rows: one for each unit, and one for each other line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.runner.coverage.outcome import CoverageOutcome, CoveredUnit
from promptls.syntax.text import Source
from promptls.syntax.tree import Included
from promptls.syntax.walking import walk


class SourceRow(NamedTuple):
    number: int  # of its first line, from 1
    before: str  # all of a line that has no unit
    place: int | None = None  # its unit's
    after: str = ""


def listings(outcome: CoverageOutcome, analysis: Analysis) -> dict[str | None, list[SourceRow]]:
    """The prompt's rows, and by its path those of each fragment that has a unit. `analysis` was the run's."""
    prompt = analysis.prompts()[outcome.prompt]
    units_of: dict[str | None, list[tuple[int, CoveredUnit]]] = defaultdict(list)
    for place, unit in enumerate(outcome.units):
        units_of[unit.path].append((place, unit))
    own_lines = analysis.source.lines[: prompt.span.last + 1]
    found: dict[str | None, list[SourceRow]] = {
        None: list(_rows(own_lines, prompt.span.first, units_of[None]))
    }
    for name in dict.fromkeys(node.use.name for node in walk(prompt.nodes) if isinstance(node, Included)):
        fragment = analysis.settings.fragments[name]
        if units := units_of[fragment.shown_path]:
            lines = Source(fragment.file.text).lines
            found[fragment.shown_path] = list(_rows(lines if lines[-1] else lines[:-1], 0, units))
    return found


def unit_names(units: Sequence[CoveredUnit]) -> list[str]:
    """Such as `line 4`, or `tone.md line 2, column 81` for one of several on a line."""
    on_line = Counter((unit.path, unit.range.start.line) for unit in units)
    names = []
    for unit in units:
        line, column = unit.range.start
        name = f"{unit.path} line {line + 1}" if unit.path else f"line {line + 1}"
        names.append(f"{name}, column {column + 1}" if on_line[unit.path, line] > 1 else name)
    return names


def _rows(lines: Sequence[str], first: int, units: Sequence[tuple[int, CoveredUnit]]) -> Iterator[SourceRow]:
    ordered = sorted(units, key=lambda placed: placed[1].range)
    next_starts = [unit.range.start.line for _, unit in ordered[1:]]
    line, column = first, 0
    for index, (place, unit) in enumerate(ordered):
        start, end = unit.range
        yield from (SourceRow(number + 1, lines[number]) for number in range(line, start.line))
        before = lines[start.line][column : start.column]
        if next_starts[index : index + 1] == [end.line]:
            yield SourceRow(start.line + 1, before, place)
            line, column = end
        else:
            yield SourceRow(start.line + 1, before, place, lines[end.line][end.column :])
            line, column = end.line + 1, 0
    yield from (SourceRow(number + 1, lines[number]) for number in range(line, len(lines)))
