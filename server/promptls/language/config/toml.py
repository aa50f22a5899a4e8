"""TOML as Data, with places. `tomllib` gives the values and no places, so a second pass finds those."""

import re
import tomllib
from collections import Counter, defaultdict
from typing import NamedTuple

from promptls.language.data import Data, TypedFloat, too_deep
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.limits import MAX_NESTING

KeyPath = tuple[str | int, ...]  # a number is an index into an array
Span = tuple[int, int]

_TOKEN = lazy_regex(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}'
    r"|'{3}(?:[^']|'(?!''))*+'{3,5}"
    r"""|"(?:[^"\\]|\\.)*+"|'[^']*'|#[^\n]*|[\[\]{},=.\n]|[^\s"'#\[\]{},=.]+""",
    re.DOTALL,
)


class Toml(NamedTuple):
    data: Data
    # Every place where a key is written: a dotted key or a table's header may repeat it.
    key_spans: dict[KeyPath, list[Span]]


def from_toml(text: str, root: tuple[str, ...]) -> Toml | None:
    """The table under `root`, if there is one. Raises ValueError, DataError or RecursionError."""
    table: object = tomllib.loads(text, parse_float=TypedFloat)
    for name in root:
        if not isinstance(table, dict) or name not in table:
            return None
        table = table[name]
    places = _TomlPlaces(text)
    spans = {path[len(root) :]: each for path, each in places.keys.items() if path[: len(root)] == root}
    return Toml(places.data(table, root, spans[()][0] if root else (0, 0)), spans)


class _TomlPlaces:
    """The text must be valid TOML."""

    def __init__(self, text: str) -> None:
        self.keys: dict[KeyPath, list[Span]] = defaultdict(list)
        self.values: dict[KeyPath, Span] = {}
        self._array_lengths: Counter[KeyPath] = Counter()
        tokens = [each for each in _TOKEN.finditer(text + "\n") if each[0][0] != "#"]
        self._left = tokens[::-1]
        table: KeyPath = ()
        while self._left:
            if self._next == "\n":
                self._left.pop()
            elif self._next == "[":
                table = self._header()
            else:
                self._pair(table)

    @property
    def _next(self) -> str:
        return self._left[-1][0]

    def _skip(self, *texts: str) -> int:
        count = 0
        while self._next in texts:
            self._left.pop()
            count += 1
        return count

    def _key(self, path: KeyPath) -> KeyPath:
        while True:
            token = self._left.pop()
            is_quoted = token[0][0] in "\"'"
            path += (next(iter(tomllib.loads(f"{token[0]} = 0"))) if is_quoted else token[0],)
            self.keys[path].append(token.span())
            if not self._skip("."):
                return path
            if path in self._array_lengths:
                path += (self._array_lengths[path] - 1,)

    def _header(self) -> KeyPath:
        is_array = self._skip("[") == 2
        path = self._key(())
        self._skip("]")
        if not is_array:
            return path
        self._array_lengths[path] += 1
        return (*path, self._array_lengths[path] - 1)

    def _pair(self, table: KeyPath) -> None:
        path = self._key(table)
        self._skip("=")
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        first = last = self._left.pop()
        if first[0] in ("[", "{"):
            index = 0
            self._skip("\n")
            while self._next not in ("]", "}"):
                if first[0] == "[":
                    self._value((*path, index))
                else:
                    self._pair(path)
                index += 1
                self._skip(",", "\n")
            last = self._left.pop()
        else:
            while self._next not in (",", "]", "}", "\n"):  # a float or a date is several tokens
                last = self._left.pop()
        self.values[path] = first.start(), last.end()

    def data(self, value: object, path: KeyPath, outer: Span) -> Data:
        """A table under a header has no place of its own, and takes its key's."""
        if len(path) > MAX_NESTING:
            raise too_deep(outer[0])
        span = self.values.get(path, outer)
        if isinstance(value, dict):
            entries = []
            for name, inner in value.items():
                key_span = self.keys[*path, name][0]
                entries.append((Data(*key_span, name), self.data(inner, (*path, name), key_span)))
            return Data(*span, entries=entries)
        if isinstance(value, list):
            return Data(
                *span, items=[self.data(each, (*path, index), span) for index, each in enumerate(value)]
            )
        text = str(value).lower() if isinstance(value, bool) else str(value)
        return Data(*span, text, is_quoted=type(value) is str, size=len(text) + 1)
