"""Symbols, folding and selection ranges."""

from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from lsprotocol import types

from promptls.ide import symbols as ide
from promptls.ide.folding import folds
from promptls.ide.selection_ranges import selection_ranges
from promptls.lsp import folders
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.positions import Positions
from promptls.lsp.session import Session
from promptls.lsp.steps import collect
from promptls.syntax.text import Source
from promptls.workspace.project_files import UNREADABLE

MAX_WORKSPACE_SYMBOLS = 1000
_KINDS = {
    "variable": types.SymbolKind.Variable,
    "field": types.SymbolKind.Field,
    "function": types.SymbolKind.Function,
    "fragment": types.SymbolKind.File,
    "prompt": types.SymbolKind.String,
    "message": types.SymbolKind.Event,
}


def document_symbols(
    session: Session, file: OpenFile, parameters: types.DocumentSymbolParams
) -> Steps[list[types.DocumentSymbol] | list[types.SymbolInformation]]:
    found, positions = ide.symbols(file.analysis), file.positions
    if not session.client.get("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        flat = (each for symbol in found for each in (symbol, *symbol.children))
        return (yield from collect(file, (_flat(file.uri, positions, each) for each in flat)))
    return (yield from collect(file, (_nested(positions, each) for each in found)))


def workspace_symbols(
    session: Session, parameters: types.WorkspaceSymbolParams
) -> Steps[list[types.SymbolInformation]]:
    yield from session.caught_up()
    entries, found = folders.entries(session), []
    for project in {each.project.path: each.project for each in entries if each.project.path}.values():
        positions = Positions(Source(project.text), session.client.encoding)
        for symbol in ide.declarations(project.mapping, project.text, project.settings):
            if ide.matches(parameters.query, symbol.name):
                found.append(_flat(session.uri_of(Path(project.path)), positions, symbol))
    for entry in entries:
        if len(found) < MAX_WORKSPACE_SYMBOLS:
            with suppress(*UNREADABLE):
                found += yield from folders.with_file(session, entry, partial(_matching, parameters.query))
    return found[:MAX_WORKSPACE_SYMBOLS]


def folding_ranges(
    session: Session, file: OpenFile, parameters: types.FoldingRangeParams
) -> Steps[list[types.FoldingRange]]:
    found = sorted(
        set((yield from collect(file, folds(file.analysis)))), key=lambda each: (each.first, -each.last)
    )
    return [
        types.FoldingRange(first, last, kind=types.FoldingRangeKind.Comment if is_comment else None)
        for first, last, is_comment in found[: session.client.get("textDocument.foldingRange.rangeLimit")]
    ]


def selections(session: Session, file: OpenFile, parameters: types.SelectionRangeParams) -> list[object]:
    positions, chains = file.positions, []
    for position in parameters.positions:
        chain: dict[str, object] = {}
        # As JSON, since lsprotocol would recurse several frames deep for each of up to 400 levels.
        for span in reversed(selection_ranges(file.analysis, positions.read(position))):
            chain = {"range": positions.write_range(span), **({"parent": chain} if chain else {})}
        chains.append(chain)
    return list(chains)


def _flat(uri: str, positions: Positions, symbol: ide.Symbol) -> types.SymbolInformation:
    location = types.Location(uri, positions.write_range(symbol.range))
    return types.SymbolInformation(location=location, name=symbol.name, kind=_KINDS[symbol.kind])


def _nested(positions: Positions, symbol: ide.Symbol) -> types.DocumentSymbol:
    whole, name = positions.write_range(symbol.range), positions.write_range(symbol.name_range)
    children = [_nested(positions, each) for each in symbol.children]
    return types.DocumentSymbol(
        symbol.name, _KINDS[symbol.kind], whole, name, symbol.detail, children=children or None
    )


def _matching(query: str, file: OpenFile) -> list[types.SymbolInformation]:
    found = (each for each in ide.symbols(file.analysis) if ide.matches(query, each.name))
    return [_flat(file.uri, file.positions, each) for each in islice(found, MAX_WORKSPACE_SYMBOLS)]
