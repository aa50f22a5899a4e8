"""One experiment: plan, send, store, score and compare. The CLI, the editor and Python all run it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from promptls.language.expansion.variants import VariantsOfCases, some_cases
from promptls.runner.costs.prices import listing_of_model
from promptls.runner.evaluation import Evaluation, Overrides
from promptls.runner.models.model import RunError
from promptls.runner.planning.cases import distinct_cases
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile
from promptls.runner.planning.searching import Search
from promptls.runner.planning.space import Space
from promptls.runner.recording import with_outcomes
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.report import Report
from promptls.runner.results import rows
from promptls.runner.results.names import RequestName, digest
from promptls.runner.results.record import Asked, Judge, ModelRun, Record, RecordedSearch
from promptls.runner.run import Run
from promptls.runner.study import Listener, Options, Study, Workload


class Experiment(Study):
    """It compares wordings and models."""

    def __init__(self, file: PromptFile, options: Options) -> None:
        most_cases = max((each.case_count for each in file.prompts), default=0)
        cases = some_cases(most_cases, options.cases, options.seed) if options.cases else None
        self._space = Space(file, options.only, cases)
        variants = VariantsOfCases(file.prompts, options.cases, options.seed, options.only)
        _check_options(file, options, variants.count)
        super().__init__(file, options)
        self._searches: dict[Run, Search] = {}
        self._names: dict[Run, list[RequestName]] = {}
        self._finished: set[Run] = set()
        self._reports: dict[int, Report] = {}  # of each model with replies, by its place
        self._record_so_far: Record | None = None  # it holds until something is sent
        allowed = self._replies_allowed(options.budget) if options.budget else None
        if allowed is not None and allowed < self._space.count * self._space.case_count:
            distinct = Space(file, options.only, distinct_cases(file, self._space.prompt_numbers, cases))
            self._searches = {run: Search(run, distinct, allowed, options.seed) for run in self._runs}
            first = self._searches[self._runs[0]]  # they all have the same budget
            self.warnings += first.warnings(cost=len(self._runs) * (1 + self._judged))
        else:
            for run in self._runs:
                chosen = variants.sampled(options.sample, options.seed) if options.sample else variants
                self._names[run] = run.names_for(chosen, options.repeat)

    def _replies_allowed(self, budget: int) -> int:
        """For each model. A judge's requests count too."""
        each = len(self._runs) * (1 + self._judged)
        if budget < each:
            raise RunError(
                f"a budget of {budget} is too small: one reply of each model takes {each} requests"
            )
        return budget // each

    def workloads(self) -> Iterator[Workload]:
        for run in self._runs:
            if search := self._searches.get(run):
                to_send = search.budget
                yield Workload(run, to_send, len(run.stored_names()), to_send * self._judged)
            else:
                names = self._names[run]
                to_send = len(run.missing(names))
                stored = len({each.key for each in names}) - to_send
                yield Workload(run, to_send, stored, len(run.unjudged(names)) + to_send * self._judged)

    def upcoming(self, run: Run) -> list[RequestName]:
        upcoming: list[RequestName] = run.missing(self._names.get(run, ()))

        def stop_at_the_first(names: Sequence[RequestName], *_: object) -> None:
            upcoming.extend(run.missing(names))
            if upcoming:
                raise _FirstRound

        if run in self._searches:
            with suppress(_FirstRound):
                self._searches[run].go(stop_at_the_first)
        return upcoming

    def _send(self, listener: Listener) -> None:
        if not self._searches and all(run.is_done(names) for run, names in self._names.items()):
            self._finished.update(self._runs)
            is_unchanged = all(self._store.ends_with(end) for run in self._runs for end in self._ends_of(run))
            self._record_so_far = self._evaluate() if is_unchanged else None
            if self._record_so_far and self._store.ends_with_record(self._record_so_far):
                return
            self._finished.clear()
        self._python.require_importable()
        with self._store.writing(listener.waiting):
            try:
                for run in self._runs:
                    self._finish(run, listener)
            finally:
                self._store.add_record(self._record_so_far or self._evaluate())

    def _finish(self, run: Run, listener: Listener) -> None:
        send = partial(self._send_some, run, listener)
        if search := self._searches.get(run):
            search.go(send)
        else:
            send(self._names[run])
        for end in self._ends_of(run):
            self._store.end_with(end)
        self._finished.add(run)

    def _send_some(
        self, run: Run, listener: Listener, names: Sequence[RequestName], search: str = ""
    ) -> None:
        if not run.is_done(names):
            self._record_so_far = None
            self._store.add_record(self._first_record)
            run.send(listener.replied, names, search)

    def _ends_of(self, run: Run) -> list[rows.SearchEnd]:
        search = self._result_of_search(run)
        return [rows.SearchEnd(setup, search.held_back if search else {}) for setup in run.setups]

    def _result_of_search(self, run: Run) -> RecordedSearch | None:
        searched = self._searches[run].result if run in self._searches else None
        if searched is None:
            return None
        held_back = {verdict.name: verdict.mark for verdict in searched.held_back}
        return RecordedSearch(searched.wording, held_back)

    @cached_property
    def _first_record(self) -> Record:
        """All that a run which is killed will leave."""
        asked = Asked(**{name: getattr(self._options, name) for name in Asked._fields})
        models = [
            ModelRun(
                run.model.name,
                run.setup,
                Judge(run.judge.name, digest(run.judge.identity)) if run.judge else None,
                is_search=run in self._searches,
                listing=listing_of_model(run.model),
                ignored_settings=[
                    name for name in self._sent_by(run).config if name in run.model.ignored_settings
                ],
                other_setups=run.setups[1:],
            )
            for run in self._runs
        ]
        return Record(asked, self._file.matrix_digest, models)

    def _evaluate(self) -> Record:
        """Makes the reports of what has come, and their record."""
        models = [
            started._replace(ended="finished", search=self._result_of_search(run))
            if run in self._finished
            else started._replace(ended="stopped")
            for run, started in zip(self._runs, self._first_record.models, strict=True)
        ]
        record = self._first_record._replace(models=models)
        evaluation = Evaluation(self._file, self._store.stored, Overrides(only=self._options.only))
        self._reports = {}
        for place, run in enumerate(self._runs):
            names = self._searches[run].names if run in self._searches else self._names[run]
            if verdicts := [verdict for name in names if (verdict := run.verdict(name))]:
                unanswered = len(names) - len(verdicts)
                self._reports[place] = evaluation.report_of_run(record, models[place], verdicts, unanswered)
        return with_outcomes(record, self._reports)

    def comparison(self) -> Comparison | None:
        """Of this run's requests alone, once it has ended. None if there is no reply."""
        if not self._reports:
            return None
        comparison = Comparison(list(self._reports.values()))
        comparison.unreached = [
            name for place, name in enumerate(self.model_names) if place not in self._reports
        ]
        return comparison


class _FirstRound(Exception):
    pass


def _check_options(file: PromptFile, options: Options, variant_count: int) -> None:
    if not variant_count:
        raise RunError("there is no prompt to run")
    if options.budget and (options.sample or options.repeat > 1):
        raise RunError("a budget chooses its own requests, so it goes with no sample and no repeats")
    if options.budget and not file.settings.can_fail:
        raise RunError(
            "a budget needs `expect`, `answer` or `checks`, or `score`, to tell which wording is better"
        )
    without_budget = min(options.sample or variant_count, variant_count) * options.repeat
    if (options.budget or without_budget) > MAX_REQUESTS:
        raise RunError(
            f"this is more than the limit of {MAX_REQUESTS:,} requests. Use `promptls run` with "
            "--budget N, --cases N or --sample N, or `promptls expand --format openai-batch`"
        )
