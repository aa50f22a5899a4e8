"""Most replies are a bare value, or end in a plainly marked one. Nothing else in them can change that.

Each shortcut gives just what `AnswerReader.read_closely` would, only sooner.
"""

import re
from collections.abc import Callable, Sequence

from promptls.replies.candidate import Candidate
from promptls.replies.search import Found
from promptls.replies.sentences import starts_sentence

_BARE = re.compile(r"\*{0,2}(?P<value>[A-Za-z]++|[0-9]++)[*.!]{0,3}\s*+")
_MARKER = r"""(?: (?:The|So,?[ ]the|(?:Therefore|Thus),[ ]the)[ ](?:final[ ]|correct[ ])?answer[ ]is
    | (?:\*\*)?(?:Final[ ][Aa]|A)nswer:(?:\*\*)? )"""
_NUMBER = r"-?[0-9]++(?:[.,][0-9]++)*+"
MARKED_NUMBER = re.compile(
    rf"""(?: {_MARKER}[ ](?:\*\*)?\$?(?P<box>\\boxed\{{)? | ^(?:\#{{4}}|A:)[ ] )
    (?P<value>{_NUMBER}) (?(box)\}}\$?) (?:\*\*)? \.? \s*+""",
    re.VERBOSE | re.MULTILINE,
)
MARKED_LABEL = re.compile(rf"{_MARKER}[ ]\(?(?P<value>[A-Za-z]++)\)?\.?\n*+", re.VERBOSE)


def plain_answer(
    text: str, marked: re.Pattern[str], candidates_in: Callable[[str], Sequence[Candidate]]
) -> Found | None:
    """None if the reply has to be read closely."""
    start, rule = 0, "single"
    if not (form := _BARE.fullmatch(text)):
        start, rule = _start_of_last_sentence(text.rstrip()), "marked"
        form = marked.fullmatch(text, start)
    if not form or not starts_sentence(text, start):
        return None
    found = candidates_in(text[start:])
    if len(found) != 1 or found[0].flaw:
        return None
    answer = Candidate(found[0].start + start, found[0].end + start, found[0].value)
    return (answer, rule) if answer[:2] == form.span("value") else None


def _start_of_last_sentence(text: str) -> int:
    line = text.rfind("\n") + 1
    stop = text.rfind(". ", line)
    return line if stop < 0 else stop + 2
