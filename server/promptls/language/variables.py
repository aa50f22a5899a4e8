"""Variables: each is an axis of values, and a value is data that is never parsed as syntax."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from promptls.language.data import Data, from_json
from promptls.language.files import BadFile
from promptls.language.json_reading import typed_json_in
from promptls.language.messages import Message
from promptls.language.protocols.openai_messages import checked_messages
from promptls.language.types.results import FAULTY, Types, types_of
from promptls.language.types.shapes import Json as Json
from promptls.language.types.signature import Value
from promptls.language.types.values import show, show_as_argument
from promptls.syntax.literals import quoted, spelled_value

Fields = tuple[str, ...]
Fact = TypeVar("Fact")
Item = TypeVar("Item")
Absent = TypeVar("Absent")
_INDEX = re.compile("[0-9]{1,9}")


def argument_value(data: Data) -> Value:
    if data.items is not None:
        return list(map(argument_value, data.items))
    return spelled_value(data.text) if data.is_scalar and not data.is_quoted else data.as_typed()


def argument_text(data: Data, separator: str = ", ") -> str:
    """As it was typed, with quotes where a call needs them."""
    if data.items is None:
        value = argument_value(data)
        return show_as_argument(value) if isinstance(value, str) else data.text
    if data.typed and ", " not in data.typed:
        separator = ","
    items = []
    for item in data.items:  # a comprehension would double the frames that a deep value needs
        items.append(quoted(item.text) if item.is_quoted else argument_text(item, separator))
    return "[" + separator.join(items) + "]"


def json_value(data: Data) -> Json:
    """A number or bool only where JSON spells it as it was typed, so `007` and `1.10` stay strings."""
    if data.items is not None:
        return list(map(json_value, data.items))
    if data.entries is not None:
        return {key.text: json_value(value) for key, value in data.entries}
    value = argument_value(data)
    if data.is_json and (data.is_null or not isinstance(value, str)):
        return None if data.is_null else value
    spelling = repr(value) if isinstance(value, float) else show(value)
    return value if not isinstance(value, list) and spelling == data.text else data.text


def plain_json(data: Data) -> Json:
    """As YAML means it: whatever spells a number, a bool or null without quotes is one."""
    if data.items is not None:
        return list(map(plain_json, data.items))
    if data.entries is not None:
        return {key.text: plain_json(value) for key, value in data.entries}
    return None if data.is_null else argument_value(data)


def field_of(data: Data | None, fields: Sequence[str]) -> Data | None:
    """A number reads a list's item, from 0. A cell that has fields is read as JSON."""
    for name in fields:
        if data is None:
            break
        data = cell_as_json(data)
        if data.entries is not None:
            data = data.get(name)
        elif data.items is not None or (name == "length" and isinstance(plain_json(data), str)):
            found = step_into_list(data.text if data.items is None else data.items, name, None)
            data = found if isinstance(found, Data | None) else from_json(found)
        else:
            data = None
    return data


def step_into_list(items: Sequence[Item] | str, step: str, absent: Absent) -> Item | int | Absent:
    """Its `length`, or an item. A text has only the first, which counts as JavaScript does."""
    if isinstance(items, str):
        return len(items.encode("utf-16-le", "surrogatepass")) // 2 if step == "length" else absent
    if step == "length":
        return len(items)
    return items[int(step)] if _INDEX.fullmatch(step) and int(step) < len(items) else absent


def cell_as_json(data: Data) -> Data:
    """The list or the object that a cell spells. Any other value stays as it is."""
    return data.derived(_spelled_json) if data.is_untyped and data.text[:1] in ("[", "{") else data


def _spelled_json(cell: Data) -> Data:
    with suppress(BadFile):
        return from_json(typed_json_in(cell.text))
    return cell


def _remembered(method: Callable[[Any, Fields], Fact]) -> Callable[[Any, Fields], Fact]:
    """For facts that take a pass over all values."""

    def remembering(values: "Values", fields: Fields) -> Fact:
        key = method.__name__, fields
        if key not in values.facts:
            values.facts[key] = method(values, fields)
        fact: Fact = values.facts[key]
        return fact

    return remembering


