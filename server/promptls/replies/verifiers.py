"""The verifier of each `expect` type, and `extract`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from promptls.language.config.expect import ONE_OF, SCHEMA, SCHEMA_KEYWORDS, label_text
from promptls.language.config.settings import Settings
from promptls.language.types.shapes import Json
from promptls.replies import registry
from promptls.replies.base import Extracted, FormatVerifierBase, Pick, ReplyError, Verifier, trimmed_span
from promptls.replies.brackets import json_in, likely_json_in
from promptls.replies.calls import CallReader, span_of
from promptls.replies.candidate import LETTER, Candidate, follows
from promptls.replies.labels import Labels
from promptls.replies.lists import number_lists_in, string_lists_in, words_between_commas
from promptls.replies.number_words import amounts_in
from promptls.replies.numbers import numbers_in
from promptls.replies.parts import answer_in
from promptls.replies.reading import AnswerKind, AnswerReader
from promptls.replies.schemas import Schema
from promptls.replies.search import quoted, search

# Before most words, `no`, `true` and `false` describe that word: "no doubt", "a true friend".
_BOOL = re.compile(
    rf"(?<!{LETTER})(?<!-)(?:yes|(?:(?<=is )|(?<=: ))(?:true|false)|(?:no|true|false)(?![ ](?!"
    rf"(?:it|i|he|she|they|we|you|the|this|that|there|because|since|as|but|or|and)\b)\w))(?!{LETTER}|-)",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"(?:not|n['’]t|\bnever|\bwhether|\bif|\bunsure)\b[^,.;:!?\n]*\Z", re.IGNORECASE)
# `It only says yes` reports a word of someone else's. `I would say yes` answers.
_REPORTED = re.compile(
    r"(?<!\bI )\b(?:says|said|repl(?:ies|ied)|answer(?:s|ed)|writes|wrote|contains|the word)"
    r"(?: (?:only|just))? [*\"'“‘]{0,2}\Z",
    re.IGNORECASE,
)
_IS_ANSWER = re.compile(r"\b(?:so|but|therefore) the answer is\W*\Z", re.IGNORECASE)
_LONGEST_CLAUSE, _LONGEST_SCALAR = 60, 10_000


class _BuiltIn(FormatVerifierBase):
    _noun: str
    _kind = AnswerKind.DATA

    def _candidates(self, text: str) -> Iterable[Candidate]:
        raise NotImplementedError

    def _likely(self, text: str) -> Sequence[Candidate]:
        """The candidates when no `pick` is given."""
        return list(self._candidates(text))

    def _typed(self, value: Any) -> Any:
        """Raises ValueError with what is wrong."""
        return value

    def _value(self, text: str, candidate: Candidate) -> Any:
        try:
            return self._typed(candidate.value)
        except ValueError as error:
            raise ReplyError(f"{quoted(text, candidate)} {error}") from None

    def _whole(self, text: str) -> Candidate:
        is_too_long = self._kind is not AnswerKind.DATA and len(text.strip()) > _LONGEST_SCALAR
        first = None if is_too_long else next(iter(self._candidates(text)), None)
        if first is None or first.flaw or first[:2] != trimmed_span(text):
            raise ReplyError(f"the text is not just one {self._noun}")
        return first

    def verify(self, text: str) -> bool:
        try:
            self._value(text, self._whole(text))
        except ReplyError:
            return False
        return True

    def convert(self, text: str) -> Any:
        return self._value(text, self._whole(text))

    def match(self, text: str) -> Any:
        try:
            return self._decide(text, None).value
        except ReplyError:
            return None

    def _search(self, text: str, pick: Pick) -> Extracted:
        has_own_match = type(self).match is not _BuiltIn.match
        return super()._search(text, pick) if has_own_match else self._decide(text, pick)

    def _decide(self, text: str, pick: Pick) -> Extracted:
        if pick:
            candidate, rule = search(text, list(self._candidates(text)), self._noun, pick)
        else:
            candidate, rule = answer_in(text, AnswerReader(self._likely, self._noun, self._kind))
        return Extracted(self._value(text, candidate), candidate[:2], rule)


def _integer(value: Fraction) -> int:
    if value.denominator != 1:
        raise ValueError("has a fraction, and is never rounded")
    return value.numerator


def _float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        raise ValueError("is too large for a float") from None


class FormatVerifierInt(_BuiltIn):
    """Finds an integer. A number with a fraction is an error, and is never rounded."""

    cls, _noun = int, "number"
    _kind, _likely = AnswerKind.NUMBER, staticmethod(amounts_in)
    _candidates, _typed = staticmethod(numbers_in), staticmethod(_integer)


class FormatVerifierFloat(_BuiltIn):
    """Finds a number, and gives it as a float."""

    cls, _noun = float, "number"
    _kind, _likely = AnswerKind.NUMBER, staticmethod(amounts_in)
    _candidates, _typed = staticmethod(numbers_in), staticmethod(_float)


class FormatVerifierListInt(_BuiltIn):
    """Finds a list of integers."""

    cls, _noun = list, "list of numbers"
    _candidates = staticmethod(number_lists_in)

    def _typed(self, value: Any) -> Any:
        return list(map(_integer, value))


class _ListFloat(FormatVerifierListInt):
    def _typed(self, value: Any) -> Any:
        return list(map(_float, value))


class FormatVerifierHumanReadableList(_BuiltIn):
    """Finds a numbered or bulleted list, or a list of strings."""

    cls, _noun = list, "list"
    _candidates = staticmethod(string_lists_in)

    def _likely(self, text: str) -> Sequence[Candidate]:
        return string_lists_in(text) or words_between_commas(text)


class FormatVerifierStringList(FormatVerifierHumanReadableList):
    """Nerif has two verifiers for lists of strings. Here each reads what either does."""


class _Bool(_BuiltIn):
    cls, _noun, _kind = bool, "yes or no", AnswerKind.LABEL

    def _candidates(self, text: str) -> Iterable[Candidate]:
        for match in _BOOL.finditer(text):
            is_doubted = _DOUBT.search(text, max(match.start() - _LONGEST_CLAUSE, 0), match.start())
            flaw = "is denied or doubted" if is_doubted and not _IS_ANSWER.search(is_doubted[0]) else ""
            yield Candidate(*match.span(), match[0].lower() in ("yes", "true"), flaw)

    def _likely(self, text: str) -> Sequence[Candidate]:
        return [each for each in self._candidates(text) if not follows(_REPORTED, text, each.start)]


class FormatVerifierJson(_BuiltIn):
    """Finds a JSON value, also in prose or a code fence."""

    cls, _noun = object, "JSON"
    _candidates, _likely = staticmethod(json_in), staticmethod(likely_json_in)


class _Calls(FormatVerifierBase):
    """With no functions to go by, it reads JSON, and `##` calls whose arguments have names."""

    cls = list

    def _search(self, text: str, pick: Pick) -> Extracted:
        calls = CallReader(Settings()).written_in(text)
        if flawed := next((each for each in calls if each.flaw), None):
            raise ReplyError(f"a call cannot be read: {flawed.flaw}")
        if not calls:
            raise ReplyError("found no call")
        return Extracted([each.as_json() for each in calls], span_of(calls), "written")


_BUILT_IN: dict[str, type[FormatVerifierBase]] = {
    "int": FormatVerifierInt,
    "float": FormatVerifierFloat,
    "bool": _Bool,
    "list[int]": FormatVerifierListInt,
    "list[float]": _ListFloat,
    "list[str]": FormatVerifierHumanReadableList,
    "json": FormatVerifierJson,
    "call": _Calls,
}


def verifier_for(expect: str | Mapping[str, Any] | Verifier) -> FormatVerifierBase:
    """Raises LookupError. For a name that a package registers, this runs that package's code."""
    if isinstance(expect, Mapping):
        return _verifier_of(expect)
    found = (_BUILT_IN.get(expect) or registry.load(expect)) if isinstance(expect, str) else expect
    verifier = found() if isinstance(found, type) else found
    if not isinstance(verifier, FormatVerifierBase):
        raise LookupError(f"the verifier {expect!r} is no FormatVerifierBase")
    return verifier


