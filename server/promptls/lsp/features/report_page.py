"""Finds a prompt's report, has the client show it, and tells when the file has outgrown it."""

import os
import re
from pathlib import Path

from lsprotocol import types

from promptls.ide.preview import nearest_prompt
from promptls.lsp.announced import REPORT_FINGERPRINTS
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.runner.worker.places import COVERAGE_SUFFIX, PAGE_SUFFIX, page_path, pages_beside

_FINGERPRINT = re.compile(rb'<meta name="fingerprint" content="(\w+)">')
_BYTES_OF_A_HEAD = 300
_HAS_PANEL = "experimental.promptlsReportFingerprints"


def pages_of(file: OpenFile, suffix: str = PAGE_SUFFIX) -> dict[int | None, Path]:
    """Those that exist: the file's under None, and each prompt's own under its number."""
    return pages_beside(file.run_path, suffix) if file.run_path else {}


def page_at(file: OpenFile, line: int, suffix: str = PAGE_SUFFIX) -> Path | None:
    """Of the prompt's own page and the file's, the newer."""
    if not (pages := pages_of(file, suffix)):
        return None
    span, spans = nearest_prompt(file.analysis, line), list(file.analysis.document.prompts())
    return newer_of(pages, spans.index(span) if span and len(spans) > 1 else None)


def newer_of(pages: dict[int | None, Path], own: int | None) -> Path | None:
    """The page of the prompt with the number `own`, or the file's."""
    return max((pages[each] for each in (own, None) if each in pages), key=os.path.getmtime, default=None)


def is_outgrown(file: OpenFile, page: Path) -> bool:
    """False where that cannot be told: the results were not read, or the page has no fingerprint."""
    if not (file.findings and file.run_path):
        return False
    try:
        with page.open("rb") as opened:
            found = _FINGERPRINT.search(opened.read(_BYTES_OF_A_HEAD))
    except OSError:
        return False
    for only, fingerprint in file.findings.fingerprints.items():
        if found and page == page_path(file.run_path, only):
            return found[1].decode() != fingerprint
    return False


def announce_fingerprints(session: Session, file: OpenFile) -> None:
    """To a client that shows pages itself, so that an open one can follow the edits."""
    if file.findings and file.run_path and session.client.get(_HAS_PANEL):
        wanted = file.findings.fingerprints.items()
        pages = {page_path(file.run_path, only).as_uri(): fingerprint for only, fingerprint in wanted}
        session.connection.notify(REPORT_FINGERPRINTS, {"pages": pages})


def show(session: Session, file: OpenFile, line: int, suffix: str = PAGE_SUFFIX) -> dict[str, str] | None:
    """The commands Open report and Open coverage."""
    if (page := page_at(file, line, suffix)) is None:
        lack = "coverage page. Run Coverage" if suffix == COVERAGE_SUFFIX else "report. Run it"
        session.show_message(f"promptls: this prompt has no {lack} first.")
        return None
    show_page(session, file, page)
    return {"uri": page.as_uri()}


def show_page(session: Session, file: OpenFile, page: Path) -> None:
    """In a browser, the address makes a page say that it is outgrown. Some systems drop that part of it."""
    uri = page.as_uri()
    if not session.client.get(_HAS_PANEL) and is_outgrown(file, page):
        session.show_message("promptls: the prompt has changed since this report. Run it again.")
        uri += "#outgrown"
    if session.client.get("window.showDocument.support"):
        session.connection.request(types.WINDOW_SHOW_DOCUMENT, types.ShowDocumentParams(uri, external=True))
    else:
        session.show_message(f"promptls: the report is at {uri}", types.MessageType.Info)
