"""Semantic tokens: full, delta and range. Results are plain JSON, since the arrays can be long."""

from array import array
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from promptls.ide.semantic_tokens import semantic_tokens
from promptls.lsp.announced import TOKEN_TYPES
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import for_each
from promptls.rewriting.differences import common_ends

_INDEX = {name: index for index, name in enumerate(TOKEN_TYPES)}
_FIELDS = 5  # integers for each token


def in_range(session: Session, file: OpenFile, parameters: types.SemanticTokensRangeParams) -> Steps[Any]:
    span = file.positions.read_range(parameters.range)
    return {"data": (yield from _data(file, span.start.line, span.end.line)).tolist()}


def full(
    session: Session, file: OpenFile, parameters: types.SemanticTokensParams | types.SemanticTokensDeltaParams
) -> Steps[Any]:
    data = yield from _data(file, 0, file.analysis.source.end.line)
    (old_id, old), result_id = file.sent_tokens, str(file.revision)
    file.sent_tokens = result_id, data
    if getattr(parameters, "previous_result_id", None) != old_id:
        return {"resultId": result_id, "data": data.tolist()}
    start, kept = (length - length % _FIELDS for length in common_ends(old, data))  # in whole tokens
    edit = {
        "start": start,
        "deleteCount": len(old) - start - kept,
        "data": data[start : len(data) - kept].tolist(),
    }
    return {"resultId": result_id, "edits": [edit] if old != data else []}


def _encoded(file: OpenFile, first: int, last: int) -> Iterator[tuple[int, ...]]:
    units = file.positions.units
    previous_line = previous_start = 0
    for line, start_column, end_column, name in semantic_tokens(file.analysis, first, last):
        start = units(line, start_column)
        step = start - previous_start if line == previous_line else start
        yield line - previous_line, step, units(line, end_column) - start, _INDEX[name], 0
        previous_line, previous_start = line, start


def _data(file: OpenFile, first: int, last: int) -> Steps["array[int]"]:
    data = array("I")
    yield from for_each(file, _encoded(file, first, last), data.extend)
    return data
