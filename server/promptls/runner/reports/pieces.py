"""A prompt's source in pieces, each with the row of the alternative that it stands in. It loads no numpy."""

from __future__ import annotations

import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, assert_never

from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.runner.planning.space import Level
from promptls.syntax.tree import (
    Alternative,
    Bracketed,
    BrokenCall,
    Call,
    Group,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Placeholder,
    Tag,
    Text,
    Variable,
)

if TYPE_CHECKING:
    from promptls.runner.reports.tables import EffectRow

_Rows = Mapping[Level, "EffectRow"]


class PagePiece(NamedTuple):
    text: str
    row: EffectRow | None = None
    kind: typing.Literal["text", "delimiter", "effect"] = "text"


def source_text(prompt: ResolvedPrompt) -> str:
    """With its fragments in their places."""
    return "".join(each.text for each in pieces_of(prompt.nodes, None, {}))


def pieces_of(nodes: Sequence[Node], row: EffectRow | None, row_of: _Rows) -> Iterator[PagePiece]:
    for node in nodes:
        match node:
            case Text():
                yield PagePiece(node.value, row)
            case Variable() | Tag() | BrokenCall() | Literal() | Placeholder():
                yield PagePiece(node.text, row)
            case Group():
                yield from _of_group(node, row, row_of)
            case Call():
                done = node.start
                for group in node.groups:
                    yield PagePiece(node.source[done : group.start], row)
                    yield from _of_group(group, row, row_of, is_argument=True)
                    done = group.end
                yield PagePiece(node.source[done : node.end], row)
            case Alternative() | Bracketed() | Included() | ListArgument() | ObjectArgument() | Named():
                yield from pieces_of(node.children, row, row_of)
            case _:
                assert_never(node)


def _of_group(
    group: Group, outer: EffectRow | None, row_of: _Rows, is_argument: bool = False
) -> Iterator[PagePiece]:
    done = group.start
    for index, alternative in enumerate(group.written):
        row = row_of.get((group, index))
        yield PagePiece(group.source[done : alternative.start], outer, "delimiter")
        yield from (
            [PagePiece(group.text_of(alternative), row)]
            if is_argument
            else pieces_of(alternative.children, row, row_of)
        )
        if row and row.effect:
            yield PagePiece(row.effect_cells[0], row, "effect")
        done = alternative.end
    yield PagePiece(group.source[done : group.end], outer, "delimiter")
    absence = row_of.get((group, len(group.written)))
    if absence and absence.effect:
        yield PagePiece(f"without: {absence.effect_cells[0]}", absence, "effect")
