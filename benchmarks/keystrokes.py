"""Endless seeded typing, one character at a time. Each phrase leaves the file correct again."""

from collections.abc import Callable, Iterator
from itertools import cycle
from random import Random
from typing import NamedTuple

from benchmarks.files import WORDS, words

_LINES_OF_FRONT_MATTER = 5


class Keystroke(NamedTuple):
    line: int
    column: int
    text: str


def in_prompts(lines: list[str]) -> Iterator[Keystroke]:
    """Prose, a new choice, a new call, and a digit inside a call. `lines` follows the typing."""
    random = Random(1)
    while True:
        yield from _type(lines, random, "Note ", f"{words(random, 2)} ")
        yield from _type(lines, random, "Note ", f"<{'|'.join(random.sample(WORDS, 2))}> ")
        yield from _type(lines, random, "Note ", f"$$gcd({random.randrange(1, 999)}, 6) ")
        yield from _type(lines, random, "$$add(", str(random.randrange(1, 10)))


def in_json(lines: list[str]) -> Iterator[Keystroke]:
    """Words inside a string, and a new member."""
    random = Random(1)
    while True:
        yield from _type(lines, random, '"text": "', f"{words(random, 2)} ")
        yield from _type(lines, random, "{", f'"n{random.randrange(10**6)}": [1, 6], ')


def new_lines(lines: list[str]) -> Iterator[Keystroke]:
    """Enter, in the prose of a line."""
    random = Random(2)
    while True:
        line, column = place_after(lines, random, "Note ")
        column = lines[line].index(" ", column) + 1
        lines[line : line + 1] = lines[line][:column], lines[line][column:]
        yield Keystroke(line, column, "\n")


def places(lines: list[str], *markers: str) -> Iterator[tuple[int, int]]:
    random = Random(3)
    return (place_after(lines, random, marker) for marker in cycle(markers))


def place_after(lines: list[str], random: Random, marker: str) -> tuple[int, int]:
    while True:
        line = random.randrange(_LINES_OF_FRONT_MATTER, len(lines))
        if marker in lines[line]:
            return line, lines[line].index(marker) + len(marker)


def _type(lines: list[str], random: Random, marker: str, phrase: str) -> Iterator[Keystroke]:
    line, start = place_after(lines, random, marker)
    for column, character in enumerate(phrase, start):
        lines[line] = lines[line][:column] + character + lines[line][column:]
        yield Keystroke(line, column, character)


Typist = Callable[[list[str]], Iterator[Keystroke]]
