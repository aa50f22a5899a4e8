"""Folding: front matter, prompts, messages, blocks, code fences, comments, and groups over several lines."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.symbols import message_symbols
from promptls.ide.template_blocks import TemplateBlock, blocks_in
from promptls.syntax.document import Placement
from promptls.syntax.scanner import LineKind
from promptls.syntax.tag_parser import is_note
from promptls.syntax.tree import Group
from promptls.syntax.walking import walk


class Fold(NamedTuple):
    first: int
    last: int
    is_comment: bool = False


def folds(analysis: Analysis) -> Iterator[Fold]:
    """In no order."""
    blocks = (block for span in analysis.document.prompts() for block in blocks_in(analysis, span))
    branches = {fold for block in blocks for fold in _branches(block) if fold.first < fold.last}
    others = (fold for fold in _candidates(analysis) if fold.first < fold.last)
    return _nested(branches, set(others)) if branches else others


def _nested(branches: set[Fold], others: set[Fold]) -> Iterator[Fold]:
    """An editor drops a fold that overlaps another in part. So one that crosses a branch is cut short."""
    kept = branches | others
    outer: list[Fold] = []
    for fold in sorted(kept, key=lambda fold: (fold.first, -fold.last)):
        outer = [around for around in outer if around.last >= fold.first]
        crossed = [around for around in outer if around.last < fold.last]
        if fold in branches:
            outer = [around for around in outer if around not in crossed]
            kept.difference_update(crossed)
            kept.update(around._replace(last=fold.first - 1) for around in crossed)
        elif limits := [around.last for around in crossed if around in branches]:
            kept.discard(fold)
            fold = fold._replace(last=min(limits))
            kept.add(fold)
        outer.append(fold)
    return (fold for fold in kept if fold.first < fold.last)


def _branches(block: TemplateBlock) -> Iterator[Fold]:
    """The tag that ends each stays in sight."""
    return (Fold(tag.start.line, following.start.line - 1) for tag, following in pairwise(block.tags))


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
            Fold(symbol.range.start.line, symbol.range.end.line) for symbol in message_symbols(analysis, span)
        )
    number = 0
    for (in_fence, is_comment), run in groupby(
        document.lines, lambda line: (bool(line.fence), line.kind == LineKind.COMMENT or is_note(line.fence))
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
