"""A report on a terminal. It opens with the decision."""

import os
import sys
from collections.abc import Iterator

from promptls.cli.breakdown_text import breakdown_lines, label_lines
from promptls.cli.terminal import aligned, harmless
from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.decision import SHORT_ID, Decision
from promptls.runner.reports.grid import failing_cases, grid_of
from promptls.runner.reports.labels import cut, distinct_labels
from promptls.runner.reports.report import Report
from promptls.runner.reports.source import source_pieces, tones_of
from promptls.runner.reports.tables import LONGEST_LABEL, EffectRow, EffectTable

_MOST_WORDINGS, _MOST_ROWS, _MOST_CASES, _LONGEST_TEXT = 10, 30, 60, 400
_PLOT_REACH, _MOST_FAILING, _LONGEST_CASE = 7, 5, 70
_COLOURS = {"better": "1;32", "maybe-better": "32", "worse": "1;31", "maybe-worse": "31"}


def report_lines(comparison: Comparison) -> Iterator[str]:
    """The decision, the models if there are several, and then the report of each, best first."""
    decision = comparison.decision
    if decision:
        yield from map(harmless, _decided(decision))
    if comparison.cheapest:
        yield from map(harmless, [*comparison.cheapest.sentences(), ""])
    if len(comparison.reports) > 1:
        yield from map(harmless, _of_models(comparison))
    for report in comparison.ranked:
        if not decision or report is not decision.report:
            yield from map(harmless, _answer(report))
        elif len(comparison.reports) > 1:
            yield from [harmless(f"On {report.model}:"), ""]
        yield from _source(report)
        drop = comparison.drops.get(report)
        ending = [
            f"{report.model}: {report.summary}",
            *(each for each in (*report.caveats, *report.notes) if each != report.doubt),
            *(drop.lines() if drop else ()),
        ]
        yield from map(
            harmless,
            [
                *_effects(report),
                *_wordings(report),
                *label_lines(report),
                *breakdown_lines(report, comparison.breakdowns.get(report)),
                *_failing(report),
                *_checks(report),
                *ending,
            ],
        )
        yield from [""] if report is not comparison.ranked[-1] else []


def _decided(decision: Decision) -> Iterator[str]:
    report = decision.report
    yield from [decision.headline(), ""]
    yield from (f"    {line}" for line in report.space.text_of(decision.wording.number).split("\n"))
    yield from ["", *report.sureness, *decision.reasons, ""]
    if decision.command:
        yield from [f"To pin it{' all the same' if decision.doubt else ''}: {decision.command}", ""]


def _of_models(comparison: Comparison) -> Iterator[str]:
    rows = [
        ["Models", comparison.reports[0].measure, "passed", "errors", "gap", "95% interval", "best wording"]
    ]
    for standing in comparison.standings:
        report, (share, count, _) = standing.report, standing.rate.cells
        label = report.label_of(report.best) if report.best else "failed" if standing.has_failed else ""
        figures = share.rjust(4), count.rjust(6), f"{standing.errors:6,}", *standing.gap_cells
        rows.append([f"  {harmless(report.model)}", *figures, harmless(label)])
    yield from aligned(rows)
    yield from comparison.warnings
    yield (
        "Effects that hold for every model:"
        if comparison.shared_effects
        else "No effect is known to hold for every model."
    )
    yield from (f"  {each}" for each in comparison.shared_effects)
    yield ""


def _answer(report: Report) -> Iterator[str]:
    if report.best and report.space.count > 1:
        yield f"Best wording for {report.model}: {report.space.id_of(report.best.number)}"
        yield ""
        yield from (f"    {line}" for line in report.space.text_of(report.best.number).split("\n"))
        yield from ["", *report.sureness, *filter(None, [report.doubt]), ""]


def _source(report: Report) -> Iterator[str]:
    if not any(row.effect for table in report.tables if table.kind == "group" for row in table.rows):
        return
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text, tones = "", tones_of(report)
    for piece in source_pieces(report, _LONGEST_TEXT):
        shown = "\n".join(map(harmless, piece.text.split("\n")))
        shown = f" ⟨{shown}⟩" if piece.kind == "effect" else shown
        colour = _COLOURS.get(tones[piece.row]) if has_colour and piece.row else None
        text += f"\x1b[{colour}m{shown}\x1b[0m" if colour else shown
    yield "Effects in points, against the first alternative of each group:"
    yield from ["", *(f"    {line}" for line in text.split("\n")), ""]