class Values(ABC):
    """A variable's values, one for each variant. `fields` reach into each, as in `{{name.field}}`."""

    facts: dict[Hashable, Any]  # a table's are kept with the table, so that its documents share them
    is_from_table = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def at(self, index: int, fields: Fields = ()) -> Data | None:
        """None if that value lacks the field."""

    @property
    @abstractmethod
    def fingerprint(self) -> object:
        """Equal for values that mean the same, wherever they were written."""

    def place(self, index: int) -> str:
        """Where a value stands, for a message."""
        return f"value {index + 1}"

    def is_default(self, index: int) -> bool:
        """Whether `input.default` stands in for that value."""
        return False

    def every(self, fields: Fields = ()) -> Iterator[Data | None]:
        return (self.at(index, fields) for index in range(len(self)))

    def distinct(self, fields: Fields) -> Iterable[Data]:
        """Each value that there is, at least once."""
        return filter(None, self.every(fields))

    def find_lacking(self, fields: Fields) -> int | None:
        return next((index for index, data in enumerate(self.every(fields)) if data is None), None)

    def find_longest(self, fields: Fields) -> int:
        return max((each.size for each in self.distinct(fields)), default=0)

    @_remembered
    def first_lacking(self, fields: Fields) -> int | None:
        return self.find_lacking(fields)

    @_remembered
    def longest(self, fields: Fields) -> int:
        return self.find_longest(fields)

    @_remembered
    def types(self, fields: Fields) -> Types | None:
        """Over all values, as an argument. None if one of them lacks the field."""
        if self.first_lacking(fields) is not None:
            return None
        return FAULTY.union(*{types_of(argument_value(each)) for each in self.distinct(fields)})

    @_remembered
    def first_bad_history(self, fields: Fields) -> tuple[int, str] | None:
        """The first value that is no list of messages, and why."""
        for index, data in enumerate(self.every(fields)):
            try:
                history_in(data)
            except ValueError as reason:
                return index, str(reason)
        return None

    @_remembered
    def identities(self, fields: Fields) -> list[str]:
        """Each value's spelling, told apart from earlier values that are spelled the same."""
        return numbered_repeats([each.as_typed() if each else "" for each in self.every(fields)])


class ListedValues(Values):
    def __init__(self, items: Sequence[Data]) -> None:
        self.items, self.facts = items, {}

    def __len__(self) -> int:
        return len(self.items)

    def at(self, index: int, fields: Fields = ()) -> Data | None:
        return field_of(self.items[index], fields)

    @cached_property
    def fingerprint(self) -> object:
        parts: list[object] = []
        pending = list(self.items)
        while pending:
            data = pending.pop()
            shape = len(data.children), data.items is None, data.is_scalar
            parts.append((data.text, data.typed, data.is_quoted, shape))
            pending += data.children
        return parts


class Origin(IntEnum):
    """What gives a variable its values. An earlier origin varies more slowly."""

    CASES = 0
    VARS = 1
    DATA = 2
    INPUT = 3  # one value, given at run time
    CONFIG = 4  # a list under `config`, which no prompt can read


class Axis(NamedTuple):
    """A variable. Those of one rank move together, as the columns of `cases` do."""

    name: str
    values: Values
    origin: Origin
    order: int = 0  # higher for one that is declared later
    key: Data | None = None  # its declaration, if this file's front matter has it
    folder: Path | None = None  # of the file that holds its values, if that is not the prompt

    @property
    def rank(self) -> tuple[int, int]:
        return self.origin, self.order


def history_in(data: Data | None) -> list[Message]:
    """Raises ValueError. Content is text as it was typed, so that `4` needs no quotes."""

    def plain(item: Data) -> object:
        content = item.get("content")
        value = json_value(item)
        if isinstance(value, dict) and content and content.is_scalar:
            value["content"] = None if content.is_null else content.text
        return value

    data = data and cell_as_json(data)
    return checked_messages(None if data is None or data.items is None else list(map(plain, data.items)))


def numbered_repeats(texts: Sequence[str]) -> list[str]:
    seen: dict[str, int] = {}
    numbered = []
    for text in texts:
        seen[text] = seen.get(text, 0) + 1
        numbered.append(f"{seen[text]}:{text}")
    return numbered
