"""Diagnostics: pulled by clients that can, pushed to the others. Doing both would show each twice."""

from lsprotocol import types

from promptls.analysis.findings import Finding
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.positions import Positions
from promptls.lsp.session import Session

_DEBOUNCE_SECONDS = 0.02
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}


def to_diagnostic(session: Session, positions: Positions, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=positions.write_range(finding.range),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="promptls",
    )


def _diagnostics(session: Session, file: OpenFile) -> list[types.Diagnostic]:
    positions = file.positions
    return [to_diagnostic(session, positions, each) for each in file.analysis.findings()]


def pull(
    session: Session, parameters: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    file = session.files.get(parameters.text_document.uri)
    return types.RelatedFullDocumentDiagnosticReport(items=_diagnostics(session, file) if file else [])


def push(session: Session, file: OpenFile, debounce: bool) -> Steps[None]:
    if session.client.pulls_diagnostics:
        return
    version = file.version
    if debounce:
        yield _DEBOUNCE_SECONDS
    if file.version == version and session.files.get(file.uri) is file:
        parameters = types.PublishDiagnosticsParams(file.uri, _diagnostics(session, file), version)
        session.connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, parameters)


def clear(session: Session, file: OpenFile) -> None:
    if not session.client.pulls_diagnostics:
        session.connection.notify(
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, types.PublishDiagnosticsParams(file.uri, [])
        )
