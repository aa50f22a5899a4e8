from lsprotocol import types

from promptls.ide import hover as ide
from promptls.ide.coverage_marks import with_coverage
from promptls.ide.effects import add_effects_at, add_setting_effects_at
from promptls.lsp.covered import coverage_in
from promptls.lsp.features.stored_results import effects_in, setting_effects_in
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session


def hover(session: Session, file: OpenFile, parameters: types.HoverParams) -> types.Hover | None:
    position = file.positions.read(parameters.position)
    found = ide.hover(file.analysis, position)
    if found and file.analysis.is_settled and (effects_of := effects_in(file)):
        add_effects_at(found.page, file.analysis, position, effects_of)
        add_setting_effects_at(found.page, file.analysis, position, setting_effects_in(file))
    if file.analysis.is_settled:
        found = with_coverage(found, coverage_in(file), position)
    if found is None:
        return None
    contents = session.client.markup(found.page, "textDocument.hover.contentFormat")
    return types.Hover(contents, file.positions.write_range(found.range))
