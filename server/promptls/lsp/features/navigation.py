"""Highlight, definition, links, references and rename."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from promptls.ide import definitions, names
from promptls.ide import rename as renaming
from promptls.ide.names import Occurrence
from promptls.ide.scope import may_reach_other_files, scope_of
from promptls.lsp import other_files
from promptls.lsp.lane import Lane, Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import request_failed, result_of
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Range
from promptls.workspace.analyses import Analyses

Result = TypeVar("Result")


def highlight(
    session: Session, file: OpenFile, parameters: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    positions, kinds = file.positions, types.DocumentHighlightKind
    return [
        types.DocumentHighlight(
            positions.write_range(place.range), kinds.Write if place.is_declaration else kinds.Read
        )
        if isinstance(place, Occurrence)
        else types.DocumentHighlight(positions.write_range(place), kinds.Text)
        for place in names.highlights(file.analysis, positions.read(parameters.position))
    ]


def definition(
    session: Session, file: OpenFile, parameters: types.DefinitionParams
) -> types.Location | list[types.Location] | None:
    found = definitions.definitions(file.analysis, file.positions.read(parameters.position))
    locations = [_location(session, file, each) for each in found]
    return locations[0] if len(locations) == 1 else locations or None


def links(session: Session, file: OpenFile, parameters: types.DocumentLinkParams) -> list[types.DocumentLink]:
    found = definitions.links(file.analysis)
    return [
        types.DocumentLink(file.positions.write_range(link.range), session.uri_of(link.target))
        for link in found
    ]


def references(
    session: Session, file: OpenFile, parameters: types.ReferenceParams
) -> Steps[list[types.Location] | None]:
    found = names.name_at(file.analysis, file.positions.read(parameters.position))
    if found is None:
        return None
    name, path, with_declarations = found.name, file.path, parameters.context.include_declaration

    def wanted(occurrences: list[Occurrence]) -> list[Range]:
        return [each.range for each in occurrences if with_declarations or not each.is_declaration]

    def everywhere(analyses: Analyses) -> list[types.Location]:
        assert path
        scope, locations = scope_of(analyses, path, name), []
        by_path = {
            config_path: names.occurrences_in_config(project, name)
            for config_path, project in scope.projects.items()
        }
        by_path |= {each: names.occurrences(analysis, name) for each, analysis in scope.files.items()}
        for found_path, occurrences in by_path.items():
            positions, uri = (
                other_files.positions_in(session, analyses.files, found_path),
                session.uri_of(found_path),
            )
            locations += [types.Location(uri, positions.write_range(span)) for span in wanted(occurrences)]
        return locations

    header = definitions.header_cell(file.analysis, name.text) if name.kind == "variable" else None
    # The keys of an inline table are among the occurrences.
    first = [_location(session, file, header)] if header and header.path and with_declarations else []
    if path and may_reach_other_files(file.analysis, name):
        return first + (yield from _across_files(session, path, everywhere))
    own = wanted(names.occurrences(file.analysis, name))
    return first + [types.Location(file.uri, file.positions.write_range(span)) for span in own]


def prepare_rename(
    session: Session, file: OpenFile, parameters: types.PrepareRenameParams
) -> types.Range | None:
    found = _renameable(file, parameters.position)
    return file.positions.write_range(found.range) if found else None


def rename(
    session: Session, file: OpenFile, parameters: types.RenameParams
) -> Steps[types.WorkspaceEdit | None]:
    found, new_name, path = _renameable(file, parameters.position), parameters.new_name, file.path
    if found is None:
        return None

    def everywhere(analyses: Analyses) -> types.WorkspaceEdit:
        assert path
        edits = renaming.rename_everywhere(analyses, path, found.name, new_name)
        return other_files.edit_across(session, analyses.files, edits)

    with _telling_why():
        renaming.check_new_name(found.name, new_name, file.analysis.settings)  # before other files are read
        if path and may_reach_other_files(file.analysis, found.name):
            return (yield from _across_files(session, path, everywhere))
        return other_files.edit_of(session, file, renaming.rename(file.analysis, found.name, new_name))


def _location(session: Session, file: OpenFile, found: definitions.Location) -> types.Location:
    if found.path is None:
        return types.Location(file.uri, file.positions.write_range(found.range))
    return other_files.location(session, found.path, found.range)


def _across_files(session: Session, path: Path, work: Callable[[Analyses], Result]) -> Steps[Result]:
    """On a lane of its own, and on a copy of the buffers, so that the author can type meanwhile."""
    files = session.store.with_texts({})
    result: Result = yield from result_of(
        Lane().submit(lambda: work(Analyses(files, session.prompts_around(path))))
    )
    return result


@contextmanager
def _telling_why() -> Iterator[None]:
    try:
        yield
    except Unwritable as reason:
        raise request_failed(reason) from None


def _renameable(file: OpenFile, position: types.Position) -> Occurrence | None:
    found = names.name_at(file.analysis, file.positions.read(position))
    if found:
        with _telling_why():
            renaming.check_renameable(found.name, file.analysis.settings)
    return found
