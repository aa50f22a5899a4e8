"""`promptls run`."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from promptls.cli.dry_run import show_requests
from promptls.cli.exit_status import ExitStatus
from promptls.cli.inputs import PATHS_HELP, is_folder
from promptls.cli.reporting import (
    Presenter,
    add_report_arguments,
    model_names,
    non_negative,
    read_prompt_files,
    telling_failures,
)
from promptls.cli.selection import GUIDED_HELP, positive_number, whole_number
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.extras import needing_extra
from promptls.runner.costs.estimate import Estimate, estimate_of
from promptls.runner.costs.spending import Spending
from promptls.runner.experiment import Experiment
from promptls.runner.models import choosing
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.results import rows
from promptls.runner.run import MAX_UNCONFIRMED
from promptls.runner.study import Listener, Options


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help=PATHS_HELP)
    add(
        "--budget",
        type=positive_number,
        metavar="N",
        help="search for the best wording, in at most N requests a file",
    )
    add("--max-cost", type=non_negative, metavar="DOLLARS", help="stop before spending more, judge included")
    add("--cases", type=positive_number, metavar="N", help="run every wording on the same N cases")
    add("--dry-run", action="store_true", help="print the requests and a rough cost, and send nothing")
    add("--sample", type=positive_number, metavar="N", help="run only N variants, drawn at random")
    add("--seed", type=whole_number, metavar="S", help="which variants or cases to draw (default: 0)")
    add("--repeat", type=positive_number, default=1, metavar="N", help="ask N times for each variant")
    add(
        "--yes", "-y", action="store_true", help=f"send more than {MAX_UNCONFIRMED:,} requests without asking"
    )
    add("--results", type=Path, metavar="PATH", help=f"where replies are kept (default: NAME{rows.SUFFIX})")
    add = parser.add_argument_group("the model").add_argument
    add("--model", metavar="NAME", help="default: the file's `model`, the user's, or a small local one")
    add("--models", type=model_names, metavar="A,B", help="compare these models")
    add("--base-url", metavar="URL", help="an OpenAI-compatible endpoint (default: $OPENAI_BASE_URL)")
    add("--api-key", metavar="KEY", help="default: $OPENAI_API_KEY, which other users cannot see")
    add("--local", action="store_true", help="run in this process, even if an endpoint is set")
    add("--guided", action=BooleanOptionalAction, help=GUIDED_HELP)
    add("--extra-body", type=_json_object, metavar="JSON", help="more fields for each request to an endpoint")
    at_once = f"requests at a time (default: {choosing.DEFAULT_CONCURRENCY})"
    add("--concurrency", type=positive_number, metavar="N", help=at_once)
    waiting, trying = "seconds to wait for a response", "further tries of a failed request"
    default = " (default: %(default)g)"
    add("--timeout", type=non_negative, default=choosing.DEFAULT_TIMEOUT, metavar="S", help=waiting + default)
    add("--retries", type=whole_number, default=choosing.DEFAULT_RETRIES, metavar="N", help=trying + default)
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
        "--local goes with no --base-url": arguments.local and arguments.base_url,
        "--dry-run has no JUnit report": arguments.dry_run and arguments.format == "junit",
        "--model goes with no --models": arguments.model and arguments.models,
        "--timeout must be more than 0, and at most a day": not 0 < arguments.timeout <= 86_400,
        f"--concurrency is at most {choosing.MAX_CONCURRENCY}": (
            (arguments.concurrency or 0) > choosing.MAX_CONCURRENCY
        ),
        "--results and --html must differ": arguments.results and arguments.results == arguments.html,
        "a folder goes with no --results or --html, and its --baseline is a folder": (
            is_folder(arguments.path) and has_one_file
        ),
    }
    return next((complaint for complaint, holds in complaints.items() if holds), None)


def _options(arguments: Namespace) -> Options:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    if arguments.dry_run:
        given["api_key"] = "not needed"
    flags = choosing.ModelFlags(
        **{name: given[name] for name in choosing.ModelFlags._fields if name in given}
    )
    return Options(flags, **{name: given[name] for name in Options._fields if name in given})


def _run_file(
    file: PromptFile, arguments: Namespace, presenter: Presenter, status: ExitStatus, spending: Spending
) -> None:
    presenter.prepare(file)
    experiment = Experiment(file, _options(arguments))
    experiment.spend_from(spending)
    presenter.check_models(experiment.model_names)
    for warning in experiment.warnings:
        tell(harmless(f"{file.path}: warning: {warning}"))
    path, workloads = experiment.results_path, list(experiment.workloads())
    for each in workloads:
        model, most = each.run.model, "at most " if arguments.budget else ""
        judged = f", and {each.to_judge:,} for the judge" if each.to_judge else ""
        counts = f"{most}{each.to_send:,} to send{judged}, {each.stored:,} already in {path}"
        tell(harmless(f"{model.name} on {model.place}: {counts}"))
    if arguments.dry_run:
        show_requests(file.path, experiment, workloads, as_json=arguments.format == "json")
        return
    to_send = sum(each.to_send + each.to_judge for each in workloads)
    if to_send > MAX_UNCONFIRMED and not (arguments.yes or arguments.budget) and arguments.max_cost is None:
        _confirm(to_send, estimate_of(experiment))
    try:
        with telling_failures(str(file.path), status), closing(_Progress(to_send)) as progress:
            experiment.send(progress)
    finally:
        workloads = [] if arguments.budget else list(experiment.workloads())
        if (left := sum(each.to_send for each in workloads)) and path.exists():
            total = left + sum(each.stored for each in workloads)
            tell(f"{left:,} of {total:,} have no reply yet. The same command sends only those.")
    if comparison := experiment.comparison():
        presenter.present(comparison)


class _Progress(Listener):
    def __init__(self, total: int) -> None:
        self._bar = None
        if total:
            with needing_extra("openai", "A run"):
                from tqdm import tqdm
            self._bar = tqdm(total=total, unit="reply", leave=False, disable=None)

    def waiting(self) -> None:
        tell("Waiting for another run on the same results")

    def replied(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _json_object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise ArgumentTypeError(f"expected a JSON object, not {text!r}")


def _confirm(count: int, estimate: Estimate) -> None:
    tell(harmless(str(estimate)))
    if not (sys.stdin and sys.stdin.isatty()):
        raise RunError(
            f"{count:,} requests are more than {MAX_UNCONFIRMED:,}: pass --yes, --budget N, --cases N "
            "or --max-cost DOLLARS"
        )
    print(f"Send {count:,} requests? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise RunError("nothing was sent")
