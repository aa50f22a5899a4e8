"""Which files may be touched. A stranger's folder must not show, send or change the user's own files."""

import errno
import os
from pathlib import Path

from promptls.language.config.project import CONFIG_NAMES

_PROJECT_MARKERS = (*CONFIG_NAMES, ".git")
_OUTSIDE = "outside the project, which ends at the nearest folder with promptls.toml, pyproject.toml or .git"


class RefusedFile(PermissionError):
    """The user did not name the file, and it breaks the rules for files."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(errno.EACCES, reason, str(path))

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}"


def within_bounds(path: Path, folder: Path | None = None) -> Path:
    """The same path, for a file that is found or made unasked. It need not exist. Raises RefusedFile.

    `folder` is the last one on its way that is trusted, if that is not its own.
    """
    folder = folder or path.parent
    steps = path.relative_to(folder).parts
    if any(os.path.islink(folder.joinpath(*steps[: depth + 1])) for depth in range(len(steps))):
        start = real_path(folder)
        if place := forbidden_place(real_path(path), start, _root_for_links(start)):
            raise RefusedFile(path, f"it is a link to a file that is {place}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise RefusedFile(path, "it is no regular file")
    return path


def is_within_bounds(path: Path) -> bool:
    """Whether `within_bounds` takes it."""
    try:
        within_bounds(path)
    except RefusedFile:
        return False
    return True


def unlinked_file(path: Path) -> Path:
    """The same path, for a file that is emptied on opening, such as a lock. Raises RefusedFile."""
    if os.path.islink(path):
        raise RefusedFile(path, "it is a link, and what it leads to would be overwritten. Remove it")
    return within_bounds(path)


def forbidden_place(real: Path, folder: Path, root: Path) -> str | None:
    """Words such as `hidden`, if a file in `folder` may not lead there. All three are real paths."""
    if not real.is_relative_to(root):
        return _OUTSIDE
    entered = (each for each in (real, *real.parents) if not folder.is_relative_to(each))
    if hidden := next((each for each in entered if each.name.startswith(".")), None):
        return "hidden" if hidden == real else f"in the hidden folder {hidden.name}"
    return None


def project_root(folder: Path) -> Path:
    """For a real path."""
    folders = (folder, *folder.parents)
    marked = (each for each in folders if any(os.path.exists(each / name) for name in _PROJECT_MARKERS))
    return next(marked, folder)


def real_path(path: Path) -> Path:
    """One spelling for each file. On Windows, paths compare without regard to case."""
    return Path(os.path.realpath(path))


def _root_for_links(folder: Path) -> Path:
    """A config that is itself a link starts no project here, so that folders can share one."""
    root = project_root(folder)
    for above in (root, *root.parents):
        markers = (above / name for name in _PROJECT_MARKERS)
        if any(os.path.exists(each) and not os.path.islink(each) for each in markers):
            return above
    return root
