"""`promptls pin`."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from promptls.cli.exit_status import ExitStatus
from promptls.cli.inputs import InputReader, is_folder
from promptls.cli.reporting import telling_failures
from promptls.cli.selection import STORED_GUIDED_HELP, tell_unless_hint
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.rewriting.dotprompt.export import export
from promptls.rewriting.measured import Measured
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pinning import pinned_source
from promptls.runner.chosen_wording import Consulted, best_in, stored_comparison, wording_named
from promptls.runner.models.model import RunError
from promptls.runner.planning.cautions import of_sent_names
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.python.trust import TRUST_HELP
from promptls.runner.reports.decision import Decision
from promptls.runner.reports.report import Report
from promptls.runner.results import rows
from promptls.runner.scoring.gaps import require_sound_checks


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="the prompt file")
    add("--wording", metavar="ID", help="its id, or the start of that (default: the best in the results)")
    add("--model", metavar="NAME", help="whose results to go by (default: the file's, if it has one)")
    add("--results", type=Path, metavar="PATH", help=f"default: NAME{rows.SUFFIX}")
    add("--guided", action=BooleanOptionalAction, help=STORED_GUIDED_HELP)
    add("--trust", action="store_true", help=TRUST_HELP)
    add(
        "--format",
        choices=("promptls", "dotprompt"),
        default="promptls",
        help="dotprompt: a plain Dotprompt file, for Genkit (default: promptls)",
    )


def run(arguments: Namespace, status: ExitStatus) -> None:
    with telling_failures(arguments.path, status):
        if is_folder(arguments.path):
            raise RunError("the first argument must be one prompt file")
        for path, analysis, has_errors in InputReader(status, tell_unless_hint).read([arguments.path]):
            if has_errors:
                return
            require_sound_checks(analysis.settings)
            space = Space(PromptFile(Path(path), analysis.settings, analysis.prompts()))
            number, report = _wording(space, arguments)
            prompt, wording = space.in_its_prompt(number)
            measured = _measured(report or _report_if_any(space, arguments))
            try:
                if arguments.format == "dotprompt":
                    source, warnings = export(analysis, prompt, wording, arguments.model, measured)
                else:
                    source, warnings = pinned_source(analysis, prompt, wording, arguments.model, measured), []
            except Unwritable as reason:
                raise RunError(f"cannot pin this wording. {reason}") from None
            for warning in warnings:
                tell(harmless(f"warning: {warning}"))
            sys.stdout.write(source)


def _wording(space: Space, arguments: Namespace) -> tuple[int, Report | None]:
    """Its number, and the report that chose it."""
    if arguments.wording:
        return wording_named(arguments.wording, space, _consulted(arguments)), None
    if space.count == 1:
        return 0, None
    if len(space.file.settings.models) > 1 and not arguments.model:
        raise RunError("the file has several models, and each has its best wording: pass --model")
    if not space.file.settings.can_fail:
        raise RunError(
            "without `expect`, `answer`, `checks` or `score`, no wording is the best: pass --wording ID"
        )
    comparison = stored_comparison(space, _consulted(arguments))
    report = comparison.ranked[0]
    unscored = [each for each in report.verdicts if each.outcome == "error" and each.reply.status == "ok"]
    if unscored:
        tell(harmless(f"warning: {len(unscored):,} of the replies cannot be scored: {unscored[0].reason}"))
    number = best_in(report)
    best = space.id_of(number)
    if doubt := Decision(comparison.standings).doubt:
        raise RunError(f"{doubt} To pin the best so far, pass --wording {best}")
    tell(harmless(" ".join([f"The best wording for {report.model} is {best}.", *report.sureness])))
    if report.label_warning:
        tell(harmless(f"warning: {report.label_warning.text}"))
    return number, report


def _measured(report: Report | None) -> Measured | None:
    if report is None or not report.overall.total:
        return None
    measured = report.measured
    for name in measured.left_out:
        tell(harmless(f"`config.{name}` is left out, since {report.model_name} was measured without it."))
    for caution in of_sent_names(report.model_name, (each.reply for each in report.verdicts)):
        tell(harmless(f"warning: {caution}"))
    for name in measured.unwritable_fields:
        tell(harmless(f"warning: the run added `{name}` by --extra-body, which your application must do too"))
    return measured


def _report_if_any(space: Space, arguments: Namespace) -> Report | None:
    """A wording that is named, or the only one, can be pinned without a run."""
    try:
        return stored_comparison(space, _consulted(arguments)).ranked[0]
    except RunError as reason:
        if arguments.guided is not None:
            raise
        if (arguments.results or space.file.beside(rows.SUFFIX)).exists():
            tell(harmless(f"warning: the settings stay as they are written, since {reason}"))
        return None


def _consulted(arguments: Namespace) -> Consulted:
    return Consulted(arguments.results, arguments.trust, arguments.model, arguments.guided)
