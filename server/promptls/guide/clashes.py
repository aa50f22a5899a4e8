"""Finds terminals for whose sake the lexing rule refuses texts that the grammar's rules describe.

A *defeat*: one terminal takes a text that another matches too. An *overrun*: a terminal that could end goes
on into the next one, and then cannot end. What a grammar's author expects is left out: a keyword beats a
name, words need a space between them, and the opener of a comment opens it.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from string import ascii_letters, digits, punctuation

from promptls.guide.grammar import Grammar, Terminal
from promptls.guide.lexer import Defeat, Ending, Lexer, LexerState
from promptls.guide.patterns import lists_words


def describe_clashes(grammar: Grammar, lexer: Lexer) -> list[str]:
    finder = _ClashFinder(grammar, lexer)
    return [*finder.defeats(), *finder.overruns()]


class _ClashFinder:
    def __init__(self, grammar: Grammar, lexer: Lexer) -> None:
        self._rows, self._targets, self._lexer = grammar.rows, grammar.targets, lexer
        self._terminals = {terminal.name: terminal for terminal in grammar.terminals}
        self._ignores_text = any(terminal.is_ignored for terminal in grammar.terminals)

    def defeats(self) -> Iterator[str]:
        for defeat in self._lexer.defeats.values():
            winner, loser = defeat.winner, defeat.loser
            if self._is_keyword(winner) and not lists_words(loser.pattern.expression):
                continue
            if self._is_harmless(defeat):
                continue
            text = self._text_to(defeat.before, self._lexer.starts.values()) + self._sample(defeat.symbols)
            if defeat.is_tie:
                yield (
                    f"{winner} and {loser} both match {text!r}, which is always read as {winner.name}. "
                    "Keep their texts apart, or let the rules take either terminal"
                )
            else:
                yield (
                    f"{loser} is never read for a text that starts with {text!r}, "
                    f"since {winner} matches that and has a higher priority"
                )

    def overruns(self) -> Iterator[str]:
        reported: set[tuple[str, str]] = set()
        for state in self._lexer.states:
            if not state.ending or not (risky := self._risky_symbols(state, state.ending)):
                continue
            first = self._terminals[state.ending.terminal]
            for start, next_start in self._starts_around(state, first):
                for rest, second in self._stranded(state, next_start, risky):
                    if (first.name, second.name) not in reported:
                        reported.add((first.name, second.name))
                        text = self._text_to(state, [start])
                        yield (
                            f"{first} cannot be followed by {second} in {text + rest!r}: the lexer reads on "
                            f"past {text!r} for a longer match, and never goes back. "
                            "Make the two one terminal, or narrow the one that reads on"
                        )

    def _is_keyword(self, terminal: Terminal) -> bool:
        return lists_words(terminal.pattern.expression) and any(
            chr(start).isalpha() for among in terminal.pattern.character_sets() for start, _ in among
        )

    def _is_harmless(self, defeat: Defeat) -> bool:
        winner, loser = defeat.winner, defeat.loser
        if winner.is_ignored or loser.is_ignored:
            return winner.is_ignored and loser.is_ignored and defeat.is_tie
        rivals = [
            state for state, row in self._rows.items() if row.takes(winner.name) and row.takes(loser.name)
        ]
        return defeat.is_tie and all(self._can_replace(winner.name, loser.name, each) for each in rivals)

    def _can_replace(self, winner: str, loser: str, state: int) -> bool:
        """Whether the parser goes on after the winner in every way that it would after the loser."""
        for row in map(self._rows.__getitem__, self._states_on_the_way(state, loser)):
            if loser in row.reductions:
                if row.reductions.get(winner) != row.reductions[loser]:
                    return False
            elif winner not in row.shifts or not self._covers(row.shifts[winner], row.shifts[loser]):
                return False
        return True

    def _covers(self, wider: int, narrower: int) -> bool:
        pairs = [(wider, narrower)]
        for wide, narrow in ((self._rows[one], self._rows[other]) for one, other in pairs):
            wide_moves, narrow_moves = wide.shifts | wide.gotos, narrow.shifts | narrow.gotos
            if not (
                narrow.reductions.items() <= wide.reductions.items()
                and narrow_moves.keys() <= wide_moves.keys()
            ):
                return False
            for name, target in narrow_moves.items():
                if wide_moves[name] != target and (wide_moves[name], target) not in pairs:
                    pairs.append((wide_moves[name], target))
        return True

    def _states_on_the_way(self, state: int, terminal: str) -> list[int]:
        """The LALR states that can come to the top, whatever the stack, until the terminal is shifted."""
        states = [state]
        for row in map(self._rows.__getitem__, states):
            if terminal in row.reductions:
                rule, _ = row.reductions[terminal]
                targets = self._targets[rule].difference(states)
                states += [each for each in targets if self._rows[each].takes(terminal)]
        return states

    def _risky_symbols(self, state: LexerState, ending: Ending) -> int:
        """Those that could begin the next terminal, but lead to where this one cannot end."""
        risky = sum(
            symbols
            for symbols, target in state.moves
            if not target.ending and not self._is_in_comment(target, ending)
        )
        if not risky or ending.is_ignored:
            return risky
        if self._ignores_text and self._is_keyword(self._terminals[ending.terminal]):
            risky &= ~self._letters
        next_starts = {self._lexer.starts[target] for target in self._targets[ending.terminal]}
        return risky if any(risky & start.moving_symbols for start in next_starts) else 0

    def _is_in_comment(self, state: LexerState, passed: Ending) -> bool:
        endings = self._lexer.endings_in(state.reachable_endings)
        return not passed.is_ignored and all(ending.is_ignored for ending in endings)

    def _starts_around(self, state: LexerState, terminal: Terminal) -> list[tuple[LexerState, LexerState]]:
        """The lexers that can come to this state, each with those that can take over after its terminal."""
        leading_here, waiting = {state}, [state]
        while waiting:
            fresh = set(self._lexer.sources[waiting.pop()]) - leading_here
            leading_here |= fresh
            waiting += fresh
        starts, pairs = self._lexer.starts, {}
        for parser_state, start in starts.items():
            if start not in leading_here:
                continue
            if terminal.is_ignored:
                pairs[start] = start
                continue
            for passed_state in self._states_on_the_way(parser_state, terminal.name):
                if (target := self._rows[passed_state].shifts.get(terminal.name)) is not None:
                    pairs[starts[target]] = start
        return [(start, next_start) for next_start, start in pairs.items()]

    def _stranded(
        self, state: LexerState, next_start: LexerState, risky: int
    ) -> Iterator[tuple[str, Terminal]]:
        """Starts of a next terminal which the lexer reads on into from `state`, and never comes to an end."""
        paths: list[tuple[LexerState, LexerState, tuple[int, ...]]] = [(state, next_start, ())]
        seen = set()
        for reading_on, following, path in paths:
            for symbols, followed in following.moves:
                symbols &= -1 if path else risky
                if refused := symbols & ~reading_on.moving_symbols:
                    ending = followed.ending or self._lexer.endings_in(followed.reachable_endings)[0]
                    yield "".join(map(self._sample, (*path, refused))), self._terminals[ending.terminal]
                for moving, target in reading_on.moves:
                    if not (shared := symbols & moving) or target.ending or (target, followed) in seen:
                        continue
                    seen.add((target, followed))
                    paths.append((target, followed, (*path, shared)))
                    if followed.ending:
                        yield (
                            "".join(map(self._sample, (*path, shared))),
                            self._terminals[followed.ending.terminal],
                        )

    def _text_to(self, goal: LexerState, starts: Iterable[LexerState]) -> str:
        steps: dict[LexerState, tuple[LexerState, int] | None] = dict.fromkeys(starts)
        states = list(steps)
        for state in states:
            for symbols, target in state.moves:
                if target not in steps:
                    steps[target] = state, symbols
                    states.append(target)
        text = ""
        while step := steps[goal]:
            goal, symbols = step
            text = self._sample(symbols) + text
        return text

    def _sample(self, symbols: int) -> str:
        alphabet = self._lexer.alphabet
        candidates = [*map(ord, ascii_letters + digits + punctuation + " "), *alphabet.run_starts]
        return chr(next(each for each in candidates if alphabet.symbols_between(each, each) & symbols))

    @cached_property
    def _letters(self) -> int:
        between = self._lexer.alphabet.symbols_between
        return between(ord("a"), ord("z")) | between(ord("A"), ord("Z"))
