"""Diagnostics: pulled by clients that can, pushed to the others. Doing both would show each twice."""

from functools import cache

from lsprotocol import types

from promptls.analysis.findings import Finding
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.positions import Positions
from promptls.lsp.session import Session
from promptls.shipped import shipped_file
from promptls.syntax.text import Range

_DEBOUNCE_SECONDS = 0.02
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}


@cache
def _link(code: str) -> types.CodeDescription:
    """To the page that is installed with the server, so it is of the same version and needs no network."""
    return types.CodeDescription(f"{shipped_file('docs/diagnostics.md').as_uri()}#{code}")


def diagnostic(
    session: Session, positions: Positions, span: Range, code: str, severity: str, message: str
) -> types.Diagnostic:
    return types.Diagnostic(
        range=positions.write_range(span),
        message=message,
        severity=_SEVERITIES[severity],
        code=code,
        code_description=_link(code) if session.client.links_diagnostics else None,
        source="promptls",
    )


def to_diagnostic(session: Session, positions: Positions, finding: Finding) -> types.Diagnostic:
    return diagnostic(session, positions, finding.range, finding.code, finding.severity, finding.message)


def diagnostics_of(session: Session, file: OpenFile) -> list[types.Diagnostic]:
    positions = file.positions
    return [to_diagnostic(session, positions, each) for each in file.analysis.findings()]


def pull(
    session: Session, parameters: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    file = session.files.get(parameters.text_document.uri)
    return types.RelatedFullDocumentDiagnosticReport(items=diagnostics_of(session, file) if file else [])


def publish(session: Session, uri: str, items: list[types.Diagnostic], version: int | None = None) -> None:
    if not session.client.pulls_diagnostics:
        parameters = types.PublishDiagnosticsParams(uri, items, version)
        session.connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, parameters)


def push(session: Session, file: OpenFile, debounce: bool) -> Steps[None]:
    if session.client.pulls_diagnostics:
        return
    revision = file.revision
    if debounce:
        yield _DEBOUNCE_SECONDS
    if file.revision == revision:
        publish(session, file.uri, diagnostics_of(session, file), file.version)
