"""A vocabulary laid out in columns, with the scans that its indexes share."""

from __future__ import annotations

import codecs
from collections.abc import Hashable
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from promptls.guide.columns import ClassColumn, bitset_of_ids
from promptls.guide.utf8 import CONTINUATION_BYTES, code_point_range, missing_bytes
from promptls.guide.vocabulary import Vocabulary

MOST_SHARED_BYTES = 64 * 2**20
_BYTES_PER_SHAPE = 2000

# Decoding never gives these surrogates, and no class holds them.
_REST_OF_A_CHARACTER, _START_OF_A_CHARACTER = "\udc00", "\udc01"


class Sweep(NamedTuple):
    inside: int  # The tokens that end inside the terminal.
    arrived: list[dict[int, int]]  # For each way of ending it: the tokens that have come there, by depth.


class Layout:
    """Needs no lock: an entry is stored whole, and threads that race store equal ones."""

    def __init__(self, tokens: tuple[bytes, ...]) -> None:
        spelling = _Spelling(tokens)
        self._rests = np.array(spelling.rests, np.intp).reshape(-1, 4).T
        lengths = np.array(list(map(len, spelling.texts)), np.intp)
        text = "".join(spelling.texts).encode("utf-32-le", "surrogatepass")
        firsts = np.frombuffer(text, "<u4").astype(np.intp)
        lasts, is_start = firsts.copy(), firsts == ord(_START_OF_A_CHARACTER)
        firsts[is_start], lasts[is_start] = np.array(spelling.candidates, np.intp).reshape(-1, 2).T

        self.columns: list[ClassColumn] = []
        self.ending_at: list[int] = []  # For each depth, the tokens whose last character is there.
        # Deep down only a few long tokens are left, which mostly repeat a character.
        distinct: dict[bytes, ClassColumn] = {}
        starts, token_ids = lengths.cumsum() - lengths, np.flatnonzero(lengths)
        self.all_tokens = bitset_of_ids(token_ids)
        while token_ids.size:
            places = starts[token_ids] + len(self.columns)
            content = np.stack((token_ids, firsts[places], lasts[places]))
            if (key := content.tobytes()) not in distinct:
                distinct[key] = ClassColumn(*content)
            self.columns.append(distinct[key])
            goes_on = lengths[token_ids] > len(self.columns)
            self.ending_at.append(bitset_of_ids(token_ids[~goes_on]))
            token_ids = token_ids[goes_on]

        self.sweeps: dict[Hashable, Sweep] = {}
        self._distinct_columns = list(distinct.values())
        self._bytes_per_bitset, self._bytes_in_sweeps = 200 + len(tokens) // 7, 0

    def first_column(self, partial_character: bytes) -> ClassColumn:
        """For a text that ends in the given part of a character, which tokens must go on with."""
        token_ids, sizes, values, is_whole_token = self._rests
        missing = missing_bytes(partial_character)
        least, most = code_point_range(partial_character) or (0, -1)
        unknown_bits = 6 * np.maximum(missing - sizes, 0)
        firsts = (least >> 6 * missing << 6 * missing) + (values << unknown_bits)
        firsts, lasts = np.maximum(firsts, least), np.minimum(firsts + (1 << unknown_bits) - 1, most)
        fits = ((sizes == missing) | (sizes < missing) & (is_whole_token == 1)) & (firsts <= lasts)
        return ClassColumn(token_ids[fits], firsts[fits], lasts[fits])

    def share(self, shape: Hashable, sweep: Sweep) -> None:
        self.sweeps[shape] = sweep
        self._bytes_in_sweeps += (
            _BYTES_PER_SHAPE + (1 + sum(map(len, sweep.arrived))) * self._bytes_per_bitset
        )

    def approximate_bytes(self) -> int:
        """Of what has been filled in."""
        return self._bytes_in_sweeps + sum(map(len, self._distinct_columns)) * self._bytes_per_bitset

    def keep_within_bounds(self) -> None:
        if self.approximate_bytes() > MOST_SHARED_BYTES:
            self.sweeps, self._bytes_in_sweeps = {}, 0
            for column in self._distinct_columns:
                column.clear()


class _Spelling:
    """Each token as a text, with a surrogate for a part of a character. Empty if no UTF-8 can hold it."""

    def __init__(self, tokens: tuple[bytes, ...]) -> None:
        # Of each token that starts inside a character: its id, the count and the bits of those first bytes,
        # and whether they are all of it.
        self.rests: list[tuple[int, int, int, bool]] = []
        # Of each that ends inside another: the first and last code point that this could become.
        self.candidates: list[tuple[int, int]] = []
        self.texts: list[str] = []
        for token in tokens:
            try:
                self.texts.append(token.decode())
            except UnicodeDecodeError:
                self.texts.append(self._with_parts(len(self.texts), token))

    def _with_parts(self, token_id: int, token: bytes) -> str:
        later = token.lstrip(CONTINUATION_BYTES)
        rest = token.removesuffix(later)
        try:
            text, used = codecs.utf_8_decode(later, "strict", False)
        except UnicodeDecodeError:
            return ""
        candidates = code_point_range(later[used:]) if later[used:] else None
        if len(rest) > 3 or (later[used:] and not candidates):
            return ""
        if candidates:
            self.candidates.append(candidates)
            text += _START_OF_A_CHARACTER
        if rest:
            bits = sum((byte & 0x3F) << 6 * place for place, byte in enumerate(reversed(rest)))
            self.rests.append((token_id, len(rest), bits, not later))
            text = _REST_OF_A_CHARACTER + text
        return text


_LAYOUTS: WeakKeyDictionary[Vocabulary, Layout] = WeakKeyDictionary()
_LAYING_OUT = Lock()


def layout_of(vocabulary: Vocabulary) -> Layout:
    with _LAYING_OUT:
        if vocabulary not in _LAYOUTS:
            _LAYOUTS[vocabulary] = Layout(vocabulary.tokens)
        return _LAYOUTS[vocabulary]
