r"""The characters that one grammar can tell apart.

Characters that every terminal treats alike are one *symbol*, so `\w` is one move of an automaton rather than
hundreds of UTF-8 sequences. Sets of symbols are bitsets.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from promptls.guide.bitsets import members_of
from promptls.guide.characters import CODE_POINT_COUNT, CharacterSet

_SURROGATES: CharacterSet = ((0xD800, 0xE000),)


class Alphabet:
    def __init__(self, character_sets: Iterable[CharacterSet]) -> None:
        distinct_sets = list(dict.fromkeys([_SURROGATES, *character_sets]))
        entered_or_left: defaultdict[int, int] = defaultdict(int, {0: 0})
        for number, characters in enumerate(distinct_sets):
            for start, stop in characters:
                entered_or_left[start] ^= 1 << number
                entered_or_left[stop] ^= 1 << number

        self.run_starts = sorted(entered_or_left.keys() - {CODE_POINT_COUNT})
        self.run_symbols: list[int] = []
        symbol_by_membership: dict[int, int] = {}
        membership = 0
        for start in self.run_starts:
            membership ^= entered_or_left[start]
            is_surrogate = membership & 1
            self.run_symbols.append(
                0
                if is_surrogate
                else symbol_by_membership.setdefault(membership, 1 << len(symbol_by_membership))
            )

        self.all_symbols = (1 << len(symbol_by_membership)) - 1
        self.symbols_of_set = dict.fromkeys(distinct_sets, 0)
        for membership, symbol in symbol_by_membership.items():
            for number in members_of(membership):
                self.symbols_of_set[distinct_sets[number]] |= symbol

    def symbols_between(self, first: int, last: int) -> int:
        """The symbols of the code points from `first` to `last`. A surrogate has none."""
        run = bisect_right(self.run_starts, first) - 1
        if first == last:
            return self.run_symbols[run]
        return sum(set(self.run_symbols[run : bisect_right(self.run_starts, last)]))
