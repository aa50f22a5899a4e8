"""Scores a reply by the file's `expect`, `answer` and `checks`."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from promptls.language.config.checks import JUDGE
from promptls.language.expansion.variants import typed_messages
from promptls.language.reply import Reply
from promptls.replies.base import Extracted, ReplyError, composed, trimmed_span
from promptls.replies.calls import CallReader, span_of
from promptls.replies.checks import MAX_REGEX_SECONDS, FilledCheck, fault_in
from promptls.replies.reasoning import without_reasoning
from promptls.replies.registry import BUILT_IN_TYPES
from promptls.replies.right_calls import fault_of
from promptls.replies.verifiers import as_json, extract, verifier_for
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import Place, PromptFile
from promptls.runner.results.names import RequestName
from promptls.runner.scoring.gaps import Labelling, require_sound_checks
from promptls.runner.scoring.judging import Opinion, Question
from promptls.runner.scoring.rulings import Ruling, ruling_in
from promptls.syntax.problem import quote

DEFAULT_TOLERANCE = 1e-6
_EXACT_UP_TO = 1e15  # an answer is printed with 15 digits
_MOST_ANSWERS_KEPT = 10_000
Outcome = Literal[
    "passed", "wrong", "no answer", "truncated", "empty", "refused", "malformed", "error", "unlabelled"
]


class Verdict(NamedTuple):
    name: RequestName
    reply: Reply
    outcome: Outcome
    answer: str | None
    found: Extracted | None = None
    reason: str = ""
    checks: Sequence[bool] = ()  # whether each holds, if the reply is complete
    grade: float | None = None  # from 0 to 1, if the file has a `score`

    @property
    def is_scored(self) -> bool:
        """Whether it counts in a rate."""
        return self.outcome not in ("error", "unlabelled")

    @property
    def has_passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def score(self) -> float:
        """What ranking, effects, the search and the gates go by. Without a grade, a pass is 1."""
        if not self.has_passed:
            return 0.0
        return 1.0 if self.grade is None else self.grade


def _loosely(text: str) -> str:
    return " ".join(composed(text.casefold()).split()).strip("*_`\"'").rstrip(".!").strip("*_`\"'")


def _is_equal(found: Any, wanted: Any, tolerance: float | None, spelling: Callable[[str], str]) -> bool:
    def equal(one: Any, other: Any) -> bool:
        kinds = {type(one), type(other)}
        if float in kinds and kinds <= {int, float}:
            if tolerance is None and one != other and one % 1 == other % 1 == 0 and abs(other) < _EXACT_UP_TO:
                return False
            allowed = DEFAULT_TOLERANCE if tolerance is None else tolerance
            try:
                return math.isclose(one, other, rel_tol=allowed, abs_tol=0 if other else allowed)
            except OverflowError:
                return False
        if kinds == {list}:
            return len(one) == len(other) and all(map(equal, one, other))
        if kinds == {dict}:
            one, other = ({composed(key): value for key, value in each.items()} for each in (one, other))
            return one.keys() == other.keys() and all(equal(one[key], other[key]) for key in one)
        return spelling(one) == spelling(other) if kinds == {str} else len(kinds) == 1 and bool(one == other)

    return equal(found, wanted)


class Scorer:
    def __init__(self, file: PromptFile, tolerance: float | None = None) -> None:
        """Raises RunError if no reply to the file could be scored."""
        require_sound_checks(file.settings)
        self._file, self._tolerance = file, tolerance
        self._labellings: dict[int, Labelling] = {}
        self._unlabelled: dict[tuple[int, int], bool] = {}
        expect = file.settings.expect
        has_structure = file.settings.answer and not file.settings.answer.is_scalar
        self._expect = expect.name if expect else "json" if has_structure else None
        self._is_installed = bool(expect and not expect.is_mapping and expect.name not in BUILT_IN_TYPES)
        self._calls = CallReader(file.settings) if expect and expect.is_call else None
        if self._calls and not file.settings.declared:
            raise RunError("`expect: call` needs tools to call. Declare them under `functions`")
        self._found_in = lru_cache(maxsize=_MOST_ANSWERS_KEPT)(self._extract)  # short replies recur
        self._wanted = lru_cache(maxsize=_MOST_ANSWERS_KEPT)(self._read_answer)
        try:
            self._verifier = verifier_for(expect.as_argument if expect else "json") if self._expect else None
        except LookupError as error:
            raise RunError(str(error)) from None

    def check_criteria(self, place: Place) -> None:
        """Raises RunError if no reply could pass, so that no request is wasted."""
        if self.is_unlabelled(place):
            return
        self._file.checks(place)
        if self._calls:
            self._file.right_calls(place, self._calls)
        elif (answer := self._file.answer(place)) is not None:
            self._wanted(answer)

    def is_unlabelled(self, place: Place) -> bool:
        """Whether its case has an empty `answer`, so that it counts in no rate."""
        prompt = self._file.prompts[place.prompt - 1]
        values = place.prompt, (place.variant - 1) // prompt.matrix_count
        if values not in self._unlabelled:
            if place.prompt not in self._labellings:
                self._labellings[place.prompt] = Labelling(prompt)
            self._unlabelled[values] = self._labellings[place.prompt].lacks_label(place.variant - 1)
        return self._unlabelled[values]

    def questions(self, place: Place, reply: Reply) -> list[Question]:
        """What a judge must be asked: one for each `judge` check that is not empty."""
        if reply.status != "ok" or not self._file.settings.judge_count or self.is_unlabelled(place):
            return []
        prompt = typed_messages(self._file.variant(place))
        return [
            Question.about(reply, prompt, each.wanted)
            for each in self._file.checks(place)
            if each.kind == JUDGE and each.wanted
        ]

    def verdict(self, name: RequestName, reply: Reply, opinion: Opinion) -> Verdict:
        """`opinion` is asked only if the file has a `judge` check."""
        if self.is_unlabelled(name):
            if reply.status == "error":
                return Verdict(name, reply, "error", None, reason=reply.detail)
            return Verdict(name, reply, "unlabelled", None, reason="its `answer` is empty")
        verdict = Verdict(name, reply, "passed", self._file.answer(name))
        if reply.status != "ok":  # the `12` of a truncated reply may be the start of `125`
            return verdict._replace(outcome=reply.status, reason=reply.detail)
        verdict = self._of_calls(verdict, self._calls) if self._calls else self._of_value(verdict)
        if not self._file.settings.checks:
            return verdict
        try:
            rulings = [ruling_in(each.answer(opinion)) for each in self.questions(name, reply)]
        except ValueError as reason:
            return verdict._replace(outcome="error", reason=str(reason))
        return self._with_checks(verdict, rulings)

    def _of_value(self, passed: Verdict) -> Verdict:
        try:
            found = self._found_in(passed.reply.text)
        except Exception as error:  # an installed verifier may raise anything
            reason = str(error) if isinstance(error, ValueError) else f"the verifier failed: {error!r}"
            return passed._replace(outcome="no answer", reason=reason)
        is_right = passed.answer is None or self._is_right(found.value, passed.answer)
        return Verdict(passed.name, passed.reply, "passed" if is_right else "wrong", passed.answer, found)

    def _with_checks(self, verdict: Verdict, rulings: Sequence[Ruling]) -> Verdict:
        text, unused = without_reasoning(verdict.reply.text), iter(rulings)
        faults = []
        for check in self._file.checks(verdict.name):
            if check.kind != JUDGE:
                faults.append(self._fault_in(text, check))
            else:
                ruling = next(unused) if check.wanted else Ruling(is_yes=True)
                faults.append("" if ruling.is_yes else str(ruling))
        labelled = zip(self._file.settings.checks, faults, strict=True)
        reasons = [f"failed {quote(check.label, 60)}: {fault}" for check, fault in labelled if fault]
        if verdict.has_passed and not reasons:
            verdict = verdict._replace(reason="; ".join(str(each) for each in rulings if each.reason))
        return verdict._replace(
            outcome="wrong" if reasons and verdict.outcome == "passed" else verdict.outcome,
            reason="; ".join(filter(None, [verdict.reason, *reasons])),
            checks=tuple(not each for each in faults),
        )

    def _fault_in(self, text: str, check: FilledCheck) -> str:
        try:
            return fault_in(text, check, self._is_same_field)
        except TimeoutError:
            raise RunError(
                f"the pattern {quote(check.wanted.pattern)} takes over {MAX_REGEX_SECONDS} s on a reply. "
                "A repeat inside a repeat can do that. The replies are kept"
            ) from None

    def _is_same_field(self, found: Any, wanted: Any) -> bool:
        return _is_equal(found, wanted, self._tolerance, composed)

    def _of_calls(self, passed: Verdict, reader: CallReader) -> Verdict:
        right, reply = self._file.right_calls(passed.name, reader), passed.reply
        try:
            calls = reader.in_reply(reply.text, reply.tool_calls)
        except ReplyError as error:
            return passed._replace(outcome="no answer", reason=str(error))
        if not calls and right != []:
            return passed._replace(outcome="no answer", reason="found no call")
        found = Extracted(
            [each.as_json() for each in calls], span_of(calls), "native" if reply.tool_calls else "written"
        )
        fault = fault_of(calls, right, reader, self._is_same_field)
        return passed._replace(outcome="wrong" if fault else "passed", found=found, reason=fault)

    def _extract(self, text: str) -> Extracted:
        if self._verifier:
            found = extract(text, self._verifier)
            return Extracted(as_json(found.value), found.span, found.rule) if self._is_installed else found
        visible = without_reasoning(text)
        if not visible.strip():
            raise ValueError("the reply is only reasoning")
        return Extracted(visible.strip(), trimmed_span(visible), "whole")

    def _read_answer(self, answer: str) -> Any:
        try:
            return self._extract(answer).value
        except Exception as error:
            if self._is_installed or not self._expect:
                return answer  # an installed verifier may need more around a value than `answer` has
            raise RunError(f"the answer {answer[:80]!r} is no `{self._expect}`: {error}") from None

    def _is_right(self, value: Any, answer: str) -> bool:
        if self._expect == "int":
            return bool(value == self._wanted(answer))
        spelling = _loosely if self._expect in (None, "list[str]") else composed
        is_same_text = (self._is_installed or not self._expect) and str(value) == answer.strip()
        return is_same_text or _is_equal(value, self._wanted(answer), self._tolerance, spelling)
