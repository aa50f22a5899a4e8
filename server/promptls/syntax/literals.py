"""Reads the leaves: literals and variables."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

from promptls.syntax import grammar
from promptls.syntax.limits import MAX_DIGITS
from promptls.syntax.tree import Variable

LITERAL_TERMINALS = ("FLOAT", "BOOL", "WORD", "INTEGER", "QUOTED")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}

# Short texts recur, and one object can stand for all. `sys.intern` would keep them for good in Python 3.12.
shared: Callable[[str], str] = lru_cache(maxsize=4096)(str)


def _unescape(match: re.Match[str]) -> str:
    escaped = match[1]
    return chr(int(escaped[1:], 16)) if len(escaped) > 1 else _ESCAPED.get(escaped, match[0])


def _unquote(text: str) -> str:
    if "\\" not in text:
        return text[1:-1]
    # JSON writes an emoji as two \u escapes; the round trip through UTF-16 joins them.
    halves = _ESCAPE.sub(_unescape, text[1:-1])
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def quoted(word: str) -> str:
    """A word as a quoted argument."""
    for plain, escape in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r")):
        word = word.replace(plain, escape)
    return f'"{word}"'


def literal_value(terminal: str, text: str) -> bool | int | float | str | None:
    """None for a number that is too large."""
    if terminal == "INTEGER":
        return int(text) if len(text.lstrip("-")) <= MAX_DIGITS else None
    if terminal == "FLOAT":
        value = float(text)
        return value if math.isfinite(value) else None
    if terminal == "BOOL":
        return text.lower() == "true"
    return _unquote(text) if terminal == "QUOTED" else text


def spelled_value(text: str) -> bool | int | float | str:
    """The number or bool that a text spells, or else the text."""
    for terminal in ("INTEGER", "FLOAT", "BOOL"):
        if grammar.regex(terminal).fullmatch(text):
            value = literal_value(terminal, text)
            return text if value is None else value
    return text


def variable_from(match: re.Match[str]) -> Variable:
    name, *fields = match[0][2:-2].strip(" \t").split(".")
    return Variable(match.start(), match.end(), shared(match[0]), shared(name), tuple(fields))
