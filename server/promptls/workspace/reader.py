"""Reads the files of one prompt. Opening a stranger's prompt must not expose the user's own files."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.header import check_names
from promptls.language.config.project import CONFIG_NAMES, Project, read_project, unreadable_project
from promptls.language.config.settings import Declaration
from promptls.language.diagnostic import Diagnostic
from promptls.language.files import BadFile, File, Reader
from promptls.language.spelling import did_you_mean
from promptls.syntax.limits import MAX_FILE_BYTES
from promptls.syntax.problem import Problem, quote
from promptls.workspace.bounds import RefusedFile, forbidden_place, project_root, within_bounds
from promptls.workspace.disk import TooLarge, names_in
from promptls.workspace.files import Files, real_path
from promptls.workspace.similar_paths import similar_paths

_URL_OR_SHARE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|//")
_MOST_NAMES = 1000


class Versions(NamedTuple):
    """What was found of some files and folders. It keeps none of their content."""

    of_files: Mapping[Path, Hashable]
    of_folders: Mapping[Path, list[str]]

    def are_current(
        self, version_of: Callable[[Path], Hashable], list_folder: Callable[[Path], list[str]] = names_in
    ) -> bool:
        return all(version_of(path) == old for path, old in self.of_files.items()) and all(
            list_folder(folder) == old for folder, old in self.of_folders.items()
        )


class Dependencies:
    """The files that were looked for, each with the version that it had."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._versions: dict[Path, tuple[Path, Hashable]] = {}
        self._held: dict[Path, File] = {}  # so that other documents get the same reading
        self._listed: dict[Path, list[str]] = {}

    def look_for(self, path: Path) -> Path | None:
        """Its real path, if it is there."""
        real = real_path(path)
        self.files.depended_on.add(real)
        version = self.files.version(real)
        self._versions.setdefault(path, (real, version))
        return None if version is None else real

    def read(self, path: Path) -> File:
        real = self.look_for(path) or real_path(path)
        file = self._held[real] = self.files.read(real)
        return file

    def names_in(self, folder: Path) -> list[str]:
        """From now on, a file that comes to the folder or leaves it is a change."""
        if folder not in self._listed:
            self.files.depended_on.add(folder)
            self._listed[folder] = names_in(folder)
        return self._listed[folder]

    @property
    def versions(self) -> Versions:
        return Versions({path: old for path, (_, old) in self._versions.copy().items()}, self._listed.copy())

    @property
    def paths(self) -> list[Path]:
        """Those that were there, by the paths that they were looked for under."""
        return [path for path, (_, version) in self._versions.copy().items() if version is not None]

    @property
    def read_files(self) -> list[File]:
        return list(self._held.copy().values())

    def are_current(self) -> bool:
        return self.versions.are_current(lambda path: self.files.version(real_path(path)))


class ProjectReader(Reader):
    path: Path

    def __init__(self, dependencies: Dependencies, path: Path) -> None:
        self.dependencies, self.path = dependencies, Path(os.path.abspath(path))

    @cached_property
    def folder(self) -> Path:
        return real_path(self.path.parent)

    @cached_property
    def root(self) -> Path:
        """Of the project."""
        return project_root(self.folder)

    @cached_property
    def project(self) -> Project:
        """The nearest config, or the defaults. What is wrong with it is in its `diagnostics`."""
        return next(filter(None, self._projects()), Project())

    def _projects(self) -> Iterator[Project | None]:
        for path in (folder / name for folder in self.path.parents for name in CONFIG_NAMES):
            if not self.dependencies.look_for(path):
                continue
            try:
                yield self.dependencies.read(within_bounds(path)).summary(_checked_project, path)
            except RefusedFile as refusal:
                yield _refused_project(path, refusal)
            except (OSError, TooLarge) as error:
                reason = error.strerror if isinstance(error, OSError) else error
                yield unreadable_project(str(path), f"Cannot read the config: {reason}")

    def _written(self, name: str, folder: Path | None) -> Path:
        name = name.replace("\\", "/")
        # On Windows, merely resolving the path of a share would reach the network.
        if _URL_OR_SHARE.match(name):
            raise BadFile("nothing is fetched from the network. Save the file in the project")
        if re.search(r"[\x00-\x1f\ud800-\udfff]", name):
            raise BadFile("the path holds a character that cannot be printed")
        return (folder or self.path.parent) / name

    def locate(self, name: str, folder: Path | None = None) -> Path:
        real = real_path(self._written(name, folder))
        if place := forbidden_place(real, self.folder, self.root):
            raise BadFile(f"it is {place}")
        return real

    def read(self, name: str, folder: Path | None = None) -> File:
        self.locate(name, folder)
        try:
            return self.dependencies.read(self._written(name, folder))
        except FileNotFoundError:
            raise BadFile("there is no such file" + did_you_mean(self.paths_like(name, folder))) from None
        except OSError as error:
            raise BadFile(error.strerror or str(error)) from None
        except TooLarge:
            raise BadFile(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB") from None

    def paths_like(self, name: str, folder: Path | None = None) -> list[str]:
        """What a path that names no file may mean, each as it would be written in its place."""
        try:
            missing = self.locate(name, folder)
        except BadFile:
            return []
        start = real_path(folder) if folder else self.folder
        if not start.is_relative_to(self.root):
            return []
        found = similar_paths(missing, start, self.root, self.dependencies.names_in)
        allowed = (path for path in found if not forbidden_place(real_path(path), self.folder, self.root))
        return [Path(os.path.relpath(path, start)).as_posix() for path in allowed if path != missing]

    def exists(self, name: str) -> bool:
        try:
            self.locate(name)
        except BadFile:
            return False
        return self.dependencies.look_for(self._written(name, None)) is not None

    def is_taken(self, file_name: str) -> bool:
        path = self.path.parent / file_name
        return self.dependencies.look_for(path) is not None or os.path.lexists(path)

    def names_in(self, folder_name: str) -> list[str]:
        try:
            return names_in(self.locate(folder_name or "."))[:_MOST_NAMES]
        except BadFile:
            return []

    def shown(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()


def unreadable_paths(project: Project, declarations: Iterable[Declaration], files: Files) -> list[Diagnostic]:
    """Of a config. They are told once, on the config, and break only their users."""
    reader, problems = reader_for(files, Path(project.path)), []
    for _, path, _ in declarations:
        try:
            reader.locate(path.text)
            if not reader.exists(path.text):
                reader.read(path.text)  # which says why
        except BadFile as reason:
            problems.append(
                Problem("bad-file", f"Cannot use {quote(path.text, 80)}: {reason}", path.start, path.end)
            )
    return list(replace(project, diagnostics=()).with_problems(problems).diagnostics)


def reader_for(files: Files, path: Path) -> ProjectReader:
    return ProjectReader(Dependencies(files), path)


def _checked_project(file: File, path: Path) -> Project | None:
    """`path` is where it was found, which may be a link."""
    project = read_project(File(path, file.content))
    if project is None or project.mapping is None:
        return project
    return project.with_problems(check_names(project.text, project.mapping, project.settings))


def _refused_project(path: Path, refusal: RefusedFile) -> Project:
    """Most pyproject.toml files say nothing of promptls, so one that is not read stops nothing."""
    project = unreadable_project(str(path), f"Cannot read the config: {refusal.strerror}")
    if path.name != "pyproject.toml":
        return project
    return replace(
        project, diagnostics=tuple(replace(each, severity="warning") for each in project.diagnostics)
    )
