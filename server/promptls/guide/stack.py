"""The parser's stack, whose top frame knows which terminals lead to a finished text."""

from __future__ import annotations

from dataclasses import dataclass, field
from threading import Lock

from promptls.guide.errors import GrammarError
from promptls.guide.grammar import ACCEPT, Grammar, Row
from promptls.guide.lexer import END_OF_TEXT, Ending, Lexer, LexerState
from promptls.guide.outcomes import Outcomes, OutcomeSolver


@dataclass(slots=True, eq=False)
class Frame:
    """An LALR state, with all that matters about the stack under it. A grammar has finitely many."""

    state: int
    row: Row
    lexer_start: LexerState
    viable_outcomes: Outcomes  # The ways of popping this frame after which the text can be finished.
    viable_endings: int  # The ways for the next terminal to end after which it can.
    above: dict[int, Frame] = field(default_factory=dict, repr=False)


class Stack:
    """Never changes, so a copy is free."""

    __slots__ = ("below", "frame", "height")

    def __init__(self, frame: Frame, below: Stack | None) -> None:
        self.frame = frame
        self.below: Stack = below or self
        self.height: int = below.height + 1 if below else 1


class Parser:
    """Drives the LALR table, and makes each frame when it is first needed."""

    def __init__(self, grammar: Grammar, lexer: Lexer) -> None:
        self._rows = grammar.rows
        self._lexer = lexer
        self._solver = OutcomeSolver(grammar, lexer)
        self._frames: dict[object, Frame] = {}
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
                frame = self._frame(state, self._viable_outcomes(stack.frame, state))
                stack.frame.above[state] = frame
        return Stack(frame, stack)

    def _viable_outcomes(self, below: Frame, state: int) -> Outcomes:
        viable = {}
        for (rule, pops), endings in self._solver.outcomes(state, self._solver.endings_of_row(state)).items():
            if pops > 1:
                viable[rule, pops] = endings & below.viable_outcomes.get((rule, pops - 1), 0)
            else:
                viable[rule, pops] = sum(
                    ending.bit
                    for ending in self._lexer.endings_in(endings)
                    if _overlap(self._solver.outcomes(below.state, ending.bit, rule), below.viable_outcomes)
                )
        return viable

    def _frame(self, state: int, viable_outcomes: Outcomes) -> Frame:
        key = (state, frozenset(viable_outcomes.items()))
        if key not in self._frames:
            viable_endings = self._viable_endings(state, viable_outcomes)
            start = self._lexer.starts[state]
            self._frames[key] = Frame(state, self._rows[state], start, viable_outcomes, viable_endings)
        return self._frames[key]

    def _viable_endings(self, state: int, viable_outcomes: Outcomes) -> int:
        endings = self._lexer.endings_in(self._solver.endings_of_row(state))
        parsed = sum(
            ending.bit
            for ending in endings
            if _overlap(self._solver.outcomes(state, ending.bit), viable_outcomes)
        )
        if parsed == END_OF_TEXT.bit:
            return parsed  # Not even ignored text follows the last possible terminal.
        return parsed + sum(
            ending.bit
            for ending in endings
            if ending.is_ignored and self._solver.first_endings(state, ending.next_symbols) & parsed
        )


def _overlap(possible: Outcomes, viable: Outcomes) -> bool:
    return any(endings & viable.get(reduction, 0) for reduction, endings in possible.items())
