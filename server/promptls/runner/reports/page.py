"""The reports as one HTML page, which loads nothing. Replies are data, which its script shows as text."""

import base64
import hashlib
import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from promptls.language.reply import Reply
from promptls.runner.models.model import RunError
from promptls.runner.reports.breakdown import Breakdown
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.confusion import two_decimals
from promptls.runner.reports.fingerprint import fingerprint_of
from promptls.runner.reports.grid import failing_cases, grid_of
from promptls.runner.reports.labels import cut, row_label, value_label
from promptls.runner.reports.pictures import Pictures
from promptls.runner.reports.reply_sets import name_of_pair, reply_sets
from promptls.runner.reports.report import Report
from promptls.runner.reports.source import source_pieces, tones_of
from promptls.runner.reports.tables import signed
from promptls.runner.reports.texts import Texts
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.rates import percent
from promptls.workspace.disk import naming_failures

SUFFIX = ".report.html"
MAX_REPLY_CHARACTERS = 20_000
_START = (
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="promptls">'
)
_LONGEST_CASE, _LONGEST_FACT = 1000, 300


def check_target(path: Path) -> None:
    """Only an earlier page is ever replaced."""
    if path.is_dir():
        raise RunError(f"{path} is a folder; the page needs a file's name")
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as old:
            if old.read(len(_START)) not in ("", _START):
                raise RunError(f"{path} exists and is no report, so it is not replaced")


def write_page(comparison: Comparison, path: Path) -> None:
    write_from_template(
        "reports/page.html", path, comparison=comparison, pictures=Pictures(comparison.reports)
    )


def write_from_template(template: str, path: Path, **values: object) -> None:
    """`template` is a path in `runner`. A reader sees the old page or the new, and never half of one."""
    check_target(path)
    pieces = _environment().get_template(template).generate(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not path.is_file():  # such as /dev/null, which must stay what it is
        with naming_failures(path):
            return _write(pieces, path)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with naming_failures(path):
            draft.unlink(missing_ok=True)  # a link of that name must not be written through
            _write(pieces, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return None


def replies_data(report: Report, pictures: Pictures, breakdown: Breakdown | None) -> Markup:
    """What page.js reads. A reply names its wording and its case by their indexes."""
    space, cells = report.space, report.cells
    row_ids = {row: f"{t}.{r}" for t, table in enumerate(report.tables) for r, row in enumerate(table.rows)}

    def rows_of(levels: Any) -> list[str]:
        return [row_ids[report.row_of[each]] for each in levels if each in report.row_of]

    places = zip(cells.wording_of_verdict.tolist(), cells.case_of_verdict.tolist(), strict=True)
    has_value = bool(report.file.settings.expect)
    texts = Texts(report)
    data = {
        "rows": {name: row.tiny_label for row, name in row_ids.items()},
        "wordings": [rows_of(space.levels(each)) for each in cells.wordings],
        "ids": [space.id_of(each) for each in cells.wordings],
        "lines": texts.lines,
        "texts": texts.wordings,
        "requests": texts.requests,
        "requestOfReply": texts.request_of_verdict,
        "ranked": [each.index for each in report.wordings],
        "cases": [
            [cut(row_label(space.values_in(case)), _LONGEST_CASE) if case else "", rows_of(case)]
            for case in cells.cases
        ],
        "checks": [each.label for each in report.checks],
        "sets": reply_sets(report, breakdown),
        "images": pictures.numbers[report],
        "replies": [
            [*place, *_reply(verdict, has_value)]
            for place, verdict in zip(places, report.verdicts, strict=True)
        ],
    }
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def text_with_calls(reply: Reply) -> str:
    calls = (f"→ {name} {arguments}" for name, arguments in reply.tool_calls)
    return "\n".join(filter(None, [reply.text, *calls]))


def shortened(text: str) -> str:
    kept = MAX_REPLY_CHARACTERS // 4
    left_out = len(text) - 2 * kept
    return (
        f"{text[:kept]}\n… {left_out:,} characters are only in the results …\n{text[-kept:]}"
        if left_out > 0
        else text
    )


def _write(pieces: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(pieces)


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    script = _asset("page.js")
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    constants = {
        "start": Markup(_START),
        "style": Markup(_asset("page.css")),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    helpers = {
        function.__name__: function
        for function in (
            failing_cases,
            fingerprint_of,
            grid_of,
            name_of_pair,
            percent,
            signed,
            source_pieces,
            tones_of,
            two_decimals,
            replies_data,
        )
    }
    environment.globals |= constants | helpers
    return environment


def _reply(verdict: Verdict, has_value: bool) -> list[object]:
    """Its outcome, its facts, the checks that it fails, and its text: before, at and after the value."""
    found, repeat = verdict.found if has_value else None, verdict.name.key.repeat
    facts = [f"repeat {repeat}"] if repeat > 1 else []
    if found and verdict.outcome != "passed":
        facts.append(f"found {cut(value_label(found.value), _LONGEST_FACT)} ({found.rule})")
    if verdict.answer is not None and verdict.outcome != "passed":
        facts.append(f"wanted {cut(verdict.answer, _LONGEST_FACT)}")
    if verdict.has_passed and verdict.grade is not None:
        facts.append(f"score {verdict.score:.2g}")
    if verdict.reason:
        facts.append(verdict.reason)
    text = text_with_calls(verdict.reply)
    parts = (
        [text[: found.span[0]], text[slice(*found.span)], text[found.span[1] :]]
        if found and found.span
        else [text]
    )
    failed = [index for index, holds in enumerate(verdict.checks) if not holds]
    return [
        verdict.outcome,
        " · ".join(facts),
        failed,
        *(map(shortened, parts) if len(text) > MAX_REPLY_CHARACTERS else parts),
    ]
