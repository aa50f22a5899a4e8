"""What the client said it can do."""

from typing import Any

from lsprotocol import types

from promptls.ide.markup import Page
from promptls.lsp.positions import ENCODINGS


class Client:
    """Reads the JSON of `initialize` as it came: a capability that we do not know cannot be an error."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        offered = self.get("general.positionEncodings") or ()
        self.encoding: str = next((each for each in offered if each in ENCODINGS), "utf-16")
        self.pulls_diagnostics = self.get("textDocument.diagnostic") is not None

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
