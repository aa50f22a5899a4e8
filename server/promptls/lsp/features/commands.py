"""Code lenses, and the commands behind them. Each command's first argument is a document's URI."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from promptls.ide.coverage_places import can_be_covered
from promptls.ide.expand_matrix import expand_prompt
from promptls.ide.markup import variants_text
from promptls.ide.preview import nearest_prompt
from promptls.lsp.announced import (
    APPLY_ACTION,
    COVERAGE,
    EXPAND,
    OPEN_COVERAGE,
    OPEN_REPORT,
    PREVIEW,
    RUN,
    STOP_RUN,
)
from promptls.lsp.covered import coverage_in
from promptls.lsp.features import code_actions, preview, report_page, running
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import collect
from promptls.rewriting.outcomes import Unwritable
from promptls.runner.worker.places import COVERAGE_SUFFIX

MAX_PROMPTS_WITH_LENSES = 2000


def code_lens(
    session: Session, file: OpenFile, parameters: types.CodeLensParams
) -> Steps[list[types.CodeLens]]:
    return (yield from collect(file, _lenses(session, file))) if session.preferences.code_lens else []


def line_in(argument: Any) -> int:
    if type(argument) is not int or argument < 0:
        raise JsonRpcInvalidParams("The second argument must be a line, counted from 0")
    return argument


def _apply(session: Session, edit: types.WorkspaceEdit, label: str) -> None:
    session.connection.request(types.WORKSPACE_APPLY_EDIT, types.ApplyWorkspaceEditParams(edit, label))


def _expand(session: Session, file: OpenFile, line: Any) -> None:
    span = nearest_prompt(file.analysis, line_in(line))
    try:
        if not (action := span and expand_prompt(file.analysis, span)):
            raise Unwritable("This prompt has no choices or optionals")
        _apply(session, code_actions.workspace_edit(session, file, action), action.title)
    except Unwritable as reason:
        session.show_message(f"promptls cannot expand this: {reason}")


def _apply_action(session: Session, file: OpenFile, data: Any) -> None:
    edit = code_actions.chosen_edit(session, file, data)
    _apply(session, edit, data["title"])


_HANDLERS: dict[str, Callable[[Session, OpenFile, Any], Any]] = {
    PREVIEW: lambda session, file, line: preview.show(session, file, line_in(line)),
    EXPAND: _expand,
    APPLY_ACTION: _apply_action,
    RUN: lambda session, file, line: running.start(session, file, line_in(line), "run"),
    COVERAGE: lambda session, file, line: running.start(session, file, line_in(line), "coverage"),
    STOP_RUN: lambda session, file, _: running.stop(session, file.uri),
    OPEN_REPORT: lambda session, file, line: report_page.show(session, file, line_in(line)),
    OPEN_COVERAGE: lambda session, file, line: report_page.show(
        session, file, line_in(line), COVERAGE_SUFFIX
    ),
}


def execute(session: Session, parameters: types.ExecuteCommandParams) -> Any:
    arguments = parameters.arguments or ()
    if parameters.command not in _HANDLERS:
        raise JsonRpcInvalidParams(f"promptls has no command {parameters.command}")
    if len(arguments) != 2 or not (file := session.files.get(str(arguments[0]))):
        raise JsonRpcInvalidParams(
            f"{parameters.command} takes the URI of an open document, and one more argument"
        )
    return _HANDLERS[parameters.command](session, file, arguments[1])


def _lenses(session: Session, file: OpenFile) -> Iterator[types.CodeLens]:
    analysis = file.analysis
    spans = list(islice(analysis.document.prompts(), MAX_PROMPTS_WITH_LENSES))
    pages, coverage_pages = report_page.pages_of(file), report_page.pages_of(file, COVERAGE_SUFFIX)
    measured = coverage_in(file).prompts if coverage_pages else {}
    is_outgrown = cache(partial(report_page.is_outgrown, file))
    # Without one of its tables or fragments, a count would be wrong.
    lacks_a_file = analysis.settings.broken_keys & {"cases", "data", "include"}
    can_count = not lacks_a_file and analysis.resolvable_settings is analysis.settings
    for number, span in enumerate(spans):
        start = types.Position(span.first, 0)
        lenses = [(variants_text(*analysis.counts(span)), PREVIEW)] if can_count else []
        lenses.append(("Preview", PREVIEW))
        if analysis.document.groups_in(span):
            lenses.append(("Expand", EXPAND))
        if not analysis.surroundings.includers:
            lenses.append(("Stop run", STOP_RUN) if file.uri in session.runs else ("Run", RUN))
        if can_count and file.uri not in session.runs and can_be_covered(analysis, span):
            lenses.append(("Coverage", COVERAGE))
        own = number if len(spans) > 1 else None
        if page := report_page.newer_of(pages, own):
            title = "Open report (out of date)" if is_outgrown(page) else "Open report"
            lenses.append((title, OPEN_REPORT))
        if span in measured and report_page.newer_of(coverage_pages, own):
            title = "Open coverage (out of date)" if measured[span].is_old else "Open coverage"
            lenses.append((title, OPEN_COVERAGE))
        for title, name in lenses:
            command = types.Command(title, command=name, arguments=[file.uri, span.first])
            yield types.CodeLens(types.Range(start, start), command)
