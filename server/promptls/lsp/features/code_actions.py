"""Code actions. A costly edit waits for `codeAction/resolve` where the client has that."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from promptls.ide.actions import Action, TypingPlace
from promptls.ide.coverage_actions import coverage_rewrites, deletion_fixes
from promptls.ide.coverage_places import can_be_covered
from promptls.ide.expand_matrix import expand_actions
from promptls.ide.formatting import fix_edits
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.refactorings import refactorings
from promptls.lsp import other_files
from promptls.lsp.announced import (
    ACTION_KINDS,
    APPLY_ACTION,
    COVERAGE,
    OPEN_COVERAGE,
    OPEN_REPORT,
    PREVIEW,
    RUN,
    STOP_RUN,
)
from promptls.lsp.covered import coverage_in
from promptls.lsp.features.diagnostics import to_diagnostic
from promptls.lsp.features.pinning import pin_actions
from promptls.lsp.features.report_page import page_at
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import ContentModified, collect, request_failed
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.promises import are_includers_costly, require_sound_includers
from promptls.runner.worker.places import COVERAGE_SUFFIX
from promptls.syntax.text import Position, Range

_CAPABILITY = "textDocument.codeAction"
PLACE_CURSOR = "promptls.placeCursor"  # the client runs it. Its column counts code points


def workspace_edit(session: Session, file: OpenFile, action: Action) -> types.WorkspaceEdit:
    """Raises Unwritable."""
    edits, new_files = action.edits(), action.new_files() if action.new_files else ()
    require_sound_includers(file.analysis, edits, new_files)
    edit = other_files.edit_of(session, file, edits, new_files)
    has_snippets = session.client.get("workspace.workspaceEdit.snippetEditSupport")
    if action.typing_place and has_snippets and edit.document_changes:
        own = edit.document_changes[-1]
        assert isinstance(own, types.TextDocumentEdit)
        *others, last = own.edits
        own.edits = [*others, types.SnippetTextEdit(last.range, _snippet(action.typing_place))]
    return edit


def code_action(
    session: Session, file: OpenFile, parameters: types.CodeActionParams
) -> Steps[list[types.CodeAction | types.Command]]:
    span = file.positions.read_range(parameters.range)
    offers = (_offer(session, file, span, each) for each in _actions(file, span, parameters.context.only))
    offered = [each for each in (yield from collect(file, offers)) if each]
    has_lenses = session.client.get("textDocument.codeLens") is not None
    if not (has_lenses or parameters.context.only):
        for title, name in _in_place_of_lenses(session, file, span.start.line):
            offered.append(types.Command(title, command=name, arguments=[file.uri, span.start.line]))
    return offered


def chosen_edit(session: Session, file: OpenFile, data: Any) -> types.WorkspaceEdit:
    """The edit of an action that was offered with `data` in its place."""
    try:
        start, end = (
            file.analysis.source.clamp(Position(abs(line), abs(column))) for line, column in data["range"]
        )
        version, title = data["version"], data["title"]
    except (KeyError, TypeError, ValueError):
        raise JsonRpcInvalidParams("This is no action that promptls offered") from None
    span = Range(start, end)
    offered = (each for each in _actions(file, span, None) if not each.problem or each.problem.range == span)
    action = (
        next((each for each in offered if each.title == title), None) if version == file.version else None
    )
    if action is None:
        raise ContentModified
    try:
        return workspace_edit(session, file, action)
    except Unwritable as reason:
        raise request_failed(reason) from None


def resolve(session: Session, action: types.CodeAction) -> types.CodeAction:
    file = session.files.get(str(action.data.get("uri"))) if isinstance(action.data, dict) else None
    if file and action.edit is None:
        action.edit = chosen_edit(session, file, action.data)
    return action


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(not each or f"{kind}.".startswith(f"{each}.") for each in only)


def _actions(file: OpenFile, span: Range, only: Sequence[str] | None) -> Iterator[Action]:
    analysis, coverage = file.analysis, coverage_in(file)
    if _is_wanted("quickfix", only):
        yield from deletion_fixes(analysis, coverage, span)
        yield from quick_fixes(analysis, span)
    if any(_is_wanted(kind, only) for kind in ACTION_KINDS if kind.startswith("refactor")):
        of_results = (
            *coverage_rewrites(analysis, coverage, span.start.line),
            *pin_actions(file, span.start.line),
        )
        rewrites = (*of_results, *expand_actions(analysis, span.start), *refactorings(analysis, span))
        yield from (each for each in rewrites if _is_wanted(each.kind, only))
    if _is_wanted("source.fixAll", only) and (edits := fix_edits(analysis)):
        yield Action(
            "Apply all safe fixes", "source.fixAll", lambda: edits, is_costly=not only and len(edits) > 500
        )


def _snippet(place: TypingPlace) -> types.StringValue:
    before, selected, after = (
        re.sub(r"[\\$}]", r"\\\g<0>", text) for text in (place.before, place.selected, place.after)
    )
    return types.StringValue(f"{before}${{0:{selected}}}{after}")


def _in_place_of_lenses(session: Session, file: OpenFile, line: int) -> Iterator[tuple[str, str]]:
    """Titles and commands."""
    if not (prompt := file.analysis.document.prompt_at(line)):
        return
    yield "Preview the variants", PREVIEW
    yield ("Stop the run", STOP_RUN) if file.uri in session.runs else ("Run the variants", RUN)
    if file.uri not in session.runs and can_be_covered(file.analysis, prompt):
        yield "Measure coverage", COVERAGE
    if page_at(file, line):
        yield "Open report", OPEN_REPORT
    if page_at(file, line, COVERAGE_SUFFIX):
        yield "Open coverage", OPEN_COVERAGE


def _offer(
    session: Session, file: OpenFile, span: Range, action: Action
) -> types.CodeAction | types.Command | None:
    if action.new_files and not other_files.can_create_files(session):
        return None
    client = session.client
    resolves_edits = "edit" in (client.get(f"{_CAPABILITY}.resolveSupport.properties") or ())
    # A quick fix is found again by its own diagnostic, since several in a range can share a title.
    place = action.problem.range if action.problem else span
    data = {"uri": file.uri, "version": file.version, "range": place, "title": action.title}
    result = types.CodeAction(action.title, action.kind, is_preferred=action.is_preferred or None)
    if action.typing_place and client.get("experimental.promptlsPlaceCursor"):
        line, column = action.typing_place.position
        result.command = types.Command(
            "Place the cursor", command=PLACE_CURSOR, arguments=[file.uri, line, column]
        )
    if action.problem:
        diagnostic = to_diagnostic(session, file.positions, action.problem)
        result.diagnostics = [session.connection.typed(diagnostic, types.Diagnostic)]
    is_costly = action.is_costly or are_includers_costly(file.analysis)
    try:
        if is_costly and (resolves_edits or not client.has_action_literals):
            result.data = data
        else:
            result.edit = workspace_edit(session, file, action)
    except Unwritable as reason:
        if not client.get(f"{_CAPABILITY}.disabledSupport"):
            return None
        result.disabled = types.CodeActionDisabled(str(reason))
    if not client.has_action_literals:
        return types.Command(action.title, command=APPLY_ACTION, arguments=[file.uri, data])
    return result
