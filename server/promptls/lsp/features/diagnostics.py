"""Diagnostics: pulled by clients that can, pushed to the others. Doing both would show each twice.

They are plain JSON, since a file can have thousands and lsprotocol's types are slow to write.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from lsprotocol import types

from promptls.analysis.codes import UNNEEDED
from promptls.analysis.placed import PlacedProblem
from promptls.ide.coverage_marks import coverage_problems
from promptls.lsp import other_files
from promptls.lsp.covered import coverage_in
from promptls.lsp.features.views import refresh_views
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.positions import Positions
from promptls.lsp.session import Session
from promptls.lsp.steps import ContentModified, collect, settled
from promptls.shipped import shipped_file
from promptls.syntax.text import Range
from promptls.workspace.files import real_path
from promptls.workspace.project_files import UNREADABLE

Json = dict[str, Any]
_DEBOUNCE_SECONDS = 0.02
_SEVERITIES = {"error": 1, "warning": 2, "hint": 4}


def diagnostic(
    session: Session, positions: Positions, span: Range, code: str, severity: str, message: str
) -> Json:
    start, end = span
    item = {
        "range": {
            "start": {"line": start.line, "character": positions.units(*start)},
            "end": {"line": end.line, "character": positions.units(*end)},
        },
        "message": message,
        "severity": _SEVERITIES[severity],
        "code": code,
        "source": "promptls",
    }
    if code == UNNEEDED:
        item["tags"] = [types.DiagnosticTag.Unnecessary.value]
    if session.client.links_diagnostics:
        item["codeDescription"] = _link(code)
    return item


def to_diagnostic(session: Session, positions: Positions, placed: PlacedProblem) -> Json:
    item = diagnostic(session, positions, placed.range, placed.code, placed.severity, placed.message)
    shows_related = session.client.get("textDocument.publishDiagnostics.relatedInformation")
    if (cause := placed.cause) and cause.file and shows_related:
        with suppress(*UNREADABLE):
            location = other_files.location(session, cause.file.path, cause.range)
            item["relatedInformation"] = [
                {"location": session.connection.as_json(location), "message": cause.message}
            ]
    return item


def diagnostics_of(session: Session, file: OpenFile) -> Iterator[Json]:
    positions, of_coverage = file.positions, coverage_problems(file.analysis, coverage_in(file))
    problems = [*file.analysis.problems(), *(problem for problem, _ in of_coverage)]
    return (to_diagnostic(session, positions, each) for each in problems)


def pull(session: Session, parameters: types.DocumentDiagnosticParams) -> Steps[Json]:
    """After an edit it starts again, as not every client would ask again."""
    while file := session.files.get(parameters.text_document.uri):
        session.bring_up_to_date(file)
        with suppress(ContentModified):
            if parameters.previous_result_id == file.result_id:
                return {"kind": "unchanged", "resultId": file.result_id}
            yield from settled(file)
            result_id = file.result_id  # findings may come while the items are collected
            items = yield from collect(file, diagnostics_of(session, file))
            if items and file.path:
                session.with_problems[real_path(file.path)] = file.uri
            return {"kind": "full", "resultId": result_id, "items": items}
    return {"kind": "full", "items": []}


def publish(session: Session, uri: str, items: list[Json], version: int | None = None) -> None:
    if not session.client.pulls_diagnostics:
        parameters = {"uri": uri, "diagnostics": items, **({} if version is None else {"version": version})}
        session.connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, parameters)


def analyse(session: Session, file: OpenFile, debounce: bool) -> Steps[None]:
    """Settles the file and pushes its diagnostics, unless a later change takes that over."""
    result_id = file.result_id
    with suppress(ContentModified):
        yield from settled(file)
        if not session.client.pulls_diagnostics:
            if debounce:
                yield _DEBOUNCE_SECONDS
            if file.result_id == result_id:
                items = yield from collect(file, diagnostics_of(session, file))
                if file.result_id == result_id:
                    publish(session, file.uri, items, file.version)


def show_again(session: Session, file: OpenFile) -> None:
    """For when coverage's findings have changed without an edit. Only on the file's own lane."""

    def analyse_if_open() -> Steps[None]:
        if session.files.get(file.uri) is file:
            yield from analyse(session, file, debounce=False)

    file.coverage_changes += 1
    session.lane(file.uri).submit(analyse_if_open)
    refresh_views(session, ["workspace.diagnostics"])


@cache
def _link(code: str) -> Json:
    """To the page that is installed with the server, so it is of the same version and needs no network."""
    return {"href": f"{shipped_file('docs/diagnostics.md').as_uri()}#{code}"}
