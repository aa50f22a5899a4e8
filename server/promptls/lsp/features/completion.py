from lsprotocol import types

from promptls.ide.completion import Completion, ItemKind, complete
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session

TRIGGER_CHARACTERS = ["$", "#", "@", "&"]
_ITEM = "textDocument.completion.completionItem"
_KINDS: dict[ItemKind, types.CompletionItemKind] = {
    "function": types.CompletionItemKind.Function,
    "sigil": types.CompletionItemKind.Keyword,
    "literal": types.CompletionItemKind.Value,
    "placeholder": types.CompletionItemKind.Keyword,
    "punctuation": types.CompletionItemKind.Keyword,
    "variable": types.CompletionItemKind.Variable,
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.Value,
}


def completion(session: Session, file: OpenFile, parameters: types.CompletionParams) -> types.CompletionList:
    found = complete(file.analysis, file.positions.read(parameters.position))
    # After a sigil or a bracket other items apply, so the client must ask again as the author types.
    is_incomplete = any(each.kind != "function" for each in found)
    return types.CompletionList(is_incomplete, [_item(session, file, each) for each in found])


def _item(session: Session, file: OpenFile, found: Completion) -> types.CompletionItem:
    client = session.client
    snippet = found.snippet if client.get(f"{_ITEM}.snippetSupport") else None
    documentation: types.MarkupContent | str | None = None
    if found.documentation:
        markup = client.markup(found.documentation, f"{_ITEM}.documentationFormat")
        documentation = markup if client.get(f"{_ITEM}.documentationFormat") else markup.value
    return types.CompletionItem(
        label=found.label,
        kind=_KINDS[found.kind],
        detail=found.detail or None,
        documentation=documentation,
        text_edit=types.TextEdit(file.positions.write_range(found.range), snippet or found.text),
        insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
    )
