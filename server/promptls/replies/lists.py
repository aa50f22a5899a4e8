"""Lists in a reply: literals, bullets or numbered lines, and numbers between commas."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from promptls.replies.base import trimmed_span
from promptls.replies.brackets import bracketed
from promptls.replies.candidate import START, Candidate, follows
from promptls.replies.numbers import read_number

_LINE = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?P<bullet>[-*+•–])[ \t]++(?![-* ]++\r?$)"
    r"|(?:#{1,6} )?(?P<bold>\*\*)?(?P<number>\d{1,4})(?:[.):](?P<closed>\*\*)?[ \t]++|[.)](?=[^\W\d]{2})))?"
    r"(?P<content>\S.*)",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)([^*_`]+)\1")
_ITEM = re.compile(r"""\s*+(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|(-?[\d.]++))\s*+(?:,|\Z)""")
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"')
_PLAIN = r"[-−]?\d++(?:\.\d++)?"
_COMMA_RUN = re.compile(rf"(?<![\w.]){_PLAIN}(?:,\s{{0,9}}{_PLAIN})++(?:,? and {_PLAIN})?")
_INTRODUCES = re.compile(r"(?:^|[:{=]|\b(?:are|is))[ *]*\Z", re.MULTILINE)
_ENDS = re.compile(r"\\?\}|[*.!]{0,3}[ \r]{0,9}$|, (?:so|which)\b", re.MULTILINE)
_ONE_NUMBER = re.compile(r"\d{1,2},\d{3}")
_SHORT_ITEM = r"(?:and )?\w[\w'’-]*+(?: (?!and )\w[\w'’-]*+){0,2}(?: and \w[\w'’-]*+)?"
_WORD_LIST = re.compile(
    rf"(?P<lead>[^:\n]{{1,200}}:\s++)?(?P<items>{_SHORT_ITEM}(?:[,，、] ?{_SHORT_ITEM}){{1,1000}}+)\.?"
)
_TALK = re.compile(
    r"\b(?:I|you|we|it|is|are|was|not|no|yes|sorry|sure|well|please|thanks|okay)\b", re.IGNORECASE
)
_CITATION = re.compile(r"\[\d+\]")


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
        indent, number = len(line["indent"]), int(line["number"]) if line["number"] else None
        content, is_item = line["content"].rstrip(), line["bullet"] or line["number"]
        end, last = line.start("content") + len(content), lists[-1] if lists else None
        if line["bold"] and not line["closed"]:
            content = "**" + content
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
            lists.append(last := _Bullets(line.end("indent"), end, indent, number))
        last.items.append([content])
        last.end, last.number, last.is_interrupted = end, number, False
    for listed in lists:
        items = [" ".join(item) for item in listed.items]
        items = _on_one_line(items[0]) if len(items) == 1 and listed.number == 1 else items
        yield Candidate(listed.start, listed.end, list(map(_plain, items)))


def _on_one_line(first_item: str) -> list[str]:
    """Splits `a 2. b 3. c`."""
    pieces = re.split(r",? (\d{1,4})[.)] ", first_item)
    is_counting = all(int(each) == number for number, each in enumerate(pieces[1::2], 2))
    return pieces[::2] if is_counting else [first_item]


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
    for candidate in sorted(candidates, key=START):
        if not kept or kept[-1].end <= candidate.start:
            kept.append(candidate)
    return kept


def string_lists_in(text: str) -> list[Candidate]:
    sources = (
        literal
        for literal in _literals(text)
        if literal.value == text.strip() or not _CITATION.fullmatch(literal.value)
    )
    literals = [each if each.flaw else _strings(each) for each in sources]
    return _outermost([*_bulleted(text), *literals])


def _numbers(found: Candidate, items: list[str]) -> Candidate:
    # In [1,040] the comma may group digits.
    values = [None if re.match(r"0\d", each) else read_number(each.strip()) for each in items]
    return found._replace(value=values, flaw="is no list of numbers" if None in values else "")


def _split(items: str) -> list[str]:
    """In `1,200, 3,400` only the commas with a space part numbers."""
    spaced = re.split(r",? and |,\s+", items)
    if len(spaced) > 1 and all(re.fullmatch(r"[^,]+(?:,\d{3})*", each) for each in spaced):
        return spaced
    return re.split(r",? and |,", items) if items else []


def number_lists_in(text: str) -> list[Candidate]:
    literals = []
    for literal in _literals(text):
        inside = literal.value[1:-1].strip().removesuffix(",")
        literals.append(literal if literal.flaw else _numbers(literal, _split(inside)))
    bullets = [found for each in _bulleted(text) if not (found := _numbers(each, each.value)).flaw]
    bare = [
        _numbers(Candidate(*run.span(), None), _split(run[0]))
        for run in _COMMA_RUN.finditer(text)
        if not _ONE_NUMBER.fullmatch(run[0])
        and _ENDS.match(text, run.end())
        and (", " in run[0] or follows(_INTRODUCES, text, run.start()))
    ]
    return _outermost([*literals, *bullets, *bare])


def words_between_commas(text: str) -> list[Candidate]:
    """A reply, or what follows its colon, that is only short items: `oak, elm and ash`."""
    start, end = trimmed_span(text)
    found = _WORD_LIST.fullmatch(text, start, end)
    if found is None or _TALK.search(found["items"]):
        return []
    items = re.split(r",? and (?=[^,]{0,99}$)|[,，、] ?", found["items"])
    # Two words around a comma and a space are as often a sentence: `Sorry, friend`.
    is_list = len(items) > 2 or found["lead"] or " " not in found["items"]
    return [Candidate(*found.span("items"), items)] if is_list else []
