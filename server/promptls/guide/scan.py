"""Walks the vocabulary through one terminal. No stack is consulted, so every stack can share the result."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from promptls.guide.alphabet import Alphabet
from promptls.guide.bitsets import bitset_of
from promptls.guide.lexer import Ending, LexerState
from promptls.guide.vocabulary import TrieNode, Vocabulary


@dataclass(slots=True, eq=False)
class Scan:
    # The tokens that stay inside the terminal, by the endings that they leave reachable. Both are bitsets.
    inside: list[tuple[int, int]]
    # For the tokens that go on past an ending: the nodes at which the next terminal begins.
    exits: dict[Ending, list[TrieNode]]
    # The scans of those nodes, for each lexer that has followed so far.
    following: dict[tuple[Ending, LexerState], Scan] = field(default_factory=dict)

    def approximate_bytes(self) -> int:
        masks = sum(100 + tokens.bit_length() // 7 for _, tokens in self.inside)
        return 600 + masks + sum(100 + 8 * len(nodes) for nodes in self.exits.values())


def scan_tokens(
    vocabulary: Vocabulary, alphabet: Alphabet, start: LexerState, nodes: list[TrieNode], first_symbols: int
) -> Scan:
    inside: defaultdict[int, list[int]] = defaultdict(list)
    exits: defaultdict[Ending, list[TrieNode]] = defaultdict(list)
    waiting = [(start, nodes, first_symbols)]
    while waiting:
        state, nodes, permitted = waiting.pop()
        for node in nodes:
            # Several symbols only where a token ends in the middle of a character.
            symbols = permitted & alphabet.symbols_between(node.first_code_point, node.last_code_point)
            for move_symbols, target in state.moves:
                if move_symbols & symbols:
                    if node.token_ids:
                        inside[target.reachable_endings] += node.token_ids
                    if node.longer_tokens:
                        waiting.append((target, vocabulary.children(node), alphabet.all_symbols))
            if state.ending and state.ending.next_symbols & symbols:
                exits[state.ending].append(node)
    return Scan([(endings, bitset_of(token_ids)) for endings, token_ids in inside.items()], dict(exits))
