"""Warns of an `answer` or a check that no reply could pass."""

import re
from collections.abc import Iterator

from promptls.analysis.arguments import MAX_COMBINATIONS
from promptls.language.config.checks import CheckEntry
from promptls.language.config.expect import Expect, label_text
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.effort import Budget
from promptls.language.expansion.evaluation import Evaluator, Unfillable, within
from promptls.language.expansion.matrix import axes_named, count_checked_values, nth_values
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.types.phrases import json_text
from promptls.replies import registry
from promptls.replies.check_filling import filled
from promptls.replies.checks import EqualsAny, parts_of
from promptls.replies.examining import Check
from promptls.syntax.problem import Problem, quote, replace_with

_CHARACTERS_TO_EVALUATE = 200_000  # a very long template is tried with fewer values
_SHORT_INTEGER = re.compile(r"-?[0-9]{1,300}")
_LETTERS = "ABCDEFGHIJ"


def check_problems(
    check: CheckEntry, criteria: Criteria, settings: Settings, place: Data
) -> Iterator[Problem]:
    for evaluator in _fillings(check.value, criteria, settings):
        try:
            _require_right_answers(filled(check, criteria, evaluator), settings.expect)
        except Unfillable:
            continue  # reported with the call
        except ValueError as reason:
            yield Problem(
                "front-matter", f"{reason}{_row_of(evaluator)}", place.start, place.end, (), "warning"
            )
            return


def answer_problems(answer: Data, criteria: Criteria, settings: Settings, place: Data) -> Iterator[Problem]:
    expect, texts = settings.expect, set()
    for evaluator in _fillings(answer, criteria, settings):
        try:
            text = criteria.answer_text(evaluator) or ""
            complaint = expect and (
                _of_calls(criteria, evaluator) if expect.is_call else _of_value(text, expect)
            )
        except Unfillable:
            continue  # reported with the call
        texts.add(text.strip())
        if expect and complaint:
            labels = nearest(text, list(map(label_text, expect.labels)))
            spellings = [each if each.isalnum() else json_text(each) for each in labels]
            fixes = renamings(spellings, place.start, place.end) if text == place.text else ()
            message = f"The answer {quote(text)}{_row_of(evaluator)} {complaint}{did_you_mean(labels)}"
            yield Problem("front-matter", message, place.start, place.end, fixes, "warning")
            return
        if not expect and text.strip().strip("()") not in list(_LETTERS):
            return
    if texts and not expect:
        yield _needs_labels(max(each.strip("()") for each in texts), place)


def _fillings(data: Data, criteria: Criteria, settings: Settings) -> Iterator[Evaluator]:
    """The first ways to fill a template. None if a value is missing."""
    names = criteria.names_in(data)
    axes = axes_named(names, settings.variables)
    if (
        settings.broken_keys
        or not all(len(each.values) for each in axes)
        or any(map(settings.awaits_value, names))
    ):
        return iter(())
    most = max(min(MAX_COMBINATIONS, _CHARACTERS_TO_EVALUATE // data.size), 1)
    numbers = range(min(count_checked_values(axes), most))
    return within(Budget(), (Evaluator(settings, {}, nth_values(axes, each)) for each in numbers))


def _row_of(evaluator: Evaluator) -> str:
    columns = (
        (evaluator.settings.variables[name].values, index) for name, index in evaluator.indexes.items()
    )
    return next((f" in {values.place(index)}" for values, index in columns if values.is_from_table), "")


def _require_right_answers(check: Check, expect: Expect | None) -> None:
    """Raises ValueError if `equals_any` has one that no reply could give."""
    answers = (text for part in parts_of([check]) if isinstance(part, EqualsAny) for text in part.texts)
    for text in answers:
        if expect and (complaint := _of_value(text, expect)):
            raise ValueError(f"In `equals_any`, {quote(text)} {complaint}")


def _needs_labels(last_letter: str, place: Data) -> Problem:
    letters = ", ".join(_LETTERS[: max(_LETTERS.index(last_letter) + 1, 4)])
    expect = f"expect: {{one_of: [{letters}]}}"
    message = (
        f"Without `expect`, only a reply of just that letter passes. To find it in prose, add `{expect}`"
    )
    fix = replace_with(f"Add `{expect}`", place.end, place.end, f"\n{expect}")
    return Problem("front-matter", message, place.start, place.end, (fix,), "warning")


def _of_calls(criteria: Criteria, evaluator: Evaluator) -> str | None:
    from promptls.replies.calls import CallReader
    from promptls.replies.right_calls import right_calls

    try:
        right_calls(criteria, evaluator, CallReader(evaluator.settings))
    except ValueError as reason:
        return f"cannot be right: {reason}"
    return None


def _of_value(text: str, expect: Expect) -> str | None:
    if not expect.is_mapping and expect.name not in registry.BUILT_IN_TYPES:
        return None  # opening a file runs no installed code
    if expect.name in ("int", "float") and _SHORT_INTEGER.fullmatch(text):
        return None  # the commonest kind of answer need not wait for the verifiers to load
    from promptls.replies.schemas import invalidity
    from promptls.replies.verifiers import extract

    is_schema = expect.is_mapping and not expect.labels
    try:
        value = extract(text, "json" if is_schema else expect.as_argument).value
    except ValueError:
        if expect.labels:
            return "is none of the labels"
        return "is no JSON" if is_schema else f"cannot be the `{expect.name}` that `expect` asks for"
    reason = invalidity(value, expect.type) if is_schema else None
    return f"does not fit the schema: {reason}" if reason else None
