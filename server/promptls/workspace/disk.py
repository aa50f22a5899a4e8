"""The disk: reading and writing prompt files, and finding them in folders."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from promptls.analysis.file import TOO_LARGE
from promptls.language.diagnostic import Diagnostic
from promptls.language.files import decode, is_prompt_file
from promptls.syntax.limits import MAX_FILE_BYTES
from promptls.workspace.bounds import RefusedFile, within_bounds

SKIPPED_FOLDERS = frozenset(["node_modules", "__pycache__", "site-packages"])


class TooLarge(ValueError):
    def __init__(self) -> None:
        super().__init__(TOO_LARGE.message)
        self.diagnostic = Diagnostic(TOO_LARGE.code, "error", TOO_LARGE.message, 1, 1, 1, 1)


def read_stream(stream: BinaryIO) -> str:
    """With its byte-order mark and line ends as they are. Raises NotText or TooLarge."""
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TooLarge
    return decode(content)


def read_file(path: Path) -> str:
    with path.open("rb") as stream:
        return read_stream(stream)


def replace_file(path: Path, text: str) -> None:
    """All or nothing, keeping its mode and owner. A symbolic link's target is what changes."""
    import tempfile  # only a run that writes needs to wait for this import

    target = path.resolve()
    status = target.stat()
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    handle, temporary = tempfile.mkstemp(dir=target.parent, prefix=".promptls-")
    try:
        with open(handle, "wb") as stream:
            stream.write(text.encode())
            stream.flush()
            os.fsync(handle)
        if sys.platform != "win32":
            with suppress(PermissionError):  # only root may give a file away
                os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


@contextmanager
def naming_failures(path: Path | str) -> Iterator[None]:
    """A full disk's error names no file, and a draft's names one that the user never sees."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def names_in(folder: Path) -> list[str]:
    """Sorted, without what is hidden or installed. A folder's name ends in `/`."""
    try:
        with os.scandir(folder) as entries:
            shown = (each for each in entries if each.name[0] != "." and each.name not in SKIPPED_FOLDERS)
            return sorted(f"{each.name}/" if each.is_dir() else each.name for each in shown)
    except OSError:
        return []


def in_search_order(paths: Iterable[Path]) -> list[Path]:
    """That of `prompt_files`. It decides which includer is a fragment's first."""
    return sorted(paths, key=lambda path: (path.parent.parts, path.name))


def prompt_files(
    folder: Path, on_error: Callable[[OSError], None] | None, most_folders: int | None = None
) -> Iterator[Path]:
    """In sorted order, without hidden folders and installed packages. `on_error` hears of refused links."""
    for parent, folders, names in islice(os.walk(folder, onerror=on_error), most_folders):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in SKIPPED_FOLDERS)
        paths = (Path(parent, name) for name in sorted(names) if is_prompt_file(name))
        for path in filter(os.path.isfile, paths):
            try:
                yield within_bounds(path)
            except RefusedFile as refusal:
                if on_error:
                    on_error(refusal)
