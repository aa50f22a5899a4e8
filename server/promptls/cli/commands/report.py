"""`promptls report`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from promptls.cli.exit_status import ExitStatus
from promptls.cli.inputs import is_folder
from promptls.cli.reporting import (
    Presenter,
    add_report_arguments,
    model_names,
    read_prompt_files,
    telling_failures,
)
from promptls.cli.selection import STORED_GUIDED_HELP
from promptls.runner.evaluation import Evaluation, Overrides
from promptls.runner.models.model import RunError
from promptls.runner.python.trust import keeper
from promptls.runner.results import rows
from promptls.runner.results.store import read_stored


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", help="the prompt file")
    parser.add_argument(
        "results",
        nargs="*",
        type=Path,
        metavar="RESULTS",
        help=f"a run's results, or a batch's output (default: NAME{rows.SUFFIX})",
    )
    parser.add_argument(
        "--model", metavar="NAME", help="whose replies to score (default: the file's, or the last)"
    )
    parser.add_argument("--models", type=model_names, metavar="A,B", help="compare these models' replies")
    parser.add_argument("--guided", action=BooleanOptionalAction, help=STORED_GUIDED_HELP)
    parser.add_argument("--partial", action="store_true", help="let the gates judge a part of the replies")
    add_report_arguments(parser)


def run(arguments: Namespace, status: ExitStatus) -> None:
    presenter = Presenter(arguments, status)
    with telling_failures(arguments.path, status):
        if is_folder(arguments.path):
            raise RunError("the first argument must be one prompt file")
        for file in read_prompt_files(arguments, status):
            presenter.prepare(file)
            paths = arguments.results or [file.beside(rows.SUFFIX)]
            models = arguments.models or ([arguments.model] if arguments.model else [])
            choices = Overrides(models, arguments.guided, arguments.judge_model, arguments.tolerance)
            stored = read_stored(paths)
            keep = keeper(file, arguments.trust, paths, stored)
            comparison = Evaluation(file, stored, choices, keep).comparison()
            is_whole = all(report.is_whole for report in comparison.gated)
            if arguments.fail_under is not None and not (arguments.partial or is_whole):
                reason = "--fail-under needs the model's replies to every variant, or --partial"
                status.cannot(arguments.path, reason)
            lacks_replies = any(report.lacks_replies for report in comparison.gated)
            if arguments.baseline and lacks_replies and not arguments.partial:
                reason = "the last run stopped, or the file has changed since"
                status.cannot(arguments.path, f"{reason}. Run it again for --baseline, or pass --partial")
            presenter.present(comparison)
    presenter.finish()
