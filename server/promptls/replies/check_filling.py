"""From an entry of `checks` or `score` to the check of one case."""

import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from promptls.language.config import checks as kinds
from promptls.language.config.checks import CheckEntry
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.types.phrases import json_text
from promptls.language.types.shapes import Json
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

    def text(self) -> str:
        is_null = self.criteria.value(self.data, self.evaluator) is None
        return "" if is_null else self.criteria.text(self.data, self.evaluator).strip()

    def texts(self) -> list[str]:
        """An empty cell asks for nothing."""
        texts = (text for item in self.data.items or [self.data] for text in self._texts_of(item))
        return [text for text in texts if text.strip()]

    def structure(self) -> Json:
        return self.criteria.value(self.data, self.evaluator, self.criteria.reply_type)

    def word_count(self) -> int:
        text = self.text()
        if not re.fullmatch(r"[0-9]{1,15}", text):
            raise ValueError(
                f"`max_words` must be a whole number, and not {quote(text) if text else 'empty'}"
            )
        return int(text)

    def pattern(self) -> str:
        pattern = self.criteria.pattern(self.data, self.evaluator)
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"`regex` is no pattern: {getattr(error, 'msg', error)}") from None
        return pattern

    def _texts_of(self, item: Data) -> list[str]:
        """A lone variable may hold a list of them."""
        value = self.criteria.value(item, self.evaluator)
        if isinstance(value, list):
            return [each if isinstance(each, str) else json_text(each) for each in value]
        return [] if value is None and item.text != "null" else [self.criteria.text(item, self.evaluator)]


def _graded_by_judge(value: _Value) -> Check:
    if not (question := value.text()):
        raise ValueError("the judge's question is empty, so there is nothing to grade by")
    return checks.Judged(question, is_graded=True)


_CHECK_MAKERS: dict[str, Callable[[_Value], Check]] = {
    kinds.CONTAINS: lambda value: checks.Contains(value.texts()),
    kinds.LACKS: lambda value: checks.Lacks(value.texts()),
    kinds.REGEX: lambda value: checks.Matches(value.pattern()),
    kinds.MAX_WORDS: lambda value: checks.MaxWords(value.word_count()),
    kinds.FIELDS: lambda value: checks.Fields(value.structure()),
    kinds.JUDGE: lambda value: checks.Judged(value.text()),
}
_SCORE_MAKERS: dict[str, Callable[[_Value], Check]] = {
    kinds.JUDGE: _graded_by_judge,
}
