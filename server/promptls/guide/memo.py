"""Remembers scans, and allowed tokens in a trie over the part of the stack that decided them."""

from collections.abc import Hashable
from typing import TypeAlias

from promptls.guide.frames import ParserFrame
from promptls.guide.lexer import LexerState
from promptls.guide.recognizer import TextState
from promptls.guide.scan import Tails
from promptls.guide.token_sets import Allowed, TokenSet

# Keyed by frames from the top of the stack down.
_StackTrie: TypeAlias = "dict[ParserFrame, _StackTrie | Allowed]"

_BYTES_PER_BRANCH = 250


class Memo:
    """Needs no lock: an entry is stored whole, and threads that race store equal ones."""

    def __init__(self, vocabulary_size: int) -> None:
        self.approximate_bytes = 0
        self.tops: dict[bytes, Tails] = {}  # By the part of a character that was read.
        self.tails: dict[Hashable, Tails] = {}  # By their content, since many scans leave the same.
        self._vocabulary_size = vocabulary_size
        self._tries: dict[tuple[LexerState, bytes], _StackTrie] = {}
        self._unions: dict[frozenset[TokenSet], Allowed] = {}

    def recall(self, position: TextState) -> Allowed | None:
        stack, lexer_state, partial_character = position
        found: _StackTrie | Allowed | None = self._tries.get((lexer_state.stand_in, partial_character))
        while isinstance(found, dict):
            found = found.get(stack.frame)
            stack = stack.below
        return found

    def remember(self, position: TextState, lowest_height_read: int, parts: frozenset[TokenSet]) -> Allowed:
        stack, lexer_state, partial_character = position
        if (allowed := self._unions.get(parts)) is None:
            allowed = self._unions[parts] = Allowed(parts, self._vocabulary_size)
            self.approximate_bytes += 700 + 60 * len(parts) + self._vocabulary_size // 8
        self.approximate_bytes += _BYTES_PER_BRANCH * (stack.height - lowest_height_read + 1)
        trie = self._tries.setdefault((lexer_state.stand_in, partial_character), {})
        while stack.height > lowest_height_read:
            branch = trie.setdefault(stack.frame, {})
            assert isinstance(branch, dict), "equal frames lead to equally deep reading"
            trie, stack = branch, stack.below
        trie[stack.frame] = allowed
        return allowed
