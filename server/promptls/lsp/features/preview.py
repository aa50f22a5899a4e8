"""The preview, as a virtual document, or as a read-only temporary file for clients without those."""

import re
import stat
import tempfile
from functools import cache, partial
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from promptls.ide.preview import preview
from promptls.lsp.announced import PREVIEW_SCHEME
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import collect, settled

_NUMBER = re.compile(rf"{PREVIEW_SCHEME}:/*(\d{{1,9}})/")
_DEBOUNCE_SECONDS = 0.1
_numbers = count(1)


def scratch_path(session: Session, uri: str) -> Path:
    """A place for a document's own files, which goes when the server ends."""
    return Path(_folder().name, _name(session, uri))


def source_of(session: Session, preview_uri: str) -> str:
    match = _NUMBER.match(preview_uri)
    previews = session.previewed.copy().items()
    return next((uri for uri, name in previews if match and name.startswith(f"{match[1]}/")), "")


def content(
    session: Session, parameters: types.TextDocumentContentParams
) -> Steps[types.TextDocumentContentResult]:
    return types.TextDocumentContentResult((yield from _text(session, source_of(session, parameters.uri))))


def show(session: Session, file: OpenFile, line: int) -> Steps[dict[str, str]]:
    file.previewed_line, file.last_good_preview = line, []
    uri = yield from _update(session, file.uri, is_shown=file.uri in session.previewed)
    if session.client.get("window.showDocument.support"):
        session.connection.request(
            types.WINDOW_SHOW_DOCUMENT, types.ShowDocumentParams(uri, take_focus=False)
        )
    elif not session.client.has_virtual_documents:
        session.show_message(f"promptls: the preview is at {uri}", types.MessageType.Info)
    return {"uri": uri}


def follow_move(session: Session, old_uri: str, new_uri: str) -> None:
    """The client closes the one and opens the other, before it tells of the move or after."""
    session.previewed[new_uri] = session.previewed.pop(old_uri)

    def leave() -> None:
        line = session.closed_previews.pop(old_uri, None)
        if file := session.files.get(old_uri):
            line, file.previewed_line = file.previewed_line, None
        if line is not None:
            session.lane(new_uri).submit(partial(arrive, line))

    def arrive(line: int) -> Steps[None]:
        if file := session.files.get(new_uri):
            file.previewed_line = line
            yield from refresh(session, new_uri)
        else:
            session.closed_previews[new_uri] = line
            yield from tell_closed(session, new_uri)

    session.lane(old_uri).submit(leave)


def tell_closed(session: Session, uri: str) -> Steps[None]:
    """So that a preview never shows an old text as if it were current."""
    yield _DEBOUNCE_SECONDS
    if uri in session.previewed and uri not in session.files:
        yield from _update(session, uri, is_shown=True)


def refresh(session: Session, uri: str) -> Steps[None]:
    if (file := session.files.get(uri)) and file.previewed_line is not None:
        revision = file.revision
        yield _DEBOUNCE_SECONDS
        if file.revision == revision and uri in session.previewed:
            yield from _update(session, uri, is_shown=True)


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="promptls-", ignore_cleanup_errors=True)


def _title(uri: str) -> str:
    return unquote(re.split("[/:]", uri)[-1])


def _name(session: Session, uri: str) -> str:
    """Only plain characters, since clients re-encode the others in ways of their own."""
    if uri not in session.previewed:
        stem = re.sub(r"[^A-Za-z0-9_.-]", "_", _title(uri).removesuffix(".prompt"))[:100]
        session.previewed[uri] = f"{next(_numbers)}/{stem}.preview"
    return session.previewed[uri]


def _text(session: Session, uri: str) -> Steps[str]:
    while (file := session.files.get(uri)) and file.previewed_line is not None:
        most = session.preferences.preview_variants
        try:
            yield from settled(file)
            paragraphs = preview(
                file.analysis, _title(uri), file.previewed_line, most, file.last_good_preview
            )
            return "\n\n".join((yield from collect(file, paragraphs))) + "\n"
        except JsonRpcException:
            yield _DEBOUNCE_SECONDS  # it was edited meanwhile, and the client still needs a text
    return "The file of this preview is closed, or has moved. Open it, and the preview follows it again.\n"


def _update(session: Session, uri: str, is_shown: bool) -> Steps[str]:
    """Returns the preview's own URI."""
    if session.client.has_virtual_documents:
        preview_uri = f"{PREVIEW_SCHEME}://{_name(session, uri)}"
        if is_shown:
            session.connection.request(types.WORKSPACE_TEXT_DOCUMENT_CONTENT_REFRESH, {"uri": preview_uri})
        return preview_uri
    text, path = (yield from _text(session, uri)), scratch_path(session, uri)
    path.parent.mkdir(exist_ok=True)
    if path.exists():
        path.chmod(stat.S_IRUSR | stat.S_IWUSR)
    path.write_text(text, encoding="utf-8", errors="replace")
    path.chmod(stat.S_IRUSR)
    return path.as_uri()
