"""Reads a judge's grade. A judge often quotes the reply, so only a number in a grade's place counts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptls.language.reply import Reply, brief
from promptls.runner.scoring.rulings import own_words, reason_in, said_by, statements

WORST, BEST = 1, 5
_GRADE_KEYS = ("grade", "score", "rating")
_OUT_OF = rf"(?: [ ]?/[ ]?{BEST} | [ ]out[ ]of[ ]{BEST} )?"
# Not the 4 of `4/10`, `4.5`, `4 or 5` or `4 points are missing`.
_NUMBER = rf"""[*_"'`]{{0,4}} (\d{{1,3}})(?:\.0)? {_OUT_OF} [*_"'`]{{0,4}}"""
_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE
_ALONE = re.compile(rf"\A {_NUMBER} \.? \Z", _FLAGS)
_LABELLED = re.compile(
    rf"""(?: ^[ \#*_-]{{0,8}} | (?<=[.!?…])[ ][*_]{{0,3}} )
    (?:final[ ]|overall[ ])? (?:{"|".join(_GRADE_KEYS)})
    [*_]{{0,3}}[ ]?: [\s*_]{{0,9}} {_NUMBER} (?= [ ]{{0,4}}$ | [.,;](?!\d) | [ ][(–—-](?![ ]?\d) )""",
    _FLAGS,
)


class Grade(NamedTuple):
    """What a judge gives one reply."""

    number: int
    reason: str = ""

    @property
    def scaled(self) -> float:
        """From 0 to 1."""
        return (self.number - WORST) / (BEST - WORST)

    def __str__(self) -> str:
        said = f"the judge gives {self.number} of {BEST}"
        return f"{said}: {brief(self.reason)}" if self.reason.strip() else said


def grade_in(verdict: Reply | None) -> Grade:
    """Raises ValueError if there is none on the scale, or if the judge gives two."""
    text = said_by(verdict)
    grades = list(statements(text, _of_object, _of_prose))
    if len({grade.number for grade in grades}) != 1 or not WORST <= grades[0].number <= BEST:
        raise ValueError(f"the judge's verdict is no grade from {WORST} to {BEST}: {brief(text)}")
    return grades[0]


def _of_object(fields: dict[str, object]) -> Grade | None:
    written = next((str(fields[key]) for key in _GRADE_KEYS if key in fields), "")
    number = _ALONE.match(written.strip())
    return Grade(int(number[1]), reason_in(fields)) if number else None


def _of_prose(text: str, reason: str) -> Iterator[Grade]:
    own = own_words(text)
    return (Grade(int(number), reason) for number in (*_ALONE.findall(own), *_LABELLED.findall(own)))
