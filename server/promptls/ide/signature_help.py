"""Signature help: the innermost open call's signature, with the parameter at the cursor marked."""

from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.cursor import cursor_at, open_calls, read_call_until
from promptls.ide.markup import Page
from promptls.syntax.builder import split_call_opener
from promptls.syntax.text import Position


class Signature(NamedTuple):
    label: str
    parameters: list[tuple[int, int]]  # spans of the label
    active: int  # past the last parameter if there are too many arguments
    documentation: Page


def signature_help(analysis: Analysis, position: Position) -> Signature | None:
    cursor = cursor_at(analysis, position)
    if cursor is None:
        return None
    # A half-typed word or quote ends an unclosed call early, so the call may end just before it.
    last_break = max(cursor.text.rfind(each, 0, cursor.offset) for each in " ,([") + 1
    call = cursor.outermost_call(cursor.offset) or cursor.outermost_call(last_break)
    prefix = read_call_until(cursor.text, call.start, cursor.offset, cursor.delimiters) if call else None
    innermost = next(open_calls(prefix.tokens), None) if prefix else None
    if innermost is None:
        return None
    name = split_call_opener(innermost.opener)[1]
    function = analysis.settings.functions.get(name)
    if function is None:
        return None
    spans, start = [], len(name) + 1
    for parameter in function.parameters:
        end = start + len(f"{parameter.name}: {parameter.type}")
        spans.append((start, end))
        start = end + len(", ")
    return Signature(
        name + function.signature, spans, innermost.argument_index, Page().describe(name, function)
    )
