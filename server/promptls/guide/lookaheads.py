"""Tells the dead ends of a plain grammar, at a small part of the cost of `outcomes.py`.

A grammar is *plain* if its table is exact, and the lexer can read whatever terminal the table takes next.
Then the text can be finished after any terminal that gets shifted, so only reductions need following.
"""

from collections import defaultdict
from typing import NamedTuple

from promptls.guide.frames import Outcomes, ParserFrame
from promptls.guide.grammar import END, Grammar, Reduction
from promptls.guide.lexer import Lexer


def is_plain(grammar: Grammar, lexer: Lexer) -> bool:
    if not grammar.has_exact_table:
        return False
    ways_in = {(grammar.start_state, lexer.alphabet.all_symbols)}
    for ending in lexer.endings:
        ways_in.update((state, ending.next_symbols) for state in grammar.targets.get(ending.terminal, ()))
    checked = set()
    for state, first_symbols in ways_in:
        row, start = grammar.rows[state], lexer.starts[state]
        names = frozenset({*row.shifts, *row.reductions, END})
        if (way_in := (start, names, first_symbols & start.moving_symbols)) not in checked:
            checked.add(way_in)
            readable = lexer.first_endings(start, first_symbols)
            if not all(readable & lexer.endings_of[name] for name in names):
                return False
    return True


class _Actions(NamedTuple):
    """A row, with the endings of its terminals grouped by what they do."""

    shifted: int
    reduced: Outcomes


class Lookaheads:
    """Not safe between threads: its one user holds a lock."""

    def __init__(self, grammar: Grammar, lexer: Lexer) -> None:
        self._rows, self._lexer = grammar.rows, lexer
        self._pending = _pending_reductions(grammar)
        self._actions: dict[int, _Actions] = {}

    def viable_outcomes(self, below: ParserFrame, state: int) -> Outcomes:
        return {
            (rule, pops): self._viable_after(below, rule)
            if pops == 1
            else below.viable_outcomes[rule, pops - 1]
            for rule, pops in self._pending[state]
        }

    def parsed_endings(self, frame: ParserFrame) -> int:
        parsed, reduced = self._actions_of(frame.state)
        for (rule, pops), endings in reduced.items():
            parsed |= endings & (
                frame.viable_outcomes[rule, pops] if pops else self._viable_after(frame, rule)
            )
        return parsed

    def _viable_after(self, frame: ParserFrame, rule: str) -> int:
        if rule in frame.viable_after:
            return frame.viable_after[rule]
        found = 0
        # The states above the frame, and the endings ahead that put them there.
        waiting: list[tuple[tuple[int, ...], int]] = [((frame.row.gotos[rule],), -1)]
        while waiting:
            states, ahead = waiting.pop()
            shifted, reduced = self._actions_of(states[-1])
            found |= shifted & ahead
            for (outer, pops), reducing in reduced.items():
                if not (reducing := reducing & ahead):
                    continue
                if pops > len(states):
                    found |= reducing & frame.viable_outcomes[outer, pops - len(states)]
                elif left := states[: len(states) - pops]:
                    waiting.append(((*left, self._rows[left[-1]].gotos[outer]), reducing))
                elif outer in frame.viable_after:
                    found |= reducing & frame.viable_after[outer]
                else:
                    waiting.append(((frame.row.gotos[outer],), reducing))
        frame.viable_after[rule] = found
        return found

    def _actions_of(self, state: int) -> _Actions:
        if state not in self._actions:
            row, endings_of = self._rows[state], self._lexer.endings_of
            reduced: Outcomes = {}
            for name, reduction in row.reductions.items():
                reduced[reduction] = reduced.get(reduction, 0) | endings_of[name]
            self._actions[state] = _Actions(sum(map(endings_of.__getitem__, row.shifts)), reduced)
        return self._actions[state]


def _pending_reductions(grammar: Grammar) -> defaultdict[int, set[Reduction]]:
    """For each state, the reductions that can come to pop it, counting pops from that state down."""
    states_below = defaultdict(list)
    waiting = []
    for state, row in grammar.rows.items():
        for target in (*row.shifts.values(), *row.gotos.values()):
            states_below[target].append(state)
        waiting += [(state, reduction) for reduction in set(row.reductions.values())]
    pending: defaultdict[int, set[Reduction]] = defaultdict(set)
    while waiting:
        state, (rule, pops) = waiting.pop()
        if pops and (rule, pops) not in pending[state]:
            pending[state].add((rule, pops))
            if pops > 1:
                waiting += [(below, (rule, pops - 1)) for below in states_below[state]]
    return pending
