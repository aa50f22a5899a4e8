from lsprotocol import types

from promptls.ide.complete_calls import MAX_FUNCTIONS
from promptls.ide.complete_unasked import for_invoked_list, for_unasked_list
from promptls.ide.completion import complete
from promptls.ide.completion_item import Completion, ItemKind
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session

_ITEM = "textDocument.completion.completionItem"
_KINDS: dict[ItemKind, types.CompletionItemKind] = {
    "function": types.CompletionItemKind.Function,
    "parameter": types.CompletionItemKind.Field,
    "sigil": types.CompletionItemKind.Keyword,
    "literal": types.CompletionItemKind.Value,
    "placeholder": types.CompletionItemKind.Keyword,
    "punctuation": types.CompletionItemKind.Keyword,
    "variable": types.CompletionItemKind.Variable,
    "helper": types.CompletionItemKind.Keyword,
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.Value,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
}


def completion(session: Session, file: OpenFile, parameters: types.CompletionParams) -> types.CompletionList:
    found = _wanted(file, parameters)
    # While a client asks again it shows the old list unfiltered, and Tab takes from that. So it must ask
    # only for a list that is cut, or for keys, which in a schema are made from the typed name.
    is_incomplete = len(found) >= MAX_FUNCTIONS or any(each.kind == "key" for each in found)
    return types.CompletionList(is_incomplete, [_item(session, file, each) for each in found])


def _wanted(file: OpenFile, parameters: types.CompletionParams) -> list[Completion]:
    position, context = file.positions.read(parameters.position), parameters.context
    found = complete(file.analysis, position)
    if context is None:
        return found
    text_before = file.analysis.source.lines[position.line][: position.column]
    if context.trigger_kind == types.CompletionTriggerKind.Invoked:
        return for_invoked_list(found, text_before)
    is_indenting = context.trigger_character == " " and text_before.isspace()
    return [] if is_indenting else for_unasked_list(found)


def _afterwards(session: Session, found: Completion) -> types.Command | None:
    """An inserted `(` or `=` triggers nothing, and LSP has no command for this. VS Code has its own."""
    if not session.client.name.startswith(("Visual Studio Code", "VSCodium", "code-server", "Code - OSS")):
        return None
    if found.leads_on or found.kind in ("parameter", "sigil", "key", "folder"):
        return types.Command("Show the values", command="editor.action.triggerSuggest")
    if found.kind == "function":
        return types.Command("Show the signature", command="editor.action.triggerParameterHints")
    return None


def _item(session: Session, file: OpenFile, found: Completion) -> types.CompletionItem:
    client = session.client
    snippet = found.snippet if client.get(f"{_ITEM}.snippetSupport") else None
    page = found.documentation
    documentation = client.documentation(page, f"{_ITEM}.documentationFormat") if page else None
    return types.CompletionItem(
        label=found.label,
        kind=_KINDS[found.kind],
        detail=found.detail or None,
        filter_text=found.filter_text,
        sort_text=found.sort_text,
        documentation=documentation,
        text_edit=types.TextEdit(file.positions.write_range(found.range), snippet or found.text),
        command=_afterwards(session, found),
        insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
    )
