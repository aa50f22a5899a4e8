"""What the server knows during one connection."""

import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types

from promptls.language.config.front_matter import is_rule
from promptls.language.config.linking import Surroundings
from promptls.language.files import Reader
from promptls.lsp.client import Client
from promptls.lsp.connection import Connection
from promptls.lsp.environment import environment_for
from promptls.lsp.lane import Lane, Steps
from promptls.lsp.listing import FolderListing
from promptls.lsp.open_file import Changes, OpenFile
from promptls.lsp.preferences import Preferences
from promptls.lsp.steps import result_of
from promptls.lsp.uris import path_of
from promptls.lsp.worker_process import Job
from promptls.workspace.disk import in_search_order
from promptls.workspace.files import Files, real_path
from promptls.workspace.project_files import ProjectFiles, surroundings_of
from promptls.workspace.reader import Versions, reader_for

_UNSAVED = Surroundings(reader=Reader("save this file first, so that it has a folder"))


class Checked(NamedTuple):
    """All that a closed file's diagnostics came from."""

    stamp: str
    basis: Hashable  # its own version, and its includers
    versions: Versions


class Session:
    def __init__(self, connection: Connection, client: Client) -> None:
        self.connection, self.client = connection, client
        self.preferences = Preferences()
        self.complaints: list[str] = []  # about the settings, as last shown
        self.files: dict[str, OpenFile] = {}
        self.previewed: dict[str, str] = {}  # the name of each document's preview
        self.closed_previews: dict[str, int] = {}  # the line of each, for when its file opens again
        self.store = Files()
        self.buffer_paths: dict[str, Path] = {}  # the real path of each open document, prompt or not
        self.project_files = ProjectFiles(self.store)
        self.listing = FolderListing([path for uri in client.folder_uris if (path := path_of(uri))])
        self.changes, self.changes_lock = Changes(), threading.Lock()
        self.files_read: set[Path] = set()  # as the client was last told
        self.workspace_lane = Lane()
        self.workspace_scan: Future[Any] | None = None
        self.published: dict[Path, tuple[str, bool]] = {}  # a closed file's stamp, and whether it had any
        self.checked: dict[Path, Checked] = {}  # the last analysis of each closed file
        self.with_problems: dict[Path, str] = {}  # the URIs for which a client has pulled any
        self.runs: dict[str, Job] = {}
        self.environment = environment_for(client)
        self._lanes: dict[str, Lane] = {}
        self._reported_projects: set[tuple[str, str]] = set()

    def lane(self, uri: str) -> Lane:
        return self._lanes.get(uri) or self._lanes.setdefault(uri, Lane())

    def lanes(self) -> list[tuple[str, Lane]]:
        return list(self._lanes.items())

    def markers(self) -> list[Future[Any]]:
        """Each is done once a document's lane has started all that it was given so far."""
        return [lane.submit(lambda: None) for _, lane in self.lanes() if lane.is_awake]

    def caught_up(self) -> Steps[None]:
        """For the workspace lane: the documents have had every edit that came before this request."""
        for marker in self.markers():
            yield from result_of(marker)

    def uri_of(self, path: Path) -> str:
        """An open file keeps the client's own spelling."""
        buffer = self.store.buffer(real_path(path))
        return buffer.opened_as.uri if buffer and buffer.opened_as else path.as_uri()

    def show_message(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.connection.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, message))

    def prompts_around(self, path: Path) -> list[Path]:
        """Those that could include it, or share its config."""
        reader = reader_for(self.store, path)
        root = Path(reader.project.path).parent if reader.project.path else reader.root
        opened = [each.path for each in list(self.files.values()) if each.path]
        return in_search_order(
            {real_path(each): each for each in [*self.listing.paths(also_in=root), *opened, path]}.values()
        )

    def includers_of(self, path: Path) -> list[Path]:
        buffer = self.store.buffer(real_path(path))
        if buffer and is_rule(buffer.source.lines[0]):
            return []  # a fragment has no front matter, and this spares a copy of the whole text
        if not self.project_files.named_by(path, reader_for(self.store, path).project).may_be_fragment:
            return []
        return self.project_files.survey(self.prompts_around(path)).includers_of(path)

    def surroundings_of(self, path: Path | None, includers: Sequence[Path] | None = None) -> Surroundings:
        """A config with a mistake is reported once, and what is sound in it still applies."""
        if path is None:
            return _UNSAVED
        reader = reader_for(self.store, path)
        project = reader.project
        if project.diagnostics and (project.path, project.text) not in self._reported_projects:
            self._reported_projects.add((project.path, project.text))
            first = project.diagnostics[0]
            if not self.store.buffer(
                real_path(Path(project.path))
            ):  # one that is being typed is often broken
                self.show_message(f"promptls: {project.path}, line {first.line}: {first.message}")
        return surroundings_of(reader, self.includers_of(path) if includers is None else includers)

    def bring_up_to_date(self, file: OpenFile) -> None:
        """With the files that it depends on. Only on its own lane."""
        seen, file.seen = file.seen, self.changes
        if seen == file.seen or file.path is None or file.dependencies is None:
            return
        old = file.analysis.surroundings.includers
        includers = old if seen.inclusions == file.seen.inclusions else tuple(self.includers_of(file.path))
        if includers != old or not file.dependencies.are_current():
            file.set_surroundings(self.surroundings_of(file.path, includers))
