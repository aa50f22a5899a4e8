"""Folding: front matter, prompts, messages, code fences, runs of comments, and groups over several lines."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.symbols import message_symbols
from promptls.syntax.document import Placement
from promptls.syntax.scanner import Kind
from promptls.syntax.tree import Group, walk


class Fold(NamedTuple):
    first: int
    last: int
    is_comment: bool = False


def folds(analysis: Analysis) -> Iterator[Fold]:
    return (each for each in _candidates(analysis) if each.first < each.last)


def _candidates(analysis: Analysis) -> Iterator[Fold]:
    document, front_matter = analysis.document, analysis.front_matter
    if front_matter.mapping:
        yield Fold(front_matter.opening, front_matter.body_start - 1)
        placement = Placement(0, front_matter.text)
        for key, value in front_matter.mapping.entries or ():
            end = key.start + len(front_matter.text[key.start : value.end].rstrip())
            yield Fold(placement.position(key.start).line, placement.position(end).line)
    for span in document.prompts():
        yield Fold(*span)
        yield from (
            Fold(each.range.start.line, each.range.end.line) for each in message_symbols(analysis, span)
        )
    number = 0
    for (in_fence, is_comment), run in groupby(
        document.lines, lambda line: (bool(line.fence), line.kind == Kind.COMMENT)
    ):
        lines = list(run)
        if in_fence or is_comment:
            yield Fold(number - 1 if in_fence else number, number + len(lines) - 1, is_comment)
        for start, line in enumerate(lines, number):
            if line.block and "\n" in line.block.text:
                placement = Placement(start, line.block.text)
                for group in (each for each in walk([line.block.root]) if isinstance(each, Group)):
                    yield Fold(placement.position(group.start).line, placement.position(group.end).line)
        number += len(lines)
