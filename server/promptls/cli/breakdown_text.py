"""The parts of a terminal's report that split the replies: by their labels, and by a column."""

from collections.abc import Iterator

from promptls.cli.terminal import aligned, harmless
from promptls.runner.reports.breakdown import Breakdown
from promptls.runner.reports.confusion import two_decimals
from promptls.runner.reports.decision import SHORT_ID
from promptls.runner.reports.report import Report

_MOST_WORDINGS, _MOST_LABELS, _MOST_COLUMNS, _MOST_VALUES = 10, 30, 6, 30


def label_lines(report: Report) -> Iterator[str]:
    """The best wording's precision, recall and F1, and then the F1 of the leading wordings."""
    labels = report.classification
    if labels is None or report.best is None:
        return
    confusion = labels.of_wording(report.best.index)
    title = "Labels of the best wording" if len(report.wordings) > 1 else "Labels"
    rows = [[title, "precision", "recall", "F1", "wanted", "given"]]
    for score in confusion.commonest(_MOST_LABELS):
        shares = map(two_decimals, (score.precision, score.recall, score.f1))
        name = harmless(labels.names[score.place])
        rows.append([f"  {name}", *shares, f"{score.wanted:6,}", f"{score.given:5,}"])
    yield from aligned(rows)
    if hidden := len(confusion.commonest(len(labels.names))[_MOST_LABELS:]):
        yield f"  and {hidden:,} more, which the JSON report has"
    yield from [f"  Macro F1: {two_decimals(confusion.macro_f1)}", ""]
    if len(report.wordings) < 2:
        return

    places = range(len(labels.names) if len(labels.names) <= _MOST_COLUMNS else 0)
    rows = [["F1", "macro", *(harmless(labels.names[place]) for place in places), ""]]
    for wording in report.wordings[:_MOST_WORDINGS]:
        confusion = labels.of_wording(wording.index)
        figures = confusion.macro_f1, *(confusion.scores[place].f1 for place in places)
        name = report.space.id_of(wording.number)[:SHORT_ID]
        rows.append([f"  {name}", *map(two_decimals, figures), harmless(report.label_of(wording))])
    yield from [*aligned(rows), ""]


def breakdown_lines(report: Report, breakdown: Breakdown | None) -> Iterator[str]:
    """For each value, the rate of all its replies, and its best wording."""
    if breakdown is None:
        return
    has_choice = report.best is not None and len(report.wordings) > 1
    headings = (
        ["best wording", report.measure, "passed", "lead over the best in all", ""] if has_choice else []
    )
    rows = [[harmless(f"By {breakdown.header}"), report.measure, "passed", "95% interval", *headings]]
    for part in breakdown.parts[:_MOST_VALUES]:
        share, count, interval = part.report.overall.cells
        of_best = [""] * len(headings)
        if has_choice and part.best:
            name = report.space.id_of(part.best.number)[:SHORT_ID]
            best_share, best_count, _ = part.best.rate.cells
            label = harmless(report.label_of(part.best))
            of_best = [name, best_share.rjust(4), best_count.rjust(6), part.remark, label]
        rows.append([f"  {harmless(part.label)}", share.rjust(4), count.rjust(6), interval, *of_best])
    yield from aligned(rows)
    if hidden := len(breakdown.parts[_MOST_VALUES:]):
        yield f"  {hidden:,} more are on the page."
    yield ""
