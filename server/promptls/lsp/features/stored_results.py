"""Follows the stored results of the open prompts, wherever the run was made. The worker reads them."""

import json
import logging
import stat
from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from promptls.ide.effects import Effects, EffectsOf
from promptls.lsp.features.diagnostics import show_again
from promptls.lsp.features.report_page import announce_fingerprints
from promptls.lsp.features.views import refresh_views
from promptls.lsp.findings import Best, Findings, Snapshot
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import ContentModified, result_of, settled
from promptls.lsp.worker_process import POLL_SECONDS, start_worker
from promptls.runner.worker.order import Order, Task
from promptls.runner.worker.places import page_path, results_path
from promptls.workspace.project_files import MAX_INCLUDERS

_QUIET_SECONDS = 1


def order_for(session: Session, file: OpenFile, task: Task, line: int = 0) -> Order:
    read = file.dependencies.read_files if file.dependencies else []
    buffers = {str(each.path): each.text for each in read if session.store.buffer(each.path)}
    includers = list(map(str, _results_of(file))) if file.analysis.surroundings.includers else []
    text, is_saved = file.analysis.source.text, file.path is not None
    return Order(task, str(file.run_path), text, is_saved, buffers, line, includers)


def refusal_of(file: OpenFile) -> str | None:
    """Why the worker cannot take this file."""
    if errors := file.analysis.errors():
        return f"line {errors[0].range.start.line + 1} has an error: {errors[0].message}"
    if includers := file.analysis.surroundings.includers:
        return f"it is a fragment. Run {includers[0].name}, which includes it"
    return f"{file.project.path} has an error" if file.project.has_errors else None


def effects_in(file: OpenFile) -> EffectsOf | None:
    """None if there are no findings for its settings and files as they stand."""
    findings, analysis = file.findings, file.analysis
    if findings is None or findings.snapshot.front_matter != analysis.front_matter.text:
        return None
    if findings.snapshot.dependencies != file.state_of_dependencies:
        return None
    return lambda span: findings.effects_of(tuple(analysis.source.lines[span.first : span.last + 1]))


def setting_effects_in(file: OpenFile) -> Effects:
    """Of the lists under `config`. They are of all the prompts, so any edit ends them."""
    findings = file.findings
    is_current = findings and findings.of_settings and findings.snapshot == file.snapshot
    return findings.of_settings if findings and is_current else {}


def best_in(file: OpenFile) -> list[Best]:
    """For each model. A wording's number holds only for the very text that was read."""
    return file.findings.best if file.findings and file.findings.snapshot == file.snapshot else []


def take_findings(session: Session, file: OpenFile, snapshot: Snapshot, found: dict[str, Any]) -> None:
    """A run's findings are as good as a reading's."""
    _replace_findings(session, file, Findings(snapshot, found))
    state = _state_of(file)
    file.read_as = state and (snapshot, state.results, state.user_settings)


def poll(session: Session) -> Steps[None]:
    """A file is read once it and its results have rested for a whole turn, and one file at a time."""
    seen: dict[OpenFile, _State | None] = {}
    read: dict[OpenFile, _State | None] = {}
    pages: dict[OpenFile, Hashable] = {}
    while True:
        yield _QUIET_SECONDS
        files = list(session.files.values())
        before, seen = seen, {file: _state_of(file) for file in files}
        read = {file: read.get(file) for file in files}
        had_pages, pages = pages, {file: file.path and _stamp(page_path(file.path)) for file in files}
        if any(had_pages.get(file, stamp) != stamp for file, stamp in pages.items()):
            refresh_views(session, ["workspace.codeLens"])
        for file, state in seen.items():
            if state != read[file] and state == before.get(file, state) and file.uri not in session.runs:
                read[file] = state
                try:
                    yield from result_of(session.lane(file.uri).submit(partial(_read, session, file, state)))
                except ContentModified:
                    read[file] = None  # a later turn tries again
                except Exception:
                    logging.exception("Cannot read the results of %s", file.uri)


class _State(NamedTuple):
    """It is cheap to take, and differs when the findings may."""

    revision: int
    results: Hashable
    user_settings: Hashable


def _stamp(path: Path) -> Hashable:
    """None unless it is a plain file."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return (found.st_mtime_ns, found.st_size) if stat.S_ISREG(found.st_mode) else None


def _results_of(file: OpenFile) -> dict[Path, Hashable]:
    """The stamp of each results file that bears on it, by its prompt. A fragment has its includers'."""
    includers = file.analysis.surroundings.includers[:MAX_INCLUDERS]
    prompts = includers or filter(None, [file.run_path])
    return {path: stamp for path in prompts if (stamp := _stamp(results_path(path)))}


def _state_of(file: OpenFile) -> _State | None:
    """None if it has no results."""
    if not (results := _results_of(file)):
        return None
    from promptls.runner.models.choosing import (
        user_settings_path,  # slow to import, and most files have no results
    )

    imports = tuple(map(_stamp, file.findings.imports if file.findings else ()))
    return _State(file.revision, (tuple(results.items()), imports), _stamp(user_settings_path()))


def _replace_findings(session: Session, file: OpenFile, findings: Findings | None) -> None:
    has_coverage = any(each and each.measured for each in (file.findings, findings))
    file.findings = findings
    announce_fingerprints(session, file)
    if has_coverage:
        show_again(session, file)


def _read(session: Session, file: OpenFile, state: _State | None) -> Steps[None]:
    if state is None:
        _replace_findings(session, file, None)
        file.read_as = None
        refresh_views(session, ["workspace.inlayHint"])
        return
    yield from settled(file)
    snapshot = file.snapshot
    if file.read_as == (snapshot, state.results, state.user_settings):
        return
    if refusal_of(file) and not file.analysis.surroundings.includers:
        return
    found = yield from _ask_the_worker(session, file)
    _replace_findings(session, file, Findings(snapshot, found) if found else None)
    file.read_as = snapshot, state.results, state.user_settings
    refresh_views(session, ["workspace.inlayHint", "workspace.codeLens"])


def _ask_the_worker(session: Session, file: OpenFile) -> Steps[dict[str, Any] | None]:
    """A failure is only logged, since the user has asked for nothing."""
    revision, worker = file.revision, start_worker(order_for(session, file, "read"), session.environment)
    try:
        while worker.lines.empty():
            yield POLL_SECONDS
            if file.revision != revision or file.uri in session.runs:
                raise ContentModified
        event = json.loads(worker.lines.get() or "{}")
    finally:
        worker.kill()
    if "error" in event:
        logging.warning("Cannot read the results of %s: %s", file.uri, event["error"])
    found: dict[str, Any] | None = event.get("findings")
    return found
