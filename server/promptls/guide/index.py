"""Which tokens of a vocabulary can come next in a text of a grammar."""

from __future__ import annotations

import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from promptls.guide.clashes import describe_clashes
from promptls.guide.errors import GrammarWarning
from promptls.guide.grammar import Grammar, grammar_from_lark, grammar_from_regex
from promptls.guide.lexer import END_OF_TEXT, Lexer, LexerState
from promptls.guide.lookalikes import choose_stand_ins
from promptls.guide.memo import Memo
from promptls.guide.recognizer import Recognizer, TextState
from promptls.guide.scan import Scan, Scanner, Tails
from promptls.guide.stack import Stack
from promptls.guide.token_sets import Allowed, TokenSet
from promptls.guide.vocabulary import Vocabulary
from promptls.guide.walk import TrieScanner

if TYPE_CHECKING:
    from numpy import int32
    from numpy.typing import NDArray

DEFAULT_MEMO_BYTES = 64 * 2**20
# With fewer tokens, laying them out in columns costs more than walks of their trie.
LEAST_FOR_COLUMNS = 400
_ANY_SYMBOL = -1
_BYTES_PER_SCAN, _BYTES_PER_GATHERING = 500, 200
# Remembering takes recursion, and a token such as "-----" can hold more terminals than Python has levels.
_LEVELS_REMEMBERED = 4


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
        use_numpy: bool = True,
    ) -> None:
        if not isinstance(grammar, str | Grammar) or not isinstance(vocabulary, Vocabulary):
            raise TypeError("an Index takes a grammar's text and a Vocabulary")
        self.vocabulary = vocabulary
        if isinstance(grammar, str):
            grammar = grammar_from_lark(grammar, start)
        lexer = Lexer(grammar)
        # Before the parser is made: a clash may be why it finds no text.
        for message in describe_clashes(grammar, lexer):
            warnings.warn(message, GrammarWarning, stacklevel=2)
        self._recognizer = Recognizer(grammar, lexer)
        self._scanner = _choose_scanner(vocabulary, lexer, use_numpy)
        self._memo_bytes, self._memo = memo_bytes, Memo(len(vocabulary))
        self._end_tokens = TokenSet(vocabulary.eos_token_ids)
        self._after_the_end = Allowed([self._end_tokens], len(vocabulary))
        self._symbols: dict[int, list[int]] = {}  # of the tokens seen so far that are whole characters

    @classmethod
    def from_regex(
        cls, pattern: str, vocabulary: Vocabulary, *, memo_bytes: int = DEFAULT_MEMO_BYTES
    ) -> Self:
        """An index of the texts that `re.fullmatch` accepts."""
        return cls(grammar_from_regex(pattern), vocabulary, memo_bytes=memo_bytes)

    def matcher(self) -> Matcher:
        """A new matcher, at the start of a text."""
        return Matcher(self, self._recognizer.start)

    def _allowed(self, position: TextState | None) -> Allowed:
        if position is None:
            return self._after_the_end
        memo = self._memo
        allowed = memo.recall(position)
        if allowed is None:
            allowed = self._work_out_allowed(position, memo)
            if memo.approximate_bytes > self._memo_bytes:
                # Starting afresh spares each hit the bookkeeping of eviction, and other threads any harm.
                self._memo = Memo(len(self.vocabulary))
        return allowed

    def _work_out_allowed(self, position: TextState, memo: Memo) -> Allowed:
        stack, state, partial = position
        if (top := memo.tops.get(partial)) is None:
            top = memo.tops[partial] = Tails(self._scanner.top(partial))
        parts: list[TokenSet] = []
        lowest_height_read = self._gather(top, state.stand_in, _ANY_SYMBOL, stack, parts, memo)
        at_boundary = stack if state is stack.frame.lexer_start else None
        if state.ending and state.ending.bit & stack.frame.viable_endings:
            at_boundary, lowest = self._recognizer.parser.feed(stack, state.ending)
            start, first_symbols = at_boundary.frame.lexer_start, state.ending.next_symbols
            lowest_after = self._gather(top, start, first_symbols, at_boundary, parts, memo)
            lowest_height_read = min(lowest_height_read, lowest, lowest_after)
        if at_boundary and not partial and at_boundary.frame.viable_endings & END_OF_TEXT.bit:
            parts.append(self._end_tokens)
        return memo.remember(position, lowest_height_read, frozenset(parts))

    def _gather(
        self,
        tails: Tails,
        start: LexerState,
        first_symbols: int,
        stack: Stack,
        parts: list[TokenSet],
        memo: Memo,
        levels: int = _LEVELS_REMEMBERED,
    ) -> int:
        """Adds the allowed tails to `parts`, and returns the height of the lowest frame that was read."""
        place = start, first_symbols, stack.frame
        if (known := tails.gathered.get(place)) is not None:
            parts += known
            return stack.height
        feed, height, count_before = self._recognizer.parser.feed, stack.height, len(parts)
        lowest_height_read, waiting = height, [(tails, start, first_symbols, stack)]
        for rest, start, first_symbols, stack in waiting:
            key = (
                start,
                first_symbols & start.moving_symbols,
                stack.frame.viable_endings & start.reachable_endings,
            )
            if (scan := rest.scans.get(key)) is None:
                scan = rest.scans[key] = self._scan(rest, *key, memo)
            if scan.inside:
                parts.append(scan.inside)
            for ending, leaving in scan.exits:
                after, lowest = feed(stack, ending)
                onward = leaving, after.frame.lexer_start, ending.next_symbols, after
                if levels:
                    lowest = min(lowest, self._gather(*onward, parts, memo, levels - 1))
                else:
                    waiting.append(onward)
                if lowest < lowest_height_read:
                    lowest_height_read = lowest
        if lowest_height_read == height:
            tails.gathered[place] = parts[count_before:]
            memo.approximate_bytes += _BYTES_PER_GATHERING + 8 * (len(parts) - count_before)
        return lowest_height_read

    def _scan(
        self, tails: Tails, start: LexerState, first_symbols: int, viable_endings: int, memo: Memo
    ) -> Scan:
        inside, exits = self._scanner.scan(tails.content, start, first_symbols, viable_endings)
        scan = Scan(inside, [])
        memo.approximate_bytes += _BYTES_PER_SCAN + (inside.approximate_bytes() if inside else 0)
        for ending, content in exits.items():
            leaving = memo.tails.setdefault(content, fresh := Tails(content))
            if leaving is fresh:
                memo.approximate_bytes += _BYTES_PER_SCAN + self._scanner.approximate_bytes(content)
            scan.exits.append((ending, leaving))
        return scan


