"""Walks the vocabulary through one terminal. No stack is consulted, so every stack can share the result."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING

from promptls.guide.bitsets import members_of
from promptls.guide.lexer import Ending, Lexer, LexerState
from promptls.guide.token_sets import TokenSet
from promptls.guide.vocabulary import TrieNode, Vocabulary

if TYPE_CHECKING:
    from promptls.guide.bulk import BulkScanner

# Below this many tokens, a walk of the trie is quicker than numpy's fixed costs.
LEAST_FOR_BULK = 400
# A state with a move for this many ASCII characters prunes little of the trie.
LEAST_FOR_WIDE = 10

# Nodes, under the symbols of their character: several only where tokens end in the middle of one.
Branches = list[tuple[int, list[TrieNode]]]


@dataclass(slots=True, eq=False)
class Scan:
    # The tokens that stay inside the terminal, by the bitset of endings that they leave reachable.
    inside: list[tuple[int, TokenSet]]
    # For the tokens that go on past an ending: the nodes at which the next terminal begins.
    exits: dict[Ending, Branches]
    # The scans of those nodes, for each lexer that has followed so far.
    following: dict[tuple[Ending, LexerState], Scan] = field(default_factory=dict)

    def approximate_bytes(self) -> int:
        sets = sum(tokens.approximate_bytes() for _, tokens in self.inside)
        return 600 + sets + sum(100 + 200 * len(branches) for branches in self.exits.values())


class Scanner:
    def __init__(self, vocabulary: Vocabulary, lexer: Lexer, use_numpy: bool) -> None:
        self._vocabulary, self._alphabet = vocabulary, lexer.alphabet
        self._first_symbols = lexer.first_symbols
        self._branches: dict[TrieNode, Branches] = {}
        self._is_wide: dict[LexerState, bool] = {}
        self._ascii_counts = Counter(self._alphabet.symbols_between(each, each) for each in range(128))
        self._bulk: BulkScanner | None = None
        if use_numpy and len(vocabulary) >= LEAST_FOR_BULK and find_spec("numpy"):
            from promptls.guide.bulk import BulkScanner

            self._bulk = BulkScanner(vocabulary, lexer)
        self._top = self._grouped(vocabulary.first_nodes(b""))

    def top(self, partial_character: bytes) -> Branches:
        if partial_character:
            return self._grouped(self._vocabulary.first_nodes(partial_character))
        return self._top

    def scan(self, start: LexerState, branches: Branches, first_symbols: int) -> Scan:
        """The tokens whose first character is one of `first_symbols`, and moves the lexer on from `start`."""
        walk = _Walk()
        for symbols, target in start.moves:
            self._take(walk, symbols & first_symbols, target, branches)
        bitsets: dict[int, int] = {}
        wide = self._walk_on(walk, sets_wide_aside=self._bulk is not None)
        if self._bulk and sum(len(node.longer_tokens) for _, node in wide) >= LEAST_FOR_BULK:
            bitsets, left_over = self._bulk.scan(wide)
            for state, nodes in left_over.items():
                self._step(walk, state, self._grouped(nodes))
        else:
            walk.waiting = wide
        self._walk_on(walk, sets_wide_aside=False)
        inside = [
            (endings, TokenSet(walk.inside[endings], bitsets.get(endings, 0)))
            for endings in {*walk.inside, *bitsets}
        ]
        return Scan(inside, dict(walk.exits))

    def _walk_on(self, walk: _Walk, sets_wide_aside: bool) -> list[tuple[LexerState, TrieNode]]:
        wide = []
        while walk.waiting:
            state, node = place = walk.waiting.pop()
            if sets_wide_aside and self._accepts_much(state):
                wide.append(place)
                continue
            branches = self._branches.get(node)
            if branches is None:
                branches = self._grouped(self._vocabulary.children(node))
                if not node.is_loose:
                    self._branches[node] = branches
            self._step(walk, state, branches)
        return wide

    def _step(self, walk: _Walk, state: LexerState, branches: Branches) -> None:
        for symbols, target in state.moves:
            self._take(walk, symbols, target, branches)
        if state.ending:
            leaving = state.ending.next_symbols & self._first_symbols
            if exits := [branch for branch in branches if branch[0] & leaving]:
                walk.exits[state.ending] += exits

    @staticmethod
    def _take(walk: _Walk, move_symbols: int, target: LexerState, branches: Branches) -> None:
        for symbols, nodes in branches:
            if symbols & move_symbols:
                for node in nodes:
                    if node.token_ids:
                        walk.inside[target.reachable_endings] += node.token_ids
                    if node.longer_tokens:
                        walk.waiting.append((target, node))

    def _grouped(self, nodes: list[TrieNode]) -> Branches:
        groups = defaultdict(list)
        for node in nodes:
            groups[self._alphabet.symbols_between(node.first_code_point, node.last_code_point)].append(node)
        return list(groups.items())

    def _accepts_much(self, state: LexerState) -> bool:
        if state not in self._is_wide:
            symbols = members_of(state.moving_symbols)
            self._is_wide[state] = sum(self._ascii_counts[1 << each] for each in symbols) >= LEAST_FOR_WIDE
        return self._is_wide[state]


class _Walk:
    def __init__(self) -> None:
        self.inside: defaultdict[int, list[int]] = defaultdict(list)
        self.exits: defaultdict[Ending, Branches] = defaultdict(list)
        # The lexer's state after each of these nodes, whose children are still to be tried.
        self.waiting: list[tuple[LexerState, TrieNode]] = []
