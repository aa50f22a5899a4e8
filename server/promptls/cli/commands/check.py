"""`promptls check`."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial

from promptls.analysis.file import Analysis
from promptls.cli.exit_status import ERRORS_IN_INPUT, ExitStatus
from promptls.cli.inputs import PATHS_HELP, STANDARD_INPUT, InputReader
from promptls.cli.notices import Notice
from promptls.cli.saving import save
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.cli.writers import json_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help=f"{PATHS_HELP} (default: .)")
    parser.add_argument("--format", choices=["text", "json", "github"], default="text", help="default: text")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on warnings too")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, then report what is left")


def run(arguments: Namespace, status: ExitStatus) -> None:
    severities: Counter[str] = Counter()
    records: list[str] = []

    def report(notice: Notice) -> None:
        severities[notice.diagnostic.severity] += 1
        if arguments.strict and severities["warning"]:
            status.raise_to(ERRORS_IN_INPUT)
        if arguments.format == "json":
            records.append(json_text(notice.as_record()))
        else:
            print(notice.as_text() if arguments.format == "text" else notice.as_github_command())

    if arguments.fix and STANDARD_INPUT in arguments.paths:
        status.cannot("promptls check", "--fix needs files to write to, not standard input")
        return
    reader = InputReader(
        status, report, partial(_fixed, status) if arguments.fix else None, checks_fragments=True
    )
    for _ in reader.read(arguments.paths or ["."]):
        sys.stdout.flush()  # keeps the order of what goes to the two streams
    if arguments.format == "json":
        print("[\n  " + ",\n  ".join(records) + "\n]" if records else "[]")
    elif arguments.format == "text" and reader.file_count:
        sys.stdout.flush()
        tell(_summary(reader.file_count, severities))


def _fixed(status: ExitStatus, path: str, analysis: Analysis) -> Analysis:
    from promptls.ide.formatting import fix_edits  # a plain check need not wait for this import

    text = save(path, analysis, fix_edits(analysis), status)
    if text is None:
        return analysis
    tell(harmless(f"Fixed {path}"))
    return Analysis(text, analysis.surroundings)


def _summary(file_count: int, severities: Counter[str]) -> str:
    found = [_counted(severities[each], each) for each in ("error", "warning", "hint") if severities[each]]
    return f"Checked {_counted(file_count, 'file')}: {', '.join(found) or 'no problems'}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
