"""Every way in which the parser, given any text at all, can come to pop a state.

An entry in an LALR row does not promise that the text can be finished: lookaheads are merged, Lark settles
conflicts by shifting, and one terminal can swallow the start of the next. This works out what can really
happen above a state, so that `stack.py` can tell the dead ends. The rules are recursive, so answers start
empty and grow until none changes.
"""

from collections import defaultdict
from typing import NamedTuple

from promptls.guide.frames import Outcomes, ParserFrame
from promptls.guide.grammar import Grammar
from promptls.guide.lexer import END_OF_TEXT, Lexer


class _StackQuestion(NamedTuple):
    state: int
    endings_ahead: int
    reduced_rule: str | None


class OutcomeSolver:
    """Not safe between threads: its one user holds a lock."""

    def __init__(self, grammar: Grammar, lexer: Lexer) -> None:
        self._rows = grammar.rows
        self._lexer = lexer
        self._answers: dict[_StackQuestion, Outcomes] = {}
        self._askers: defaultdict[_StackQuestion, set[_StackQuestion]] = defaultdict(set)
        self._unsettled: dict[_StackQuestion, None] = {}

    def viable_outcomes(self, below: ParserFrame, state: int) -> Outcomes:
        viable = {}
        # A terminal may have been read before a reduction led here, and so end as only another row ends it.
        row = self._rows[state]
        ahead = sum(self._lexer.endings_of[name] for name in (*row.shifts, *row.reductions))
        for (rule, pops), endings in self._outcomes(state, ahead).items():
            if pops > 1:
                viable[rule, pops] = endings & below.viable_outcomes.get((rule, pops - 1), 0)
            else:
                viable[rule, pops] = self._viable_among(endings, below, rule)
        return viable

    def parsed_endings(self, frame: ParserFrame) -> int:
        return self._viable_among(self._endings_of_row(frame.state), frame, None)

    def _viable_among(self, endings: int, frame: ParserFrame, reduced_rule: str | None) -> int:
        return sum(
            ending.bit
            for ending in self._lexer.endings_in(endings)
            if _overlap(self._outcomes(frame.state, ending.bit, reduced_rule), frame.viable_outcomes)
        )

    def _outcomes(self, state: int, endings_ahead: int, reduced_rule: str | None = None) -> Outcomes:
        """With `state` on top, or just uncovered by reducing to a rule, and one of the endings ahead."""
        question = _StackQuestion(state, endings_ahead, reduced_rule)
        self._answer_so_far(question)
        while self._unsettled:
            current, _ = self._unsettled.popitem()
            answer = self._evaluate(current)
            if answer != self._answers[current]:
                self._answers[current] = answer
                self._unsettled.update(dict.fromkeys(self._askers[current]))
        self._askers.clear()
        return self._answers[question]

    def _endings_of_row(self, state: int) -> int:
        return self._lexer.starts[state].reachable_endings | END_OF_TEXT.bit

    def _answer_so_far(self, question: _StackQuestion) -> Outcomes:
        if question not in self._answers:
            self._answers[question] = {}
            self._unsettled[question] = None
        return self._answers[question]

    def _evaluate(self, question: _StackQuestion) -> Outcomes:
        row = self._rows[question.state]
        answer = dict(self._answers[question])
        pushes: list[tuple[int, int]] = []
        ahead_of_rule: defaultdict[str, int] = defaultdict(int)

        def reduce(rule: str, pops: int, endings: int) -> None:
            if pops:
                answer[rule, pops] = answer.get((rule, pops), 0) | endings
            elif fresh := endings & ~ahead_of_rule[rule]:
                ahead_of_rule[rule] |= fresh
                pushes.append((row.gotos[rule], fresh))

        if question.reduced_rule is not None:
            reduce(question.reduced_rule, 0, question.endings_ahead)
        else:
            for ending in self._lexer.endings_in(question.endings_ahead):
                if ending.is_ignored:
                    continue
                if (target := row.shifts.get(ending.terminal)) is not None:
                    start = self._lexer.starts[target]
                    pushes.append((target, self._lexer.first_endings(start, ending.next_symbols)))
                elif ending.terminal in row.reductions:
                    reduce(*row.reductions[ending.terminal], ending.bit)
        while pushes:
            above = _StackQuestion(*pushes.pop(), None)
            self._askers[above].add(question)
            for (rule, pops), endings in self._answer_so_far(above).items():
                reduce(rule, pops - 1, endings)
        return answer


def _overlap(possible: Outcomes, viable: Outcomes) -> bool:
    return any(endings & viable.get(reduction, 0) for reduction, endings in possible.items())
