"""The number that a reply concludes with, or opens with, where no marker points at one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from promptls.replies.base import Span
from promptls.replies.candidate import Candidate, between, follows, is_emphasised, the_only, with_values
from promptls.replies.search import Found
from promptls.replies.sentences import FLAGS, INFERS, TOTAL, end_of, sentences_in
from promptls.replies.statements import COMPUTES, Role, role_of, stated_in

_SUMS_UP = re.compile(TOTAL, FLAGS)
_COMPUTES = re.compile(
    rf"{COMPUTES}|\b(?:which[ ]is|times|plus|minus|(?:divided|multiplied)[ ]by)\b|\d[ ][-+*/×÷][ ]\d", FLAGS
)
_EQUALS = re.compile(r"(?:[=≈]|\\approx)(?:[\s*$€£(]|\\\w*\{?)*\Z")
_EXPLANATION = re.compile(
    r"\W{0,12}(?:explanation|reason|why|working|breakdown|this is because|here(?:['’]s| is| are))",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\bor \W?\d")
_ASKED_FOR = re.compile(
    r"\bthe (?:\w+est|least|m\w+mum|number of|value|sum|product|difference|result)\b", re.IGNORECASE
)
# The line end stands for the number.
_ALONE = re.compile(r"(?:\W{0,9}(?i:score|rating|result))?[^\w\n]{0,9}\n[^\W\d]{0,15}[^\w\n]{0,9}")
_FINISHED = re.compile(r"[.!。！]\W{0,9}\Z")


class _Statement(NamedTuple):
    sentence: Span
    number: Candidate
    role: Role


def _statement(text: str, sentence: Span, numbers: Sequence[Candidate]) -> _Statement | None:
    sentence = end_of(sentence)
    stated, role = stated_in(text, sentence, between(numbers, *sentence))
    number = the_only(stated) if role is not Role.CIRCUMSTANCE else None
    if number is None and role is not Role.RESULT:
        # `So 4 men need 6 days` is about the number that was just worked out.
        earlier = between(numbers, 0, sentence[0])
        worked_out, known = _last_worked_out(text, earlier), {each.value for each in earlier}
        if all(each.value in known for each in stated) and not _CHOICE.search(text, *sentence):
            number = next((each for each in stated if worked_out and each.value == worked_out.value), None)
    return _Statement(sentence, number, role) if number else None


def _last_worked_out(text: str, numbers: Sequence[Candidate]) -> Candidate | None:
    return next((each for each in reversed(numbers[-6:]) if role_of(text, each) is Role.RESULT), None)


def _is_alone(text: str, sentence: Span, number: Candidate) -> bool:
    """On its line, but for a unit."""
    start, end = sentence
    is_line = text[start - 1 : start] in "\n" and text[end : end + 1] in "\n"
    return is_line and bool(
        _ALONE.fullmatch(text[start : number.start] + "\n" + text[number.end : end].strip())
    )


def _opening(text: str, sentences: Sequence[Span], numbers: Sequence[Candidate]) -> Candidate | None:
    """An answer given first stands alone or is emphasised, or its explanation is announced."""
    first = next(each for each in sentences if between(numbers, *each))
    statement = _statement(text, first, numbers)
    if statement is None or sentences.index(first) > 2:
        return None
    number, later = statement.number, between(numbers, first[1], len(text))
    if _is_alone(text, first, number) and not any(
        _is_alone(text, span, found[0]) for span, found in with_values(sentences, later)
    ):
        return number
    if is_emphasised(text, number) and not any(
        is_emphasised(text, other) for other in later if other.value != number.value
    ):
        return number
    is_explained = statement.role is Role.RESULT and _EXPLANATION.match(text, first[1])
    is_derived = any(each.value == number.value and follows(_EQUALS, text, each.start) for each in later)
    return number if is_explained and (is_derived or "=" not in text) else None


def _concludes(text: str, statement: _Statement, numbers: Sequence[Candidate]) -> bool:
    """A last sentence may be just one more fact, or be cut short."""
    sentence, number, role = statement
    if INFERS.search(text, *sentence) or _SUMS_UP.search(text, *sentence) or is_emphasised(text, number):
        return role is Role.RESULT or bool(text[number.end :].strip())
    earlier = between(numbers, 0, sentence[0])
    worked_out = _last_worked_out(text, earlier)
    if role is Role.RESULT and (_COMPUTES.search(text, *sentence) or not earlier):
        return True
    if numbers[-1].value == number.value and follows(_EQUALS, text, numbers[-1].start):
        return True
    if _is_alone(text, sentence, number):
        return (
            bool(earlier) and any(each.isalpha() for each in text[earlier[-1].end : sentence[0]])
        ) or "=" in text
    if not _FINISHED.search(text[slice(*sentence)]):
        return False
    if worked_out and worked_out.value == number.value:
        return True
    has_working = bool(_COMPUTES.search(text, 0, sentence[0]) or _ASKED_FOR.search(text, *sentence))
    return (role is Role.RESULT and has_working) or not earlier


def concluded_number(text: str, numbers: Sequence[Candidate]) -> Found | None:
    sentences = sentences_in(text)
    last = next(each for each in reversed(sentences) if between(numbers, *each))
    closing = _statement(text, last, numbers)
    if closing and not _concludes(text, closing, numbers):
        closing = None
    opening = _opening(text, sentences, numbers) if numbers[0].start < last[0] else None
    if opening and not (closing and closing.number.value == opening.value):
        # With two claims to be the answer, neither is.
        return None if closing and INFERS.search(text, *last) else (opening, "opening")
    if closing:
        return closing.number, "equation" if follows(_EQUALS, text, closing.number.start) else "conclusion"
    return None
