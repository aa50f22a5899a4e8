"""What the server knows during one connection."""

from pathlib import Path

from lsprotocol import types

from promptls.language.project import Project
from promptls.lsp.client import Client
from promptls.lsp.connection import Connection
from promptls.lsp.lane import Lane
from promptls.lsp.open_file import OpenFile, path_of
from promptls.workspace import find_project


class Session:
    def __init__(self, connection: Connection, client: Client) -> None:
        self.connection, self.client = connection, client
        self.files: dict[str, OpenFile] = {}
        self.workspace_lane = Lane()
        self._lanes: dict[str, Lane] = {}
        self._reported_projects: set[tuple[str, str]] = set()

    def lane(self, uri: str) -> Lane:
        return self._lanes.get(uri) or self._lanes.setdefault(uri, Lane())

    def wait_for_documents(self) -> None:
        """Until each document's lane has started all that it was given."""
        for future in [lane.submit(lambda: None) for lane in list(self._lanes.values())]:
            future.result()

    def show_message(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.connection.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, message))

    def project_of(self, uri: str) -> Project:
        """A config with a mistake is reported once, and what is sound in it still applies."""
        path = path_of(uri)
        project = find_project(path.parent) if path else Project()
        if project.diagnostics and (project.path, project.text) not in self._reported_projects:
            self._reported_projects.add((project.path, project.text))
            first = project.diagnostics[0]
            self.show_message(f"promptls: {Path(project.path)}, line {first.line}: {first.message}")
        return project
