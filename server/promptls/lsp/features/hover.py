from lsprotocol import types

from promptls.ide import hover as ide
from promptls.ide.effects import add_effects_at, add_setting_effects_at
from promptls.lsp.features.stored_results import effects_in, setting_effects_in
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session


def hover(session: Session, file: OpenFile, parameters: types.HoverParams) -> types.Hover | None:
    position = file.positions.read(parameters.position)
    found = ide.hover(file.analysis, position)
    if found is None:
        return None
    if file.analysis.is_settled and (effects_of := effects_in(file)):
        add_effects_at(found.page, file.analysis, position, effects_of)
        add_setting_effects_at(found.page, file.analysis, position, setting_effects_in(file))
    contents = session.client.markup(found.page, "textDocument.hover.contentFormat")
    return types.Hover(contents, file.positions.write_range(found.range))
