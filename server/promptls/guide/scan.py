"""What running tokens through one terminal gives. No stack is consulted, so many stacks can share it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol

from promptls.guide.frames import ParserFrame
from promptls.guide.lexer import Ending, LexerState
from promptls.guide.token_sets import TokenSet


class Scanner(Protocol):
    """Has its own hashable form for *tails*: some tokens, each from the place at which a terminal begins."""

    def top(self, partial_character: bytes) -> Hashable:
        """The whole of each token, for a text that ends in the given part of a character."""

    def scan(
        self, tails: Any, start: LexerState, first_symbols: int, viable_endings: int
    ) -> tuple[TokenSet | None, dict[Ending, Any]]:
        """Of the tails whose first character is one of `first_symbols`, and moves the lexer on from `start`:
        the tokens that end where a viable ending can still be reached, and the tails past each of those."""

    def approximate_bytes(self, tails: Any) -> int: ...


@dataclass(slots=True, eq=False)
class Tails:
    """A scanner's tails, with the scans of them so far, by the other arguments of `Scanner.scan`."""

    content: Hashable
    scans: dict[tuple[LexerState, int, int], Scan] = field(default_factory=dict)
    # All that are allowed, through any number of terminals, where the stack's top frame alone decides it.
    gathered: dict[tuple[LexerState, int, ParserFrame], list[TokenSet]] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Scan:
    inside: TokenSet | None
    exits: list[tuple[Ending, Tails]]
