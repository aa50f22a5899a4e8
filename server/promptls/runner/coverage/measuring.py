"""One coverage run. The CLI, the editor and Python all run it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.language.expansion.variants import Variant, some_cases
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.units import Units
from promptls.runner.coverage.describing import CoverageProgress, Describer
from promptls.runner.coverage.outcome import CoverageOutcome
from promptls.runner.coverage.probing import ProbeRun
from promptls.runner.coverage.subject import Subject, best_wording, require_measurable
from promptls.runner.models.model import RunError
from promptls.runner.planning.cases import distinct_cases
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile, Spot
from promptls.runner.results.names import RequestName
from promptls.runner.results.store import Stored
from promptls.runner.run import Run
from promptls.runner.statistics.case_history import Probe
from promptls.runner.statistics.survey import Ask, Survey, default_budget, least_budget
from promptls.runner.statistics.trimming import trim
from promptls.runner.study import Listener, Options, Study, Workload

MAX_CASES = 2000


class _NextRound(NamedTuple):
    names: list[RequestName]  # those without a reply
    stored: int  # probes before it, and in it
    to_judge: int  # of the replies that it has


class Coverage(Study):
    """Of one wording of the prompt `options.only`, or else of the first. Both count from 0."""

    def __init__(
        self, file: PromptFile, analysis: Analysis, wording: int, options: Options, trims: bool = False
    ) -> None:
        require_measurable(file, options)
        subject = Subject(options.only or 0, wording)
        super().__init__(file, options._replace(only=subject.prompt), ProbeRun)
        [run] = self._runs
        assert isinstance(run, ProbeRun)
        self._run, self._trims = run, trims
        units = _units_of(analysis, subject, options.flags.model)
        self.warnings += [f"{path} stays whole: {reason}" for path, reason in units.kept_whole.items()]
        run.aim_at(units, self._labelled_cases(subject))
        self._size, self._cost = (len(units.all), len(run.cases)), 1 + self._judged
        self.budget = self._checked_budget()
        case_count = file.prompts[subject.prompt].case_count
        self._describer = Describer(file, subject, units, run, (options.cases or case_count) < case_count)
        self.outcome: CoverageOutcome | None = None

    @property
    def stored(self) -> Stored:
        """It has the replies that the outcome names."""
        return self._store.stored

    def workloads(self) -> Iterator[Workload]:
        names, stored, to_judge = self._next_round
        to_send = self.budget // self._cost - stored if names or to_judge else 0
        yield Workload(self._run, to_send, stored, to_judge + to_send * self._judged)

    def upcoming(self, run: Run) -> list[RequestName]:
        return self._next_round.names

    def _send(self, listener: Listener) -> None:
        def ask(probes: Sequence[Probe]) -> dict[Probe, float]:
            self._run.send(listener.replied, self._run.names_of(probes), search="coverage")
            return self._run.scores_of(probes)

        self._python.require_importable()
        progress = self._start()
        with self._store.writing(listener.waiting):
            try:
                self._go(progress, ask)
            finally:
                if progress.survey.scores:
                    self.outcome = self._describer.outcome(
                        progress, self._options.seed, self.budget, self._cost
                    )
                    self._store.add_coverage_record(self.outcome.as_json())
        if self.outcome is None:
            raise RunError(f"no case has a score: {self._describer.first_failure(progress)}")

    def _start(self) -> CoverageProgress:
        return CoverageProgress(
            Survey(*self._size, self.budget // self._cost, self._options.seed, self._trims)
        )

    def _go(self, progress: CoverageProgress, ask: Ask) -> None:
        noting = partial(progress.note, ask)
        progress.survey.go(noting)
        progress.is_surveyed = True
        if self._trims and progress.survey.scores:
            progress.trim = trim(progress.survey, noting)
        progress.is_finished = True

    @cached_property
    def _next_round(self) -> _NextRound:
        """It follows the stored replies as far as they go."""
        progress, found = self._start(), []

        def recall(probes: Sequence[Probe]) -> dict[Probe, float]:
            names = self._run.names_of(probes)
            missing, unjudged = self._run.missing(names), self._run.unjudged(names)
            if missing or unjudged:
                lacking = {name.key for name in missing}
                stored = progress.survey.spent + sum(name.key not in lacking for name in names)
                found.append(_NextRound(missing, stored, len(unjudged)))
                raise _LacksReplies
            return self._run.scores_of(probes)

        with suppress(_LacksReplies):
            self._go(progress, recall)
        return found[0] if found else _NextRound([], progress.survey.spent, 0)

    def _labelled_cases(self, subject: Subject) -> list[tuple[int, Variant]]:
        """A copy of a case would only confirm its original, so it is left out."""
        prompt, options = self._file.prompts[subject.prompt], self._options
        if min(options.cases or prompt.case_count, prompt.case_count) > MAX_CASES:
            raise RunError(f"coverage takes at most {MAX_CASES:,} cases. Draw some with --cases N")
        drawn = some_cases(prompt.case_count, options.cases, options.seed) if options.cases else None
        numbers = distinct_cases(self._file, [subject.prompt], drawn) or range(prompt.case_count)
        spots = {
            number: Spot(subject.prompt + 1, prompt.index_of(number, subject.wording) + 1)
            for number in numbers
        }
        labelled = [number for number, spot in spots.items() if not self._scorer.is_unlabelled(spot)]
        if not labelled:
            raise RunError("no case has an `answer`, so none can tell what it needs")
        if unlabelled := len(spots) - len(labelled):
            self.warnings.append(f"cases left out, as their `answer` is empty: {unlabelled:,}")
        return [(number, self._file.variant(spots[number])) for number in labelled]

    def _checked_budget(self) -> int:
        """A judge's requests count too."""
        least = least_budget(*self._size, self._trims) * self._cost
        usual = default_budget(*self._size, self._trims) * self._cost
        budget = self._options.budget or max(min(usual, MAX_REQUESTS), least)
        if budget > MAX_REQUESTS:
            raise RunError(
                f"this is more than the limit of {MAX_REQUESTS:,} requests. Lower --budget or --cases"
            )
        if budget < least:
            units, cases = self._size
            raise RunError(
                f"a budget of {budget:,} is too small to decide (units: {units:,}, cases: {cases:,}). "
                f"The least that would do is {least:,}, and the default is {usual:,}"
            )
        return budget


def coverage_of(
    file: PromptFile, analysis: Analysis, options: Options, wording_id: str | None, trims: bool
) -> Coverage:
    """Of the wording whose id starts so, or else of the best so far. Raises RunError."""
    prompt, wording, doubt = best_wording(file, options, wording_id)
    coverage = Coverage(file, analysis, wording, options._replace(only=prompt), trims)
    if doubt:
        coverage.warnings.append(f"this is of the best wording so far. {doubt}")
    return coverage


class _LacksReplies(Exception):
    pass


def _units_of(analysis: Analysis, subject: Subject, model: str | None) -> Units:
    try:
        units = Units(analysis, subject.prompt, subject.wording, model)
    except Unwritable as reason:
        raise RunError(f"cannot leave units out of this prompt. {reason}") from None
    if not units.all:
        raise RunError(
            "the prompt has no unit to leave out: role markers, block tags and whatever holds an input or "
            "a column always stay"
        )
    return units
