"""The tokens to choose from, sorted so that they can be walked as a trie."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from promptls.guide.utf8 import code_point_range


@dataclass(slots=True, eq=False)
class TrieNode:
    """One character further into some tokens, or the part of a character at which they end."""

    first_code_point: int
    last_code_point: int
    token_ids: list[int]  # The tokens that end here.
    longer_tokens: range  # Those that go on, as places in the sorted vocabulary.
    depth: int  # In bytes.
    children: list[TrieNode] | None = None


class Vocabulary:
    """A token's id is its place in `tokens`. Bytes need not be whole characters.

    An empty token is never allowed, so it can stand in for an id that has no text.
    """

    def __init__(self, tokens: Sequence[str | bytes]) -> None:
        self.tokens = tuple(token.encode() if isinstance(token, str) else token for token in tokens)
        with_text = (token_id for token_id, token in enumerate(self.tokens) if token)
        self._sorted_ids = sorted(with_text, key=self.tokens.__getitem__)
        self._sorted_tokens = [self.tokens[token_id] for token_id in self._sorted_ids]
        self._root = TrieNode(0, 0, [], range(len(self._sorted_ids)), 0)

    def __len__(self) -> int:
        return len(self.tokens)

    def first_nodes(self, partial_character: bytes) -> list[TrieNode]:
        """The top of the trie, for a text that ends in the given part of a character."""
        if partial_character:
            return self._branch(self._root.longer_tokens, 0, partial_character)
        return self.children(self._root)

    def children(self, node: TrieNode) -> list[TrieNode]:
        # Two threads may both fill this in, with equal results.
        if node.children is None:
            node.children = self._branch(node.longer_tokens, node.depth, b"")
        return node.children

    def _branch(self, places: range, depth: int, partial_character: bytes) -> list[TrieNode]:
        tokens, byte_at_depth = self._sorted_tokens, itemgetter(depth)
        nodes = []
        stop = places.start
        while (start := stop) < places.stop:
            prefix = tokens[start][: depth + 1]
            stop = bisect_left(tokens, prefix[-1] + 1, start, places.stop, key=byte_at_depth)
            character = partial_character + prefix[-1:]
            if (candidates := code_point_range(character)) is None:
                continue
            longer = range(bisect_right(tokens, prefix, start, stop), stop)
            token_ids = self._sorted_ids[start : longer.start]
            if candidates[0] == candidates[1]:
                nodes.append(TrieNode(*candidates, token_ids, longer, depth + 1))
                continue
            if token_ids:
                nodes.append(TrieNode(*candidates, token_ids, range(0), depth + 1))
            nodes += self._branch(longer, depth + 1, character)
        return nodes
