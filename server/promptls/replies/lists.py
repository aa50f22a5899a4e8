"""Lists in a reply: literals, bullets or numbered lines, and numbers between commas."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from promptls.replies.brackets import bracketed
from promptls.replies.candidate import Candidate
from promptls.replies.numbers import read_number

_LINE = re.compile(r"^([ \t]*+)(?:(?:([-*+•–])|\**+(\d{1,4})[.):]\**+)[ \t]++)?(\S.*)", re.MULTILINE)
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)([^*_`]+)\1")
_ITEM = re.compile(r"""\s*+(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|(-?[\d.]++))\s*+(?:,|\Z)""")
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"')
_PLAIN = r"[-−]?\d++(?:\.\d++)?"
_BARE_LIST = re.compile(
    rf"(?:^|:|\b(?:are|is)\b)[ *]{{0,9}}({_PLAIN}(?:, ?{_PLAIN})++(?:,? and {_PLAIN})?)"
    rf"[*.!]{{0,3}}[ \r]{{0,9}}$",
    re.MULTILINE,
)
_START = attrgetter("start")


@dataclass(slots=True)
class _Bullets:
    start: int
    end: int
    indent: int
    number: int | None
    items: list[list[str]] = field(default_factory=list)  # each as its lines
    is_interrupted: bool = False


def _plain(item: str) -> str:
    return emphasis[2] if (emphasis := _EMPHASIS.fullmatch(item)) else item


def _bulleted(text: str) -> Iterator[Candidate]:
    """What is nested under an item is no item. Text between two numbered items does not end their list."""
    lists: list[_Bullets] = []
    for line in _LINE.finditer(text):
        indent, number, content = len(line[1]), int(line[3]) if line[3] else None, line[4].rstrip()
        end, is_item, last = line.start(4) + len(content), line[2] or line[3], lists[-1] if lists else None
        is_next = last and last.number is not None and number == last.number + 1
        if last and not last.is_interrupted and indent > last.indent + bool(is_item) and not is_next:
            if not is_item and text.count("\n", last.end, line.start()) == 1:
                last.items[-1].append(content)
                last.end = end
            last.is_interrupted = not is_item and last.end != end and last.number is not None
            continue
        if not is_item:
            if last:
                last.is_interrupted = True
            continue
        is_alike = last and not last.is_interrupted and number == last.number
        if last is None or not (is_next or is_alike):
            lists.append(last := _Bullets(line.end(1), end, indent, number))
        last.items.append([content])
        last.end, last.number, last.is_interrupted = end, number, False
    return (
        Candidate(each.start, each.end, [_plain(" ".join(item)) for item in each.items]) for each in lists
    )


def _literals(text: str) -> Iterator[Candidate]:
    return (each for each in bracketed(text) if text[each.start] == "[")


def _unescaped(source: str) -> str:
    as_json = _QUOTE_OR_ESCAPE.sub(lambda each: {"\\'": "'", '"': '\\"'}.get(each[0], each[0]), source)
    return str(json.loads(f'"{as_json}"', strict=False))


def _strings(literal: Candidate) -> Candidate:
    inside, items, done = literal.value[1:-1].rstrip(), [], 0
    try:
        while item := _ITEM.match(inside, done):
            items.append(_unescaped(item[item.lastindex or 0]))
            done = item.end()
    except ValueError:
        done = -1
    return literal._replace(value=items, flaw="" if done == len(inside) else "is no list of strings")


def _outermost(candidates: list[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for each in sorted(candidates, key=_START):
        if not kept or kept[-1].end <= each.start:
            kept.append(each)
    return kept


def string_lists_in(text: str) -> list[Candidate]:
    literals = [each if each.flaw else _strings(each) for each in _literals(text)]
    return _outermost([*_bulleted(text), *literals])


def _numbers(found: Candidate, items: list[str]) -> Candidate:
    # In [1,040] the comma may group digits.
    values = [None if re.match(r"0\d", each) else read_number(each.strip()) for each in items]
    return found._replace(value=values, flaw="is no list of numbers" if None in values else "")


def number_lists_in(text: str) -> list[Candidate]:
    literals = []
    for each in _literals(text):
        inside = each.value[1:-1].strip().removesuffix(",")
        literals.append(each if each.flaw else _numbers(each, inside.split(",") if inside else []))
    bullets = [found for each in _bulleted(text) if not (found := _numbers(each, each.value)).flaw]
    bare = [
        _numbers(Candidate(*each.span(1), None), re.split(r",? and |,", each[1]))
        for each in _BARE_LIST.finditer(text)
    ]
    return _outermost([*literals, *bullets, *bare])
