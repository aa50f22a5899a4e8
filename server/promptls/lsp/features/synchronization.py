"""Keeps the open prompts in step with the client's."""

from functools import partial

from lsprotocol import types

from promptls.ide.call_place import in_prose
from promptls.lsp.announced import PREVIEW_SCHEME
from promptls.lsp.features import dependents, diagnostics, preview, workspace_diagnostics
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.uris import path_of
from promptls.syntax.text import Source
from promptls.workspace.files import real_path

_WARM_UP_DELAY = 0.5


def did_open(session: Session, document: types.TextDocumentItem, source: Source) -> Steps[None]:
    if document.uri.startswith(PREVIEW_SCHEME):
        return
    changes, surroundings = session.changes, session.surroundings_of(path_of(document.uri))
    file = OpenFile(document.uri, document.version, source, surroundings, session.client.encoding)
    file.seen = changes
    if reopened := session.files.get(document.uri):
        reopened.touch()
    session.files[document.uri] = file
    file.previewed_line = session.closed_previews.pop(document.uri, None)
    if file.analysis.settings.include or session.changes != changes:
        dependents.note_change(session, of_inclusions=True)
    dependents.tell_files_read(session)
    yield from diagnostics.analyse(session, file, debounce=False)
    session.workspace_lane.submit(_warm_up_completion)
    yield from preview.refresh(session, file.uri)


def did_change(
    session: Session, file: OpenFile, parameters: types.DidChangeTextDocumentParams
) -> Steps[None]:
    file.change(parameters.text_document.version, parameters.content_changes)
    revision = file.revision
    yield from diagnostics.analyse(session, file, debounce=True)
    if file.analysis.is_front_matter_read and file.inclusions != file.told_inclusions:
        file.told_inclusions = file.inclusions
        dependents.note_change(session, of_inclusions=True)
    if file.revision == revision:
        dependents.tell_files_read(session)
        yield from preview.refresh(session, file.uri)


def did_close(session: Session, file: OpenFile, parameters: types.DidCloseTextDocumentParams) -> None:
    del session.files[file.uri]
    if file.previewed_line is not None:
        session.closed_previews[file.uri] = file.previewed_line
        session.lane(file.uri).submit(partial(preview.tell_closed, session, file.uri))
    file.touch()  # drops the work that is under way
    diagnostics.publish(session, file.uri, [])
    if file.path:
        session.published.pop(real_path(file.path), None)
    dependents.note_change(session, of_inclusions=True)
    dependents.tell_files_read(session)
    workspace_diagnostics.push_soon(session)


def _warm_up_completion() -> Steps[None]:
    yield _WARM_UP_DELAY
    in_prose().allowed()
