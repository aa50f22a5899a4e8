"""A prompt's source in pieces, each with the row of the alternative that it stands in."""

import typing
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, assert_never

from promptls.language.expansion.prompt import Prompt
from promptls.runner.planning.space import Level
from promptls.runner.reports.effects import TOO_CLOSE
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import Row
from promptls.runner.statistics.paired import pass_holm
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

_Rows = Mapping[Level, Row]


class Piece(NamedTuple):
    text: str
    row: Row | None = None
    kind: typing.Literal["text", "delimiter", "effect"] = "text"


def tones_of(report: Report) -> dict[Row, str]:
    """`better` or `worse` where a corrected test says so, with `maybe-` elsewhere, or else `level`."""
    effects = {row: row.effect for table in report.tables for row in table.rows if row.effect}
    is_significant = dict(zip(effects, pass_holm([each.p_value for each in effects.values()]), strict=True))
    tones = {}
    for table in report.tables:
        has_the_first_won = any(row.wins and row.is_first for row in table.rows)
        for row in table.rows:
            if row.effect is None or not row.effect.value:
                tones[row] = "level"
                continue
            is_strong = (
                row.wins or has_the_first_won or (is_significant[row] and TOO_CLOSE not in table.finding)
            )
            tones[row] = ("" if is_strong else "maybe-") + ("better" if row.effect.value > 0 else "worse")
    return tones


def source_pieces(report: Report, longest: int) -> list[Piece]:
    """Fragments stand in their places. A run of text that is longer than `longest` loses its middle."""
    pieces: list[Piece] = []
    for number in report.space.prompt_numbers:
        pieces += [Piece("\n===\n", None, "delimiter")] if pieces else []
        pieces += _pieces(report.file.prompts[number].nodes, None, report.row_of)
    joined = []
    for (row, kind), run in groupby(pieces, key=lambda each: each[1:]):
        text, half = "".join(each.text for each in run), longest // 2
        if len(text) > longest:
            text = f"{text[:half]} … ({len(text) - 2 * half:,} characters) … {text[-half:]}"
        joined.append(Piece(text, row, kind))
    return joined


def source_text(prompt: Prompt) -> str:
    """With its fragments in their places."""
    return "".join(each.text for each in _pieces(prompt.nodes, None, {}))


def _pieces(nodes: Sequence[Node], row: Row | None, row_of: _Rows) -> Iterator[Piece]:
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
                yield from _pieces(node.children, row, row_of)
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
            else _pieces(alternative.children, row, row_of)
        )
        if row and row.effect:
            yield Piece(row.effect_cells[0], row, "effect")
        done = alternative.end
    yield Piece(group.source[done : group.end], outer, "delimiter")
    absence = row_of.get((group, len(group.written)))
    if absence and absence.effect:
        yield Piece(f"without: {absence.effect_cells[0]}", absence, "effect")
