"""The plain rules, for `pick` and for data: a marked candidate, the end of an equation, or the only one."""

import json
import re
from collections.abc import Sequence

from promptls.replies.base import Pick, ReplyError
from promptls.replies.candidate import ORNAMENT, Candidate, between, follows
from promptls.replies.markers import AnsweredOtherwise, marked_candidates
from promptls.syntax.problem import quote

Found = tuple[Candidate, str]  # with the rule that found it

_EQUALS = re.compile(rf"(?<![<>!])(?:[=≈]|\\approx){ORNAMENT}*+\Z")
_OTHER_SOLUTION = re.compile(r"(?:\bor [\w$]{1,9}|\b([a-z]) ?= ?\S{1,12}(?:,| and) \$?\1) ?= ?\Z")
_CHECK = re.compile(
    r"(?:^|(?<=[.!] ))[^\w\n]{0,9}(?:to |(?:you|we) can )?(?:double[- ])?"
    r"(?:check|verify|verification)(?: this| it)?[*_]{0,3}:",
    re.IGNORECASE | re.MULTILINE,
)
_BECAUSE = re.compile(r"(?:\bbecause|, since)\b(?:(?!\bso\b|\. )[^\n]){0,80}\Z")
_MOST_LISTED, _LONGEST_REASON = 8, 90


def search(text: str, candidates: Sequence[Candidate], noun: str, pick: Pick) -> Found:
    """`candidates` are in order and do not overlap. Raises ReplyError."""
    if not candidates:
        raise ReplyError(f"found no {noun}")
    try:
        marked = marked_candidates(text, candidates)
    except AnsweredOtherwise:
        if not pick:
            raise ReplyError(f"the marked answer is no {noun}") from None
        marked = ()
    found, rule = sound(text, among(text, marked or candidates, pick))
    return found, "marked" if marked and rule != pick else rule


def sound(text: str, found: Found) -> Found:
    """Raises ReplyError for one with a flaw."""
    if found[0].flaw:
        raise ReplyError(f"{quoted(text, found[0])} {found[0].flaw}")
    return found


def quoted(text: str, candidate: Candidate) -> str:
    return quote(" ".join(text[candidate.start : candidate.end].split()))


def _identity(candidate: Candidate) -> object:
    if candidate.flaw:
        return "flawed", candidate.start
    value = candidate.value
    return json.dumps(value, sort_keys=True, default=str) if isinstance(value, list | dict) else value


def among(text: str, candidates: Sequence[Candidate], pick: Pick) -> Found:
    # A check works back from the answer, so it ends in some other number.
    check = _CHECK.search(text, candidates[0].end, candidates[-1].start)
    working = between(candidates, 0, check.start()) if check else candidates
    if closing := _closing_equation(text, working):
        return closing, "equation"
    distinct = list({_identity(each): each for each in working}.values())
    if len(distinct) == 1:
        return distinct[0], "single"
    if pick and (flawless := [each for each in candidates if not each.flaw]):
        return flawless[0 if pick == "first" else -1], pick
    raise ambiguous(text, working)


def ambiguous(text: str, candidates: Sequence[Candidate]) -> ReplyError:
    distinct = list({_identity(each): each for each in candidates}.values())
    listed = ", ".join(quoted(text, each) for each in distinct[:_MOST_LISTED])
    more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
    return ReplyError(f"ambiguous: {listed}{more}")


def _closing_equation(text: str, candidates: Sequence[Candidate]) -> Candidate | None:
    """After it, only its own value may be named again."""
    last = _identity(candidates[-1])
    for candidate in reversed(candidates):
        if _identity(candidate) != last:
            return None
        if follows(_EQUALS, text, candidate.start) and not follows(_OTHER_SOLUTION, text, candidate.start):
            # In "It is 12, because 12 * 12 = 144" the equation is only the reason.
            reason = _BECAUSE.search(text, max(candidate.start - _LONGEST_REASON, 0), candidate.start)
            sentence = max(text.rfind(stop, 0, candidate.start) for stop in (". ", "\n"))
            claims = between(candidates, sentence, reason.start()) if reason else ()
            return None if claims and _identity(claims[-1]) != last else candidate
    return None
