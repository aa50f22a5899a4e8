"""Keeps the text of every open document, prompt or not, where other documents can read it.

This runs on the thread that reads messages, so any later request sees the edit.
"""

from pathlib import Path

from lsprotocol import types

from promptls.language.config.keys import TABLE_SUFFIXES
from promptls.language.config.project import CONFIG_NAMES
from promptls.language.files import is_prompt_file
from promptls.lsp.changes import read_change
from promptls.lsp.features import dependents
from promptls.lsp.session import Session
from promptls.lsp.uris import path_of, real_path_of
from promptls.syntax.tag_parser import fragment_names_in
from promptls.syntax.text import Source
from promptls.workspace.files import OpenedAs

_LANGUAGE = "promptdsl"


def is_prompt(document: types.TextDocumentItem) -> bool:
    path = path_of(document.uri)
    if path is None or is_prompt_file(path):
        return True
    return document.language_id == _LANGUAGE and not (
        path.suffix.lower() in TABLE_SUFFIXES or path.name in CONFIG_NAMES
    )


def did_open(session: Session, document: types.TextDocumentItem) -> Source:
    """Returns a text of the document's own."""
    source = Source(document.text)
    if path := real_path_of(document.uri):
        session.buffer_paths[document.uri] = path
        session.store.set_buffer(path, source.copy(), OpenedAs(document.uri, document.version))
        _note_change(session, path, changes_uses=bool(fragment_names_in(document.text)))
    return source


def did_change(session: Session, parameters: types.DidChangeTextDocumentParams) -> None:
    document, store = parameters.text_document, session.store
    path, opened_as = session.buffer_paths.get(document.uri), OpenedAs(document.uri, document.version)
    if path is None:
        return
    changes_uses = False
    for change in parameters.content_changes:
        buffer = store.buffer(path)
        if not (buffer and buffer.opened_as and buffer.opened_as.uri == document.uri):
            return  # the same file was opened again, through a link
        result = read_change(buffer.source, change, session.client.encoding)
        if isinstance(result, str):
            changes_uses |= fragment_names_in(buffer.source.text) != fragment_names_in(result)
            store.set_buffer(path, Source(result), opened_as)
        else:
            start, end = result.range
            before = _uses_on(buffer.source, start.line, end.line)
            store.edit_buffer(path, result, opened_as)
            changes_uses |= before != _uses_on(
                buffer.source, start.line, start.line + result.text.count("\n")
            )
    _note_change(session, path, changes_uses)


def did_close(session: Session, parameters: types.DidCloseTextDocumentParams) -> None:
    if path := session.buffer_paths.pop(parameters.text_document.uri, None):
        session.store.close_buffer(path)
        _note_change(session, path, changes_uses=True)  # what is on disk may use other fragments


def _uses_on(source: Source, first: int, last: int) -> set[str]:
    return fragment_names_in("\n".join(source.lines[first : last + 1]))


def _note_change(session: Session, path: Path, changes_uses: bool) -> None:
    """A `{{> name}}` that comes or goes changes which files are fragments."""
    if (changes_uses and is_prompt_file(path)) or path.name in CONFIG_NAMES:
        dependents.note_change(session, of_inclusions=True)
    elif path in session.store.depended_on or not is_prompt_file(path):
        dependents.note_change(session)
