"""Finds what a misspelt name was meant to be."""

from collections.abc import Collection
from difflib import get_close_matches

from promptls.syntax.problem import Mend, replace_with

_LONGEST_NAME = 80


def _is_abbreviation(short: str, name: str) -> bool:
    letters = iter(name)
    return len(short) >= 3 and short[0] == name[0] and all(letter in letters for letter in short)


def nearest(name: str, known: Collection[str], cutoff: float = 0.6) -> list[str]:
    """Up to three, the likeliest first."""
    if len(name) > _LONGEST_NAME:
        return []
    by_lower_case = {each.lower(): each for each in known}
    lower = name.lower()
    close = get_close_matches(lower, by_lower_case, cutoff=cutoff)
    letters = sorted(lower)
    shuffled = [each for each in by_lower_case if len(each) == len(lower) and sorted(each) == letters]
    return [by_lower_case[each] for each in dict.fromkeys(shuffled + close)][:3]


def nearest_function(name: str, known: Collection[str]) -> list[str]:
    """Like `nearest`, but `sqrt` also finds `square_root`, and something is always found."""
    names = nearest(name, known)
    lower = name.lower()
    abbreviated = [each for each in known if _is_abbreviation(lower, each.lower())]
    # People abbreviate with the initials of a name's words, and seldom mistype its first letter.
    abbreviated.sort(key=lambda each: (any(word[:1] not in lower for word in each.split("_")), len(each)))
    typos = [each for each in names[:1] if each[0].lower() == lower[0]]
    return list(dict.fromkeys(typos + abbreviated[:2] + names))[:3] or nearest(name, known, cutoff=0)


def did_you_mean(names: list[str]) -> str:
    return ". Did you mean " + " or ".join(f"`{name}`" for name in names) + "?" if names else ""


def renamings(names: list[str], start: int, end: int) -> tuple[Mend, ...]:
    return tuple(replace_with(f"Change to `{name}`", start, end, name) for name in names)
