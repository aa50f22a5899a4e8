"""Turns a file, stored replies and a record's choices into what every command and the editor show."""

from collections.abc import Sequence
from typing import NamedTuple

from promptls.runner.models.model import RunError
from promptls.runner.planning import cautions
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.python.functions import Keep, PythonFunctions
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.doubts import NOT_RUN, doubt_of, lacks_replies
from promptls.runner.reports.ranking import Searched
from promptls.runner.reports.report import Report
from promptls.runner.results.current import Current, CurrentResults
from promptls.runner.results.names import RequestName
from promptls.runner.results.record import Judge, ModelRun, Record, RecordedSearch
from promptls.runner.results.store import Stored
from promptls.runner.results.ways import Way
from promptls.runner.scoring.judging import is_readable
from promptls.runner.scoring.scorer import Scorer, Verdict

_OUTDATED = (
    "These replies were asked for with an earlier spelling of the tools, `tool_choice` or the format "
    "than the file now sends. Run it again."
)
_NO_RECORD = "These results have no record of their runs, so this goes by the replies that were stored last."


class Overrides(NamedTuple):
    """What the user says now. For the rest, the record decides."""

    models: Sequence[str] = ()
    guided: bool | None = None
    judge: str | None = None
    tolerance: float | None = None
    only: int | None = None  # one prompt of the file, from 0


