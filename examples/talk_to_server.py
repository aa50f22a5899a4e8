"""A short exchange with `promptls serve`, as an editor would have it."""

import asyncio
import sys

from lsprotocol import types
from pygls.lsp.client import LanguageClient

URI = "untitled:demo.prompt"
LINES = ["The <dog|cat> is $$add(3,4) years old.", "===", "$$squareroot(2)", "===", "##sum(##"]


async def main() -> None:
    client = LanguageClient("demo", "1")
    await client.start_io(sys.executable, "-m", "promptls", "serve")
    can_pull = types.TextDocumentClientCapabilities(diagnostic=types.DiagnosticClientCapabilities())
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(text_document=can_pull)))
    client.initialized(types.InitializedParams())
    document, text = types.TextDocumentIdentifier(URI), "\n".join(LINES)
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(URI, "promptdsl", 1, text))
    )
    print(f"-> open\n{text}")

    print("\n-> diagnostics")
    report = await client.text_document_diagnostic_async(types.DocumentDiagnosticParams(document))
    for found in report.items if isinstance(report, types.RelatedFullDocumentDiagnosticReport) else ():
        print(f"line {found.range.start.line + 1}: {found.message}")

    print("\n-> hover on $$add")
    hover = await client.text_document_hover_async(types.HoverParams(document, types.Position(0, 20)))
    if hover and isinstance(hover.contents, types.MarkupContent):
        print(hover.contents.value.replace("\n\n", "\n"))

    print(f"\n-> completion after {LINES[4]}")
    end = types.Position(4, len(LINES[4]))
    completions = await client.text_document_completion_async(types.CompletionParams(document, end))
    for item in completions.items if isinstance(completions, types.CompletionList) else ():
        print(f"{item.label}{item.detail}")

    print("\n-> code actions on line 1")
    start = types.Range(types.Position(0, 0), types.Position(0, 0))
    parameters = types.CodeActionParams(document, start, types.CodeActionContext([]))
    for action in await client.text_document_code_action_async(parameters) or ():
        if isinstance(action, types.CodeAction) and action.edit and action.edit.changes:
            print(f"{action.title}\n{action.edit.changes[URI][0].new_text}")

    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    asyncio.run(main())
