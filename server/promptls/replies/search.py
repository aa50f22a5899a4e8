"""Decides which candidate is the answer: a marked one, the end of an equation, or the only one."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter

from promptls.replies.base import Pick, ReplyError
from promptls.replies.candidate import Candidate, follows

Found = tuple[Candidate, str]  # with the rule that found it

# Every repeat is bounded or runs once a line, so the time is linear.
_MARKER = re.compile(
    r"(?P<box>\\boxed ?\{)"
    r"|(?P<heading>^[ \t#*_>]{0,12}(?:final )?answer[*_]{0,3}(?: ?[:：]|[ \t]{0,9}\r?$))"
    r"|(?P<label>(?<![a-z])answer[\"*_]{0,3} ?[:：]|<answer>)"
    r"|(?P<phrase>(?<![a-z])the (?:final |correct |right )?(?:answer|result) is\b)"
    r"|(?P<line>^[ \t]{0,8}(?:####|(?-i:A:)))",
    re.IGNORECASE | re.MULTILINE,
)
_ORNAMENT = r"(?:[\s*_`\"'“(:$€£¥₹~≈]|\\[(\[$]|\\text(?:bf)?\{|\b(?:USD|EUR|GBP|US|Rs\.?|json)(?![a-z]))"
_HEDGE = r"(?:approximately|about|around|roughly|exactly|therefore|thus|simply|just|equal to|[a-z] ?=|,)"
_LEADS_TO_VALUE = re.compile(rf"(?:{_ORNAMENT}|{_HEDGE})*+", re.IGNORECASE)
_AFTER_LINES_VALUE = re.compile(r"[^\w\n]{0,9}(?:[^\W\d]{1,20}[^\w\n]{0,9})?(?:\n|\Z)")
_EQUALS = re.compile(rf"(?<![<>!])(?:[=≈]|\\approx){_ORNAMENT}*+\Z")
_OTHER_EQUATION = re.compile(r"\bor [\w$]{1,9} ?= ?\Z")
# What stands between the numbers of `3 boxes * 4 = 12` or `5 or 6`.
_JOINT = re.compile(
    r"[ ,]+|[^\n(.;]{0,20}?(?:[-+*/×÷·=≈–]|\\[a-z]+|\b(?:x|or|to|and|times|plus|minus|maybe))[ (*_$€£]*"
)
_BRACE = re.compile(r"[{}]")
_LONGEST_JOINT, _MOST_LISTED, _LONGEST_QUOTE = 40, 8, 40
_START = attrgetter("start")


def search(text: str, candidates: Sequence[Candidate], noun: str, pick: Pick) -> Found:
    """`candidates` are in order and do not overlap. Raises ReplyError."""
    found = _Search(text, candidates, noun, pick).decide()
    if found[0].flaw:
        raise ReplyError(f"{quoted(text, found[0])} {found[0].flaw}")
    return found


def quoted(text: str, candidate: Candidate) -> str:
    source = " ".join(text[candidate.start : candidate.end].split())
    return f"`{source[:_LONGEST_QUOTE]}{'…' * (len(source) > _LONGEST_QUOTE)}`"


def _identity(candidate: Candidate) -> object:
    if candidate.flaw:
        return "flawed", candidate.start
    value = candidate.value
    return json.dumps(value, sort_keys=True, default=str) if isinstance(value, list | dict) else value


class _Search:
    def __init__(self, text: str, candidates: Sequence[Candidate], noun: str, pick: Pick) -> None:
        self.text, self.candidates, self.noun, self.pick = text, candidates, noun, pick

    def decide(self) -> Found:
        end, is_answered_otherwise = len(self.text), False
        for marker in reversed(list(self.markers())):
            if marked := self.marked_by(marker, end):
                candidate, rule = self.among(marked)
                return candidate, rule if rule == self.pick else "marked"
            if marker.lastgroup in ("box", "heading") and self.text[marker.end() : end].strip():
                is_answered_otherwise = True
            end = marker.start()
        if not self.candidates:
            raise ReplyError(f"found no {self.noun}")
        if is_answered_otherwise and not self.pick:
            raise ReplyError(f"the marked answer is no {self.noun}")
        return self.among(self.candidates)

    def markers(self) -> Iterator[re.Match[str]]:
        for marker in _MARKER.finditer(self.text):
            before = bisect_left(self.candidates, marker.start(), key=_START)
            if not before or self.candidates[before - 1].end <= marker.start():
                yield marker

    def marked_by(self, marker: re.Match[str], end: int) -> Sequence[Candidate]:
        kind, start = marker.lastgroup, marker.end()
        end = self.box_end(start, end) if kind == "box" else end
        within = self.candidates[slice(*(bisect_left(self.candidates, n, key=_START) for n in (start, end)))]
        if not within or kind == "box":
            return within
        first = within[0]
        is_next = _LEADS_TO_VALUE.fullmatch(self.text, start, first.start)
        if kind == "line":
            is_alone = is_next and "\n" not in self.text[start : first.start]
            return [first] if is_alone and _AFTER_LINES_VALUE.match(self.text, first.end) else []
        if is_next and not first.flaw:
            return self.expression(within)
        # "The answer is in step 3" marks nothing, but "Answer: she has 12" does.
        return within if is_next or kind != "phrase" else []

    def box_end(self, start: int, end: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self.text, start, end):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                return brace.start()
        return start  # cut short, so its value may be too

    def expression(self, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
        count = 1
        while count < len(candidates):
            start, end = candidates[count - 1].end, candidates[count].start
            if end - start > _LONGEST_JOINT or not _JOINT.fullmatch(self.text, start, end):
                break
            count += 1
        return candidates[:count]

    def among(self, candidates: Sequence[Candidate]) -> Found:
        last = _identity(candidates[-1])
        for candidate in reversed(candidates):
            if _identity(candidate) != last:
                break
            start = candidate.start
            if follows(_EQUALS, self.text, start) and not follows(_OTHER_EQUATION, self.text, start):
                return candidate, "equation"
        distinct = list({_identity(each): each for each in candidates}.values())
        if len(distinct) == 1:
            return distinct[0], "single"
        if self.pick and (sound := [each for each in candidates if not each.flaw]):
            return sound[0 if self.pick == "first" else -1], self.pick
        listed = ", ".join(quoted(self.text, each) for each in distinct[:_MOST_LISTED])
        more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
        raise ReplyError(f"ambiguous: {listed}{more}")
