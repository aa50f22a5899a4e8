"""Sends one prompt's variants, and writes its page from all that is stored."""

from collections.abc import Sequence

from promptls.analysis.file import Analysis
from promptls.runner.experiment import Experiment
from promptls.runner.models.model import Model, RunError
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile
from promptls.runner.reports import page
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.report import Report
from promptls.runner.run import MAX_UNCONFIRMED
from promptls.runner.study import Options
from promptls.runner.worker import findings
from promptls.runner.worker.channel import Channel
from promptls.runner.worker.places import page_path
from promptls.runner.worker.sending import SEND, ask_for_trust, question_if_large, send
from promptls.workspace.bounds import within_bounds

_BUDGETS = {f"Budget of {each:,}": each for each in (200, MAX_UNCONFIRMED)}
_ABOUT_BUDGETS = "A budget searches for the best wording in that many requests."


class EditorRun:
    def __init__(
        self, file: PromptFile, analysis: Analysis, number: int, models: Sequence[Model], channel: Channel
    ) -> None:
        self._file, self._models, self._channel = file, models, channel
        self._analysis, self._number = analysis, number
        self._page = within_bounds(page_path(file.path, self._number if len(file.prompts) > 1 else None))
        self._names = list(dict.fromkeys(each.name for each in models))
        self._may_run_python = False

    def send_and_report(self) -> None:
        """Raises RunError, after reporting whatever came."""
        page.check_target(self._page)
        self._may_run_python = ask_for_trust(self._file, self._channel)
        experiment = self._agreed_experiment()
        try:
            send(experiment, self._models, self._channel)
        except RunError as error:
            self.report(of_the_run=_reports_of(experiment))
            raise RunError(_cause_first(str(error), _reports_of(experiment))) from None
        reports = _reports_of(experiment)
        self.report([note for each in reports for note in each.notes], reports)
        if failed := next((each for each in reports if not each.overall.total), None):
            has_reply = failed.verdicts[0].reply.status == "ok"
            cause = "no reply could be scored" if has_reply else f"every request to {failed.model} failed"
            raise RunError(f"{failed.verdicts[0].reason} ({cause})")

    def report(self, notes: Sequence[str] = (), of_the_run: Sequence[Report] = ()) -> None:
        """An earlier run may have had more repeats or more variants, and the page keeps them."""
        reports = findings.stored_reports(self._file, self._number, self._names, self._may_run_python)
        if not any(each.overall.total for each in reports):
            return
        # The page names a model that failed, though nothing stored of it counts.
        known = {each.model for each in reports}
        reports += [each for each in of_the_run if not each.overall.total and each.model not in known]
        comparison = Comparison(reports)
        page.write_page(comparison, self._page)
        self._channel.tell(findings=findings.of_file(self._file, self._analysis))
        is_of_several = len(self._names) > 1
        summaries = (
            f"{report.model}: {report.summary}." if is_of_several else f"{report.summary}."
            for report in reports
        )
        decision = comparison.decision
        said = [decision.headline(has_label=True), *decision.cautions] if decision else []
        self._channel.tell(
            summary=" ".join([*summaries, *comparison.warnings, *dict.fromkeys(notes)]),
            page=str(self._page),
            decision=" ".join(filter(None, said)),
            winner=findings.best_of(decision.report) if decision and decision.can_be_pinned else None,
        )

    def _agreed_experiment(self) -> Experiment:
        """A large one waits for the user's choice."""
        options, can_search = Options(only=self._number, trust=self._may_run_python), self._can_search()
        if self._file.prompts[self._number].count > MAX_REQUESTS:
            too_many = f"This prompt has more than the limit of {MAX_REQUESTS:,} requests."
            if not can_search:
                raise RunError(
                    f"{too_many} A budget can search it if it has several wordings, "
                    "and `expect`, `answer`, `checks` or `score`"
                )
            choice = self._channel.ask(f"{too_many} {_ABOUT_BUDGETS}", list(_BUDGETS))
        else:
            whole = Experiment(self._file, options)
            if not (question := question_if_large(whole, self._models)):
                return whole
            if can_search:
                choice = self._channel.ask(f"{question} {_ABOUT_BUDGETS}", [SEND, *_BUDGETS])
            else:
                choice = self._channel.ask(question, [SEND])
            if choice == SEND:
                return whole
        return Experiment(self._file, options._replace(budget=_BUDGETS[choice]))

    def _can_search(self) -> bool:
        return self._file.settings.can_fail and self._file.prompts[self._number].wording_count > 1


def _reports_of(experiment: Experiment) -> Sequence[Report]:
    """Of this run alone."""
    comparison = experiment.comparison()
    return comparison.reports if comparison else ()


def _cause_first(message: str, reports: Sequence[Report]) -> str:
    """An editor may show only the start of a message, and a run that gives up names the cause last."""
    reasons = (each.reason for report in reports for each in report.verdicts if each.outcome == "error")
    cause = next((each for each in reasons if message.endswith(f": {each}")), None)
    return f"{cause} ({message.removesuffix(f': {cause}')})" if cause else message
