"""The workspace's prompt files, open or not. Only the workspace lane uses this."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from promptls.language.config.project import Project
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Checked, Session
from promptls.lsp.steps import ContentModified, collect, result_of, settled
from promptls.workspace.disk import in_search_order, names_in
from promptls.workspace.files import real_path
from promptls.workspace.project_files import MAX_INCLUDERS, UNREADABLE, surroundings_of
from promptls.workspace.reader import reader_for

Item = TypeVar("Item")
_stamps = count(1)


class Entry(NamedTuple):
    uri: str
    path: Path
    project: Project
    includers: list[Path]
    basis: Hashable
    stamp: str  # changes whenever its analysis could


def entries(session: Session) -> list[Entry]:
    """The files in the workspace's folders, and those that are open."""
    opened = {real_path(file.path): file for file in list(session.files.values()) if file.path}
    closed = [path for path in session.listing.paths() if real_path(path) not in opened]
    paths = [*closed, *(file.path for file in opened.values() if file.path)]
    survey = session.project_files.survey(in_search_order(paths))
    # Many prompts share a config, so each file is looked at once.
    version_of, list_folder = cache(lambda path: session.store.version(real_path(path))), cache(names_in)
    found = []
    for path, project in survey.projects.items():
        includers = survey.includers_of(path)
        basis = version_of(path), tuple(includers[:MAX_INCLUDERS])
        if file := opened.get(real_path(path)):
            found.append(Entry(file.uri, path, project, includers, basis, file.result_id))
            continue
        last = session.checked.get(path)
        if last and last.basis == basis and last.versions.are_current(version_of, list_folder):
            stamp = last.stamp
        else:
            stamp = f"closed-{next(_stamps)}"
        found.append(Entry(path.as_uri(), path, project, includers, basis, stamp))
    return found


def with_file(
    session: Session, entry: Entry, use: Callable[[OpenFile], Iterable[Item]], is_check: bool = False
) -> Steps[list[Item]]:
    """An open file is used on its own lane. Raises OSError, NotText or TooLarge for one on disk.

    After a check, a closed file keeps its stamp until something that was read for it changes.
    """

    def use_if_open() -> Steps[list[Item] | None]:
        while file := session.files.get(entry.uri):
            session.bring_up_to_date(file)
            with suppress(ContentModified):
                return (yield from _used(file, use))
        return None

    if entry.uri in session.files:
        items: list[Item] | None = yield from result_of(session.lane(entry.uri).submit(use_if_open))
        if items is not None:
            return items
    yield None
    reader = reader_for(session.store, entry.path)
    try:
        text = session.store.editor_text(session.store.read(real_path(entry.path)))
        surroundings = surroundings_of(reader, entry.includers)
        items = yield from _used(OpenFile(entry.uri, None, text, surroundings, session.client.encoding), use)
    except UNREADABLE:
        if is_check:
            session.checked[entry.path] = Checked(entry.stamp, entry.basis, reader.dependencies.versions)
        raise
    if is_check:
        session.checked[entry.path] = Checked(entry.stamp, entry.basis, reader.dependencies.versions)
    return items


def _used(file: OpenFile, use: Callable[[OpenFile], Iterable[Item]]) -> Steps[list[Item]]:
    yield from settled(file)
    return (yield from collect(file, use(file)))
