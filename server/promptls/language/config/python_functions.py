"""`file.py:name`, as a `python` check or score names a function of the project."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from promptls.language.data import Data
from promptls.language.files import BadFile, File, Reader
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.syntax.problem import Problem, quote

PYTHON, SUFFIX = "python", ".py"
SHAPE = "a file and a function in it, such as `checks.py:is_polite`, without variables"
_WRITTEN = re.compile(r"[^{}\n]+\.py:(\w+)", re.IGNORECASE)


def names_a_function(data: Data) -> bool:
    """No variable may stand in it, so that no cell can choose what runs."""
    found = _WRITTEN.fullmatch(data.text)
    return bool(found and found[1].isidentifier())


class PythonFunction(NamedTuple):
    """Its `value` is one that `names_a_function`."""

    value: Data
    config: File | None = None  # None in a file's own front matter

    @property
    def text(self) -> str:
        return self.value.text

    @property
    def name(self) -> str:
        return self.text.rpartition(":")[2]

    @property
    def path(self) -> Data:
        """The part before the colon."""
        return self.value.derived(_path_in)

    @property
    def folder(self) -> Path | None:
        """Where its path starts, if not at the prompt."""
        return self.config.path.parent if self.config else None

    @property
    def name_span(self) -> tuple[int, int]:
        """The whole value's, unless that is written plainly."""
        if _quote_width(self.value) is None:
            return self.value.start, self.value.end
        return self.path.end + 1, self.path.end + 1 + len(self.name)

    def problems(self, reader: Reader) -> Iterator[Problem]:
        """They are warnings, since the prompt itself works without its Python. A run refuses it."""
        from promptls.language.python_source import ANY_NAME, names_defined  # most files need not wait

        path = self.path
        try:
            defined = reader.read(path.text, self.folder).summary(names_defined)
        except BadFile as reason:
            message = f"Cannot use {quote(path.text, 80)}: {reason}"
            yield Problem("bad-file", message, path.start, path.end, (), "warning")
            return
        if self.name not in defined and not defined.keys() & {ANY_NAME, "__getattr__"}:
            names = nearest(self.name, defined)[:1]
            fixes = () if _quote_width(self.value) is None else renamings(names, *self.name_span)
            message = f"{quote(path.text, 80)} has no function {quote(self.name)}{did_you_mean(names)}"
            yield Problem("front-matter", message, *self.name_span, fixes, "warning")
        elif self.name in defined and not defined[self.name].takes_two_arguments:
            message = f"{quote(self.name)} must take two arguments, the reply and the case"
            yield Problem("front-matter", message, *self.name_span, (), "warning")


def _quote_width(value: Data) -> int | None:
    """None if it has escapes, or is a block or an alias."""
    width = int(value.is_quoted)
    return width if value.end - value.start == len(value.text) + 2 * width else None


def _path_in(value: Data) -> Data:
    path, width, shift = value.text.rpartition(":")[0], _quote_width(value), value.base.offset
    start = value.start + (width or 0)
    end = value.end if width is None else start + len(path)
    return Data(start - shift, end - shift, path, base=value.base)
