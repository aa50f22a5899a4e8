"""YAML, TOML and JSON as one kind of tree, which keeps each value as it was typed and where."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from promptls.syntax.limits import MAX_NESTING

Derived = TypeVar("Derived")
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True, eq=False)
class Base:
    """Where a piece of text starts. All that was read from it moves when this does."""

    offset: int = 0


_FILE_START = Base()


@dataclass(slots=True, eq=False)
class Data:
    """A scalar, or a list if it has `items`, or a mapping if it has `entries`."""

    _start: int
    _end: int
    text: str = ""  # a scalar's content
    is_quoted: bool = False
    items: list[Data] | None = None
    entries: list[tuple[Data, Data]] | None = None
    typed: str | None = field(default=None, repr=False)  # the source, for a collection in brackets
    size: int = 1  # characters and nodes, with aliases written out
    depth: int = 0
    is_json: bool = False  # a number, bool or null whose type is certain
    base: Base = _FILE_START
    is_untyped: bool = False  # text from where nothing has a type, such as a CSV
    _by_key: dict[str, Data] | None = field(default=None, init=False, repr=False)
    _derived: dict[object, Any] | None = field(default=None, init=False, repr=False)

    @property
    def start(self) -> int:
        return self.base.offset + self._start

    @property
    def end(self) -> int:
        return self.base.offset + self._end

    def derived(self, make: Callable[[Data], Derived]) -> Derived:
        """`make(self)`, called once. A table that an edit left alone is the same Data, and keeps it."""
        if self._derived is None:
            self._derived = {}
        if make not in self._derived:
            self._derived[make] = make(self)
        found: Derived = self._derived[make]
        return found

    @property
    def is_scalar(self) -> bool:
        return self.items is None and self.entries is None

    @property
    def is_null(self) -> bool:
        return self.is_scalar and not self.is_quoted and self.text in _NULLS

    @property
    def children(self) -> list[Data]:
        return self.items or [each for entry in self.entries or () for each in entry]

    def get(self, key: str) -> Data | None:
        if self._by_key is None:
            self._by_key = {name.text: value for name, value in self.entries or ()}
        return self._by_key.get(key)

    def answer_to(self, alias: str, key: str) -> None:
        """Makes `get` find that entry under another name too."""
        if (value := self.get(key)) and self._by_key is not None:
            self._by_key.setdefault(alias, value)

    def as_typed(self) -> str:
        """A collection that was written over several lines comes out on one, in brackets."""
        if self.is_scalar:
            return self.text
        if self.typed is not None:
            return self.typed
        if self.items is not None:
            return "[" + ", ".join(map(_inline, self.items)) + "]"
        return (
            "{" + ", ".join([f"{_inline(key)}: {_inline(value)}" for key, value in self.entries or ()]) + "}"
        )


def _inline(data: Data) -> str:
    return json.dumps(data.text, ensure_ascii=False) if data.is_quoted else data.as_typed()


class DataError(Exception):
    def __init__(self, message: str, offset: int, code: str = "front-matter") -> None:
        self.message, self.offset, self.code = message, offset, code


def too_deep(offset: int) -> DataError:
    return DataError(f"Nesting is deeper than the limit of {MAX_NESTING} levels", offset, "limit-exceeded")


class TypedFloat(str):
    """A float of TOML or JSON, as it was typed."""


def members_of(value: object) -> Mapping[str, Any] | None:
    """The fields of a mapping, a dataclass or a pydantic model. None for any other value."""
    if isinstance(value, Mapping):
        return value
    kind: Any = type(value)
    if hasattr(kind, "__dataclass_fields__"):
        return {each.name: getattr(value, each.name) for each in fields(kind)}
    names = getattr(kind, "model_fields", None)
    return {name: getattr(value, name) for name in names} if isinstance(names, dict) else None


def from_text(text: str) -> Data:
    """A value as typed: a cell, a line, or the value of a flag."""
    return Data(0, 0, text, is_quoted=not text, size=len(text) + 1, is_untyped=True)


def from_json(value: object, depth: int = 0) -> Data:
    """For JSON's values in Python. Any other is its `str`. It keeps no places. Raises DataError."""
    if isinstance(value, TypedFloat):
        return Data(0, 0, str(value), size=len(value) + 1, is_json=True)
    if value is None or isinstance(value, bool | int | float):
        text = json.dumps(value)
        return Data(0, 0, text, size=len(text) + 1, is_json=True)
    if not isinstance(value, Mapping | list | tuple):
        text = str(value)
        return Data(0, 0, text, is_quoted=True, size=len(text) + 1)
    if depth > MAX_NESTING:
        raise too_deep(0)
    if isinstance(value, Mapping):
        data = Data(0, 0, entries=[(from_json(str(key)), from_json(value[key], depth + 1)) for key in value])
    else:
        data = Data(0, 0, items=[from_json(each, depth + 1) for each in value])
    data.size += sum(each.size for each in data.children)
    return data
