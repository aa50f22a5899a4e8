"""Which function serves each method, and on which lane."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from lsprotocol import types

from promptls.lsp.features import (
    buffers,
    code_actions,
    commands,
    completion,
    configuration,
    diagnostics,
    file_operations,
    formatting,
    hints,
    hover,
    navigation,
    preview,
    running,
    semantic_tokens,
    structure,
    synchronization,
    workspace_diagnostics,
)
from promptls.lsp.lane import finished
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import once_read_at, once_settled

Handler = Callable[[Session, Any], Any]
FileHandler = Callable[[Session, OpenFile, Any], Any]

_FOR_ANY_BUFFER: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DID_CHANGE: buffers.did_change,
    types.TEXT_DOCUMENT_DID_CLOSE: buffers.did_close,
}
_FOR_THE_TEXT: dict[str, FileHandler] = {
    types.TEXT_DOCUMENT_DID_CHANGE: synchronization.did_change,
    types.TEXT_DOCUMENT_DID_CLOSE: synchronization.did_close,
}
# These need only the lines near the cursor, so they do not wait for a long analysis.
_AT_THE_CURSOR: dict[str, FileHandler] = {
    types.TEXT_DOCUMENT_HOVER: hover.hover,
    types.TEXT_DOCUMENT_COMPLETION: completion.completion,
    types.TEXT_DOCUMENT_SIGNATURE_HELP: hints.signature_help,
    types.TEXT_DOCUMENT_ON_TYPE_FORMATTING: formatting.on_type,
}
_ONCE_SETTLED: dict[str, FileHandler] = {
    types.TEXT_DOCUMENT_CODE_ACTION: code_actions.code_action,
    types.TEXT_DOCUMENT_CODE_LENS: commands.code_lens,
    types.TEXT_DOCUMENT_INLAY_HINT: hints.inlay_hints,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: semantic_tokens.full,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA: semantic_tokens.full,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: semantic_tokens.in_range,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: structure.document_symbols,
    types.TEXT_DOCUMENT_FOLDING_RANGE: structure.folding_ranges,
    types.TEXT_DOCUMENT_SELECTION_RANGE: structure.selections,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: navigation.highlight,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: navigation.links,
    types.TEXT_DOCUMENT_REFERENCES: navigation.references,
    types.TEXT_DOCUMENT_PREPARE_RENAME: navigation.prepare_rename,
    types.TEXT_DOCUMENT_RENAME: navigation.rename,
    types.TEXT_DOCUMENT_FORMATTING: formatting.formatting,
    types.TEXT_DOCUMENT_RANGE_FORMATTING: formatting.formatting,
}
_FOR_AN_OPEN_FILE = _FOR_THE_TEXT | _AT_THE_CURSOR | _ONCE_SETTLED
_ON_A_DOCUMENTS_LANE: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DIAGNOSTIC: diagnostics.pull,
    types.CODE_ACTION_RESOLVE: code_actions.resolve,
    types.WORKSPACE_EXECUTE_COMMAND: commands.execute,
    types.WORKSPACE_TEXT_DOCUMENT_CONTENT: preview.content,
}
_ON_THE_WORKSPACE_LANE: dict[str, Handler] = {
    types.WORKSPACE_DIAGNOSTIC: workspace_diagnostics.pull,
    types.WORKSPACE_SYMBOL: structure.workspace_symbols,
    types.WORKSPACE_WILL_RENAME_FILES: file_operations.will_rename,
}
# These are quick, and every later message must see their effect.
_AT_ONCE: dict[str, Handler] = {
    types.INITIALIZED: configuration.initialized,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: configuration.did_change_configuration,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: configuration.did_change_watched_files,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: configuration.did_change_folders,
    types.WORKSPACE_DID_RENAME_FILES: file_operations.did_rename,
    types.WORKSPACE_DID_DELETE_FILES: file_operations.did_delete,
    types.WINDOW_WORK_DONE_PROGRESS_CANCEL: running.cancel_progress,
}
_NEEDS_THE_WHOLE_FILE = frozenset(
    [*_ONCE_SETTLED, types.CODE_ACTION_RESOLVE, types.WORKSPACE_EXECUTE_COMMAND]
)
METHODS = frozenset(
    [
        types.TEXT_DOCUMENT_DID_OPEN,
        *_FOR_AN_OPEN_FILE,
        *_ON_A_DOCUMENTS_LANE,
        *_ON_THE_WORKSPACE_LANE,
        *_AT_ONCE,
    ]
)


def start(session: Session, method: str, parameters: Any) -> Future[Any]:
    if method in _AT_ONCE:
        return finished(_AT_ONCE[method](session, parameters))
    if method in _ON_THE_WORKSPACE_LANE:
        return session.workspace_lane.submit(partial(_ON_THE_WORKSPACE_LANE[method], session, parameters))
    if method == types.TEXT_DOCUMENT_DID_OPEN:
        return _open(session, parameters.text_document)
    if method in _FOR_ANY_BUFFER:
        _FOR_ANY_BUFFER[method](session, parameters)
    uri = _document_in(session, parameters)
    return session.lane(uri).submit(partial(_serve, session, uri, method, parameters))


def _open(session: Session, document: types.TextDocumentItem) -> Future[Any]:
    source = buffers.did_open(session, document)
    if not buffers.is_prompt(document):
        return finished(None)
    return session.lane(document.uri).submit(partial(synchronization.did_open, session, document, source))


def _serve(session: Session, uri: str, method: str, parameters: Any) -> Any:
    file = session.files.get(uri)
    if file and method not in _FOR_THE_TEXT:
        session.bring_up_to_date(file)
    if method in _ON_A_DOCUMENTS_LANE:
        work = partial(_ON_A_DOCUMENTS_LANE[method], session, parameters)
    elif file:
        work = partial(_FOR_AN_OPEN_FILE[method], session, file, parameters)
    else:
        return None  # a document that is not open is never read from disk
    if file and method in _AT_THE_CURSOR:
        return once_read_at(file, parameters.position, work)
    return once_settled(file, work) if file and method in _NEEDS_THE_WHOLE_FILE else work()


def _document_in(session: Session, parameters: Any) -> str:
    if isinstance(parameters, types.CodeAction):
        return str(parameters.data.get("uri")) if isinstance(parameters.data, dict) else ""
    if isinstance(parameters, types.ExecuteCommandParams):
        return str(parameters.arguments[0]) if parameters.arguments else ""
    if isinstance(parameters, types.TextDocumentContentParams):
        return preview.source_of(session, parameters.uri)
    return str(parameters.text_document.uri)
