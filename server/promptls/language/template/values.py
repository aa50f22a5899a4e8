"""What tags do with a value: read its fields, test it, loop over it and print it.

A value from the file or its tables is Data. One that an application gave is its own Python object, which
is never converted first, since a prompt is filled on each of its requests.
"""

import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, Final

from promptls.language.data import Data, from_json, members_of, too_deep
from promptls.language.template.scope import CONSTANT
from promptls.language.variables import cell_as_json, field_of, plain_json, step_into_list
from promptls.syntax.limits import MAX_NESTING


class _Missing(Enum):
    MISSING = "no value"


MISSING: Final = _Missing.MISSING  # None is a value: null
_MOST_INDENT = 10  # as in JavaScript


def constant_value(name: str) -> Data:
    """Of the local that stands for a literal."""
    return from_json(json.loads(name.removeprefix(CONSTANT)))


def read_fields(value: object, fields: Sequence[str]) -> object:
    """MISSING if one of them is."""
    for index, name in enumerate(fields):
        if type(value) is dict:
            value = value.get(name, MISSING)
        elif isinstance(value, Data):
            return field_of(value, fields[index:]) or MISSING
        elif isinstance(value, list | tuple | str):
            value = step_into_list(value, name, MISSING)
        else:
            value = (members_of(value) or {}).get(name, MISSING)
    return value


def is_nothing(value: object) -> bool:
    """Whether it is missing or null."""
    return value is MISSING or value is None or (isinstance(value, Data) and value.is_null)


def is_true(value: object) -> bool:
    """As in Handlebars: `0`, `""` and `[]` are false, and `{}` is true."""
    if isinstance(value, Data):
        value = cell_as_json(value)
        value = value.items if value.items is not None else value.entries is not None or plain(value)
    elif isinstance(value, Enum) and value is not MISSING:
        value = value.value
    if isinstance(value, str | int | float | list):
        return bool(value) and value == value  # NaN is false
    if isinstance(value, Collection) and members_of(value) is None:
        return len(value) > 0  # a loop takes it for a list
    return not is_nothing(value)


def is_present(value: object) -> bool:
    """Whether `#with` enters it. Unlike `#if`, it takes 0."""
    return is_true(value) or (
        not is_nothing(value) and type(number := plain(value)) in (int, float) and number == 0
    )


def are_equal(left: object, right: object) -> bool:
    """As JavaScript's `===`: 1 is not `"1"` or true, and a list equals only itself."""
    if left is right:
        return True
    left, right = plain(left), plain(right)
    if isinstance(left, list | dict) or isinstance(left, bool) != isinstance(right, bool):
        return False
    return bool(left == right)


# What each block asks of its operands, but for a loop. A plain `else` has no name.
TESTS: dict[str, Callable[..., bool]] = {
    "if": is_true,
    "unless": lambda value: not is_true(value),
    "with": is_present,
    "ifEquals": are_equal,
    "unlessEquals": lambda left, right: not are_equal(left, right),
    "": lambda: True,
}


def positions_in(position: str, count: int, keys: Sequence[object] | None) -> Sequence[object]:
    """What `@index`, `@key`, `@first` or `@last` is in each round of a loop."""
    if position in ("@first", "@last"):
        only = 0 if position == "@first" else count - 1
        return [index == only for index in range(count)]
    return keys if position == "@key" and keys is not None else range(count)


def looped_over(value: object) -> tuple[Sequence[object], Sequence[object] | None] | None:
    """The items, and their keys if it is an object. None if it is neither a collection nor nothing."""
    if type(value) is list:
        return value, None
    if isinstance(value, Data):
        data = cell_as_json(value)
        if data.entries is not None:
            return [item for _, item in data.entries], [key.text for key, _ in data.entries]
        is_empty_cell = data.is_untyped and not data.text
        return (data.children, None) if data.items is not None or data.is_null or is_empty_cell else None
    if (members := members_of(value)) is not None:
        return list(members.values()), list(map(str, members))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value), None
    return ([], None) if is_nothing(value) else None


def printed(value: object) -> str:
    """A list or an object is JSON, and any other object its `str`. Raises DataError."""
    if type(value) is int:
        return str(value)
    return (value if isinstance(value, Data) else from_json(value)).as_typed()


def printed_by_schema(value: object) -> str:
    """A schema takes an Enum for its value, so that is what it prints. Raises DataError."""
    return printed(with_enum_values(value))


def with_enum_values(value: object, depth: int = 0) -> object:
    """In lists and dicts too. Raises DataError."""
    if depth > MAX_NESTING:
        raise too_deep(0)
    if isinstance(value, Enum):
        return with_enum_values(value.value, depth + 1)
    if isinstance(value, list | tuple):
        return [with_enum_values(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {key: with_enum_values(member, depth + 1) for key, member in value.items()}
    return value


def as_json(value: object, indent: object) -> str:
    """As JavaScript's `JSON.stringify`. Raises DataError."""
    indent = plain(indent)
    if isinstance(indent, int | float) and not isinstance(indent, bool):
        indent = " " * int(min(indent, _MOST_INDENT))
    spacing = indent[:_MOST_INDENT] if isinstance(indent, str) else ""
    separators = ",", ": " if spacing else ":"
    value = _with_whole_numbers(plain(value))
    return json.dumps(value, ensure_ascii=False, indent=spacing or None, separators=separators)


def plain(value: object, depth: int = 0) -> Any:
    """As JSON's values in Python. A cell is what it spells. Raises DataError."""
    if value is None or value is MISSING or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Data):
        return plain_json(cell_as_json(value))
    if depth > MAX_NESTING:
        raise too_deep(0)
    if isinstance(value, Enum):
        return plain(value.value, depth + 1)
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if (members := members_of(value)) is not None:
        return {str(key): plain(member, depth + 1) for key, member in members.items()}
    return value if isinstance(value, int | float) else str(value)


def _with_whole_numbers(value: object) -> object:
    """JavaScript has one kind of number, so it writes 2.0 as 2."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e21 else value
    if isinstance(value, Mapping):
        return {key: _with_whole_numbers(member) for key, member in value.items()}
    return list(map(_with_whole_numbers, value)) if isinstance(value, list) else value
