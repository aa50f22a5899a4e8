"""From an entry of `checks` or `score` to the check of one case."""

import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from promptls.language.config import checks as kinds
from promptls.language.config.cell_checks import checks_in
from promptls.language.config.checks import CheckEntry, lone_variable
from promptls.language.config.expect import SCHEMA
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria, as_json_text
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.types.phrases import json_text
from promptls.language.types.shapes import ANY, Json, Type
from promptls.language.variables import plain_json
from promptls.replies import checks
from promptls.replies.examining import Check
from promptls.replies.python_check import InPython
from promptls.syntax.problem import quote


def filled(entry: CheckEntry, criteria: Criteria, evaluator: Evaluator) -> Check:
    """Raises Unfillable, or ValueError if no reply could be checked by it."""
    if entry.function:
        return InPython.of_case(entry.function, criteria, evaluator, entry.is_score)
    makers = _SCORE_MAKERS if entry.is_score else _CHECK_MAKERS
    return makers[entry.kind](_Value(entry.value, criteria, evaluator))


class _Value(NamedTuple):
    """What an entry holds in one case, read in the form that its kind needs."""

    data: Data
    criteria: Criteria
    evaluator: Evaluator
    is_in_a_cell: bool = False  # which is data, and no template

    def text(self) -> str:
        return "" if self._value_of(self.data) is None else self._text_of(self.data).strip()

    def texts(self) -> list[str]:
        """An empty cell asks for nothing."""
        texts = (text for item in self.data.items or [self.data] for text in self._texts_of(item))
        return [text for text in texts if text.strip()]

    def structure(self) -> Json:
        return self._value_of(self.data, self.criteria.reply_type)

    def answers(self) -> list[str]:
        """Each as `answer` would give it."""
        expect, answer = self.evaluator.settings.expect, self.evaluator.settings.answer
        if expect and expect.is_call:
            raise ValueError("`equals_any` cannot compare calls. Use `answer`")
        if self.data.items is None:
            return self.texts()
        if expect.name.startswith(("list", "json", SCHEMA)) if expect else answer and not answer.is_scalar:
            return [text for text in map(self._structured_answer, self.data.items) if text.strip()]
        if not all(item.is_scalar for item in self.data.items):
            raise ValueError("`equals_any` compares a list or a mapping only with an `expect` such as `json`")
        return self.texts()

    def listed_checks(self) -> list[tuple[str, Check]]:
        """Those in the case's cell, each with its label."""
        column = lone_variable(self.data)
        assert column is not None
        if not self.evaluator.settings.axis_of(column):
            raise ValueError(f"`from` needs a column of `cases`, and {quote(column.name)} is none")
        return [
            (entry.label, _CHECK_MAKERS[entry.kind](self._replace(data=entry.value, is_in_a_cell=True)))
            for entry in checks_in(self.evaluator.data(column))
        ]

    def word_count(self) -> int:
        text = self.text()
        if not re.fullmatch(r"[0-9]{1,15}", text):
            raise ValueError(
                f"`max_words` must be a whole number, and not {quote(text) if text else 'empty'}"
            )
        return int(text)

    def pattern(self) -> str:
        pattern = self.data.text if self.is_in_a_cell else self.criteria.pattern(self.data, self.evaluator)
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"`regex` is no pattern: {getattr(error, 'msg', error)}") from None
        return pattern

    def _texts_of(self, item: Data) -> list[str]:
        """A lone variable may hold a list of them."""
        value = self._value_of(item)
        if isinstance(value, list):
            return [each if isinstance(each, str) else json_text(each) for each in value]
        return [] if value is None and item.text != "null" else [self._text_of(item)]

    def _structured_answer(self, item: Data) -> str:
        return self._text_of(item) if item.is_scalar else as_json_text(self._replace(data=item).structure())

    def _text_of(self, data: Data) -> str:
        return data.text if self.is_in_a_cell else self.criteria.text(data, self.evaluator)

    def _value_of(self, data: Data, wanted: Type = ANY) -> Json:
        return plain_json(data) if self.is_in_a_cell else self.criteria.value(data, self.evaluator, wanted)


def _graded_by_judge(value: _Value) -> Check:
    if not (question := value.text()):
        raise ValueError("the judge's question is empty, so there is nothing to grade by")
    return checks.Judged(question, is_graded=True)


_CHECK_MAKERS: dict[str, Callable[[_Value], Check]] = {
    kinds.CONTAINS: lambda value: checks.Contains(value.texts()),
    kinds.CONTAINS_ANY: lambda value: checks.ContainsAny(value.texts()),
    kinds.EQUALS_ANY: lambda value: checks.EqualsAny(value.answers()),
    kinds.LACKS: lambda value: checks.Lacks(value.texts()),
    kinds.REGEX: lambda value: checks.Matches(value.pattern()),
    kinds.MAX_WORDS: lambda value: checks.MaxWords(value.word_count()),
    kinds.FIELDS: lambda value: checks.Fields(value.structure()),
    kinds.INCLUDES: lambda value: checks.Fields(value.structure(), allows_more_items=True),
    kinds.FROM: lambda value: checks.AllOf(value.listed_checks()),
    kinds.JUDGE: lambda value: checks.Judged(value.text()),
}
_SCORE_MAKERS: dict[str, Callable[[_Value], Check]] = {
    kinds.JUDGE: _graded_by_judge,
}
