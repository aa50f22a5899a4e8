"""What `run` and `report` share: their input, their options, and what becomes of a report."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.cli.exit_status import ERRORS_IN_INPUT, USAGE_OR_IO, ExitStatus
from promptls.cli.given import add_set_argument, complaint_of_unused, given_values
from promptls.cli.inputs import STANDARD_INPUT, InputReader, is_folder
from promptls.cli.notices import Notice
from promptls.cli.report_text import report_lines
from promptls.cli.selection import tell_unless_hint, whole_number
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.cli.writers import json_text
from promptls.extras import MissingExtra
from promptls.language.diagnostic import PromptError
from promptls.replies.equality import DEFAULT_TOLERANCE
from promptls.runner.gates.baseline import Baseline
from promptls.runner.gates.least_rate import shortfall_of
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.python.trust import TRUST_HELP
from promptls.runner.reports import page
from promptls.runner.reports.breakdown import Column, column_of
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.junit import junit_text
from promptls.runner.results import rows
from promptls.workspace.bounds import within_bounds


def non_negative(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number, 0 or more, not {text!r}")


def model_names(text: str) -> list[str]:
    names = [each.strip() for each in text.split(",")]
    if not all(names):
        raise ArgumentTypeError(f"expected names between commas, not {text!r}")
    return names


def add_scoring_arguments(parser: ArgumentParser) -> None:
    add_set_argument(parser)
    parser.add_argument("--trust", action="store_true", help=TRUST_HELP)
    parser.add_argument(
        "--judge-model", metavar="NAME", help="judges and grades (default: `judge_model`, or the tested one)"
    )
    parser.add_argument(
        "--tolerance",
        type=non_negative,
        metavar="X",
        help=f"how far a float may be off, relative to its size (default: {DEFAULT_TOLERANCE:g})",
    )


def add_report_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    group = parser.add_argument_group("the report")
    group.add_argument("--format", choices=["text", "json", "junit"], default="text", help="default: text")
    group.add_argument("--html", type=Path, metavar="PATH", help=f"the page (default: NAME{page.SUFFIX})")
    group.add_argument(
        "--by", metavar="COLUMN", help="add the rates and the best wording for each of its values"
    )
    group.add_argument(
        "--baseline",
        type=Path,
        metavar="RESULTS",
        help="exit with 1 if the rate is significantly below theirs, or half of it",
    )
    group.add_argument(
        "--max-broken",
        type=whole_number,
        metavar="N",
        help="exit with 1 if more of the baseline's cases break",
    )
    group.add_argument(
        "--fail-under", type=_rate, metavar="RATE", help="exit with 1 below this pass rate: 0.8 or 80%%"
    )


@contextmanager
def telling_failures(path: str, status: ExitStatus) -> Iterator[None]:
    try:
        yield
    except (RunError, MissingExtra) as error:
        status.cannot(path, str(error))
    except OSError as error:
        if not error.filename:
            raise
        status.cannot(error.filename, error.strerror or str(error))
    except PromptError as error:
        status.raise_to(ERRORS_IN_INPUT)
        tell("\n".join(Notice(path, each).as_text() for each in error.diagnostics))


def read_prompt_files(arguments: Namespace, status: ExitStatus) -> Iterator[PromptFile]:
    """Those without errors. The errors are told."""
    return (file for file, _ in read_with_analyses(arguments, status))


def read_with_analyses(arguments: Namespace, status: ExitStatus) -> Iterator[tuple[PromptFile, Analysis]]:
    path = arguments.path
    if path.endswith(".jsonl"):
        raise RunError("the first argument must be one prompt file")
    given = given_values(arguments)
    found = [
        source
        for source in InputReader(status, tell_unless_hint, given=given).read([path])
        if not source.has_errors
    ]
    if complaint := complaint_of_unused(given, [each.analysis for each in found]):
        raise RunError(complaint)
    sys.set_int_max_str_digits(0)  # variant numbers have any length
    for source in found:
        name = Path("stdin" if path == STANDARD_INPUT else source.path)
        yield PromptFile(name, source.analysis.settings, source.analysis.prompts()), source.analysis


class Presenter:
    """Gives the reports in the chosen format. JSON and JUnit are one document for all the files."""

    def __init__(self, arguments: Namespace, status: ExitStatus) -> None:
        self._arguments, self._status = arguments, status
        self._comparisons: list[Comparison] = []
        self._baseline: Baseline | None = None
        self._column: Column | None = None
        self._is_folder = is_folder(arguments.path)

    def prepare(self, file: PromptFile) -> None:
        """Raises RunError, before anything is paid for."""
        arguments = self._arguments
        for flag, value in ("--fail-under", arguments.fail_under), ("--baseline", arguments.baseline):
            if value is not None and not file.settings.can_fail:
                raise RunError(
                    f"{flag} needs `expect` or `answer`, or `checks` or `score`, in the front matter"
                )
        if arguments.max_broken is not None and not arguments.baseline:
            raise RunError("--max-broken needs --baseline")
        self._column = None if arguments.by is None else column_of(file, arguments.by)
        page.check_target(self._page_of(file))
        path = arguments.baseline
        if path and path.is_dir():
            own = file.beside(rows.SUFFIX)
            path = within_bounds(
                path / (own.relative_to(arguments.path) if self._is_folder else own.name), path
            )
            if self._is_folder and not path.exists():
                tell(harmless(f"{file.path}: warning: it has no baseline, which would be {path}"))
                path = None
        written = arguments.results or file.beside(rows.SUFFIX)
        if path and isinstance(written, Path) and path.resolve() == written.resolve():
            raise RunError("the baseline must be a copy, since this file's own results change with each run")
        self._baseline = Baseline(path, arguments.max_broken) if path else None

    def check_models(self, names: Iterable[str]) -> None:
        """Raises RunError if the baseline has nothing to compare one of them with."""
        if self._baseline:
            self._baseline.check_models(names)

    def _page_of(self, file: PromptFile) -> Path:
        return self._arguments.html or file.beside(page.SUFFIX)

    def _named_results(self) -> Path | None:
        """`report` takes a list of them, and `pin` can take only one."""
        named = self._arguments.results
        paths = named if isinstance(named, list) else [named]
        return paths[0] if len(paths) == 1 else None

    def present(self, comparison: Comparison) -> None:
        """The exit code and the page come first, so that a closed pipe loses neither."""
        comparison.results = self._named_results()
        if self._column:
            comparison.split_by(self._column)
        path, messages = str(comparison.file.path), list(self._gate(comparison))
        try:
            page.write_page(comparison, self._page_of(comparison.file))
            messages.insert(0, f"Every reply is in {self._page_of(comparison.file)}")
        except (OSError, RunError) as error:
            self._status.cannot(path, f"cannot write the page: {error}")
        if self._arguments.format == "text":
            heading = [harmless(f"== {path}")] if self._is_folder else []
            print("\n".join([*heading, *report_lines(comparison)]), flush=True)
        else:
            self._comparisons.append(comparison)
        for message in messages:
            tell(harmless(message))

    def _gate(self, comparison: Comparison) -> Iterator[str]:
        least, path = self._arguments.fail_under, str(comparison.file.path)
        for report in comparison.gated:
            if report.outcomes["error"]:
                self._status.raise_to(USAGE_OR_IO)
            with telling_failures(path, self._status):
                if least is not None and (shortfall := shortfall_of(report, least)):
                    self._status.raise_to(ERRORS_IN_INPUT)
                    yield shortfall
            if self._baseline:
                with telling_failures(path, self._status):
                    comparison.drops[report] = drop = self._baseline.drop_in(report)
                    self._status.raise_to(ERRORS_IN_INPUT if drop.failures else 0)

    def finish(self) -> None:
        if self._arguments.format == "junit" and self._comparisons:
            print(junit_text(self._comparisons), flush=True)
        elif self._arguments.format == "json" and self._is_folder:
            print(
                json_text([{"path": str(each.file.path), **each.as_json()} for each in self._comparisons]),
                flush=True,
            )
        elif self._arguments.format == "json" and self._comparisons:
            print(json_text(self._comparisons[0].as_json()), flush=True)


def _rate(text: str) -> Fraction:
    number = Fraction(str(non_negative(text.removesuffix("%"))))
    if number > 100:
        raise ArgumentTypeError(f"expected a rate such as 0.8 or 80%, not {text!r}")
    return number / 100 if text.endswith("%") or number > 1 else number
