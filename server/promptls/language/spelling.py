"""Finds what a misspelt name was meant to be."""

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import cache, lru_cache

from promptls.language import functions as built_ins
from promptls.syntax.problem import Fix, replace_with

_MOST_COMPARED, _NEIGHBOURS = 500, 8
_SHORTEST_ABBREVIATION, _LONGEST_NAME, _MOST_WITH_ONE_WORD = 3, 80, 4


class _Names:
    """Compares a name with all of these at once: each of their letters is one bit of a long integer."""

    def __init__(self, known: frozenset[str]) -> None:
        self.by_lower_case = {each.lower(): each for each in sorted(known) if 0 < len(each) <= _LONGEST_NAME}
        self.by_letters: dict[str, list[str]] = {}
        self.by_initial: dict[str, list[str]] = {}
        self._places: dict[str, int] = {}
        self._masks: list[tuple[str, int, int]] = []
        self._all = start = 0
        for name in self.by_lower_case:
            self.by_letters.setdefault("".join(sorted(name)), []).append(name)
            self.by_initial.setdefault(name[0], []).append(name)
            for place, letter in enumerate(name, start):
                self._places[letter] = self._places.get(letter, 0) | 1 << place
            self._masks.append((name, len(name), mask := (1 << len(name)) - 1 << start))
            self._all |= mask
            start += len(name) + 1  # the spare bit takes the carry

    def ranked(self, name: str) -> list[tuple[float, str]]:
        """The best three, by the share of their letters that both names have in the same order."""
        unmatched = self._all
        for letter in name:
            matches = unmatched & self._places.get(letter, 0)
            unmatched = ((unmatched + matches) | (unmatched - matches)) & self._all
        matched, size = self._all ^ unmatched, len(name)
        scores = [
            (2 * (matched & mask).bit_count() / (size + length), name) for name, length, mask in self._masks
        ]
        return sorted(scores, reverse=True)[:3]

    def likeliest(self, name: str, ranked: list[tuple[float, str]], cutoff: float) -> list[str]:
        shuffled = self.by_letters.get("".join(sorted(name)), [])
        return list(dict.fromkeys(shuffled + [each for score, each in ranked if score >= cutoff]))[:3]


_names_of = lru_cache(maxsize=16)(_Names)


def nearest(name: str, known: Collection[str], cutoff: float = 0.6) -> list[str]:
    """Up to three, the likeliest first."""
    if len(name) > _LONGEST_NAME:
        return []
    lower = name.lower()
    names = _candidates(lower, known)
    return [names.by_lower_case[each] for each in names.likeliest(lower, names.ranked(lower), cutoff)]


def nearest_function(name: str, known: Collection[str]) -> list[str]:
    """Like `nearest`, but `sqrt` also finds `square_root`."""
    if len(name) > _LONGEST_NAME:
        return []
    lower = name.lower()
    names = _candidates(lower, known)
    close = names.likeliest(lower, names.ranked(lower), 0.6)
    abbreviated = [each for each in names.by_initial.get(lower[0], ()) if _is_abbreviation(lower, each)]
    # People abbreviate with the initials of a name's words, and seldom mistype its first letter.
    abbreviated.sort(key=lambda each: (any(word[:1] not in lower for word in each.split("_")), len(each)))
    typos = [each for each in close[:1] if each[0] == lower[0]]
    begun = [each for each in abbreviated if each.startswith(lower)]
    found = list(dict.fromkeys(begun[:1] + typos + abbreviated[:2] + close))
    found = [names.by_lower_case[each] for each in found]
    if lower not in names.by_lower_case and len(lower) >= _SHORTEST_ABBREVIATION:
        found[:0] = _built_ins_about(lower, known)
        # A name of one word that starts so, like `length` for `len`, leaves no doubt.
        if all("_" in each for each in begun):
            found += _built_ins_begun_by(lower, known)
    return list(dict.fromkeys(found))[:3]


def did_you_mean(names: list[str]) -> str:
    return ". Did you mean " + " or ".join(f"`{name}`" for name in names) + "?" if names else ""


def renamings(names: Collection[str], start: int, end: int) -> tuple[Fix, ...]:
    return tuple(replace_with(f"Change to `{name}`", start, end, name) for name in names)


@lru_cache(maxsize=4)
def _in_both_orders(known: frozenset[str]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    return sorted((each.lower(), each) for each in known), sorted(
        (name.lower()[::-1], name) for name in known
    )


def _candidates(name: str, known: Collection[str]) -> _Names:
    """Among very many, those that start or end most like it: one slip leaves one of its halves whole."""
    if len(known) <= _MOST_COMPARED:
        return _names_of(frozenset(known))
    near: set[str] = set()
    for ordered, key in zip(_in_both_orders(frozenset(known)), (name, name[::-1]), strict=True):
        place = bisect_left(ordered, (key, ""))
        near.update(each for _, each in ordered[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS])
    return _Names(frozenset(near))


def _built_ins_about(word: str, known: Collection[str]) -> list[str]:
    """Those that have the word in their name or their description: `power` finds `exponentiation`."""
    return [name for name in _built_ins_by_word().get(word, ()) if name in known] if len(word) > 3 else []


def _built_ins_begun_by(start: str, known: Collection[str]) -> list[str]:
    """Those that have a longer word which starts so: `pow` finds `exponentiation`."""
    words = (each for each in _built_ins_by_word() if each.startswith(start))
    return [name for word in sorted(words, key=len) for name in _built_ins_about(word, known)]


@cache
def _built_ins_by_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, function in built_ins.BUILTINS.items():
        for word in (
            set(re.findall("[a-z]+", f"{name} {function.description}".lower()))
            if name == function.name
            else ()
        ):
            found.setdefault(word, []).append(name)
    return {word: names for word, names in found.items() if len(names) <= _MOST_WITH_ONE_WORD}


def _is_abbreviation(short: str, name: str) -> bool:
    letters = iter(name)
    return len(short) >= _SHORTEST_ABBREVIATION and all(letter in letters for letter in short)
