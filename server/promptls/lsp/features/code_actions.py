"""Code actions. A costly edit waits for `codeAction/resolve` where the client has that."""

from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from promptls.ide.actions import Action, Unwritable
from promptls.ide.expand_matrix import expand_actions
from promptls.ide.quick_fixes import quick_fixes
from promptls.lsp.features.diagnostics import to_diagnostic
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.syntax.text import Edit, Position, Range

KINDS = ["quickfix", "refactor.rewrite"]
_CAPABILITY = "textDocument.codeAction"


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(not each or f"{kind}.".startswith(f"{each}.") for each in only)


def _actions(file: OpenFile, span: Range, only: Sequence[str] | None) -> Iterator[Action]:
    if _is_wanted("quickfix", only):
        yield from quick_fixes(file.analysis, span)
    if _is_wanted("refactor.rewrite", only):
        yield from expand_actions(file.analysis, span.start)


def workspace_edit(file: OpenFile, edits: Sequence[Edit]) -> types.WorkspaceEdit:
    return types.WorkspaceEdit(changes={file.uri: list(map(file.positions.write_edit, edits))})


def code_action(
    session: Session, file: OpenFile, parameters: types.CodeActionParams
) -> list[types.CodeAction]:
    client, span = session.client, file.positions.read_range(parameters.range)
    resolves_edits = "edit" in (client.get(f"{_CAPABILITY}.resolveSupport.properties") or ())
    offered = []
    for action in _actions(file, span, parameters.context.only):
        result = types.CodeAction(action.title, action.kind, is_preferred=action.is_preferred or None)
        if action.mends:
            result.diagnostics = [to_diagnostic(session, file.positions, action.mends)]
        try:
            if action.is_costly and resolves_edits:
                result.data = {"uri": file.uri, "version": file.version, "range": span, "title": action.title}
            else:
                result.edit = workspace_edit(file, action.edits())
        except Unwritable as reason:
            if not client.get(f"{_CAPABILITY}.disabledSupport"):
                continue
            result.disabled = types.CodeActionDisabled(str(reason))
        offered.append(result)
    return offered


def chosen_edit(file: OpenFile, data: Any) -> types.WorkspaceEdit:
    """The edit of an action that was offered with `data` in its place."""
    try:
        start, end = (
            file.analysis.source.clamp(Position(abs(line), abs(column))) for line, column in data["range"]
        )
        version, title = data["version"], data["title"]
    except (KeyError, TypeError, ValueError):
        raise JsonRpcInvalidParams("This is no action that promptls offered") from None
    action = next((each for each in _actions(file, Range(start, end), None) if each.title == title), None)
    if version != file.version or action is None:
        raise JsonRpcException(
            "The file has changed since this action was offered", types.LSPErrorCodes.ContentModified
        )
    try:
        return workspace_edit(file, action.edits())
    except Unwritable as reason:
        raise JsonRpcException(str(reason), types.LSPErrorCodes.RequestFailed) from None


def resolve(session: Session, action: types.CodeAction) -> types.CodeAction:
    file = session.files.get(str(action.data.get("uri"))) if isinstance(action.data, dict) else None
    if file and action.edit is None:
        action.edit = chosen_edit(file, action.data)
    return action
