"""The label, or the yes or no, that a reply settles on, where no marker points at one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from promptls.replies.base import Span
from promptls.replies.candidate import Candidate, follows, is_emphasised, the_only, with_values
from promptls.replies.search import Found
from promptls.replies.sentences import COPULA, FLAGS, INFERS, end_of, sentences_in
from promptls.replies.statements import last_step, outside_parentheses

_STARTS_LINE = re.compile(
    r"""^[-*#>\s\[("'`_]{0,9} (?: (?:option|choice)[ ]\(? | [A-E]\)\W{1,3} )? \Z""", FLAGS | re.MULTILINE
)
_STANDS_APART = re.compile(r"[*_\"'`]{0,3}(?:[\]).,:;!。，]|[ ]?[-–—(]\s?|[ \r]*$)", re.MULTILINE)
_ENDS_LINE = re.compile(r"[^\w\n]{0,9}$", re.MULTILINE)
_PREDICATE = re.compile(
    rf"""(?: {COPULA} | \bas | \bunder | \bcall[ ]it | \bsay )
    (?:[ ](?:\w+ly|an?|very|quite|about|option|choice))* [ *_"'“(\[:]* \Z""",
    FLAGS,
)
_APPROVED = re.compile(
    r"""[)*"'\]]{0,4}[ ](?:is|seems|must[ ]be|would[ ]be)[ ]
    (?:(?:the[ ])?(?:only[ ])?(?:correct|right|best|most[ ](?:accurate|likely|appropriate))\b|the[ ]answer)
  | [^\n]{0,60}?(?:[✓✔✅]|[-–—:().][ *]{0,3}(?:this[ ]is[ ])?correct\b(?![ ]\w))""",
    FLAGS,
)
_EITHER = re.compile(r"[*)\" ]{0,4}(?:,|/|,? ?(?:or|and))[ *(\"]{0,4}")
_LONGEST_LEAD = 12


def _has_rival(text: str, label: Candidate, labels: Sequence[Candidate]) -> bool:
    """As in `yes/no` and `positive or neutral`."""
    return any(
        label in (one, other) and one.value != other.value and _EITHER.fullmatch(text, one.end, other.start)
        for one, other in pairwise(labels)
    )


def opening_label(text: str, labels: Sequence[Candidate]) -> Candidate | None:
    """`No, because …` or `(B) Paris`, unless the reply goes on to list the others in the same way."""
    first = labels[0]
    if len(text[: first.start].strip()) > _LONGEST_LEAD or _has_rival(text, first, labels[:2]):
        return None
    heads = [
        label
        for label in labels
        if follows(_STARTS_LINE, text, label.start) and _STANDS_APART.match(text, label.end)
    ]
    if first not in heads[:1]:
        return None
    # If the list of all choices has it again, it is not that list's first item.
    is_listed_again = isinstance(first.value, str) and any(each.value == first.value for each in heads[1:])
    return first if the_only(heads) or is_listed_again or _ENDS_LINE.match(text, first.end) else None


def _said_in(text: str, sentence: Span, labels: Sequence[Candidate]) -> Sequence[Candidate]:
    labels = outside_parentheses(text, sentence, labels)
    return last_step(text, end_of(sentence), labels, labels)


def _inferred(text: str, sentence: Span, labels: Sequence[Candidate]) -> Candidate | None:
    inference, said = INFERS.search(text, *sentence), _said_in(text, sentence, labels)
    if not inference or not said or said[0].start < inference.start():
        return None
    return the_only(said) or the_only([each for each in said if is_emphasised(text, each)])


def _last_word(text: str, sentence: Span, labels: Sequence[Candidate]) -> Candidate | None:
    """A label alone at the end, unless it answers a question on the way or ends a list of labels."""
    last = labels[-1]
    around = text[sentence[0] : last.start] + text[last.end :]
    if around.strip(" \r\n*.#()[]\"'`") or text[: sentence[0]].rstrip().endswith("?"):
        return None
    is_listed = len(labels) > 1 and not any(map(str.isalpha, text[labels[-2].end : last.start]))
    return None if is_listed else last


def settled_label(text: str, labels: Sequence[Candidate]) -> Found | None:
    sentences = list(with_values(sentences_in(text), labels))
    approved = [each for each in labels if isinstance(each.value, str) and _APPROVED.match(text, each.end)]
    concluded = the_only(approved) or _inferred(text, *sentences[-1])
    if concluded and not _has_rival(text, concluded, labels):
        return concluded, "conclusion"
    opening, closing = opening_label(text, labels), _last_word(text, sentences[-1][0], labels)
    if opening and closing and opening.value != closing.value:
        return None
    if closing:
        return closing, "conclusion"
    if opening:
        return opening, "opening"
    if emphasised := the_only([each for each in labels if is_emphasised(text, each)]):
        return emphasised, "emphasis"
    # `Though the start is positive, the review is negative` says only the second.
    said = [each for sentence, within in sentences for each in _said_in(text, sentence, within)]
    found = the_only([each for each in said if follows(_PREDICATE, text, each.start)]) or the_only(said)
    return (found, "conclusion") if found and not _has_rival(text, found, labels) else None
