"""Places and edits in any file, open or not, as the client counts them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lsprotocol import types

from promptls.lsp.open_file import OpenFile
from promptls.lsp.positions import Positions
from promptls.lsp.session import Session
from promptls.rewriting.outcomes import NewFile
from promptls.syntax.text import Edit, Range, Source
from promptls.workspace.files import Files, real_path

# A document's URI and its version, if it is open, with its edits.
DocumentEdit = tuple[str, int | None, list[types.TextEdit]]


def positions_in(session: Session, files: Files, path: Path, last_line: int | None = None) -> Positions:
    """Raises one of UNREADABLE. A table's header needs only the first lines."""
    text = files.editor_text(files.read(real_path(path)))
    head = text if last_line is None else "\n".join(text.split("\n", last_line + 1)[: last_line + 1])
    return Positions(Source(head), session.client.encoding)


def location(session: Session, path: Path, span: Range) -> types.Location:
    positions = positions_in(session, session.store, path, span.end.line)
    clamped = Range(*map(positions.source.clamp, span))  # it may have changed since it was read
    return types.Location(session.uri_of(path), positions.write_range(clamped))


def can_create_files(session: Session) -> bool:
    operations = session.client.get("workspace.workspaceEdit.resourceOperations") or ()
    return "create" in operations


def edit_of(
    session: Session, file: OpenFile, edits: Sequence[Edit], new_files: Sequence[NewFile] = ()
) -> types.WorkspaceEdit:
    own: DocumentEdit = file.uri, file.version, list(map(file.positions.write_edit, edits))
    if not new_files:
        return _workspace_edit(session, [own])
    changes: list[types.CreateFile | types.TextDocumentEdit] = []
    start, newline = types.Position(0, 0), file.analysis.source.newline
    for path, text in new_files:
        content = types.TextEdit(types.Range(start, start), text.replace("\n", newline))
        changes += types.CreateFile(path.as_uri()), _versioned((path.as_uri(), None, [content]))
    return types.WorkspaceEdit(document_changes=[*changes, _versioned(own)])


def edit_across(session: Session, files: Files, edits: Mapping[Path, Sequence[Edit]]) -> types.WorkspaceEdit:
    """`files` are those that the edits were made from."""
    documents: list[DocumentEdit] = []
    for path, file_edits in edits.items():
        buffer = files.buffer(real_path(path))
        uri, version = buffer.opened_as if buffer and buffer.opened_as else (path.as_uri(), None)
        documents.append((uri, version, list(map(positions_in(session, files, path).write_edit, file_edits))))
    return _workspace_edit(session, documents)


def _workspace_edit(session: Session, documents: Sequence[DocumentEdit]) -> types.WorkspaceEdit:
    """With versions, a client refuses an edit to text that has changed since."""
    if not session.client.get("workspace.workspaceEdit.documentChanges"):
        return types.WorkspaceEdit(changes={uri: edits for uri, _, edits in documents})
    return types.WorkspaceEdit(document_changes=list(map(_versioned, documents)))


def _versioned(document: DocumentEdit) -> types.TextDocumentEdit:
    uri, version, edits = document
    return types.TextDocumentEdit(
        types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version), edits
    )
