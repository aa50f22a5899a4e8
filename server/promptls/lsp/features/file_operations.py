"""Files and folders that the client renames or moves."""

from functools import partial

from lsprotocol import types

from promptls.ide.move_files import updates_for
from promptls.ide.moves import Moves
from promptls.language.files import is_prompt_file
from promptls.lsp import other_files
from promptls.lsp.features import dependents, preview
from promptls.lsp.lane import Lane, Steps
from promptls.lsp.session import Session
from promptls.lsp.steps import result_of
from promptls.lsp.uris import path_of
from promptls.workspace.analyses import Analyses
from promptls.workspace.files import Files

_MOST_WARNINGS = 3


def will_rename(session: Session, parameters: types.RenameFilesParams) -> Steps[types.WorkspaceEdit | None]:
    """On a lane of its own, and on a copy of the buffers, as the rename of a name is."""
    work = partial(_edit_for, session, session.store.with_texts({}), _moves_in(parameters))
    edit: types.WorkspaceEdit | None = yield from result_of(Lane().submit(work))
    return edit


def did_rename(session: Session, parameters: types.RenameFilesParams) -> None:
    """A preview goes with its file."""
    for uri in list(session.previewed):
        for move in parameters.files:
            path, old = path_of(uri), path_of(move.old_uri)
            if path and old and path.is_relative_to(old):
                # The client's own spelling of the rest, which is how it will open the file.
                steps = uri.split("/")[len(uri.split("/")) - len(path.relative_to(old).parts) :]
                preview.follow_move(session, uri, "/".join([move.new_uri.rstrip("/"), *steps]))
                break
    did_delete(session, None)


def did_delete(session: Session, parameters: types.DeleteFilesParams | None) -> None:
    session.listing.expire()
    dependents.note_change(session, of_inclusions=True)


def _edit_for(session: Session, files: Files, moves: Moves) -> types.WorkspaceEdit | None:
    session.listing.expire()
    one_in_each_folder = {old.parent: old for old in moves.new_paths}.values()
    around = [path for old in one_in_each_folder for path in session.prompts_around(old)]
    updates = updates_for(Analyses(files, filter(is_prompt_file, around)), moves)
    if warnings := list(dict.fromkeys(updates.warnings)):
        more = f" (and {len(warnings) - _MOST_WARNINGS} more)" if len(warnings) > _MOST_WARNINGS else ""
        session.show_message(f"promptls: {'. '.join(warnings[:_MOST_WARNINGS])}{more}.")
    edits = {path: sorted(found) for path, found in updates.edits.items()}
    return other_files.edit_across(session, files, edits) if edits else None


def _moves_in(parameters: types.RenameFilesParams) -> Moves:
    pairs = ((path_of(move.old_uri), path_of(move.new_uri)) for move in parameters.files)
    return Moves({old: new for old, new in pairs if old and new})