def as_json(value: Any) -> Any:
    """An installed verifier may give any object. One that JSON lacks becomes its text."""
    return json.loads(json.dumps(value, default=str, skipkeys=True))


def extract(text: str, expect: str | Mapping[str, Any] | Verifier, pick: Pick = None) -> Extracted:
    """The answer in a reply. Raises ReplyError if there is none, or if several are left and no `pick`."""
    if pick not in (None, "first", "last"):
        raise ValueError(f"pick must be 'first', 'last' or None, not {pick!r}")
    return verifier_for(expect)._extract(text, pick)


class NerifFormat:
    """Applies a verifier to a reply, as Nerif's formatter does."""

    def try_convert(self, text: str, verifier: Verifier) -> Any:
        """The value in a reply. Raises ValueError if there is none."""
        return (verifier() if isinstance(verifier, type) else verifier)(text)

    @staticmethod
    def json_parse(text: str) -> Any:
        """The JSON in a reply, also in prose or a code fence. Raises ValueError if there is none."""
        return FormatVerifierJson()(text)


class _OneOf(_BuiltIn):
    _noun, _kind = "label", AnswerKind.LABEL

    def __init__(self, labels: Sequence[Json]) -> None:
        self._labels = Labels(labels)

    def _candidates(self, text: str) -> Iterable[Candidate]:
        whole = self._labels.whole(text)
        return [whole] if whole else self._labels.named_in(text)

    def _likely(self, text: str) -> Sequence[Candidate]:
        whole = self._labels.whole(text)
        return [whole] if whole else self._labels.chosen_in(text)


class _OfSchema(FormatVerifierJson):
    def __init__(self, schema: Json) -> None:
        self._schema = Schema(schema)

    def _decide(self, text: str, pick: Pick) -> Extracted:
        """JSON that is not valid, such as the schema said again, hides none that is."""
        found = json_in(text)
        valid = [each for each in found if not each.flaw and not self._schema.invalidity(each.value)]
        candidate, rule = search(text, valid or found[-1:], self._noun, pick)
        return Extracted(self._value(text, candidate), candidate[:2], rule)

    def _value(self, text: str, candidate: Candidate) -> Any:
        if reason := self._schema.invalidity(candidate.value):
            raise ReplyError(f"the JSON does not fit the schema: {reason}")
        return candidate.value


def _verifier_of(expect: Mapping[str, Any]) -> FormatVerifierBase:
    labels = expect.get(ONE_OF)
    if isinstance(labels, list | tuple) and labels and all(label_text(each).strip() for each in labels):
        return _OneOf(labels)
    if labels is not None or not expect.keys() & {SCHEMA, *SCHEMA_KEYWORDS}:
        raise LookupError('a mapping as the type is {"one_of": [label, …]} or {"schema": {…}}')
    try:
        return _OfSchema(expect.get(SCHEMA, dict(expect)))
    except ValueError as reason:
        raise LookupError(f"cannot use the schema: {reason}") from None
