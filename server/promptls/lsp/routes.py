"""Which function serves each method, and the capabilities that announce them."""

from collections.abc import Callable
from typing import Any

from lsprotocol import types

from promptls.lsp.client import Client
from promptls.lsp.features import code_actions, completion, diagnostics, hover, synchronization
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session

Handler = Callable[[Session, Any], Any]


def _for_open_file(handler: Callable[[Session, OpenFile, Any], Any]) -> Handler:
    """The answer about a document that is not open is null: it is never read from disk."""

    def serve(session: Session, parameters: Any) -> Any:
        file = session.files.get(parameters.text_document.uri)
        return handler(session, file, parameters) if file else None

    return serve


# Each runs on the lane of the document that its parameters name.
DOCUMENT_ROUTES: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DID_OPEN: synchronization.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: _for_open_file(synchronization.did_change),
    types.TEXT_DOCUMENT_DID_CLOSE: _for_open_file(synchronization.did_close),
    types.TEXT_DOCUMENT_DIAGNOSTIC: diagnostics.pull,
    types.TEXT_DOCUMENT_HOVER: _for_open_file(hover.hover),
    types.TEXT_DOCUMENT_COMPLETION: _for_open_file(completion.completion),
    types.TEXT_DOCUMENT_CODE_ACTION: _for_open_file(code_actions.code_action),
    types.CODE_ACTION_RESOLVE: code_actions.resolve,
}


def uri_in(parameters: Any) -> str:
    if document := getattr(parameters, "text_document", None):
        return str(document.uri)
    data = getattr(parameters, "data", None)
    return str(data.get("uri")) if isinstance(data, dict) else ""


def capabilities(client: Client) -> types.ServerCapabilities:
    offered = types.ServerCapabilities(
        position_encoding=client.encoding,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental
        ),
        hover_provider=True,
        completion_provider=types.CompletionOptions(trigger_characters=completion.TRIGGER_CHARACTERS),
        code_action_provider=types.CodeActionOptions(
            code_action_kinds=code_actions.KINDS, resolve_provider=True
        ),
    )
    if client.pulls_diagnostics:
        offered.diagnostic_provider = types.DiagnosticOptions(
            identifier="promptls", inter_file_dependencies=False, workspace_diagnostics=False
        )
    return offered
