"""Every file, as it is now: an open buffer if there is one, or else the disk."""

import errno
import os
import stat
import threading
from collections import deque
from collections.abc import Hashable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from promptls.language.config.project import CONFIG_NAMES
from promptls.language.files import File, decode
from promptls.syntax.limits import MAX_FILE_BYTES
from promptls.syntax.text import Edit, Source
from promptls.workspace.bounds import real_path as real_path
from promptls.workspace.disk import TooLarge

_RECENT_FILES = 4
_revisions = count(1)


class OpenedAs(NamedTuple):
    """The editor's own names for a buffer and for its state."""

    uri: str
    version: int


class Buffer(NamedTuple):
    source: Source
    revision: int
    opened_as: OpenedAs | None = None


class Files:
    """Any thread may read. Only one may change the buffers."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._buffers: dict[Path, Buffer] = {}
        # A file stays for as long as a document uses it. A few more stay for the next in a folder's search.
        self._read: WeakValueDictionary[Path, File] = WeakValueDictionary()
        self._recent: deque[File] = deque(maxlen=_RECENT_FILES)
        self._configs: dict[Path, File] = {}  # every prompt of a project reads its config
        self.depended_on: set[Path] = set()

    def buffer(self, real: Path) -> Buffer | None:
        return self._buffers.get(real)

    def set_buffer(self, real: Path, source: Source, opened_as: OpenedAs | None = None) -> None:
        with self._lock:
            self._buffers[real] = Buffer(source, next(_revisions), opened_as)

    def edit_buffer(self, real: Path, edit: Edit, opened_as: OpenedAs) -> None:
        with self._lock:
            source = self._buffers[real].source
            source.replace(edit)
            self._buffers[real] = Buffer(source, next(_revisions), opened_as)

    def close_buffer(self, real: Path) -> None:
        with self._lock:
            self._buffers.pop(real, None)

    def editor_text(self, file: File) -> str:
        """As an editor has it: one that opens a file does not count its byte-order mark. Raises NotText."""
        text = decode(file.content)
        return text if isinstance(file.version, int) else text.removeprefix("\ufeff")

    def with_texts(self, texts: Mapping[Path, str]) -> "Files":
        """A copy that later edits do not reach, with these texts in place. It serves to try an edit out."""
        trial = Files()
        with self._lock:
            trial._buffers = {
                path: buffer._replace(source=buffer.source.copy()) for path, buffer in self._buffers.items()
            }
            trial._read.update(self._read)
        for path, text in texts.items():
            trial.set_buffer(real_path(path), Source(text))
        return trial

    def version(self, real: Path) -> Hashable:
        """New after any change. None if there is no such file."""
        if buffer := self._buffers.get(real):
            return buffer.revision
        try:
            status = os.stat(real)
        except (OSError, ValueError):
            return None
        is_regular = stat.S_ISREG(status.st_mode)  # reading a pipe or a device could hang
        return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino) if is_regular else None

    def read(self, real: Path) -> File:
        """The same object for the same version. Raises OSError or TooLarge."""
        with self._lock:
            version, file = self.version(real), self._read.get(real)
            if version is None:
                os.stat(real)
                raise OSError(errno.EINVAL, "it is no regular file")
            if file is None or file.version != version:
                file = self._read[real] = File(real, self._content(real), version)
            if real.name in CONFIG_NAMES:
                self._configs[real] = file
            elif not self._recent or self._recent[-1] is not file:
                others = (each for each in self._recent if each.path != real)
                self._recent = deque([*others, file], _RECENT_FILES)
            return file

    def _content(self, real: Path) -> bytes:
        buffer = self._buffers.get(real)
        if (buffer.source.byte_count if buffer else real.stat().st_size) > MAX_FILE_BYTES:
            raise TooLarge
        return buffer.source.text.encode(errors="replace") if buffer else real.read_bytes()
