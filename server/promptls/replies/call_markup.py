"""Calls in the markup that some models are trained to write: Qwen's tags, and Mistral's tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptls.language.types.fitting import misfit_of
from promptls.language.types.shapes import Type
from promptls.replies.base import Span
from promptls.replies.brackets import bracketed, strict_json
from promptls.replies.call_code import arguments_of, read_code
from promptls.syntax import grammar
from promptls.syntax.problem import quote

# A tokenizer may hold these as special tokens, and a reply must keep them.
CALL_TOKENS = frozenset({"[TOOL_CALLS]", "[CALL_ID]", "[ARGS]", "<tool_call>", "</tool_call>"})
_NAME = grammar.pattern("TOOL_NAME")
_OPENER = re.compile(
    rf"<function=(?P<in_tag>{_NAME})>"
    rf"|\[TOOL_CALLS\]\s*+(?P<after_token>{_NAME})\s*+(?:\[CALL_ID\][\w-]*+\s*+)?(?:\[ARGS\]\s*+)?"
)
_PARAMETER = re.compile(r"\s*+<parameter=([^<>\n]++)>")
# A template sets a value off with one line end on each side. Any other space is part of it.
_FRAME = re.compile(r"\A\r?\n|\r?\n\Z")
_END_OF_PARAMETER, _END_OF_FUNCTION = "</parameter>", re.compile(r"\s*+</function>")
_PYTHON_VALUE = re.compile(r"\s*+(?:[\[{]|True|False|None)")


class MarkedCall(NamedTuple):
    name: str
    span: Span
    arguments: str | dict[str, str]  # JSON, or the text of each parameter
    flaw: str = ""


def marked_calls(text: str) -> Iterator[MarkedCall]:
    """Markup is meant as a call, even if it is broken."""
    offset = 0
    while opener := _OPENER.search(text, offset):
        call = _in_tags(text, opener) if opener["in_tag"] else _after_token(text, opener)
        offset = call.span[1]
        yield call


def parameter_value(text: str, wanted: Type) -> object:
    """A `<parameter>` has no quotes, so only its type tells the text `12` from the number."""
    try:
        value = _value_in(text)
    except (ValueError, RecursionError):
        return text
    is_text = isinstance(value, str) or misfit_of(value, wanted)
    return text if is_text and not misfit_of(text, wanted) else value


def _value_in(text: str) -> object:
    """JSON, or Python, as some templates print a value. Raises ValueError."""
    try:
        return strict_json(text)
    except ValueError:
        if not _PYTHON_VALUE.match(text):
            raise
    source = f"value={text})"
    code = read_code(source, 0)
    arguments = arguments_of(code, None)
    if code.end != len(source) or len(arguments) != 1:
        raise ValueError("more follows the value")
    return arguments["value"]


def _after_token(text: str, opener: re.Match[str]) -> MarkedCall:
    name, source = opener["after_token"], _object_at(text, opener.end())
    flaw = "" if source else "the arguments are no JSON object"
    return MarkedCall(name, (opener.start(), opener.end() + len(source)), source, flaw)


def _object_at(text: str, start: int) -> str:
    """Its source, which may be broken. Empty if none starts there."""
    if not text.startswith("{", start):
        return ""
    found = next(bracketed(text[start:]), None)
    return str(found.value) if found and found.start == 0 else "{"


def _in_tags(text: str, opener: re.Match[str]) -> MarkedCall:
    name, start = opener["in_tag"], opener.start()
    source = _object_at(text, opener.end())  # Llama puts JSON in the same tag
    offset, flaw = opener.end() + len(source), ""
    texts: dict[str, str] = {}
    while not source and (parameter := _PARAMETER.match(text, offset)):
        end = text.find(_END_OF_PARAMETER, parameter.end())
        if end < 0:
            return MarkedCall(name, (start, len(text)), {}, "a `<parameter>` is never closed")
        if parameter[1] in texts:
            flaw = f"{quote(parameter[1])} is given twice"
        texts[parameter[1]] = _FRAME.sub("", text[parameter.end() : end])
        offset = end + len(_END_OF_PARAMETER)
    closer = _END_OF_FUNCTION.match(text, offset)
    if not closer:
        return MarkedCall(name, (start, offset), {}, "`</function>` does not follow the parameters")
    return MarkedCall(name, (start, closer.end()), source or texts, flaw)