def _plot(row: EffectRow, scale: float) -> str:
    """The effect and its interval, around a line at 0."""
    marks = [" "] * _PLOT_REACH + ["│"] + [" "] * _PLOT_REACH
    if row.effect:
        low, high = row.effect.interval or (row.effect.value, row.effect.value)
        first, middle, last = (
            _PLOT_REACH + round(amount / scale * _PLOT_REACH) for amount in (low, row.effect.value, high)
        )
        marks[first : last + 1] = ["┼" if place == _PLOT_REACH else "─" for place in range(first, last + 1)]
        marks[middle] = "●"
    return "".join(marks) if row.effect or row.is_first else ""


def _shown_rows(table: EffectTable) -> list[EffectRow]:
    """Of very many, the best and the worst."""
    if len(table.rows) <= _MOST_ROWS:
        return table.rows
    ranked = sorted(table.rows, key=lambda each: -each.rate.score)
    return ranked[: _MOST_ROWS // 2] + ranked[-_MOST_ROWS // 2 :]


def _effects(report: Report) -> Iterator[str]:
    rows, below = [], {}
    for table in report.tables:
        headings = ["", "", ""] if table.is_of_cases else ["effect", "", "95% interval"]
        rows.append([harmless(cut(table.title, LONGEST_LABEL)), report.measure, "passed", *headings, ""])
        for row in _shown_rows(table):
            (share, count, _), (effect, interval) = row.rate.cells, row.effect_cells
            cells = (
                share.rjust(4),
                count.rjust(6),
                effect.rjust(6),
                _plot(row, report.widest_effect),
                interval,
            )
            rows.append([f"  {harmless(row.short_label)}", *cells, "wins" if row.wins else ""])
        hidden = len(table.rows) - _MOST_ROWS
        below[len(rows)] = [f"{hidden:,} more are on the page." if hidden > 0 else "", table.finding]
    for number, line in enumerate(aligned(rows), 1):
        yield line
        yield from [*(f"  {each}" for each in below[number] if each), ""] if number in below else []
    yield from [*report.interactions, ""] if report.interactions else []


def _wordings(report: Report) -> Iterator[str]:
    if len(report.wordings) < 2:
        yield from [report.costs.note, ""] if report.overall.total else []
        return
    shown, space = report.wordings[:_MOST_WORDINGS], report.space
    shown += [each for each in report.wordings[_MOST_WORDINGS:] if not each.rate.total][:_MOST_WORDINGS]
    rows = [["Wordings", report.measure, "passed", "95% interval", "cost", "latency", ""]]
    for wording in shown:
        share, count, interval = wording.rate.cells
        name = f"  {space.id_of(wording.number)[:SHORT_ID]}"
        rows.append([name, share.rjust(4), count.rjust(6), interval])
        rows[-1] += *report.costs.of(wording.index).cells, harmless(report.label_of(wording))
    yield from aligned(rows)
    yield from (
        [f"  and {len(report.wordings) - len(shown):,} more"] if len(shown) < len(report.wordings) else []
    )
    yield f"  {report.costs.note}"
    if grid := grid_of(report, _MOST_WORDINGS, _MOST_CASES):
        key = "█ full score, ▒ part, · none" if report.cells.is_graded else "█ passed, ▒ sometimes, · failed"
        yield from ["", f"Cases, the hardest first: {key}."]
        for wording, shares in grid.rows:
            marks = (" " if each is None else "█" if each == 1 else "▒" if each else "·" for each in shares)
            yield f"  {space.id_of(wording.number)[:SHORT_ID]}  {''.join(marks)}".rstrip()
    yield ""


def _failing(report: Report) -> Iterator[str]:
    grid = grid_of(report, 0, 0)
    if grid and grid.always_failing:
        count = len(grid.always_failing)
        yield f"Cases that always fail: {count:,}. Check their answers first."
        for case in failing_cases(report, grid, _MOST_FAILING):
            label, why = (cut(" ".join(each.split()), _LONGEST_CASE) for each in (case.label, case.why))
            yield f"  {label} ({why})"
        yield from [f"  and {count - _MOST_FAILING:,} more", ""] if count > _MOST_FAILING else [""]


def _checks(report: Report) -> Iterator[str]:
    if report.checks:
        labels = distinct_labels([each.label for each in report.checks], LONGEST_LABEL)
        rows = (
            [f"  {harmless(label)}", *check.cells] for label, check in zip(labels, report.checks, strict=True)
        )
        yield from [*aligned([["Checks", "rate", "passed", "95% interval"], *rows]), ""]
