"""Cuts a line into sentences. Where it is in doubt it makes no cut, since half a sentence is no unit."""

import re
from collections.abc import Callable, Iterator

from promptls.rewriting.deleting import Stretch

_END = re.compile(
    r"""(?<![.!?])(?P<mark>[.!?।؟]++)["'”’»)\]>*_]*+(?P<gap>[ \t]++)"""
    r"""|[。！？]++[”’」』）]*+(?P<cjk_gap>[ \t]*+)"""
)
# A sentence that comes to start its line must not begin a fence, a comment, a table or a heading.
_START = re.compile(r"""[\w"'“‘«¿¡(\[<{「『（]|`(?!``)|\*{1,2}\w""")
_ENCLOSED = re.compile(
    r"""(?<!`)(`++).{1,500}?(?<!`)\1(?!`)|"[^"]{0,1000}"|“[^“”]*”|«[^«»]*»|「[^「」]*」|『[^『』]*』"""
    r"""|\([^()]*\)|（[^（）]*）|\[[^\[\]]*\]|\{[^{}]*\}|\*\*[^*]+\*\*"""
    r"""|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,500}+['’](?!\w)"""
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’=])(?:[^\W\d_]|(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}|approx|ca|cf|co|corp|dept|dr|eg|esp|ex|excl|fig"
    r"|ie|inc|incl|jr|ltd|max|min|mrs?|ms|prof|resp|sr|st|viz|vol|vs"
    r"|bspw|bzgl|bzw|evtl|exkl|ggf|inkl|mwst|sog|vgl|zzgl|mme|sra|uds?|напр|см)\Z",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:no|nr|art|sec|ch|pp|ext|tel|jan|feb|aug|sept?|oct|nov|dec)\Z", re.IGNORECASE
)
_LIST_NUMBER = re.compile(r"(?:\A|[.:;!?,][ \t]+|\b(?i:step|am|de[mnr]|vom|zum) )[0-9]{1,2}\Z")
_LONG_WORD = re.compile(r"[^\W\d_]{4}\Z")
_LOOK_BACK = 20


def sentences(line: str, can_cut: Callable[[int], bool]) -> Iterator[Stretch]:
    """`can_cut` is asked about the offset just after a sentence. The line has no blanks at its edges."""
    enclosed = bytearray(len(line) + 1)
    for found in _ENCLOSED.finditer(line):
        enclosed[found.start() + 1 : found.end()] = b"\1" * (len(found[0]) - 1)
    start = 0
    for found in _END.finditer(line):
        end = found.start("gap" if found["mark"] else "cjk_gap")
        if enclosed[end] or not _START.match(line, found.end()) or not can_cut(end):
            continue
        before = line[max(start, found.start() - _LOOK_BACK) : found.start()]
        if not found["mark"] or _ends_a_sentence(before, line[found.start() : end], line[found.end()]):
            yield start, end
            start = found.end()
    yield start, len(line)


def _ends_a_sentence(before: str, marks: str, following: str) -> bool:
    if marks == "." and (_ABBREVIATION.search(before) or _LIST_NUMBER.search(before)):
        return False
    if following.isdigit() and _BEFORE_A_NUMBER.search(before):
        return False
    # Some write no capitals. After a short word, though, the stop may be an abbreviation's.
    return not following.islower() or (marks == "." and bool(_LONG_WORD.search(before)))
