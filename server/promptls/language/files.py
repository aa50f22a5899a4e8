"""A file at one version, and the way that the language asks for the files that a prompt names."""

import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from promptls.syntax.text import Source

Summary = TypeVar("Summary")
PROMPT_SUFFIX = ".prompt"
_MOST_SUMMARIES = 8  # a fragment has one for each dialect, and those come and go as the author types


class BadFile(Exception):
    """A file is refused, missing or malformed. The message names the cause, and the place in that file."""


class NotText(ValueError):
    """Bytes that are not UTF-8. `line` and `column` count from 1."""

    def __init__(self, valid_start: bytes) -> None:
        end = Source(valid_start.decode()).end
        self.line, self.column = end.line + 1, end.column + 1
        super().__init__("not UTF-8 text; save the file as UTF-8")


def decode(content: bytes) -> str:
    """With its byte-order mark and line ends as they are. Raises NotText."""
    if b"\0" in content[:2]:  # UTF-16 without its mark would decode
        raise NotText(b"")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise NotText(content[: error.start]) from None


def is_prompt_file(path: Path | str) -> bool:
    return str(path).lower().endswith(PROMPT_SUFFIX)


class File:
    """It never changes, so every document and thread can share it, and what is read from it."""

    def __init__(self, path: Path, content: bytes, version: Hashable = None) -> None:
        self.path, self.content, self.version = path, content, version
        self._summaries: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @property
    def text(self) -> str:
        """With LF line ends and no byte-order mark. Raises NotText."""
        return decode(self.content).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def summary(self, read: Callable[..., Summary], *arguments: Hashable) -> Summary:
        """What `read(file, *arguments)` gives, or the BadFile that it raises. It is called only once."""
        key = read, *arguments
        with self._lock:
            if key not in self._summaries:
                if len(self._summaries) == _MOST_SUMMARIES:
                    del self._summaries[next(iter(self._summaries))]
                self._summaries[key] = self._attempt(read, arguments)
            found: Summary = self._summaries[key]
        if isinstance(found, BadFile):
            raise BadFile(*found.args)
        return found

    def _attempt(self, read: Callable[..., object], arguments: tuple[Hashable, ...]) -> object:
        try:
            return read(self, *arguments)
        except BadFile as error:
            return BadFile(*error.args)  # without its traceback, which holds all that was read
        except NotText as error:
            return BadFile(f"line {error.line} is {error}")


class Reader:
    """Reads the files that one prompt names. This one serves text that is in no folder, and refuses all."""

    path: Path | None = None  # the prompt's

    def __init__(self, refusal: str) -> None:
        self._refusal = refusal

    def locate(self, name: str, folder: Path | None = None) -> Path:
        """`folder` is that of the file that names it, if that is not the prompt. Raises BadFile."""
        raise BadFile(self._refusal)

    def read(self, name: str, folder: Path | None = None) -> File:
        raise BadFile(self._refusal)

    def exists(self, name: str) -> bool:
        return False

    def is_taken(self, file_name: str) -> bool:
        """Whether anything beside the prompt has that name, even a link that is refused or broken."""
        return False

    def names_in(self, folder_name: str) -> list[str]:
        """What a path can go on with. A folder's name ends in `/`."""
        return []

    def shown(self, path: Path) -> str:
        """From the prompt's folder."""
        return path.name


NO_FILES = Reader("a prompt that is given as text cannot read files. Use `promptls.load` with its path")