def _choose_scanner(vocabulary: Vocabulary, lexer: Lexer, use_numpy: bool) -> Scanner:
    if not (use_numpy and len(vocabulary) >= LEAST_FOR_COLUMNS and find_spec("numpy")):
        return TrieScanner(vocabulary, lexer)
    from promptls.guide.sweep import ColumnScanner

    scanner = ColumnScanner(vocabulary, lexer)
    choose_stand_ins(lexer, scanner.longest_token)
    return scanner


class Matcher:
    """One text in the making, which can always be finished. Get one from `Index.matcher`."""

    __slots__ = ("_index", "_position")

    def __init__(self, index: Index, position: TextState | None) -> None:
        self._index = index
        self._position = position  # None after the end of sequence

    def allowed(self) -> list[int]:
        """The ids of the tokens that can come next, in ascending order."""
        return self._index._allowed(self._position).ids()

    def mask(self) -> NDArray[int32]:
        """The same as a new array, in which token `n` is bit `n % 32` of item `n // 32`."""
        return self._index._allowed(self._position).array.copy()

    def advance(self, token_id: int) -> None:
        """Append a token. If it is not allowed, raise ValueError and change nothing."""
        index, position = self._index, self._position
        symbols = index._symbols.get(token_id)
        if symbols and position and not position[2]:
            position = index._recognizer.read_symbols(position[0], position[1], symbols)
            if position:
                self._position = position
                return
        self._advance_slowly(int(token_id))

    def advance_text(self, text: str) -> None:
        """Append any text. If it could not be finished, raise ValueError and change nothing."""
        # A lone surrogate passes as invalid UTF-8, which no grammar accepts.
        if not self._try_to_read(text.encode("utf-8", "surrogatepass")):
            raise ValueError("the text is not allowed here")

    def is_complete(self) -> bool:
        """Whether the text may end here. More tokens may still be allowed."""
        return self._position is None or self._index._recognizer.is_complete(self._position)

    def copy(self) -> Matcher:
        """A matcher at the same place, which advances on its own."""
        return Matcher(self._index, self._position)

    def _advance_slowly(self, token_id: int) -> None:
        index, vocabulary = self._index, self._index.vocabulary
        if not 0 <= token_id < len(vocabulary):
            raise ValueError(f"the vocabulary has no token {token_id}")
        if token_id in vocabulary.eos_token_ids:
            if not self.is_complete():
                raise ValueError(f"token {token_id} ends the sequence, but the text is not complete")
            self._position = None
            return
        token, began_whole = vocabulary.tokens[token_id], self._position and not self._position[2]
        if not token or not self._try_to_read(token):
            raise ValueError(f"token {token_id} ({token!r}) is not allowed here")
        if began_whole and self._position and not self._position[2]:
            index._symbols[token_id] = index._recognizer.symbols_of(token.decode())

    def _try_to_read(self, encoded: bytes) -> bool:
        position = self._position and self._index._recognizer.read(self._position, encoded)
        if position is not None:
            self._position = position
        return position is not None