class Evaluation:
    """Replies are scored anew, so a change of `expect`, `answer` or `checks` needs no requests."""

    def __init__(
        self, file: PromptFile, stored: Stored, choices: Overrides, keep: Keep | None = None
    ) -> None:
        """With `keep`, Python runs where it has no stored result. Raises RunError."""
        self.python = PythonFunctions(file, stored.about.computed, keep)
        self._file, self._stored, self._choices = file, stored, choices
        self._space = Space(file, choices.only)
        self._current = CurrentResults(file, stored, self._space.prompt_numbers)
        self._scorers: dict[float | None, Scorer] = {}
        records = stored.about.records
        self._records = [
            record._replace(models=list(map(self._current.as_run_today, record.models)))
            for record in records
            if None in (record.asked.only, choices.only) or record.asked.only == choices.only
        ]

    def comparison(self) -> Comparison:
        """Of the models that are named, or else the file's and those of the last run. Raises RunError."""
        named, own = self._choices.models, self._file.settings.models
        names = named or (own if len(own) > 1 else ())
        reports = [self.report(name) for name in names] or [self.report(None)]
        gated = reports[:] if named or own else reports
        for name in () if named else self.last_models:
            if all(report.model_name != name for report in reports):
                try:
                    reports.append(self.report(name))
                except RunError as reason:
                    reports[0].notes.append(f"{name} was in the last run, and is left out: {reason}.")
        return Comparison(reports, gated)

    @property
    def last_models(self) -> list[str]:
        """Those of the last run. Empty if that left no record."""
        is_last = self._records and not self._stored.about.has_later_replies
        return [run.name for run in self._records[-1].models] if is_last else []

    def report(self, model: str | None) -> Report:
        """From all stored replies of that model, or else the file's, or else the last. Raises RunError."""
        wanted = model or self._file.settings.model
        found = self._current.of_model(wanted, is_required=bool(model))
        recorded = self._last_run_among(found.current, is_any_model=not found.is_wanted or not wanted)
        current = self._current.of_one_setup(
            found.current, recorded and recorded[1].setup, self._choices.guided
        )
        last, notes = current[-1], list(found.notes)
        if others := len(found.current) - len(current):
            notes.append(
                f"Results left out, as they are from another model or mode: {others:,}. "
                "See --model and --guided."
            )
        record, run = self._last_run_of(last) or (None, self._guessed_run(current, model))
        if record is None and any(each.result.source != "batch" for each in current):
            notes.append(_NO_RECORD)
        run = run._replace(judge=self._judge_of(run))
        verdicts = self._scored(current, record, run)
        asked_for = wanted if wanted and found.is_wanted else run.name
        report = self._report(record, run, verdicts, notes, asked_for, last.way)
        report.is_whole = (
            found.is_wanted and report.covered == self._space.variant_count and last.way.is_as_shipped
        )
        report.lacks_replies = record is not None and lacks_replies(report, record, run, verdicts)
        if record is None and found.stale and len(report.wordings) < self._space.count <= MAX_REQUESTS:
            report.doubt = report.doubt or NOT_RUN
        return report

    def report_of_run(
        self, record: Record, run: ModelRun, verdicts: Sequence[Verdict], unanswered: int
    ) -> Report:
        """From the verdicts that a run has just reached. A verifier may be slow, so none is scored again."""
        notes = [f"The run stopped with {unanswered:,} of its requests unanswered."] if unanswered else []
        return self._report(record, run, verdicts, notes, run.name, self._current.way_of(run))

    def _scored(self, current: Sequence[Current], record: Record | None, run: ModelRun) -> list[Verdict]:
        tolerance = self._choices.tolerance
        scorer = self._scorer(record.asked.tolerance if record and tolerance is None else tolerance)
        opinions = self._current.opinions_of(run.judge)
        return [
            scorer.verdict(RequestName(stored.key, *place), self._current.reply_of(stored), opinions.get)
            for stored in current
            for place in stored.senders
        ]

    def _judge_of(self, run: ModelRun) -> Judge | None:
        """The file's, or else the model's last. One that gave no verdict hides no other."""
        if not self._file.settings.judge_count:
            return None
        if named := self._current.judge_named(self._choices.judge):
            return named
        runs = (each for record in reversed(self._records) for each in record.models)
        judges = list(dict.fromkeys(each.judge for each in runs if each.judge and each.setup == run.setup))
        judges.sort(key=lambda judge: judge.name != self._file.settings.judge_model)
        answering = (
            judge for judge in judges if any(map(is_readable, self._current.opinions_of(judge).values()))
        )
        return next(answering, None) or self._current.last_judge_of(run.setup) or next(iter(judges), None)

    def _report(
        self,
        record: Record | None,
        run: ModelRun,
        verdicts: Sequence[Verdict],
        notes: list[str],
        asked_for: str,
        way: Way,
    ) -> Report:
        judge = run.judge
        notes = [
            *notes,
            *(
                f"These replies were asked for without `config.{name}`, which the file now sends. "
                "Run it again."
                for name in way.unsent
            ),
            *([_OUTDATED] if way.is_outdated else []),
            *(
                f"`config.{name}` does not apply to {run.name}, so it was left out."
                for name in run.ignored_settings
            ),
            *cautions.of_replies(asked_for, [verdict.reply for verdict in verdicts]),
        ]
        if judge:
            opinions = self._current.opinions_of(judge).values()
            notes += f"The judge is {judge.name}.", *cautions.of_served_models(judge.name, opinions)
        is_same_matrix = record is not None and (record.matrix, record.asked.only) == (
            self._file.matrix_digest,
            self._choices.only,
        )
        searched = _searched(run.search, verdicts, self._space, is_same_matrix) if run.search else None
        is_guided = bool(way.request.guidance)
        report = Report(
            self._space,
            run.name,
            verdicts,
            dict.fromkeys(notes),
            searched,
            is_guided,
            way.unsent,
            judge_name=judge.name if judge else None,
            listing=run.listing,
        )
        report.doubt = doubt_of(report, record, run, verdicts, self._choices.only)
        return report

    def _last_run_among(
        self, current: Sequence[Current], is_any_model: bool
    ) -> tuple[Record, ModelRun] | None:
        """The last that has some of these replies. Of a run's several models, that is its last."""
        if is_any_model and self._stored.about.has_later_replies:
            return None
        guided = self._choices.guided
        setups = {each.setup for each in current if guided in (None, each.is_guided)}
        runs = ((record, run) for record in reversed(self._records) for run in reversed(record.models))
        scored = {each.setup for each in current if each.result.reply.status != "error"} & setups
        return next(((record, run) for record, run in runs if run.setup in (scored or setups)), None)

    def _last_run_of(self, current: Current) -> tuple[Record, ModelRun] | None:
        runs = ((record, run) for record in reversed(self._records) for run in record.models)
        return next(((record, run) for record, run in runs if run.setup == current.setup), None)

    def _guessed_run(self, current: Sequence[Current], model: str | None) -> ModelRun:
        """For results of an earlier release, or of a batch."""
        last = current[-1]
        held_back = self._stored.about.searches.get(last.setup)
        search = RecordedSearch(0, held_back) if held_back else None
        names = (each.result.model for each in reversed(current) if each.result.model)
        return ModelRun(next(names, model or "unnamed model"), last.setup, search=search)

    def _scorer(self, tolerance: float | None) -> Scorer:
        if tolerance not in self._scorers:
            self._scorers[tolerance] = Scorer(self._file, self.python, tolerance)
        return self._scorers[tolerance]


def _searched(
    search: RecordedSearch, verdicts: Sequence[Verdict], space: Space, is_same_matrix: bool
) -> Searched | None:
    """None unless the file still has the search's winner, and scores it alike."""
    then = {name.key: outcome for name, outcome in search.held_back.items()}
    alike = [verdict for verdict in verdicts if verdict.name.key in then]
    now = {(verdict.name.key, verdict.mark) for verdict in alike}
    if any((verdict.name.key, then[verdict.name.key]) not in now for verdict in alike):
        return None
    if not alike and (then or not is_same_matrix):
        return None

    def of_wording(number: int, among: Sequence[Verdict]) -> list[Verdict]:
        return [verdict for verdict in among if space.locate(verdict.name)[0] == number]

    winner = search.winner
    if not is_same_matrix:
        # Several wordings may send the same, and an edit may have changed their numbers.
        winner = space.locate(max(alike, key=lambda verdict: verdict.name in search.held_back).name)[0]
    return Searched(winner, of_wording(winner, alike), of_wording(0, verdicts))
