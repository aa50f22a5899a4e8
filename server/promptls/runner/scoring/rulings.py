"""Reads a judge's yes or no. A judge often quotes the reply, so only a word in a verdict's place counts."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from promptls.language.reply import Reply, brief
from promptls.replies.brackets import json_in
from promptls.replies.reasoning import without_reasoning

Statement = TypeVar("Statement")
_MEANINGS = {"yes": True, "true": True, "pass": True, "no": False, "false": False, "fail": False}
_VERDICT_KEYS = ("verdict", "judgement", "judgment", "pass", "passed", "answer", "result")
_REASON_KEYS = ("reason", "reasoning", "explanation")
_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\r]")
_FENCE = re.compile(r"^[ ]{0,8}```\w{0,10}|```[ ]{0,8}$", re.MULTILINE)
# A quotation of one bare word stays, since a judge may put its own verdict in quotes.
_QUOTATION = re.compile(
    r"""(?P<word> ["“'‘`]\w{1,5}[.!]?["”'’`] )
  | "[^"]{0,500}+" | “[^”]{0,500}+” | `[^`]{0,500}+` | (?<!\w)['‘][^'’\n]{0,500}+['’](?!\w)
  | ^>(?![ ]?\w{1,5}\W{0,3}\Z).*""",
    _FLAGS,
)
_MARKS = r"""[*_"'“”‘’`]{0,4}"""
# Not the `no` of `No error is found`, or the `yes` of `yes or no`.
_WORD = rf"""{_MARKS} ({"|".join(_MEANINGS)}) {_MARKS}
    (?= [ ]{{0,4}} (?: [^\w /?*"'“”‘’`-] | -[ ] | $ )
      | [ ](?:it|I|he|she|they|we|you|the|this|that|there|because|since|as|but|indeed)\b )"""
_SENTENCE_START = r"(?: ^[ \#*_-]{0,8} | (?<=[.!?…])[ ][*_]{0,3} )"
_OPENING = re.compile(rf"\A(?:A:)?[\s\#(\[>-]*+ {_WORD}", _FLAGS)
_LABELLED = re.compile(
    rf"""(?: (?: {_SENTENCE_START} | \bmy[ ] ) (?:final[ ]|overall[ ])?
        (?:verdict|judge?ment|answer|decision|conclusion) [*_]{{0,3}}[ ]?[:：\n] [\s*_]{{0,9}}
      | <(?:answer|verdict)>\s{{0,4}} | \\boxed\{{ ) {_WORD}""",
    _FLAGS,
)
# After a colon, it may be what the reply says.
_CLOSING = re.compile(rf"[^:\s] (?: \s{{0,9}}\n | (?<=[.!?…])[ ] ) [ ]{{0,8}} {_WORD} [.!*]{{0,3}}\Z", _FLAGS)
_CONCLUDED = re.compile(
    rf"""(?: {_SENTENCE_START} | (?:,|\bso|\btherefore|\bthus)[ ] )
    (?:the|my)[ ](?:final[ ]|correct[ ])?(?:answer|verdict)[ ]is:?[ ] {_WORD}""",
    _FLAGS,
)


class Ruling(NamedTuple):
    """What a judge says of one question."""

    is_yes: bool
    reason: str = ""

    def __str__(self) -> str:
        said = f"the judge says {'yes' if self.is_yes else 'no'}"
        return f"{said}: {brief(self.reason)}" if self.reason.strip() else said


def ruling_in(verdict: Reply | None) -> Ruling:
    """Raises ValueError if there is none, or if the judge says both."""
    text = said_by(verdict)
    rulings = list(statements(text, _of_object, _of_prose))
    if len({each.is_yes for each in rulings}) != 1:
        raise ValueError(f"the judge's verdict is neither yes nor no: {brief(text)}")
    return rulings[0]


def said_by(verdict: Reply | None) -> str:
    """Raises ValueError if the judge has not answered."""
    if verdict is None:
        raise ValueError("no judge has seen this reply yet. `promptls run` asks one")
    if verdict.status != "ok":
        raise ValueError(f"the judge gave no verdict: {verdict.detail or verdict.status}")
    return verdict.text


def statements(
    said: str,
    of_object: Callable[[dict[str, object]], Statement | None],
    of_prose: Callable[[str, str], Iterator[Statement]],
) -> Iterator[Statement]:
    """The judge's own. `of_object` gets keys in lower case, and `of_prose` the other text and a reason."""
    text = _INVISIBLE.sub("", without_reasoning(said)).strip()
    unfenced = _FENCE.sub("", text).strip()
    prose, done = [], 0
    for start, end, value, _ in json_in(unfenced) if "{" in text else ():
        if not isinstance(value, dict):
            continue
        before, after = unfenced[done:start], unfenced[end : end + 1]
        fields = {key.lower(): each for key, each in value.items()}
        statement = of_object(fields)
        is_whole = end - start == len(unfenced)
        stands_apart = before[-1:] in ("", "\n") and after in ("", "\n")
        # Among other text, only an object of the form that was asked for is the judge's own.
        if statement and (is_whole or (stands_apart and reason_in(fields))):
            yield statement
        prose.append(before)
        done = end
    yield from of_prose("…".join([*prose, unfenced[done:]]), text if " " in text else "")


def reason_in(fields: dict[str, object]) -> str:
    """Empty if the judge's object has none."""
    return next((str(fields[key]) for key in _REASON_KEYS if fields.get(key)), "")


def own_words(text: str) -> str:
    """Without what the judge quotes."""
    return _QUOTATION.sub(lambda each: each["word"] or "…", text)


def _of_object(fields: dict[str, object]) -> Ruling | None:
    word = next((str(fields[key]) for key in _VERDICT_KEYS if key in fields), "")
    is_yes = _MEANINGS.get(word.strip(" .").lower())
    return None if is_yes is None else Ruling(is_yes, reason_in(fields))


def _of_prose(text: str, reason: str) -> Iterator[Ruling]:
    own = own_words(text)
    placed = [*_OPENING.findall(own), *_LABELLED.findall(own)]
    closing = _CLOSING.search(own)
    # A judge that has given its verdict may go on to answer a question of its own.
    if closing and not (placed and closing[0].startswith("?")):
        placed.append(closing[1])
    for word in placed or _CONCLUDED.findall(own):
        yield Ruling(_MEANINGS[word.casefold()], reason)
