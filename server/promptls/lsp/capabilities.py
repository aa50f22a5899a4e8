"""What the server tells the client that it can do."""

from lsprotocol import types

from promptls.lsp import announced
from promptls.lsp.client import Client


def capabilities(client: Client) -> types.ServerCapabilities:
    workspace = types.WorkspaceOptions(
        types.WorkspaceFoldersServerCapabilities(True, change_notifications=True)
    )
    # Any file can be a fragment, and any folder can hold one.
    every_file = types.FileOperationRegistrationOptions(
        [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
    )
    workspace.file_operations = types.FileOperationOptions(
        will_rename=every_file, did_rename=every_file, did_delete=every_file
    )
    if client.has_virtual_documents and not client.get("workspace.textDocumentContent.dynamicRegistration"):
        workspace.text_document_content = types.TextDocumentContentOptions([announced.PREVIEW_SCHEME])
    actions = types.CodeActionOptions(code_action_kinds=announced.ACTION_KINDS, resolve_provider=True)
    pulled = types.DiagnosticOptions(
        identifier="promptls", inter_file_dependencies=True, workspace_diagnostics=True
    )
    return types.ServerCapabilities(
        position_encoding=client.encoding,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental
        ),
        diagnostic_provider=pulled if client.pulls_diagnostics else None,
        hover_provider=True,
        completion_provider=types.CompletionOptions(trigger_characters=announced.TRIGGER_CHARACTERS),
        signature_help_provider=types.SignatureHelpOptions(["(", ","], retrigger_characters=[")"]),
        code_action_provider=actions if client.has_action_literals else True,
        code_lens_provider=types.CodeLensOptions(resolve_provider=False),
        execute_command_provider=types.ExecuteCommandOptions(announced.COMMANDS),
        inlay_hint_provider=True,
        semantic_tokens_provider=types.SemanticTokensOptions(
            types.SemanticTokensLegend(announced.TOKEN_TYPES, []),
            range=True,
            full=types.SemanticTokensFullDelta(delta=True),
        ),
        document_symbol_provider=True,
        workspace_symbol_provider=True,
        folding_range_provider=True,
        selection_range_provider=True,
        document_highlight_provider=True,
        definition_provider=True,
        document_link_provider=types.DocumentLinkOptions(resolve_provider=False),
        references_provider=True,
        rename_provider=types.RenameOptions(prepare_provider=True)
        if client.get("textDocument.rename.prepareSupport")
        else True,
        document_formatting_provider=True,
        document_range_formatting_provider=True,
        document_on_type_formatting_provider=types.DocumentOnTypeFormattingOptions("-", ["\n"]),
        workspace=workspace,
    )
