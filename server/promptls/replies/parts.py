"""Which part of a reply is read: what precedes an invented question, and the end of a long reply."""

import re
from collections import deque
from contextlib import suppress
from itertools import islice

from promptls.replies.base import ReplyError, trimmed_span
from promptls.replies.markers import MARKER
from promptls.replies.reading import AnswerKind, AnswerReader, NothingFound
from promptls.replies.search import Found
from promptls.replies.statements import Role, role_of

_NEXT_QUESTION = re.compile(
    r"""\n[#* \[]{0,8}
    (?: Q | (?:Next[ ]|New[ ])?(?:[Qq]uestion|[Pp]roblem) | Exercise | User | USER | Human | Instruction
      | Frage | Pregunta | Вопрос | 问题 | 問題 )
    (?:[ ]?\d{1,3})? [*]{0,2} [ ]?[:：\]]
  | <\|(?:im_start\|>user|user\|>|endoftext\|>|eot_id\|>|im_end\|>)""",
    re.VERBOSE,
)
_FINAL = re.compile(r"final answer", re.IGNORECASE)
_ANSWER = re.compile(r"answer|oxed\{|####", re.IGNORECASE)
_MOST_QUESTIONS = 2  # the first may be the real one, said again
_PART = 10_000


def answer_in(text: str, reader: AnswerReader) -> Found:
    """Raises ReplyError."""
    # A model that does not stop invents the next question, and answers that too.
    for question in islice(_NEXT_QUESTION.finditer(text), _MOST_QUESTIONS):
        before = text[: question.start()]
        leads_to_final = _FINAL.search(text, question.end()) and not _FINAL.search(before)
        if not leads_to_final and not before.rstrip().endswith((":", "?")):
            with suppress(ReplyError):
                found = _end_first(before, reader)
                if found[1] != "single" or not _is_preamble(before, found, reader):
                    return found
    return _end_first(text, reader)


def _is_preamble(text: str, found: Found, reader: AnswerReader) -> bool:
    is_in_passing = reader.kind is AnswerKind.NUMBER and role_of(text, found[0]) is Role.CIRCUMSTANCE
    return is_in_passing or bool(_NEXT_QUESTION.search("\n" + text))


def _end_first(text: str, reader: AnswerReader) -> Found:
    """Of a long reply, the part at its last marker or its end is enough, if it holds a candidate."""
    if len(text) < 2 * _PART:
        return reader.read(text)
    start, stop = trimmed_span(text)  # reasoning has left only line ends
    if stop - start < 2 * _PART:
        return _read_part(text, start, stop, reader)
    text = text[:stop]
    if reader.kind is AnswerKind.DATA:
        return _read_around_candidates(text, reader)  # a part could hold part of a broken value
    end = _start_of_part(text, len(text) - _PART)
    if not MARKER.search(text, end):
        # Over megabytes, the few plain words are much quicker to find than every marker.
        for word in reversed(deque(_ANSWER.finditer(text, 0, end), maxlen=3)):
            with suppress(ReplyError):
                start = _start_of_part(text, word.start() - _PART // 2)
                if (found := _read_part(text, start, word.start() + _PART, reader))[1] == "marked":
                    return found
    with suppress(NothingFound):
        found = _read_part(text, end, len(text), reader)
        # One value is the only one if the rest has no other, or if the reply ends in repeating it.
        if found[1] != "single" or len(reader.candidates_in(text[end:])) > 2:
            return found
    return _read_around_candidates(text, reader)


def _read_around_candidates(text: str, reader: AnswerReader) -> Found:
    if not (candidates := reader.candidates_in(text)):
        raise NothingFound(f"found no {reader.noun}")
    start = _start_of_part(text, candidates[0].start - _PART)
    return _read_part(text, start, candidates[-1].end + _PART, reader)


def _read_part(text: str, start: int, end: int, reader: AnswerReader) -> Found:
    found, rule = reader.read(text[start:end])
    return found._replace(start=found.start + start, end=found.end + start), rule


def _start_of_part(text: str, near: int) -> int:
    """At a line, or else at a word, so that no value is cut in two."""
    for gap in "\n", "。", " ":
        if near > 0 and (at := text.find(gap, near, near + _PART // 4)) >= 0:
            return at
    return max(near, 0)
