"""The parser's stack, whose top frame knows which terminals lead to a finished text."""

from __future__ import annotations

from threading import Lock

from promptls.guide.errors import GrammarError
from promptls.guide.frames import Outcomes, ParserFrame
from promptls.guide.grammar import ACCEPT, Grammar
from promptls.guide.lexer import END_OF_TEXT, Ending, Lexer, LexerState
from promptls.guide.lookaheads import Lookaheads, is_plain
from promptls.guide.outcomes import OutcomeSolver


class Stack:
    """Never changes, so a copy is free."""

    __slots__ = ("below", "frame", "height")

    def __init__(self, frame: ParserFrame, below: Stack | None) -> None:
        self.frame = frame
        self.below: Stack = below or self
        self.height: int = below.height + 1 if below else 1


class Parser:
    """Drives the LALR table, and makes each frame when it is first needed."""

    def __init__(self, grammar: Grammar, lexer: Lexer) -> None:
        self._rows = grammar.rows
        self._lexer = lexer
        self._solver = (
            Lookaheads(grammar, lexer) if is_plain(grammar, lexer) else OutcomeSolver(grammar, lexer)
        )
        self._frames: dict[object, ParserFrame] = {}
        self._lock = Lock()
        self.start = Stack(self._frame(grammar.start_state, {(ACCEPT, 1): END_OF_TEXT.bit}), None)
        if not self.start.frame.viable_endings:
            raise GrammarError(
                "the grammar matches no text: a rule never ends, a terminal always swallows the next, "
                "or a shift/reduce conflict leaves no way to finish"
            )

    def feed(self, stack: Stack, ending: Ending) -> tuple[Stack, int]:
        """The stack after a viable ending, and the height of the lowest frame that was read."""
        lowest = stack.height
        if ending.is_ignored:
            return stack, lowest
        while (target := stack.frame.row.shifts.get(ending.terminal)) is None:
            rule, pops = stack.frame.row.reductions[ending.terminal]
            for _ in range(pops):
                stack = stack.below
            lowest = min(lowest, stack.height)
            stack = self._push(stack, stack.frame.row.gotos[rule])
        return self._push(stack, target), lowest

    def _push(self, stack: Stack, state: int) -> Stack:
        frame = stack.frame.above.get(state)
        if frame is None:
            with self._lock:
                frame = self._frame(state, self._solver.viable_outcomes(stack.frame, state))
                stack.frame.above[state] = frame
        return Stack(frame, stack)

    def _frame(self, state: int, viable_outcomes: Outcomes) -> ParserFrame:
        key = (state, frozenset(viable_outcomes.items()))
        if key not in self._frames:
            frame = ParserFrame(state, self._rows[state], self._lexer.starts[state], viable_outcomes)
            frame.viable_endings = self._with_ignored(self._solver.parsed_endings(frame), frame.lexer_start)
            self._frames[key] = frame
        return self._frames[key]

    def _with_ignored(self, parsed: int, start: LexerState) -> int:
        parsed &= start.reachable_endings | END_OF_TEXT.bit
        if parsed == END_OF_TEXT.bit:
            return parsed  # Not even ignored text follows the last possible terminal.
        return parsed + sum(
            ending.bit
            for ending in self._lexer.ignored_endings
            if ending.bit & start.reachable_endings
            and self._lexer.first_endings(start, ending.next_symbols) & parsed
        )
