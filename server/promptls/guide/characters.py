"""Sets of code points, with the meaning that Python's `re` gives to classes and to ignoring case."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

CODE_POINT_COUNT = 0x110000
PLANE_SIZE = 0x10000
# Later planes hold no letter, digit or space, and scanning them would take four times as long.
PLANES_WITH_LETTERS = 4

# Sorted ranges that do not touch; each includes its start and excludes its stop.
CharacterSet = tuple[tuple[int, int], ...]


def merge(ranges: Iterable[tuple[int, int]]) -> CharacterSet:
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        else:
            merged.append((start, stop))
    return tuple(merged)


def complement(characters: CharacterSet) -> CharacterSet:
    starts = [0, *(stop for _, stop in characters)]
    stops = [*(start for start, _ in characters), CODE_POINT_COUNT]
    return tuple((start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop)


def subtract(characters: CharacterSet, removed: CharacterSet) -> CharacterSet:
    return complement(merge(complement(characters) + removed))


@cache
def category(escape: str, ascii_only: bool) -> CharacterSet:
    r"""The characters of `\d`, `\s`, `\w` or one of their capital opposites."""
    if escape.isupper():
        return complement(category(escape.lower(), ascii_only))
    runs = re.finditer(escape + "+", _characters_in_order(), re.ASCII if ascii_only else 0)
    return tuple(run.span() for run in runs)


@lru_cache(maxsize=1024)
def ignoring_case(characters: CharacterSet, class_source: str, ascii_only: bool) -> CharacterSet:
    """What the class matches when case is ignored. `re` is asked, as its folding has many exceptions."""
    matches = re.compile(class_source, re.IGNORECASE | (re.ASCII if ascii_only else 0))
    cased = _cased_characters()
    matched = merge((ord(found), ord(found) + 1) for found in matches.findall(cased))
    return merge(subtract(characters, _cased_set()) + matched)


@cache
def _characters_in_order() -> str:
    # Laying out UTF-32 by slices is ten times faster than calling chr for each.
    encoded = bytearray(4 * PLANE_SIZE * PLANES_WITH_LETTERS)
    encoded[0::4] = bytes(range(256)) * (256 * PLANES_WITH_LETTERS)
    encoded[1::4] = b"".join(bytes([row]) * 256 for row in range(256)) * PLANES_WITH_LETTERS
    encoded[2::4] = b"".join(bytes([plane]) * PLANE_SIZE for plane in range(PLANES_WITH_LETTERS))
    encoded[4 * 0xD800 : 4 * 0xE000] = "\ufffd".encode("utf-32-le") * 0x800  # Surrogates do not decode.
    return encoded.decode("utf-32-le")


@cache
def _cased_characters() -> str:
    everything = _characters_in_order()
    blocks = (everything[start : start + 128] for start in range(0, len(everything), 128))
    candidates = "".join(block for block in blocks if block.lower() != block.upper())
    return "".join(character for character in candidates if character.lower() != character.upper())


@cache
def _cased_set() -> CharacterSet:
    return merge((ord(character), ord(character) + 1) for character in _cased_characters())
