"""The sets of replies that the page's cells lead to: of a pair of labels, or of a value of a column."""

from collections import defaultdict
from typing import NamedTuple

from promptls.runner.reports.breakdown import Breakdown
from promptls.runner.reports.report import Report


class ReplySet(NamedTuple):
    """What page.js offers as a filter."""

    label: str
    replies: list[int]  # their indexes among the report's verdicts


def reply_sets(report: Report, breakdown: Breakdown | None) -> dict[str, ReplySet]:
    """By the names that page.html gives them."""
    return _of_labels(report) | (_of_values(report, breakdown) if breakdown else {})


def name_of_pair(wanted: int, given: int | None) -> str:
    """Of the set behind a cell of a confusion matrix."""
    return f"labels-{wanted}-{given}"


def _of_labels(report: Report) -> dict[str, ReplySet]:
    if report.classification is None:
        return {}
    names, by_pair = report.classification.names, defaultdict(list)
    for index, pair in enumerate(report.classification.pairs):
        if pair:
            by_pair[pair].append(index)
    sets = {}
    for pair in sorted(by_pair, key=lambda each: (each.wanted, each.given is None, each.given)):
        given = "no label" if pair.given is None else names[pair.given]
        sets[name_of_pair(*pair)] = ReplySet(f"Wanted {names[pair.wanted]}, gave {given}", by_pair[pair])
    return sets


def _of_values(report: Report, breakdown: Breakdown) -> dict[str, ReplySet]:
    by_name = {verdict.name: index for index, verdict in enumerate(report.verdicts)}
    # The page holds a copy of a case only as the first of its kind, which has the same request.
    by_request = {(verdict.name.key, verdict.answer): index for index, verdict in enumerate(report.verdicts)}
    sets = {}
    for number, part in enumerate(breakdown.parts):
        indexes = (
            by_name.get(verdict.name, by_request.get((verdict.name.key, verdict.answer)))
            for verdict in part.report.verdicts
        )
        replies = [index for index in indexes if index is not None]
        sets[f"value-{number}"] = ReplySet(f"{breakdown.header}: {part.label}", replies)
    return sets
