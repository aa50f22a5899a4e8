"""The tokens to choose from, sorted so that they can be walked as a trie."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import index, itemgetter
from pathlib import Path
from typing import Any, Self

from promptls.guide import tokenizer_files
from promptls.guide.utf8 import code_point_range

EndTokens = int | Sequence[int] | None


@dataclass(slots=True, eq=False)
class TrieNode:
    """One character further into some tokens, or the part of a character at which they end."""

    first_code_point: int
    last_code_point: int
    token_ids: list[int]  # The tokens that end here.
    longer_tokens: range  # Those that go on, as places in the sorted vocabulary.
    depth: int  # In bytes.
    is_loose: bool  # Made for one scan: nothing in the trie leads to it.
    children: list[TrieNode] | None = None


class Vocabulary:
    """A token's id is its place in `tokens`. Bytes need not be whole characters.

    An empty token is never allowed, so it can stand in for an id that has no text. An end-of-sequence
    token has none either, and is allowed where the text is complete.
    """

    def __init__(self, tokens: Sequence[str | bytes], eos_token_id: EndTokens = None) -> None:
        if isinstance(tokens, Mapping | str):
            raise TypeError("tokens must be a list in the order of their ids; see also from_pretrained")
        ends = () if eos_token_id is None else eos_token_id
        self.eos_token_ids = tuple(map(index, ends if isinstance(ends, Iterable) else [ends]))
        encoded = [token.encode() if isinstance(token, str) else token for token in tokens]
        for token_id in self.eos_token_ids:
            if not 0 <= token_id < len(encoded):
                raise ValueError(f"the vocabulary has no token {token_id} to end a sequence with")
            encoded[token_id] = b""
        self.tokens = tuple(encoded)
        with_text = (token_id for token_id, token in enumerate(self.tokens) if token)
        self.sorted_ids = sorted(with_text, key=self.tokens.__getitem__)
        self.sorted_tokens = [self.tokens[token_id] for token_id in self.sorted_ids]
        self._root = TrieNode(0, 0, [], range(len(self.sorted_ids)), 0, False)

    @classmethod
    def from_pretrained(cls, model: str | Path, eos_token_id: EndTokens = None) -> Self:
        """From the `tokenizer.json` of a model on the Hugging Face hub, or in a folder."""
        tokenizer = tokenizer_files.read_json(model, "tokenizer.json")
        tokens = tokenizer_files.token_bytes(tokenizer)
        if eos_token_id is None:
            eos_token_id = tokenizer_files.find_eos_token_ids(model, tokenizer)
        return cls(tokens, eos_token_id)

    @classmethod
    def from_tokenizer(cls, tokenizer: Any, eos_token_id: EndTokens = None) -> Self:
        """From a loaded tokenizer of `transformers` or of `tokenizers`, with the tokens added to it."""
        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if not hasattr(backend, "to_str"):
            raise TypeError(
                f"cannot read the tokens of a {type(tokenizer).__name__}: pass a tokenizers.Tokenizer "
                "or a fast tokenizer of transformers, or use from_pretrained"
            )
        description = json.loads(backend.to_str())
        if eos_token_id is None:
            eos_token_id = getattr(tokenizer, "eos_token_id", None)
        return cls(tokenizer_files.token_bytes(description), eos_token_id)

    def __len__(self) -> int:
        return len(self.tokens)

    def first_nodes(self, partial_character: bytes) -> list[TrieNode]:
        """The top of the trie, for a text that ends in the given part of a character."""
        if partial_character:
            continuing = range(*(bisect_left(self.sorted_tokens, each) for each in (b"\x80", b"\xc0")))
            return self.loose_nodes(continuing, 0, partial_character)
        return self.children(self._root)

    def children(self, node: TrieNode) -> list[TrieNode]:
        """The nodes below one of its trie, which are made when they are first asked for."""
        # Two threads may both fill this in, with equal results.
        if node.children is None:
            node.children = self._branch(node.longer_tokens, node.depth, b"", node.is_loose)
        return node.children

    def sharing(self, place: int, length: int) -> range:
        """The places, from this one on, of the tokens that start with the same `length` bytes."""
        prefix = self.sorted_tokens[place][:length]
        return range(place, bisect_right(self.sorted_tokens, prefix, place, key=itemgetter(slice(length))))

    def loose_nodes(self, places: range, depth: int, partial_character: bytes = b"") -> list[TrieNode]:
        """For tokens that share their first `depth` bytes, and go on."""
        return self._branch(places, depth, partial_character, True)

    def _branch(self, places: range, depth: int, partial_character: bytes, is_loose: bool) -> list[TrieNode]:
        tokens = self.sorted_tokens
        nodes = []
        stop = places.start
        while (start := stop) < places.stop:
            prefix = tokens[start][: depth + 1]
            stop = self.sharing(start, depth + 1).stop
            character = partial_character + prefix[-1:]
            if (candidates := code_point_range(character)) is None:
                continue
            longer = range(bisect_right(tokens, prefix, start, stop), stop)
            token_ids = self.sorted_ids[start : longer.start]
            if candidates[0] == candidates[1]:
                nodes.append(TrieNode(*candidates, token_ids, longer, depth + 1, is_loose))
                continue
            if token_ids:
                nodes.append(TrieNode(*candidates, token_ids, range(0), depth + 1, is_loose))
            nodes += self._branch(longer, depth + 1, character, is_loose)
        return nodes
