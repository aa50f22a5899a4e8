r"""A schema's patterns are JavaScript's. What Python's `re` lacks, such as `\p{L}`, is spelled out."""

import re
import warnings
from collections.abc import Callable, Iterator

from promptls.language.types.schema import Schema

_PIECE = re.compile(
    r"""(?P<property> \\[pP]\{[^{}]*\} )
      | \\u\{ (?P<code>[0-9A-Fa-f]{1,6}) \}
      | \\k< (?P<reference>\w+) >
      | \\c (?P<control>[A-Za-z])
      | (?P<named_group> \(\?<(?![=!]) )
      | \[\^\] | \\. | .""",
    re.VERBOSE | re.DOTALL,
)


def python_pattern(pattern: str, ranges_of: Callable[[str], str]) -> str:
    r"""`ranges_of` spells a property such as `\p{L}` as the inside of a class."""
    pieces, is_in_class = [], False
    for match in _PIECE.finditer(pattern):
        piece = match[0]
        if match["property"]:
            piece = ranges_of(piece) if is_in_class else f"[{ranges_of(piece)}]"
        elif match["code"]:
            piece = rf"\U{match['code']:0>8}"
        elif match["reference"]:
            piece = f"(?P={match['reference']})"
        elif match["control"]:
            piece = rf"\x{ord(match['control']) % 32:02x}"
        elif match["named_group"] and not is_in_class:
            piece = "(?P<"
        elif piece == "[^]" and not is_in_class:
            piece = r"[\s\S]"
        elif piece in ("[", "]", "[^]"):
            is_in_class = piece == "["
        pieces.append(piece)
    return "".join(pieces)


def patterns_of(schema: Schema) -> Iterator[str]:
    """Its own, and not those of the schemas inside it."""
    if isinstance(pattern := schema.get("pattern"), str):
        yield pattern
    if isinstance(named := schema.get("patternProperties"), dict):
        yield from named


def fault_of_pattern(pattern: str) -> str | None:
    """Why no reply could be checked by it. It is compiled and never run. Any property's name passes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(python_pattern(pattern, lambda _: "a-z"))
    except (re.error, OverflowError, RecursionError) as error:
        return str(getattr(error, "msg", error))
    return None
