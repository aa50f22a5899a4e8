"""What completion offers."""

from typing import Literal, NamedTuple

from promptls.ide.markup import Page
from promptls.syntax.text import Range

ItemKind = Literal[
    "function",
    "parameter",
    "sigil",
    "literal",
    "placeholder",
    "punctuation",
    "variable",
    "helper",
    "key",
    "value",
    "file",
    "folder",
]


class Completion(NamedTuple):
    label: str
    kind: ItemKind
    range: Range
    text: str
    snippet: str | None = None  # the text with tab stops, for clients that have them
    detail: str = ""
    documentation: Page | None = None
    filter_text: str | None = None
    sort_text: str | None = None
    leads_on: bool = False  # another list should open where it leaves the cursor
