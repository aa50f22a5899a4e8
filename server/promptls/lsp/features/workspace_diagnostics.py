"""Diagnostics for the files that are not open, and for their config."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from promptls.language.config.project import Project
from promptls.language.diagnostic import Diagnostic
from promptls.language.files import NotText
from promptls.lsp import folders
from promptls.lsp.features.diagnostics import Json, diagnostic, diagnostics_of, publish
from promptls.lsp.lane import Steps
from promptls.lsp.positions import Positions
from promptls.lsp.progress import Progress
from promptls.lsp.session import Session
from promptls.lsp.uris import real_path_of
from promptls.syntax.text import Position, Range, Source, line_range
from promptls.workspace.disk import TooLarge
from promptls.workspace.files import real_path
from promptls.workspace.reader import unreadable_paths

_GONE = "gone"
_POLL_SECONDS, _WAIT_SECONDS, _REST_FACTOR, _LONGEST_REST_SECONDS = 2.0, 0.02, 20, 30


class FileReport(NamedTuple):
    uri: str
    stamp: str
    items: list[Json] | None  # None if the client has them already


def pull(session: Session, parameters: types.WorkspaceDiagnosticParams) -> Steps[Json]:
    yield from session.caught_up()
    known = {path: each.value for each in parameters.previous_result_ids if (path := real_path_of(each.uri))}
    reports = yield from _scan(session, known, parameters.work_done_token)
    # VS Code forgets a file's stamp when its tab closes, and keeps its problems. It also ignores a report
    # that comes while the tab is closing, so one for a file that has gone is repeated.
    for path, uri in session.with_problems.copy().items():
        if path not in reports and uri not in session.files:
            reports[path] = FileReport(uri, _GONE, [])
    items = []
    for path, (uri, stamp, found) in reports.items():
        if found:
            session.with_problems[path] = uri
        version = file.version if (file := session.files.get(uri)) else None
        report = {"kind": "unchanged"} if found is None else {"kind": "full", "items": found}
        items.append({"uri": uri, "version": version, "resultId": stamp, **report})
    return {"items": items}


def push_soon(session: Session) -> None:
    """For a client that cannot pull. A scan that is under way gives way to the new one."""
    if not session.client.pulls_diagnostics and session.listing.folders:
        if session.workspace_scan:
            session.workspace_scan.cancel()
        session.workspace_scan = session.workspace_lane.submit(partial(_push, session))


def poll(session: Session) -> Steps[None]:
    """For a client that neither pulls nor watches files. The longer a scan takes, the rarer it is."""
    delay = _POLL_SECONDS
    while True:
        yield delay
        started = time.monotonic()
        if session.workspace_scan is None or session.workspace_scan.done():
            push_soon(session)
        while session.workspace_scan and not session.workspace_scan.done():
            yield _WAIT_SECONDS
        delay = min(max(_POLL_SECONDS, (time.monotonic() - started) * _REST_FACTOR), _LONGEST_REST_SECONDS)


def _of_config(session: Session, project: Project, found: Sequence[Diagnostic]) -> list[Json]:
    source = Source(project.text)
    positions = Positions(source, session.client.encoding)
    items = []
    for finding in found:
        ends = (
            Position(max(finding.line - 1, 0), finding.column - 1),
            Position(max(finding.end_line - 1, 0), finding.end_column - 1),
        )
        span = Range(*map(source.clamp, ends))
        items.append(diagnostic(session, positions, span, finding.code, finding.severity, finding.message))
    return items


def _of_file(session: Session, entry: folders.Entry) -> Steps[list[Json]]:
    positions = Positions(Source(""), session.client.encoding)
    try:
        return (yield from folders.with_file(session, entry, partial(diagnostics_of, session), is_check=True))
    except TooLarge as error:
        return [
            diagnostic(session, positions, line_range(0, 0, 0), error.diagnostic.code, "error", str(error))
        ]
    except (OSError, NotText) as error:
        start = {"line": error.line - 1 if isinstance(error, NotText) else 0, "character": 0}
        message = f"Cannot read this file: {error.strerror if isinstance(error, OSError) else error}"
        return [
            {"range": {"start": start, "end": start}, "message": message, "severity": 1, "source": "promptls"}
        ]


def _scan(
    session: Session, known: Mapping[Path, str], token: int | str | None
) -> Steps[dict[Path, FileReport]]:
    """Files are known by their real paths, since one file's URI has many spellings."""
    entries = folders.entries(session) if session.preferences.workspace_diagnostics else []
    reports = {
        path: FileReport(session.uri_of(path), _GONE, []) for path, stamp in known.items() if stamp != _GONE
    }
    for project in {each.project.path: each.project for each in entries if each.project.path}.values():
        found = *project.diagnostics, *unreadable_paths(project, project.settings.paths, session.store)
        if not found:
            continue
        path, stamp = Path(project.path), f"{hash((project.text, found)):x}"
        items = None if known.get(real_path(path)) == stamp else _of_config(session, project, found)
        reports[real_path(path)] = FileReport(session.uri_of(path), stamp, items)
    if not session.client.pulls_diagnostics:
        entries = [each for each in entries if each.uri not in session.files]
    reports |= {real_path(each.path): FileReport(each.uri, each.stamp, None) for each in entries}
    changed = [each for each in entries if known.get(real_path(each.path)) != each.stamp]
    progress = Progress(session, token)
    # A change to one fragment or table is no reason to show a bar.
    is_shown = any(real_path(each.path) not in known and each.uri not in session.files for each in changed)
    if is_shown:
        yield from progress.begin("Checking prompt files")
    try:
        for done, entry in enumerate(changed, 1):
            reports[real_path(entry.path)] = FileReport(
                entry.uri, entry.stamp, (yield from _of_file(session, entry))
            )
            if is_shown:
                progress.report(done, len(changed))
    finally:
        if is_shown:
            progress.end()
    return reports


def _push(session: Session) -> Steps[None]:
    published = session.published
    reports = yield from _scan(session, {path: stamp for path, (stamp, _) in published.copy().items()}, None)
    opened = {real_path(each.path) for each in list(session.files.values()) if each.path}
    for path, (uri, stamp, found) in reports.items():
        if found is not None and path not in opened:  # an open prompt publishes its own
            _, had_any = published.get(path, ("", False))
            if found or had_any:
                publish(session, uri, found)
            published[path] = stamp, bool(found)
