"""A path as it stands in a file, and the edit that puts another in its place."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from promptls.ide.symbols import inside_quotes
from promptls.language.config.settings import Declaration
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Position, Range

_NEEDS_NO_QUOTES = re.compile(r"[\w./](?:[\w./ -]*\w)?")
_QUOTES = ("'", '"')


class WrittenPath(NamedTuple):
    holder: Path  # the file that it stands in, and that it starts at
    text: str
    range: Range  # without its quotes
    quote: str

    def replaced_by(self, path: str) -> Edit:
        """For YAML, TOML, JSON, a table's cell and a tag alike. Raises Unwritable."""
        is_one_a_line = self.holder.suffix.lower() == ".txt"
        if is_one_a_line or _NEEDS_NO_QUOTES.fullmatch(path):
            return Edit(self.range, path)
        quoted = yaml_path(path)
        if not self.quote:
            return Edit(self.range, quoted)
        if self.quote not in path:
            return Edit(self.range, path)
        start, end = self.range
        with_quotes = Range(Position(start.line, start.column - 1), Position(end.line, end.column + 1))
        return Edit(with_quotes, quoted)


def yaml_path(path: str) -> str:
    """With double quotes if it needs any. Raises Unwritable, as each format escapes in its own way."""
    if re.search(r'["\\\x00-\x1f]', path):
        raise Unwritable("its new name has a quote, a backslash or a control character")
    return path if _NEEDS_NO_QUOTES.fullmatch(path) else f'"{path}"'


def quote_before(text: str, offset: int) -> str:
    """The quote that opens a value there, if one does."""
    before = text[offset - 1 : offset]
    return before if before in _QUOTES else ""


def declared_paths(holder: Path, text: str, declarations: Iterable[Declaration]) -> Iterator[WrittenPath]:
    """`text` is the front matter or the config that the declarations were read from."""
    for declaration in declarations:
        value = declaration.value
        start, end = inside_quotes(text, value.text, value.start, value.end)
        if text[start:end] != value.text and text.startswith(_QUOTES, start):  # it has escapes
            start, end = start + 1, end - 1
        yield WrittenPath(holder, value.text, Placement(0, text).range(start, end), quote_before(text, start))
