"""The message that ends a run, and what its buttons do."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from promptls.lsp.features import report_page
from promptls.lsp.features.code_actions import workspace_edit
from promptls.lsp.features.pinning import pin_action
from promptls.lsp.findings import Best, Snapshot
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.rewriting.outcomes import Unwritable
from promptls.runner.worker.places import COVERAGE_SUFFIX

Outcome = dict[str, Any]  # the worker's events, merged
_OPEN_REPORT, _OPEN_COVERAGE = "Open report", "Open coverage"


def tell_outcome(session: Session, file: OpenFile, snapshot: Snapshot, outcome: Outcome) -> None:
    """`snapshot` is of the text that ran. A client that shows no buttons is told where the report is."""
    text, kind = _message_of(outcome)
    if "page" not in outcome:
        session.show_message(text, kind)
    elif session.client.get("window.showMessage") is None:
        session.show_message(f"{text} Report: {outcome['page']}", kind)
    else:
        pin = "Pin" if len(snapshot.spans) == 1 else "Pin, and drop the other prompts"
        opening = _OPEN_COVERAGE if outcome["page"].endswith(COVERAGE_SUFFIX) else _OPEN_REPORT
        titles = [opening, pin] if outcome.get("winner") and _has_finished(outcome) else [opening]
        parameters = types.ShowMessageRequestParams(kind, text, list(map(types.MessageActionItem, titles)))
        answer = session.connection.request(types.WINDOW_SHOW_MESSAGE_REQUEST, parameters)
        act = partial(_act_on, session, file, snapshot, outcome, answer)
        answer.add_done_callback(lambda _: session.lane(file.uri).submit(act))


def _has_finished(outcome: Outcome) -> bool:
    return not (outcome.get("error") or outcome.get("is_stopped"))


def _message_of(outcome: Outcome) -> tuple[str, types.MessageType]:
    """An editor may show only the start of a message, so a failure's cause or the decision comes first."""
    summary = _without_links(outcome.get("summary", ""))
    so_far = summary and f" So far: {summary}"
    if error := outcome.get("error"):
        return f"{error.rstrip('.')}.{so_far}" if so_far else error, types.MessageType.Error
    if outcome.get("is_stopped"):
        return f"promptls: stopped.{so_far}", types.MessageType.Info
    if summary:
        decision = _without_links(outcome.get("decision", ""))
        return " ".join(filter(None, ["promptls:", decision, summary])), types.MessageType.Info
    return "The run crashed. The server's log has the cause.", types.MessageType.Error


def _without_links(text: str) -> str:
    """VS Code would make a link, even to a command, of an author's `[text](target)`."""
    return text.replace("](", "] (")


def _act_on(session: Session, file: OpenFile, ran: Snapshot, outcome: Outcome, answer: Future[Any]) -> None:
    choice = None if answer.exception() else answer.result()
    if not isinstance(choice, dict):
        return
    if choice.get("title") in (_OPEN_REPORT, _OPEN_COVERAGE):
        report_page.show_page(session, file, Path(outcome["page"]))
    elif session.files.get(file.uri) is not file or file.snapshot != ran:
        session.show_message("promptls cannot pin this: the file has changed or closed since the run.")
    else:
        _pin(session, file, Best(**outcome["winner"]))


def _pin(session: Session, file: OpenFile, winner: Best) -> None:
    action = pin_action(file.analysis, winner)
    try:
        parameters = types.ApplyWorkspaceEditParams(workspace_edit(session, file, action), action.title)
    except Unwritable as reason:
        session.show_message(f"promptls cannot pin this: {reason}")
    else:
        session.connection.request(types.WORKSPACE_APPLY_EDIT, parameters)
