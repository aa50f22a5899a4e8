"""Scores a reply by the file's `expect`, `answer`, `checks` and `score`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from promptls.language.config.python_functions import PythonFunction
from promptls.language.expansion.variants import typed_messages
from promptls.language.reply import Reply
from promptls.language.variables import Json
from promptls.replies.base import Extracted, ReplyError, trimmed_span
from promptls.replies.calls import CallReader, span_of
from promptls.replies.checks import EqualsAny, Judged, SlowPattern, parts_of
from promptls.replies.equality import Equality, loosely
from promptls.replies.examining import Check, Finding, finding_of, of_all
from promptls.replies.reasoning import without_reasoning
from promptls.replies.registry import BUILT_IN_TYPES
from promptls.replies.right_calls import fault_of
from promptls.replies.verifiers import as_json, extract, verifier_for
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile, VariantPlace
from promptls.runner.python.functions import PythonFunctions
from promptls.runner.results.names import RequestName
from promptls.runner.scoring.gaps import Labelling, require_sound_checks
from promptls.runner.scoring.judging import Opinion, Question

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

    @property
    def mark(self) -> str:
        """The outcome and any grade, by which a later report tells that it is still scored alike."""
        return self.outcome if self.grade is None else f"{self.outcome} {self.score:.4g}"


class Scorer:
    def __init__(self, file: PromptFile, python: PythonFunctions, tolerance: float | None = None) -> None:
        """Raises RunError if no reply to the file could be scored."""
        require_sound_checks(file.settings)
        self.python = python
        self._file, self.equality = file, Equality(tolerance, file.settings.is_ordered)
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

    def check_criteria(self, place: VariantPlace) -> None:
        """Raises RunError if no reply could pass, so that no request is wasted."""
        if self.is_unlabelled(place):
            return
        for check in self._checks_and_score(place):
            for text in check.texts if isinstance(check, EqualsAny) else ():
                self._wanted(text)
        if self._calls:
            self._file.right_calls(place, self._calls)
        elif (answer := self._file.answer(place)) is not None:
            self._wanted(answer)

    def is_unlabelled(self, place: VariantPlace) -> bool:
        """Whether its case has an empty `answer`, so that it counts in no rate."""
        prompt = self._file.prompts[place.prompt - 1]
        values = place.prompt, (place.variant - 1) // prompt.matrix_count
        if values not in self._unlabelled:
            if place.prompt not in self._labellings:
                self._labellings[place.prompt] = Labelling(prompt)
            self._unlabelled[values] = self._labellings[place.prompt].lacks_label(place.variant - 1)
        return self._unlabelled[values]

    def questions(self, place: VariantPlace, reply: Reply) -> list[Question]:
        """What a judge must be asked: one for each `judge` that is not empty."""
        if reply.status != "ok" or not self._file.settings.judge_count or self.is_unlabelled(place):
            return []
        prompt = typed_messages(self._file.variant(place))
        return [
            Question.about(reply, prompt, check.question, check.is_graded)
            for check in self._checks_and_score(place)
            if isinstance(check, Judged) and not check.asks_nothing
        ]

    def verdict(self, name: RequestName, reply: Reply, opinion: Opinion) -> Verdict:
        """`opinion` is asked only if the file has a `judge`."""
        if self.is_unlabelled(name):
            if reply.status == "error":
                return Verdict(name, reply, "error", None, reason=reply.detail)
            return Verdict(name, reply, "unlabelled", None, reason="its `answer` is empty")
        verdict = Verdict(name, reply, "passed", self._file.answer(name))
        if reply.status != "ok":  # the `12` of a truncated reply may be the start of `125`
            return verdict._replace(outcome=reply.status, reason=reply.detail)
        verdict = self._of_calls(verdict, self._calls) if self._calls else self._of_value(verdict)
        if not self._file.settings.checks_and_score:
            return verdict
        try:
            return self._decided(_ScoredAttempt(self, self._file, verdict, opinion))
        except SlowPattern as reason:
            raise RunError(f"{reason}. The replies are kept") from None

    def _checks_and_score(self, place: VariantPlace) -> list[Check]:
        score = self._file.score(place)
        return [*parts_of(self._file.checks(place)), *([score] if score else [])]

    def _decided(self, attempt: "_ScoredAttempt") -> Verdict:
        """Here alone, findings become an outcome and a grade. Only a reply that passes is graded."""
        verdict = attempt.verdict
        findings = [finding_of(check, attempt) for check in self._file.checks(verdict.name)]
        labels = (entry.label for entry in self._file.settings.checks)
        checked = of_all(list(zip(labels, findings, strict=True)))
        score = self._file.score(verdict.name) if verdict.has_passed and checked.holds else None
        graded = score.examine(attempt) if score else Finding()
        if checked.holds is None or graded.holds is None:
            return verdict._replace(outcome="error", reason=graded.reason or checked.reason)
        # Beside a wrong answer, the judge's reasons for a yes would mislead.
        is_relevant = verdict.has_passed or not checked.holds
        return verdict._replace(
            outcome="wrong" if verdict.has_passed and not checked.holds else verdict.outcome,
            reason=_joined([verdict.reason, checked.reason if is_relevant else "", graded.reason]),
            checks=tuple(bool(finding.holds) for finding in findings),
            grade=graded.grade,
        )

    def _of_value(self, passed: Verdict) -> Verdict:
        try:
            found = self._found_in(passed.reply.text)
        except Exception as error:  # an installed verifier may raise anything
            reason = str(error) if isinstance(error, ValueError) else f"the verifier failed: {error!r}"
            return passed._replace(outcome="no answer", reason=reason)
        is_right = passed.answer is None or self.is_right(found.value, passed.answer)
        return Verdict(passed.name, passed.reply, "passed" if is_right else "wrong", passed.answer, found)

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
        fault = fault_of(calls, right, reader, self.equality)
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
            raise RunError(
                f"the answer {answer[:80]!r} does not fit `expect: {self._expect}`: {error}"
            ) from None

    def is_right(self, value: Any, answer: str) -> bool:
        """Whether the value that was found in a reply is this answer."""
        if self._expect == "int":
            return bool(value == self._wanted(answer))
        is_loose = self._expect in (None, "list[str]")
        equality = self.equality._replace(spelling=loosely) if is_loose else self.equality
        is_same_text = (self._is_installed or not self._expect) and str(value) == answer.strip()
        return is_same_text or equality.is_equal(value, self._wanted(answer))


class _ScoredAttempt:
    """The `Attempt` that checks examine. Its verdict is by `expect` and `answer` alone."""

    def __init__(self, scorer: Scorer, file: PromptFile, verdict: Verdict, opinion: Opinion) -> None:
        self._scorer, self._file, self._opinion = scorer, file, opinion
        self.verdict, self.equality = verdict, scorer.equality
        self.text = without_reasoning(verdict.reply.text)

    def gives(self, answer: str) -> bool:
        found = self.verdict.found
        return found is not None and self._scorer.is_right(found.value, answer)

    def judged(self, question: str, is_graded: bool) -> Finding:
        prompt = typed_messages(self._file.variant(self.verdict.name))
        return Question.about(self.verdict.reply, prompt, question, is_graded).finding(self._opinion)

    def computed(self, function: PythonFunction, case: dict[str, Json], is_graded: bool) -> Finding:
        return self._scorer.python.finding(function, self.text.strip(), case, is_graded)


def _joined(reasons: Sequence[str]) -> str:
    return "; ".join(filter(None, reasons))
