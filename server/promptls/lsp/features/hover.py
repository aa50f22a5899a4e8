from lsprotocol import types

from promptls.ide import hover as ide
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session


def hover(session: Session, file: OpenFile, parameters: types.HoverParams) -> types.Hover | None:
    found = ide.hover(file.analysis, file.positions.read(parameters.position))
    if found is None:
        return None
    contents = session.client.markup(found.page, "textDocument.hover.contentFormat")
    return types.Hover(contents, file.positions.write_range(found.range))
