"""Measures one prompt's coverage, tests a trimmed prompt, and writes the page."""

from collections.abc import Sequence

from promptls.analysis.file import Analysis
from promptls.runner.coverage.measuring import coverage_of
from promptls.runner.coverage.outcome import FINDINGS, CoverageOutcome
from promptls.runner.coverage.page import write_page
from promptls.runner.models.model import Model
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.reports.page import check_target
from promptls.runner.study import Options
from promptls.runner.worker import findings
from promptls.runner.worker.channel import Channel
from promptls.runner.worker.places import COVERAGE_SUFFIX, page_path
from promptls.runner.worker.sending import SEND, ask_for_trust, question_if_large, send
from promptls.workspace.bounds import within_bounds


def measure_coverage(
    file: PromptFile, analysis: Analysis, number: int, models: Sequence[Model], channel: Channel
) -> None:
    """Raises RunError, after reporting whatever came."""
    page = within_bounds(page_path(file.path, number if len(file.prompts) > 1 else None, COVERAGE_SUFFIX))
    check_target(page)
    options = Options(only=number, trust=ask_for_trust(file, channel))
    coverage = coverage_of(file, analysis, options, wording_id=None, trims=True)
    if question := question_if_large(coverage, models):
        channel.ask(question, [SEND])
    try:
        send(coverage, models, channel)
    finally:
        if outcome := coverage.outcome:
            write_page(outcome, analysis, coverage.stored, file.path.name, page)
            channel.tell(findings=findings.of_file(file, analysis))
            channel.tell(summary=_summary(outcome), page=str(page))


def _summary(outcome: CoverageOutcome) -> str:
    counts = ", ".join(f"{count} {each}" for each in FINDINGS if (count := outcome.count_of(each)))
    sentences = [f"{counts}.", f"The whole prompt passes {outcome.passing} of {outcome.case_count} cases."]
    if outcome.unstable:
        sentences.append(f"Unstable cases: {len(outcome.unstable)}.")
    return " ".join([*sentences, *outcome.notes])
