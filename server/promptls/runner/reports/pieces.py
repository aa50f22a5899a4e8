"""A prompt's source in pieces, each with the row of the alternative that it stands in. It loads no numpy."""

from __future__ import annotations

import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, assert_never

from promptls.language.expansion.prompt import Prompt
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
    from promptls.runner.reports.tables import Row

_Rows = Mapping[Level, "Row"]


class Piece(NamedTuple):
    text: str
    row: Row | None = None
    kind: typing.Literal["text", "delimiter", "effect"] = "text"


def source_text(prompt: Prompt) -> str:
    """With its fragments in their places."""
    return "".join(each.text for each in pieces_of(prompt.nodes, None, {}))


def pieces_of(nodes: Sequence[Node], row: Row | None, row_of: _Rows) -> Iterator[Piece]:
    for node in nodes:
        match node:
            case Text():
                yield Piece(node.value, row)
            case Variable() | Tag() | BrokenCall() | Literal() | Placeholder():
                yield Piece(node.text, row)
            case Group():
                yield from _of_group(node, row, row_of)
            case Call():
                done = node.start
                for group in node.groups:
                    yield Piece(node.source[done : group.start], row)
                    yield from _of_group(group, row, row_of, is_argument=True)
                    done = group.end
                yield Piece(node.source[done : node.end], row)
            case Alternative() | Bracketed() | Included() | ListArgument() | ObjectArgument() | Named():
                yield from pieces_of(node.children, row, row_of)
            case _:
                assert_never(node)


def _of_group(group: Group, outer: Row | None, row_of: _Rows, is_argument: bool = False) -> Iterator[Piece]:
    done = group.start
    for index, alternative in enumerate(group.written):
        row = row_of.get((group, index))
        yield Piece(group.source[done : alternative.start], outer, "delimiter")
        yield from (
            [Piece(group.text_of(alternative), row)]
            if is_argument
            else pieces_of(alternative.children, row, row_of)
        )
        if row and row.effect:
            yield Piece(row.effect_cells[0], row, "effect")
        done = alternative.end
    yield Piece(group.source[done : group.end], outer, "delimiter")
    absence = row_of.get((group, len(group.written)))
    if absence and absence.effect:
        yield Piece(f"without: {absence.effect_cells[0]}", absence, "effect")
