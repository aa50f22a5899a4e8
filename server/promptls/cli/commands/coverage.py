"""`promptls coverage`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.cli.coverage_text import coverage_lines, trim_lines
from promptls.cli.exit_status import ERRORS_IN_INPUT, USAGE_OR_IO, ExitStatus
from promptls.cli.inputs import is_folder
from promptls.cli.reporting import add_scoring_arguments, read_with_analyses, telling_failures
from promptls.cli.selection import positive_number, whole_number
from promptls.cli.sending import (
    ProgressBar,
    add_sending_arguments,
    agreed_count,
    complaint_of_sending,
    options_of,
)
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.cli.writers import json_text
from promptls.runner.costs.spending import Spending
from promptls.runner.coverage import page
from promptls.runner.coverage.measuring import coverage_of
from promptls.runner.coverage.outcome import CoverageOutcome
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.reports.page import check_target


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="the prompt file")
    add("--trim", action="store_true", help="test and print the file without its harmful and unneeded units")
    add("--wording", metavar="ID", help="its id, or the start of that (default: the best in the results)")
    add(
        "--budget",
        type=positive_number,
        metavar="N",
        help="at most N requests (default: half of units times cases, or what a small prompt needs)",
    )
    add("--cases", type=positive_number, metavar="N", help="use only N cases, drawn at random")
    add("--seed", type=whole_number, metavar="S", help="which units and cases to draw (default: 0)")
    add("--format", choices=["text", "json"], default="text", help="default: text")
    add("--html", type=Path, metavar="PATH", help=f"the page (default: NAME{page.SUFFIX})")
    add_scoring_arguments(parser)
    add_sending_arguments(parser, compares_models=False)


def run(arguments: Namespace, status: ExitStatus) -> None:
    if complaint := complaint_of_sending(arguments):
        status.cannot("promptls coverage", complaint)
        return
    with telling_failures(arguments.path, status):
        if is_folder(arguments.path):
            raise RunError("the first argument must be one prompt file")
        for file, analysis in read_with_analyses(arguments, status):
            _cover(file, analysis, arguments, status)


def _cover(file: PromptFile, analysis: Analysis, arguments: Namespace, status: ExitStatus) -> None:
    page_path = arguments.html or file.beside(page.SUFFIX)
    check_target(page_path)
    coverage = coverage_of(file, analysis, options_of(arguments), arguments.wording, arguments.trim)
    coverage.spend_from(Spending(arguments.max_cost))
    to_send = agreed_count(file.path, coverage, arguments, is_a_limit=True)
    if to_send is None:
        return
    with telling_failures(str(file.path), status), closing(ProgressBar(to_send)) as progress:
        coverage.send(progress)
    if coverage.outcome is None:
        return
    try:  # first, so that a closed pipe does not lose it
        page.write_page(coverage.outcome, analysis, coverage.stored, file.path.name, page_path)
        messages = [f"Each unit's cases and replies are in {page_path}"]
    except (OSError, RunError) as error:
        status.cannot(str(file.path), f"cannot write the page: {error}")
        messages = []
    _present(coverage.outcome, arguments, status)
    for message in messages:
        tell(harmless(message))


def _present(outcome: CoverageOutcome, arguments: Namespace, status: ExitStatus) -> None:
    """The exit code comes first, so that a closed pipe does not lose it."""
    if outcome.failed_requests or (arguments.trim and not outcome.trim):
        status.raise_to(USAGE_OR_IO)
    if outcome.trim and outcome.trim.broken:
        status.raise_to(ERRORS_IN_INPUT)
    if arguments.format == "json":
        print(json_text(outcome.as_json()), flush=True)
    elif arguments.trim:
        tell("\n".join(trim_lines(outcome)))
        if outcome.trim and arguments.set:
            tell("It was tested with the values of --set, which are not written in it.")
        sys.stdout.write(outcome.trim.source if outcome.trim else "")
    else:
        print("\n".join(coverage_lines(outcome)), flush=True)
