"""Remembers scans, and allowed tokens in a trie over the part of the stack that decided them."""

from typing import TypeAlias

from promptls.guide.lexer import LexerState
from promptls.guide.recognizer import Position
from promptls.guide.scan import Scan
from promptls.guide.stack import Frame

# Keyed by frames from the top of the stack down. A leaf is a bitset of tokens.
_StackTrie: TypeAlias = "dict[Frame, _StackTrie | int]"

_BYTES_PER_BRANCH = 250


class Memo:
    """Needs no lock: an entry is stored whole, and threads that race store equal ones."""

    def __init__(self) -> None:
        self.approximate_bytes = 0
        self.scans: dict[tuple[LexerState, bytes], Scan] = {}
        self._tries: dict[tuple[LexerState, bytes], _StackTrie] = {}

    def recall(self, position: Position) -> int | None:
        stack, lexer_state, partial_character = position
        found: _StackTrie | int | None = self._tries.get((lexer_state, partial_character))
        while isinstance(found, dict):
            found = found.get(stack.frame)
            stack = stack.below
        return found

    def remember(self, position: Position, lowest_height_read: int, tokens: int) -> None:
        stack, lexer_state, partial_character = position
        self.approximate_bytes += _BYTES_PER_BRANCH * (stack.height - lowest_height_read + 1)
        self.approximate_bytes += tokens.bit_length() // 7
        trie = self._tries.setdefault((lexer_state, partial_character), {})
        while stack.height > lowest_height_read:
            branch = trie.setdefault(stack.frame, {})
            assert isinstance(branch, dict), "equal frames lead to equally deep reading"
            trie, stack = branch, stack.below
        trie[stack.frame] = tokens
