"""Follows the editor's settings, the files on disk and the workspace's folders as they change."""

import os
from concurrent.futures import Future
from functools import partial
from typing import Any

from lsprotocol import types

from promptls.language.config.keys import TABLE_SUFFIXES
from promptls.language.config.project import CONFIG_NAMES
from promptls.language.files import PROMPT_SUFFIX, is_prompt_file
from promptls.lsp.announced import PREVIEW_SCHEME
from promptls.lsp.features import dependents, preview, stored_results, workspace_diagnostics
from promptls.lsp.features.views import refresh_views
from promptls.lsp.preferences import SECTION, read_preferences
from promptls.lsp.session import Session
from promptls.lsp.uris import path_of, real_path_of

_WATCHED_SUFFIXES = (PROMPT_SUFFIX, *TABLE_SUFFIXES, ".txt", ".md")


def initialized(session: Session, parameters: types.InitializedParams) -> None:
    client = session.client
    _apply(session, client.parameters.get("initializationOptions"), announce=False)
    names = (*(f"*{{{each},{each.upper()},{each.title()}}}" for each in _WATCHED_SUFFIXES), *CONFIG_NAMES)
    watchers: list[dict[str, object]] = [{"globPattern": f"**/{name}"} for name in names]
    # A folder that moves is one event, under a name of any kind.
    watchers.append({"globPattern": "**/*", "kind": types.WatchKind.Create | types.WatchKind.Delete})
    wanted: dict[str, object] = {types.WORKSPACE_TEXT_DOCUMENT_CONTENT: {"schemes": [PREVIEW_SCHEME]}}
    if session.listing.folders:
        wanted[types.WORKSPACE_DID_CHANGE_WATCHED_FILES] = {"watchers": watchers}
        wanted[types.WORKSPACE_DID_CHANGE_CONFIGURATION] = {"section": SECTION}
    registrations = [
        {"id": method, "method": method, "registerOptions": options}
        for method, options in wanted.items()
        if client.get(f"{method.replace('/', '.')}.dynamicRegistration")
    ]
    if registrations:
        session.connection.request(types.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})
    _ask_for_settings(session)
    workspace_diagnostics.push_soon(session)
    session.workspace_lane.submit(partial(dependents.poll, session))
    if not (client.pulls_diagnostics or client.get("workspace.didChangeWatchedFiles.dynamicRegistration")):
        session.workspace_lane.submit(partial(workspace_diagnostics.poll, session))
    session.workspace_lane.submit(partial(stored_results.poll, session))


def did_change_configuration(session: Session, parameters: types.DidChangeConfigurationParams) -> None:
    if isinstance(parameters.settings, dict) and parameters.settings:
        _apply(session, parameters.settings)
    else:
        _ask_for_settings(session)


def did_change_watched_files(session: Session, parameters: types.DidChangeWatchedFilesParams) -> None:
    paths = [path for each in parameters.changes if (path := real_path_of(each.uri))]
    read = session.store.depended_on.copy()
    folders = {
        folder
        for parent in {path.parent for path in (*read, *session.checked.copy())}
        for folder in (parent, *parent.parents)
    }
    if any(
        is_prompt_file(path) or path.name in CONFIG_NAMES or path in folders or os.path.isdir(path)
        for path in paths
    ):
        session.listing.expire()
        dependents.note_change(session, of_inclusions=True)
    elif any(each in read or each.parent in read or session.project_files.is_named(each) for each in paths):
        dependents.note_change(session)


def did_change_folders(session: Session, parameters: types.DidChangeWorkspaceFoldersParams) -> None:
    listing = session.listing
    removed = [path_of(each.uri) for each in parameters.event.removed]
    added = [path for each in parameters.event.added if (path := path_of(each.uri))]
    was_scanned = bool(listing.folders)
    listing.folders = [each for each in listing.folders if each not in removed] + added
    listing.expire()
    if was_scanned or listing.folders:
        dependents.note_change(session, of_inclusions=True)


def _ask_for_settings(session: Session) -> None:
    def take(answer: Future[Any]) -> None:
        sections = None if answer.exception() else answer.result()
        if isinstance(sections, list) and sections and sections[0] is not None:
            _apply(session, sections[0])

    if session.client.get("workspace.configuration"):
        asked = session.connection.request(types.WORKSPACE_CONFIGURATION, {"items": [{"section": SECTION}]})
        asked.add_done_callback(take)


def _apply(session: Session, section: Any, announce: bool = True) -> None:
    preferences, complaints = read_preferences(section)
    if complaints and complaints != session.complaints:
        session.show_message(f"promptls: {'; '.join(complaints)}. The default is used.")
    is_new = preferences != session.preferences
    session.preferences, session.complaints = preferences, complaints
    if is_new and announce:
        _refresh(session)
        for uri in list(session.files):
            session.lane(uri).submit(partial(preview.refresh, session, uri))


def _refresh(session: Session) -> None:
    refresh_views(session)
    workspace_diagnostics.push_soon(session)
