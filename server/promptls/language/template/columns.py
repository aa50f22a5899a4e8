"""Fills all the rounds of a loop at once, column by column, at the speed of C.

It serves a body of texts and variables, where those hold strings or integers.
"""

from collections.abc import Mapping, Sequence
from operator import countOf, itemgetter
from typing import Any

from promptls.language.template.filling import Filling
from promptls.syntax.tree import Variable

Column = Sequence[Any]  # a value for each round
_NUMERALS = list(map(str, range(1000)))  # for `@index`


def text_of_rounds(
    body: Sequence[str | Variable], count: int, by_round: Mapping[str, Column], values: Filling
) -> str | None:
    """`by_round` has the locals that the loop sets. None if it must be filled round by round."""
    pieces: list[Any] = [*body] * count
    length = 0
    for place, item in enumerate(body):
        if isinstance(item, str):
            length += len(item) * count
            continue
        holders = by_round[item.name] if item.name in by_round else [values.get(item.name)] * count
        if (texts := _printed(holders, item.fields)) is None:
            return None
        pieces[place :: len(body)] = texts
        length += sum(map(len, texts))
    if length > values.characters_to_join:
        return None
    values.characters_to_join -= length
    return "".join(pieces)


def _printed(column: Column, fields: Sequence[str]) -> Column | None:
    if type(column) is range and not fields and len(column) <= len(_NUMERALS):
        return _NUMERALS[: len(column)]
    try:
        for field in fields:
            if not _are_all(dict, column):
                return None
            column = list(map(itemgetter(field), column))
    except KeyError:
        return None
    if _are_all(str, column):
        return column
    return list(map(repr, column)) if _are_all(int, column) else None


def _are_all(kind: type, column: Column) -> bool:
    return type(column[0]) is kind and countOf(map(type, column), kind) == len(column)
