"""Reads the leaves: literals, and what stands in double braces."""

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from promptls.syntax import grammar
from promptls.syntax.fixing import backslashes_before
from promptls.syntax.limits import MAX_DIGITS
from promptls.syntax.tree import (
    History,
    Literal,
    Node,
    QuotedWithVariables,
    RoleMarker,
    Variable,
    without_name,
)

LITERAL_TERMINALS = ("FLOAT", "BOOL", "WORD", "INTEGER", "QUOTED")
if TYPE_CHECKING:
    from decimal import Decimal

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_PATH_START = re.compile(r"@?[./]*")
_STEP = re.compile(r"\[[^\]]*\]|[^.]+")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_ESCAPED_IN_JSON = {**_ESCAPED, "/": "/", "b": "\b", "f": "\f"}

# Short texts recur, and one object can stand for all. `sys.intern` would keep them for good in Python 3.12.
shared: Callable[[str], str] = lru_cache(maxsize=4096)(str)

_Other = TypeVar("_Other")
_DIGITS_OF_A_FLOAT = 15


class LongFloat(float):
    """A float that is a whole number, and was written with more digits than a float is sure to keep."""

    written: "Decimal"

    def is_integer(self) -> bool:
        return self.written == int(self.written)

    @property
    def all_digits(self) -> str:
        return str(int(self.written)) if self.is_integer() else ""


def float_from(text: str) -> float:
    value = float(text)
    if len(text) <= _DIGITS_OF_A_FLOAT or not value or not value.is_integer():
        return value
    from decimal import ROUND_05UP, Context, Decimal  # few files have such a number

    # It holds any float's whole part. This rounding never turns a fraction into a whole number.
    written = Context(prec=400, rounding=ROUND_05UP).create_decimal(text)
    if written == Decimal(f"{value:.{_DIGITS_OF_A_FLOAT}g}"):
        return value
    long = LongFloat(value)
    long.written = written
    return long


def with_all_digits(value: _Other) -> _Other | int:
    """For JSON, where `9007199254740993.0` keeps its last digit only as an integer."""
    return int(value.written) if isinstance(value, LongFloat) and value.is_integer() else value


def unquoted(text: str, as_json: bool = False) -> str:
    """A backslash before anything but a known escape is text."""
    if "\\" not in text:
        return text[1:-1]
    known = _ESCAPED_IN_JSON if as_json else _ESCAPED

    def unescape(match: re.Match[str]) -> str:
        escaped = match[1]
        return chr(int(escaped[1:], 16)) if len(escaped) > 1 else known.get(escaped, match[0])

    # JSON writes an emoji as two \u escapes; the round trip through UTF-16 joins them.
    halves = _ESCAPE.sub(unescape, text[1:-1])
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def between_quotes(text: str, quote: str) -> str:
    """With the escapes that it needs there."""
    for plain, escape in (("\\", "\\\\"), (quote, "\\" + quote), ("\n", "\\n"), ("\r", "\\r")):
        text = text.replace(plain, escape)
    return text


def quoted(word: str) -> str:
    """A word as a quoted argument."""
    return '"' + between_quotes(word, '"') + '"'


def literal_value(terminal: str, text: str) -> bool | int | float | str | None:
    """None for a number that is too large."""
    if terminal == "INTEGER":
        return int(text) if len(text.lstrip("-")) <= MAX_DIGITS else None
    if terminal == "FLOAT":
        value = float_from(text)
        return value if math.isfinite(value) else None
    if terminal == "BOOL":
        return text.lower() == "true"
    return unquoted(text) if terminal == "QUOTED" else text


def value_for_tool(literal: Literal) -> bool | int | float | str | None:
    """A tool's arguments are JSON, which has null and three more escapes."""
    if literal.type == "QUOTED":
        return unquoted(literal.text, as_json=True)
    return None if literal.text == "null" else with_all_digits(literal.value)


def literal_members(keys: Iterable[object], values: Iterable[Node]) -> dict[str, object]:
    """The members of an object, or the arguments of a tool, that are the same in every variant."""
    pairs = zip(keys, map(without_name, values), strict=True)
    return {
        key: value_for_tool(node) for key, node in pairs if isinstance(key, str) and type(node) is Literal
    }


def name_in(text: str) -> str:
    """Of an argument or a key, which may be quoted."""
    return unquoted(text, as_json=True) if text[0] in "\"'" else text


def spelled_value(text: str) -> bool | int | float | str:
    """The number or bool that a text spells, or else the text."""
    for terminal in ("INTEGER", "FLOAT", "BOOL"):
        if grammar.regex(terminal).fullmatch(text):
            value = literal_value(terminal, text)
            return text if value is None else value
    return text


def literal_from(match: re.Match[str], terminal: str, with_variables: bool) -> Literal:
    text, (start, end) = match[0], match.span()
    value = literal_value(terminal, text)
    if with_variables and terminal == "QUOTED" and "{{" in text:
        found = grammar.regex("VARIABLE").finditer(match.string, start, end)
        unescaped = [each for each in found if backslashes_before(match.string, each.start()) % 2 == 0]
        if unescaped:
            return QuotedWithVariables(
                start, end, terminal, text, value, tuple(map(variable_from, unescaped))
            )
    return Literal(start, end, terminal, shared(text), value)


def variable_from(match: re.Match[str], is_code: bool = False) -> Variable:
    """Of a VARIABLE, or of a bare PATH."""
    name, fields = _steps_of(match[0].strip("{}~ \t"))
    return Variable(match.start(), match.end(), shared(match[0]), name, fields, is_code)


def history_from(match: re.Match[str]) -> History:
    name, fields = _steps_of(match[0].strip("{}~ \t").split(maxsplit=1)[1])
    return History(match.start(), match.end(), match[0], name, fields)


def role_marker_from(match: re.Match[str]) -> RoleMarker:
    quoted_name = match[0].strip("{}~ \t").split(maxsplit=1)[1]
    return RoleMarker(match.start(), match.end(), shared(match[0]), name=quoted_name[1:-1])


@lru_cache(maxsize=1024)
def _steps_of(path: str) -> tuple[str, tuple[str, ...]]:
    """The name starts with one `../` for each level that the path climbs. `.` and `./` are `this`."""
    start = _PATH_START.match(path)
    assert start is not None
    climb, at_sign = "../" * start[0].count(".."), "@" if path.startswith("@") else ""
    steps = [step.strip("[]") for step in _STEP.findall(path, start.end())]
    if not steps or (start[0].endswith("./") and not climb and steps[0] != "this"):
        steps.insert(0, "this")
    return climb + at_sign + steps[0], tuple(steps[1:])
