"""Tells, as a bitset, which tokens have their character at one depth in a class. Built with numpy."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from promptls.guide.alphabet import Alphabet
from promptls.guide.bitsets import bitset_of, members_of

Numbers = NDArray[np.intp]

_ASCII_COUNT = 128
_ALL_BEYOND_ASCII = "\x80\ud800\ue000"


class CharacterClass(NamedTuple):
    """In a form that hashes quickly, and means the same in any grammar."""

    ascii_bitset: int
    later_edges: str  # The code points beyond ASCII at which it begins and stops, by turns.


class Classes(dict[int, CharacterClass]):
    """The class of each set of an alphabet's symbols."""

    def __init__(self, alphabet: Alphabet) -> None:
        runs = list(zip(alphabet.run_starts, alphabet.run_symbols, strict=True))
        cut = bisect_right(alphabet.run_starts, _ASCII_COUNT)
        self._ascii_bitsets: defaultdict[int, int] = defaultdict(int)
        for code_point in range(_ASCII_COUNT):
            self._ascii_bitsets[alphabet.symbols_between(code_point, code_point)] |= 1 << code_point
        self._later_runs = [(_ASCII_COUNT, runs[cut - 1][1]), *runs[cut:]]
        self._later_symbols = sum({symbol for _, symbol in self._later_runs})
        self._later_edges: dict[int, str] = {}

    def __missing__(self, symbols: int) -> CharacterClass:
        if (later := symbols & self._later_symbols) not in self._later_edges:
            self._later_edges[later] = "".join(map(chr, _edges(self._later_runs, later)))
        ascii_bitset = sum([bitset for symbol, bitset in self._ascii_bitsets.items() if symbol & symbols])
        self[symbols] = CharacterClass(ascii_bitset, self._later_edges[later])
        return self[symbols]


def bitset_of_ids(token_ids: Numbers) -> int:
    if not token_ids.size:
        return 0
    flags = np.zeros(token_ids.max() + 1, np.bool_)
    flags[token_ids] = True
    return _bitset_of_flags(flags)


class ClassColumn(dict[CharacterClass, int]):
    """Fills in as it is asked. A part of a character is in every class that holds a way to complete it."""

    def __init__(self, token_ids: Numbers, firsts: Numbers, lasts: Numbers) -> None:
        """Each token's character is given as the first and the last code point that it could be."""
        is_ascii = firsts < _ASCII_COUNT
        self._ascii = _AsciiGrid(token_ids[is_ascii], firsts[is_ascii])
        is_later = ~is_ascii & ((firsts < 0xD800) | (lasts >= 0xE000))
        self._all_later = bitset_of_ids(token_ids[is_later])
        whole = np.flatnonzero(is_later & (firsts == lasts))
        whole = whole[firsts[whole].argsort()]
        self._whole = token_ids[whole], firsts[whole]
        is_part = is_later & (firsts != lasts)
        self._parts = token_ids[is_part], firsts[is_part], lasts[is_part]

    def __missing__(self, characters: CharacterClass) -> int:
        if not characters.later_edges:
            tokens = 0
        elif characters.later_edges == _ALL_BEYOND_ASCII or not self._all_later:
            tokens = self._all_later
        elif characters.ascii_bitset:
            tokens = self[CharacterClass(0, characters.later_edges)]
        else:
            tokens = self._beyond_ascii(characters.later_edges)
        if among_ascii := self._ascii.tokens_in(characters.ascii_bitset):
            tokens = tokens | among_ascii if tokens else among_ascii
        self[characters] = tokens
        return tokens

    def _beyond_ascii(self, later_edges: str) -> int:
        edges = np.frombuffer(later_edges.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
        whole_ids, code_points = self._whole
        run_sizes = np.diff(code_points.searchsorted(edges), prepend=0, append=len(code_points))
        is_inside = np.repeat(np.arange(len(run_sizes)) % 2 == 1, run_sizes)
        part_ids, firsts, lasts = self._parts
        first_run, last_run = edges.searchsorted(firsts, "right"), edges.searchsorted(lasts, "right")
        may_be_inside = (first_run % 2 == 1) | (first_run != last_run)
        return bitset_of_ids(np.concatenate((whole_ids[is_inside], part_ids[may_be_inside])))


def _edges(runs: list[tuple[int, int]], symbols: int) -> list[int]:
    edges, is_outside = [], True
    for start, symbol in runs:
        if (not symbol & symbols) != is_outside:
            edges.append(start)
            is_outside = not is_outside
    return edges


def _bitset_of_flags(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _AsciiGrid:
    """ASCII as 8 rows of 16 places, so that a class takes a few operations, on 24 bitsets rather than 128."""

    def __init__(self, token_ids: Numbers, code_points: Numbers) -> None:
        rows, places = np.full((2, token_ids.max(initial=0) + 1), 255, np.uint8)
        rows[token_ids], places[token_ids] = code_points >> 4, code_points & 15
        used = bitset_of(np.flatnonzero(np.bincount(code_points)).tolist())
        # Of each row in use: its first code point, the places in use, and its tokens.
        self._rows = [
            (16 * row, used_places, _bitset_of_flags(rows == row))
            for row in range(8)
            if (used_places := used >> 16 * row & 0xFFFF)
        ]
        self._before_place = [0]  # The tokens, of any row, in an earlier place.
        for place in range(16):
            is_used = any(used_places >> place & 1 for _, used_places, _ in self._rows)
            self._before_place.append(
                _bitset_of_flags(places <= place) if is_used else self._before_place[-1]
            )

    def tokens_in(self, ascii_bitset: int) -> int:
        found = 0
        for first, used_places, tokens in self._rows:
            places = ascii_bitset >> first & 0xFFFF
            if not places & used_places:
                continue
            if used_places & ~places:
                in_places = 0
                for edge in _edges_of_places(places):
                    in_places = (
                        in_places ^ self._before_place[edge] if in_places else self._before_place[edge]
                    )
                tokens &= in_places
            found = found | tokens if found else tokens
        return found


@lru_cache(1024)
def _edges_of_places(places: int) -> list[int]:
    return members_of(places ^ places << 1)
