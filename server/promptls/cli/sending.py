"""What `run` and `coverage` share: the options for models, what is said before sending, and progress."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from promptls.cli.dry_run import show_requests
from promptls.cli.reporting import model_names, non_negative
from promptls.cli.selection import GUIDED_HELP, positive_number, whole_number
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.extras import needing_extra
from promptls.runner.costs.estimate import Estimate, estimate_of
from promptls.runner.models import choosing
from promptls.runner.models.model import RunError
from promptls.runner.results import rows
from promptls.runner.run import MAX_UNCONFIRMED
from promptls.runner.study import Listener, Options, Study


def add_sending_arguments(parser: ArgumentParser, compares_models: bool) -> None:
    add = parser.add_argument
    add("--max-cost", type=non_negative, metavar="DOLLARS", help="stop before spending more, judge included")
    add("--dry-run", action="store_true", help="print the requests and a rough cost, and send nothing")
    add(
        "--yes", "-y", action="store_true", help=f"send more than {MAX_UNCONFIRMED:,} requests without asking"
    )
    add("--results", type=Path, metavar="PATH", help=f"where replies are kept (default: NAME{rows.SUFFIX})")
    add = parser.add_argument_group("the model").add_argument
    add("--model", metavar="NAME", help="default: the file's `model`, the user's, or a small local one")
    if compares_models:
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


def complaint_of_sending(arguments: Namespace) -> str | None:
    if arguments.local and arguments.base_url:
        return "--local goes with no --base-url"
    if not 0 < arguments.timeout <= 86_400:
        return "--timeout must be more than 0, and at most a day"
    if (arguments.concurrency or 0) > choosing.MAX_CONCURRENCY:
        return f"--concurrency is at most {choosing.MAX_CONCURRENCY}"
    if arguments.results and arguments.results == arguments.html:
        return "--results and --html must differ"
    return None


def options_of(arguments: Namespace) -> Options:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    if arguments.dry_run:
        given["api_key"] = "not needed"
    flags = choosing.ModelFlags(
        **{name: given[name] for name in choosing.ModelFlags._fields if name in given}
    )
    return Options(flags, **{name: given[name] for name in Options._fields if name in given})


def agreed_count(path: Path, study: Study, arguments: Namespace, is_a_limit: bool) -> int | None:
    """Tells what will be sent, and asks if that is much. None for a dry run. Raises RunError."""
    for warning in study.warnings:
        tell(harmless(f"{path}: warning: {warning}"))
    workloads = list(study.workloads())
    for workload in workloads:
        model, most = workload.run.model, "at most " if is_a_limit and workload.to_send else ""
        judged = f", and {workload.to_judge:,} for the judge" if workload.to_judge else ""
        counts = f"{most}{workload.to_send:,} to send{judged}, {workload.stored:,} already in"
        tell(harmless(f"{model.name} on {model.place}: {counts} {study.results_path}"))
    if arguments.dry_run:
        show_requests(path, study, workloads, as_json=arguments.format == "json")
        return None
    count = sum(each.to_send + each.to_judge for each in workloads)
    if count > MAX_UNCONFIRMED and not (arguments.yes or arguments.budget) and arguments.max_cost is None:
        _confirm(count, estimate_of(study))
    return count


class ProgressBar(Listener):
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
