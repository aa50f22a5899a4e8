"""Reads an author's JSON, within limits, and says plainly what is wrong with it."""

import json
import math
from itertools import chain
from typing import Any

from promptls.language.data import TypedFloat
from promptls.language.files import BadFile
from promptls.language.types.shapes import Json
from promptls.syntax.limits import MAX_NESTING
from promptls.syntax.literals import float_from, with_all_digits

# Floats keep their spelling. NaN is no JSON, so it could not be written out again as a number.
_DECODER = json.JSONDecoder(parse_float=TypedFloat, parse_constant=str)
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels"


def plain_json_in(text: str) -> Json:
    """Raises BadFile."""
    value: Json = decoded(text, 1, json.JSONDecoder(parse_float=_float_or_text, parse_constant=str))
    check_depth([value])
    return value


def typed_json_in(text: str) -> Any:
    """Its floats keep their spelling. Raises BadFile."""
    value = decoded(text, 1)
    check_depth([value])
    return value


def decoded(text: str, first_line: int, decoder: json.JSONDecoder = _DECODER) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
        raise BadFile(f"line {line} is not JSON: {_cause_of(error)}") from None
    except ValueError:
        raise BadFile(f"a number from line {first_line} on has too many digits") from None
    except RecursionError:
        raise BadFile(_TOO_DEEP) from None


def check_depth(items: list[Any]) -> None:
    level = items
    for _ in range(MAX_NESTING):
        inner = (
            item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)
        )
        level = [each for each in chain.from_iterable(inner) if type(each) in (dict, list)]
        if not level:
            return
    raise BadFile(_TOO_DEEP)


def _float_or_text(text: str) -> float | str:
    return with_all_digits(float_from(text)) if math.isfinite(float(text)) else text


def _cause_of(error: json.JSONDecodeError) -> str:
    text, offset = error.doc, error.pos
    if text.startswith("```", offset):
        return "it is a code fence. Remove the fence"
    if text.startswith(("#", "//", "/*"), offset):
        return "JSON has no comments"
    if error.msg == "Extra data":
        return "more follows where its one value has ended"
    return error.msg.removesuffix(" at")
