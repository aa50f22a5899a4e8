"""Follows text through the lexer and the parser. Knows nothing of a vocabulary."""

import codecs
from typing import NamedTuple

from promptls.guide.grammar import Grammar
from promptls.guide.lexer import END_OF_TEXT, Lexer, LexerState
from promptls.guide.stack import Parser, Stack
from promptls.guide.utf8 import code_point_range


class Position(NamedTuple):
    """All that matters about a prefix which can be finished."""

    stack: Stack
    lexer_state: LexerState
    partial_character: bytes


class Recognizer:
    def __init__(self, grammar: Grammar) -> None:
        lexer = Lexer(grammar)
        self.alphabet = lexer.alphabet
        self.parser = Parser(grammar, lexer)
        self.start = Position(self.parser.start, self.parser.start.frame.lexer_start, b"")

    def read(self, position: Position, encoded: bytes) -> Position | None:
        """The position after some UTF-8, or None if no text of the grammar goes on that way."""
        stack, state, partial = position
        encoded = partial + encoded
        try:
            text, used = codecs.utf_8_decode(encoded, "strict", False)
        except UnicodeDecodeError:
            return None
        for code_point in map(ord, text):
            stepped = self._step(stack, state, self.alphabet.symbols_between(code_point, code_point))
            if stepped is None:
                return None
            stack, state = stepped
        if partial := encoded[used:]:
            candidates = code_point_range(partial)
            if not candidates or not self._step(stack, state, self.alphabet.symbols_between(*candidates)):
                return None
        return Position(stack, state, partial)

    def is_complete(self, position: Position) -> bool:
        stack, state, partial = position
        if partial:
            return False
        if state is not stack.frame.lexer_start:
            if not state.ending or not state.ending.bit & stack.frame.viable_endings:
                return False
            stack, _ = self.parser.feed(stack, state.ending)
        return bool(stack.frame.viable_endings & END_OF_TEXT.bit)

    def _step(self, stack: Stack, state: LexerState, symbols: int) -> tuple[Stack, LexerState] | None:
        """Where one of the symbols leads, if any keeps the text viable."""
        viable = stack.frame.viable_endings
        for move_symbols, target in state.moves:
            if move_symbols & symbols and target.reachable_endings & viable:
                return stack, target
        ending = state.ending
        if ending and ending.bit & viable and ending.next_symbols & symbols:
            stack, _ = self.parser.feed(stack, ending)
            return self._step(stack, stack.frame.lexer_start, ending.next_symbols & symbols)
        return None
