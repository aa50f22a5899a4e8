"""Which problems are shown: `ignore` and `%% ignore:` silence warnings and hints."""

import re
from collections.abc import Sequence

from promptls.analysis.placed import PlacedProblem
from promptls.syntax.document import Document
from promptls.syntax.scanner import LineKind

_IGNORE_COMMENT = re.compile(r"%%\s*ignore:(.*)")


def not_silenced(
    found: Sequence[PlacedProblem], document: Document, ignore: frozenset[str]
) -> list[PlacedProblem]:
    shown = [each for each in found if each.severity == "error" or each.code not in ignore]
    above = {line: set(_ignored_above(line, document)) for line in {each.range.start.line for each in shown}}
    return [
        problem
        for problem in shown
        if problem.severity == "error" or problem.code not in above[problem.range.start.line]
    ]


def _ignored_above(line: int, document: Document) -> list[str]:
    codes: list[str] = []
    while line and document.kinds[line - 1] == LineKind.COMMENT:
        line -= 1
        if comment := _IGNORE_COMMENT.match(document.source.lines[line]):
            codes += comment[1].replace(",", " ").split()
    return codes
