"""What the client said it can do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lsprotocol import types

from promptls.lsp.announced import ENCODINGS

if TYPE_CHECKING:
    from promptls.ide.markup import Page


class Client:
    """Reads the JSON of `initialize` as it came: a capability that we do not know cannot be an error."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        offered = self.get("general.positionEncodings") or ()
        self.encoding: str = next((each for each in offered if each in ENCODINGS), "utf-16")
        self.pulls_diagnostics = self.get("textDocument.diagnostic") is not None
        self.links_diagnostics = any(
            self.get(f"textDocument.{feature}.codeDescriptionSupport")
            for feature in ("publishDiagnostics", "diagnostic")
        )
        self.has_action_literals = self.get("textDocument.codeAction.codeActionLiteralSupport") is not None
        self.has_virtual_documents = self.get("workspace.textDocumentContent") is not None

    @property
    def name(self) -> str:
        about = self.parameters.get("clientInfo")
        return str(about.get("name")) if isinstance(about, dict) else ""

    @property
    def folder_uris(self) -> list[str]:
        folders = self.parameters.get("workspaceFolders")
        uris = (
            [each.get("uri") for each in folders if isinstance(each, dict)]
            if isinstance(folders, list)
            else []
        )
        return [each for each in uris or [self.parameters.get("rootUri")] if isinstance(each, str)]

    def get(self, capability: str) -> Any:
        value = self.parameters.get("capabilities")
        for name in capability.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def markup(self, page: Page, formats: str) -> types.MarkupContent:
        """`formats` names the capability that lists what the client can show in this place."""
        as_markdown = "markdown" in (self.get(formats) or ())
        kind = types.MarkupKind.Markdown if as_markdown else types.MarkupKind.PlainText
        return types.MarkupContent(kind, page.text(as_markdown))

    def documentation(self, page: Page, formats: str) -> types.MarkupContent | str:
        """A client that lists no formats may know only strings."""
        markup = self.markup(page, formats)
        return markup if self.get(formats) else markup.value
