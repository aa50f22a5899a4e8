"""Where a reply marks its answer, and which candidates a marker points at."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from promptls.replies.candidate import ORNAMENT, START, Candidate, between

# Every repeat is bounded or runs once a line, so the time is linear.
_MARKER = re.compile(
    r"(?P<box>\\boxed ?\{)|(?P<tag><answer>)|(?P<key>\"(?:final_)?answer\" ?:)"
    r"|(?P<heading>^[^\w\n\"]{0,12}(?:final )?answer[*_]{0,3}(?: ?[:：]|[ \t]{0,9}\r?$))"
    r"|(?P<label>(?<![a-z])(?<!wrong )(?<!your )(?<!incorrect )answer[*_]{0,3} ?[:：])"
    r"|(?P<phrase>(?<![a-z])the (?:final |correct |right )?(?:answer|result) is\b)"
    r"|(?P<line>^[ \t]{0,8}(?:####(?!.{0,12}answer)|(?-i:A:)))",
    re.IGNORECASE | re.MULTILINE,
)
_CLOSERS = {"tag": re.compile("</answer>", re.IGNORECASE), "key": re.compile(r',\s{0,40}"\w{1,40}" ?:|\}')}
_HEDGE = (
    r"(?:approximately|about|around|roughly|exactly|therefore|thus|simply|just|indeed|actually|clearly"
    r"|definitely|still|equal to|[a-z] ?=|[a-e]\)|,)"
)
_LEADS_TO_VALUE = re.compile(rf"(?:{ORNAMENT}|{_HEDGE})*+", re.IGNORECASE)
_NO_VALUE = re.compile(
    rf"{ORNAMENT}*+(?:(?:there is |there's )?no |"
    r"(?:none|null|undefined|unknown|n/a|impossible|not|cannot)\b"
    r"|(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|\w+ty(?:-\w+)?)\**(?:\.| \(|$))",
    re.IGNORECASE,
)
_AFTER_LINES_VALUE = re.compile(r"(?:[*%]{0,3} [^\W\d]{1,20})?[^\w\n]{0,9}(?:\n|\Z)")
_PARAGRAPH_END = re.compile(r"\S[ \t\r]{0,9}\n[ \t\r]{0,9}\n")
_EXPLANATION = re.compile(r"\W{0,9}(?:explanation|reason|why|working|here's|here is)", re.IGNORECASE)
_BRACE = re.compile(r"[{}]")

_UNIT = r"(?:\*\*|[ _$)%])*(?:(?!because|since|as\b|due\b)[^\W\d]{1,12}\b(?:\*\*| )*)?"
_OPENING = r"(?:\*\*|[ _$€£(]|\\(?:mathbf|text)\{)*"
# What stands between the numbers of `3 boxes * 4 = 12`, and of `5 or 6`.
_ARITHMETIC = re.compile(
    rf"{_UNIT}(?:[-+/×÷·=≈–]|(?<!\*)\*(?![*(])|\\(?:times|cdot|div|approx)|\b(?:x|times|plus|minus)){_OPENING}"
)
_ALTERNATIVE = re.compile(
    rf"[ ,]*|{_UNIT}(?:,? ?\(?(?:or|or maybe|or possibly|maybe)|\b(?:to|and)){_OPENING}"
)
_LONGEST_JOINT = 40


class AnsweredOtherwise(Exception):
    """The marked answer is not of the type, so no other value in the reply is the answer."""


def marked_candidates(text: str, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """Those at the last marker that has any. Raises AnsweredOtherwise."""
    end, is_answered_otherwise = len(text), False
    for marker in reversed(list(_markers(text, candidates))):
        if marked := _marked_by(marker, candidates, end):
            return marked
        if marker.lastgroup in ("box", "tag", "key", "heading") and text[marker.end() : end].strip():
            is_answered_otherwise = True
        end = marker.start()
    if is_answered_otherwise:
        raise AnsweredOtherwise
    return ()


def _markers(text: str, candidates: Sequence[Candidate]) -> Iterator[re.Match[str]]:
    for marker in _MARKER.finditer(text):
        before = bisect_left(candidates, marker.start(), key=START)
        if not before or candidates[before - 1].end <= marker.start():
            yield marker


def _marked_by(marker: re.Match[str], candidates: Sequence[Candidate], end: int) -> Sequence[Candidate]:
    text, kind, start = marker.string, marker.lastgroup or "", marker.end()
    if kind == "box":
        return between(candidates, start, _box_end(text, start, end))
    if kind in _CLOSERS and (closer := _CLOSERS[kind].search(text, start, end)):
        end = closer.start()
    within = between(candidates, start, end)
    is_next = within and _LEADS_TO_VALUE.fullmatch(text, start, within[0].start)
    if kind == "line":
        is_alone = is_next and "\n" not in text[start : within[0].start]
        return within[:1] if is_alone and _AFTER_LINES_VALUE.match(text, within[0].end) else ()
    if is_next:
        return within if within[0].flaw else _expression(text, within)
    if _NO_VALUE.match(text, start, end):
        raise AnsweredOtherwise
    if kind == "phrase" or not within:
        return ()  # "The answer is found by adding 3" marks nothing, but "Answer: she has 12" does
    # A marker that opens the reply may have all the working under it. A later one has a conclusion.
    concludes = within[0] is not candidates[0] or "final" in marker[0].lower()
    paragraph = _PARAGRAPH_END.search(text, within[0].end - 1, end)
    if paragraph and (concludes or _EXPLANATION.match(text, paragraph.end())):
        return between(within, start, paragraph.end())
    return within


def _box_end(text: str, start: int, end: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start, end):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return start  # cut short, so its value may be too


def _expression(text: str, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """The first candidate, with the sum that it starts and then the alternatives to it."""
    count = 1
    for joint in _ARITHMETIC, _ALTERNATIVE:
        while count < len(candidates):
            start, end = candidates[count - 1].end, candidates[count].start
            if end - start > _LONGEST_JOINT or not joint.fullmatch(text, start, end):
                break
            count += 1
    return candidates[:count]
