"""Which tokens of a vocabulary can come next in a text of a grammar."""

from __future__ import annotations

from typing import Self

from promptls.guide.bitsets import members_of
from promptls.guide.grammar import Grammar, grammar_from_lark, grammar_from_regex
from promptls.guide.lexer import LexerState
from promptls.guide.memo import Memo
from promptls.guide.recognizer import Position, Recognizer
from promptls.guide.scan import Scan, scan_tokens
from promptls.guide.vocabulary import TrieNode, Vocabulary

DEFAULT_MEMO_BYTES = 64 * 2**20


class Index:
    """Fills in as it is asked, and can be shared between threads.

    Its texts are those that Lark's LALR table accepts (a conflict shifts) under the lexing rule stated in
    `promptls.guide.lexer`. A token is allowed exactly when the text can be finished after it.
    """

    def __init__(
        self,
        grammar: str | Grammar,
        vocabulary: Vocabulary,
        start: str = "start",
        *,
        memo_bytes: int = DEFAULT_MEMO_BYTES,
    ) -> None:
        self.vocabulary = vocabulary
        self.recognizer = Recognizer(
            grammar_from_lark(grammar, start) if isinstance(grammar, str) else grammar
        )
        self._memo_bytes = memo_bytes
        self._memo = Memo()

    @classmethod
    def from_regex(
        cls, pattern: str, vocabulary: Vocabulary, *, memo_bytes: int = DEFAULT_MEMO_BYTES
    ) -> Self:
        """An index of the texts that `re.fullmatch` accepts."""
        return cls(grammar_from_regex(pattern), vocabulary, memo_bytes=memo_bytes)

    def matcher(self) -> Matcher:
        return Matcher(self, self.recognizer.start)

    def allowed_bitset(self, position: Position) -> int:
        memo = self._memo
        tokens = memo.recall(position)
        if tokens is None:
            tokens, lowest_height_read = self._work_out_allowed(position, memo)
            memo.remember(position, lowest_height_read, tokens)
            if memo.approximate_bytes > self._memo_bytes:
                # Starting afresh spares each hit the bookkeeping of eviction, and other threads any harm.
                self._memo = Memo()
        return tokens

    def _work_out_allowed(self, position: Position, memo: Memo) -> tuple[int, int]:
        stack, state, partial = position
        if (state, partial) not in memo.scans:
            nodes = self.vocabulary.first_nodes(partial)
            memo.scans[state, partial] = self._scan(state, nodes, self.recognizer.alphabet.all_symbols, memo)

        allowed, lowest_height_read = 0, stack.height
        waiting = [(memo.scans[state, partial], stack)]
        while waiting:
            scan, stack = waiting.pop()
            viable = stack.frame.viable_endings
            for endings, tokens in scan.inside:
                if endings & viable:
                    allowed |= tokens
            for ending, nodes in scan.exits.items():
                if ending.bit & viable:
                    after, lowest = self.recognizer.parser.feed(stack, ending)
                    lowest_height_read = min(lowest_height_read, lowest)
                    start = after.frame.lexer_start
                    if (ending, start) not in scan.following:
                        scan.following[ending, start] = self._scan(start, nodes, ending.next_symbols, memo)
                    waiting.append((scan.following[ending, start], after))
        return allowed, lowest_height_read

    def _scan(self, state: LexerState, nodes: list[TrieNode], first_symbols: int, memo: Memo) -> Scan:
        scan = scan_tokens(self.vocabulary, self.recognizer.alphabet, state, nodes, first_symbols)
        memo.approximate_bytes += scan.approximate_bytes()
        return scan


class Matcher:
    """One text in the making, which can always be finished. Get one from `Index.matcher`."""

    __slots__ = ("_index", "_position")

    def __init__(self, index: Index, position: Position) -> None:
        self._index = index
        self._position = position

    def allowed(self) -> list[int]:
        """The ids of the tokens that can come next, in ascending order."""
        return members_of(self._index.allowed_bitset(self._position))

    def advance(self, token_id: int) -> None:
        """Append a token. If it is not allowed, raise ValueError and change nothing."""
        tokens = self._index.vocabulary.tokens
        if not 0 <= token_id < len(tokens):
            raise ValueError(f"the vocabulary has no token {token_id}")
        if not tokens[token_id] or not self._try_to_read(tokens[token_id]):
            raise ValueError(f"token {token_id} ({tokens[token_id]!r}) is not allowed here")

    def advance_text(self, text: str) -> None:
        """Append any text. If it could not be finished, raise ValueError and change nothing."""
        # A lone surrogate passes as invalid UTF-8, which no grammar accepts.
        if not self._try_to_read(text.encode("utf-8", "surrogatepass")):
            raise ValueError("the text is not allowed here")

    def is_complete(self) -> bool:
        """Whether the text may end here. More tokens may still be allowed."""
        return self._index.recognizer.is_complete(self._position)

    def copy(self) -> Matcher:
        return Matcher(self._index, self._position)

    def _try_to_read(self, encoded: bytes) -> bool:
        position = self._index.recognizer.read(self._position, encoded)
        if position is not None:
            self._position = position
        return position is not None
