"""`promptls run`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from promptls.cli.exit_status import ExitStatus
from promptls.cli.inputs import PATHS_HELP, is_folder
from promptls.cli.reporting import (
    Presenter,
    add_report_arguments,
    read_prompt_files,
    telling_failures,
)
from promptls.cli.selection import positive_number, whole_number
from promptls.cli.sending import (
    ProgressBar,
    add_sending_arguments,
    agreed_count,
    complaint_of_sending,
    options_of,
)
from promptls.cli.streams import tell
from promptls.runner.costs.spending import Spending
from promptls.runner.experiment import Experiment
from promptls.runner.planning.prompt_file import PromptFile


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help=PATHS_HELP)
    add(
        "--budget",
        type=positive_number,
        metavar="N",
        help="search for the best wording, in at most N requests a file",
    )
    add("--cases", type=positive_number, metavar="N", help="run every wording on the same N cases")
    add("--sample", type=positive_number, metavar="N", help="run only N variants, drawn at random")
    add("--seed", type=whole_number, metavar="S", help="which variants or cases to draw (default: 0)")
    add("--repeat", type=positive_number, default=1, metavar="N", help="ask N times for each variant")
    add_sending_arguments(parser, compares_models=True)
    add_report_arguments(parser)


def run(arguments: Namespace, status: ExitStatus) -> None:
    if complaint := _usage_error(arguments):
        status.cannot("promptls run", complaint)
        return
    presenter, count = Presenter(arguments, status), 0
    spending = Spending(arguments.max_cost)
    with telling_failures(arguments.path, status):
        for file in read_prompt_files(arguments, status):
            count += 1
            with telling_failures(str(file.path) if is_folder(arguments.path) else arguments.path, status):
                _run_file(file, arguments, presenter, status, spending)
    if not count and not status.exit_code:
        status.cannot(arguments.path, "there is no prompt to run")
    if not arguments.dry_run:
        presenter.finish()


def _usage_error(arguments: Namespace) -> str | None:
    has_one_file = (
        arguments.results or arguments.html or (arguments.baseline and not arguments.baseline.is_dir())
    )
    complaints = {
        "--seed needs --sample, --cases or --budget; a model's seed goes under `config`": (
            arguments.seed is not None and not (arguments.sample or arguments.cases or arguments.budget)
        ),
        "--dry-run has no JUnit report": arguments.dry_run and arguments.format == "junit",
        "--model goes with no --models": arguments.model and arguments.models,
        "a folder goes with no --results or --html, and its --baseline is a folder": (
            is_folder(arguments.path) and has_one_file
        ),
    }
    return next(
        (complaint for complaint, holds in complaints.items() if holds), complaint_of_sending(arguments)
    )


def _run_file(
    file: PromptFile, arguments: Namespace, presenter: Presenter, status: ExitStatus, spending: Spending
) -> None:
    presenter.prepare(file)
    experiment = Experiment(file, options_of(arguments))
    experiment.spend_from(spending)
    presenter.check_models(experiment.model_names)
    to_send = agreed_count(file.path, experiment, arguments, is_a_limit=bool(arguments.budget))
    if to_send is None:
        return
    path = experiment.results_path
    try:
        with telling_failures(str(file.path), status), closing(ProgressBar(to_send)) as progress:
            experiment.send(progress)
    finally:
        workloads = [] if arguments.budget else list(experiment.workloads())
        if (left := sum(each.to_send for each in workloads)) and path.exists():
            total = left + sum(each.stored for each in workloads)
            tell(f"{left:,} of {total:,} have no reply yet. The same command sends only those.")
    if comparison := experiment.comparison():
        presenter.present(comparison)
