"""What every verifier shares. The interface is that of Nerif's formatter."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from promptls.replies.reasoning import without_reasoning

Pick = Literal["first", "last"] | None
Span = tuple[int, int]
IsEqual = Callable[[Any, Any], bool]


class ReplyError(ValueError):
    """The reply holds no value of the type, or several."""


@dataclass(frozen=True)
class Extracted:
    """`span` counts code points. It is None for a value from `match` that the text does not spell."""

    value: Any
    span: Span | None
    rule: str


def composed(text: str) -> str:
    """An `é` may be one code point or two, and a reader sees no difference."""
    return unicodedata.normalize("NFC", text)


def trimmed_span(text: str) -> Span:
    end = len(text.rstrip())
    return min(len(text) - len(text.lstrip()), end), end


class FormatVerifierBase:
    """If `verify` holds, the value is `convert`'s; else it is `match`'s; if that is None, there is none."""

    cls: Any = str

    def verify(self, text: str) -> bool:
        """Whether the whole reply is a value."""
        return False

    def convert(self, text: str) -> Any:
        """The value of a reply that `verify` accepts."""
        return self.cls(text)

    def match(self, text: str) -> Any:
        """Searches a reply whose reasoning has been blanked out."""
        return None

    def __call__(self, text: str) -> Any:
        return self._extract(text, None).value

    def _extract(self, text: str, pick: Pick) -> Extracted:
        if self.verify(text):
            return Extracted(self.convert(text), trimmed_span(text), "whole")
        return self._search(without_reasoning(text), pick)

    def _search(self, text: str, pick: Pick) -> Extracted:
        if (value := self.match(text)) is None:
            raise ReplyError(f"{type(self).__name__} found no value")
        spelling = str(value)
        start = text.rfind(spelling)
        return Extracted(value, (start, start + len(spelling)) if start >= 0 else None, "match")


Verifier = FormatVerifierBase | type[FormatVerifierBase]
