"""Runs many tokens through a terminal at once, with numpy, where a walk of the trie would prune little.

It settles only the plain cases: a token stays inside the terminal, or cannot come. All else, such as an exit
or a part of a character, goes back to the walk in `scan.py`.
"""

from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from promptls.guide.bitsets import members_of
from promptls.guide.characters import CODE_POINT_COUNT
from promptls.guide.lexer import Lexer, LexerState
from promptls.guide.vocabulary import TrieNode, Vocabulary

Numbers = NDArray[np.intp]

MOST_STATES_IN_A_TABLE = 40
_REFUSED, _FINISHED, _LEFT_OVER = -1, -2, -3
_END_OF_TOKEN = "\ud800"  # decoding never gives this surrogate


def _decoded(token: bytes) -> str:
    """A byte outside any whole character becomes a surrogate, which has no symbol."""
    return token.decode("utf-8", "surrogateescape")


class _Characters:
    """The sorted tokens as one array of code points."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.text = _END_OF_TOKEN.join([*map(_decoded, vocabulary.sorted_tokens), ""])
        self.code_points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), "<u4")
        self.starts = np.concatenate(([0], np.flatnonzero(self.code_points == ord(_END_OF_TOKEN)) + 1))
        self.places = np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))
        self.token_ids = np.array(vocabulary.sorted_ids, np.intp)


_CHARACTERS: WeakKeyDictionary[Vocabulary, _Characters] = WeakKeyDictionary()


class BulkScanner:
    def __init__(self, vocabulary: Vocabulary, lexer: Lexer) -> None:
        self._vocabulary, self._first_symbols = vocabulary, lexer.first_symbols
        self._characters = _CHARACTERS[vocabulary] = _CHARACTERS.get(vocabulary) or _Characters(vocabulary)
        # A table's columns: what has no symbol, then each symbol, then the end of a token.
        self._width = lexer.alphabet.all_symbols.bit_length() + 2
        starts, symbols = lexer.alphabet.run_starts, lexer.alphabet.run_symbols
        columns = np.array([each.bit_length() for each in symbols], np.min_scalar_type(self._width))
        column_of = np.repeat(columns, np.diff([*starts, CODE_POINT_COUNT]))
        column_of[ord(_END_OF_TOKEN)] = self._width - 1
        self._columns = column_of.take(self._characters.code_points)

    def scan(
        self, below: Sequence[tuple[LexerState, TrieNode]]
    ) -> tuple[dict[int, int], dict[LexerState, list[TrieNode]]]:
        """Of the tokens below the nodes: bitsets of those that stay inside, by the endings that they leave
        reachable; and the nodes that are left over, by the state before them."""
        numbers = {state: number for number, state in enumerate(dict.fromkeys(state for state, _ in below))}
        states, table = self._table(numbers)
        cursors, rows = self._beginnings(below, numbers)
        finished: list[Numbers] = []
        left_over: list[Numbers] = []
        while cursors.size:
            following = table.take(rows + self._columns.take(cursors))
            if (stopped := np.flatnonzero(following < 0)).size:
                reasons = following.take(stopped)
                for found, reason in (finished, _FINISHED), (left_over, _LEFT_OVER):
                    chosen = stopped[reasons == reason]
                    found.append(np.stack((cursors.take(chosen), rows.take(chosen) // self._width)))
                going = np.flatnonzero(following >= 0)
                cursors, following = cursors.take(going), following.take(going)
            cursors, rows = cursors + 1, following
        return self._bitsets(states, *np.hstack(finished)), self._nodes(states, np.hstack(left_over))

    def _table(self, numbers: dict[LexerState, int]) -> tuple[list[LexerState], Numbers]:
        """Flat: a row's start plus a column gives the next row's start, or the reason to stop."""
        states = list(numbers)
        table: list[int] = []
        for state in states:
            row = [_LEFT_OVER, *[_REFUSED] * (self._width - 2), _FINISHED]
            for symbol in members_of(state.ending.next_symbols & self._first_symbols if state.ending else 0):
                row[symbol + 1] = _LEFT_OVER
            for symbols, target in state.moves:
                if target not in numbers and len(states) < MOST_STATES_IN_A_TABLE:
                    numbers[target] = len(states)
                    states.append(target)
                entry = numbers[target] * self._width if target in numbers else _LEFT_OVER
                for symbol in members_of(symbols):
                    row[symbol + 1] = entry
            table += row
        return states, np.array(table, np.intp)

    def _beginnings(
        self, below: Sequence[tuple[LexerState, TrieNode]], numbers: dict[LexerState, int]
    ) -> tuple[Numbers, Numbers]:
        tokens = self._vocabulary.sorted_tokens
        firsts, sizes, depths, rows = np.array(
            [
                (
                    first := node.longer_tokens.start,
                    len(node.longer_tokens),
                    len(_decoded(tokens[first][: node.depth])),
                    numbers[state] * self._width,
                )
                for state, node in below
            ],
            np.intp,
        ).T
        places = np.arange(sizes.sum()) + np.repeat(firsts - (sizes.cumsum() - sizes), sizes)
        return self._characters.starts.take(places) + np.repeat(depths, sizes), np.repeat(rows, sizes)

    def _bitsets(self, states: list[LexerState], cursors: Numbers, numbers: Numbers) -> dict[int, int]:
        token_ids = self._characters.token_ids.take(self._characters.places.take(cursors))
        bitsets = {}
        for endings in {states[each].reachable_endings for each in np.flatnonzero(np.bincount(numbers))}:
            is_alike = np.array([state.reachable_endings == endings for state in states])
            flags = np.zeros(len(self._vocabulary), np.bool_)
            flags[token_ids[is_alike.take(numbers)]] = True
            bitsets[endings] = int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
        return bitsets

    def _nodes(self, states: list[LexerState], stops: Numbers) -> dict[LexerState, list[TrieNode]]:
        characters = self._characters
        nodes: defaultdict[LexerState, list[TrieNode]] = defaultdict(list)
        cursors, numbers = stops[:, np.lexsort(stops)]
        places = characters.places.take(cursors)
        covered, covered_number = range(0), -1
        for start, cursor, place, number in np.stack(
            (characters.starts.take(places), cursors, places, numbers), axis=1
        ).tolist():
            if number != covered_number or place not in covered:
                before, character = (
                    len(part.encode("utf-8", "surrogateescape"))
                    for part in (characters.text[start:cursor], characters.text[cursor])
                )
                covered, covered_number = self._vocabulary.sharing(place, before + character), number
                nodes[states[number]] += self._vocabulary.loose_nodes(covered, before)
        return nodes
