"""A prompt that the client has open. Only its own lane touches it."""

from array import array
from collections.abc import Hashable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from promptls.analysis.file import Analysis
from promptls.ide.definitions import project_of
from promptls.language.config.linking import Surroundings
from promptls.language.config.project import Project
from promptls.lsp.changes import read_change
from promptls.lsp.findings import Findings, Snapshot
from promptls.lsp.positions import Positions
from promptls.lsp.uris import path_of
from promptls.rewriting.differences import smallest_edit
from promptls.syntax.text import BYTE_ORDER_MARK, Edit, Source
from promptls.workspace.reader import Dependencies, ProjectReader

_revisions = count(1)


class Changes(NamedTuple):
    """How many there have been."""

    contents: int = 0  # of the files that some prompt reads
    inclusions: int = 0  # to which file includes which


class OpenFile:
    """`version` is the client's, and None for a file read from disk. `revision` is new after any change.

    Its analysis is lazy: `steps.settled` brings it up to date.
    """

    def __init__(
        self, uri: str, version: int | None, text: str | Source, surroundings: Surroundings, encoding: str
    ) -> None:
        self.uri, self.version, self._encoding = uri, version, encoding
        self.path: Path | None = path_of(uri)
        self.analysis = Analysis(text, surroundings, lazily=True)
        self.revision = next(_revisions)
        self.seen = Changes()  # the session's `changes`, when the surroundings were last checked
        self.told_inclusions = self.inclusions
        self.has_news = False  # they have changed, and the client does not know yet
        self.previewed_line: int | None = None
        self.last_good_preview: list[str] = []
        self.sent_tokens = "", array("I")  # the last semantic tokens, with their id
        self.run_path = self.path  # its results lie beside this. An unsaved file gets one with its first run
        self.findings: Findings | None = None
        self.read_as: Hashable = None  # all that the findings were read from
        self.coverage_changes = 0  # to what it shows of coverage, other than by an edit

    @property
    def positions(self) -> Positions:
        return Positions(self.analysis.source, self._encoding)

    @property
    def project(self) -> Project:
        return project_of(self.analysis)

    @property
    def dependencies(self) -> Dependencies | None:
        reader = self.analysis.surroundings.reader
        return reader.dependencies if isinstance(reader, ProjectReader) else None

    @property
    def state_of_dependencies(self) -> Hashable:
        """Equal while the files that it reads say the same."""
        files = self.dependencies.read_files if self.dependencies else ()
        return frozenset((each.path, hash(each.content)) for each in files)

    @property
    def snapshot(self) -> Snapshot:
        analysis = self.analysis
        lines, spans = tuple(analysis.source.lines), tuple(analysis.document.prompts())
        return Snapshot(analysis.front_matter.text, lines, self.state_of_dependencies, spans)

    @property
    def inclusions(self) -> Hashable:
        """All in it that decides which file is whose fragment."""
        own = self.analysis.front_matter
        return bool(own.body_start), tuple(each.value.text for each in own.settings.include.values())

    @property
    def result_id(self) -> str:
        """Of its diagnostics."""
        return f"open-{self.revision}-{self.coverage_changes}"

    def touch(self) -> None:
        self.revision = next(_revisions)

    def set_surroundings(self, surroundings: Surroundings) -> None:
        self.analysis.set_surroundings(surroundings)
        self.has_news = True
        self.touch()

    def change(self, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        self.version = version
        self.touch()
        for change in changes:
            result = read_change(self.analysis.source, change, self._encoding)
            if isinstance(result, str):
                self._replace_text(result)
            else:
                self._edit(result)

    def _replace_text(self, text: str) -> None:
        """Some clients send the whole text with every key, and most of it is as it was."""
        old = self.analysis.source.text
        if "\r" in old or "\r" in text or BYTE_ORDER_MARK in (old[:1], text[:1]):
            self.analysis = Analysis(text, self.analysis.surroundings, lazily=True)
        else:
            self._edit(smallest_edit(0, old, text))

    def _edit(self, edit: Edit) -> None:
        line_count = len(self.analysis.source.lines)
        self.analysis.edit(edit)
        start, end = edit.range
        if self.previewed_line is not None:
            if end <= (self.previewed_line, 0):
                self.previewed_line += len(self.analysis.source.lines) - line_count
            else:
                self.previewed_line = min(self.previewed_line, start.line)
