"""What the parser's stack is made of."""

from __future__ import annotations

from dataclasses import dataclass, field

from promptls.guide.grammar import Reduction, StateRow
from promptls.guide.lexer import LexerState

# For each reduction that pops a state (counting pops from that state down): the endings that can be ahead.
Outcomes = dict[Reduction, int]


@dataclass(slots=True, eq=False)
class ParserFrame:
    """An LALR state, with all that matters about the stack under it. A grammar has finitely many."""

    state: int
    row: StateRow
    lexer_start: LexerState
    viable_outcomes: Outcomes  # The ways of popping this frame after which the text can be finished.
    viable_endings: int = 0  # The ways for the next terminal to end after which it can.
    above: dict[int, ParserFrame] = field(default_factory=dict, repr=False)
    # The same as `viable_endings`, for each rule that has been reduced on top of this frame.
    viable_after: dict[str, int] = field(default_factory=dict, repr=False)
