"""Reports as JUnit XML: a suite for each file and model, and a test for each reply."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

from promptls.runner.reports.comparison import Comparison
from promptls.runner.reports.labels import cut, row_label, value_label
from promptls.runner.reports.report import Report
from promptls.runner.scoring.scorer import Verdict

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_LONGEST_NAME, _LONGEST_REPLY = 120, 2000


def junit_text(comparisons: Iterable[Comparison]) -> str:
    root = ElementTree.Element("testsuites")
    for comparison in comparisons:
        for report in comparison.reports:
            # CI tools know a test by its class and its name, whatever its suite.
            model = report.model if len(comparison.reports) > 1 else ""
            suite = _suite(report, model)
            if drop := comparison.drops.get(report):
                test = ElementTree.SubElement(
                    suite, "testcase", classname=str(report.file.path), name=_name("baseline", model)
                )
                if drop.failures:
                    ElementTree.SubElement(test, "failure", message=next(drop.lines())).text = "\n".join(
                        drop.lines()
                    )
            root.append(_counted(suite))
    ElementTree.indent(_counted(root))
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'


def _counted(element: ElementTree.Element) -> ElementTree.Element:
    for name, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
        element.set(name, str(sum(1 for _ in element.iter(tag))))
    return element


def _name(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _suite(report: Report, model: str) -> ElementTree.Element:
    """`model` ends the name of each test, unless it is empty."""
    path, cells, space = report.file.path, report.cells, report.space
    suite = ElementTree.Element("testsuite", name=f"{path} ({report.model})")
    wordings = list(map(space.id_of, cells.wordings))
    cases = [cut(row_label(space.values_in(each)), _LONGEST_NAME) if each else "" for each in cells.cases]
    for verdict, wording, case in zip(
        report.verdicts, cells.wording_of_verdict, cells.case_of_verdict, strict=True
    ):
        name, repeat = verdict.name, verdict.name.key.repeat
        parts = f"variant {name.variant}", f"repeat {repeat}" if repeat > 1 else "", cases[case]
        test = ElementTree.SubElement(
            suite,
            "testcase",
            classname=f"{path}.{wordings[wording]}",
            name=_name(*parts, model),
            time=str(verdict.reply.latency or 0),
        )
        if verdict.outcome == "unlabelled":
            ElementTree.SubElement(test, "skipped", message=verdict.reason)
        elif verdict.outcome != "passed":
            tag = "error" if verdict.outcome == "error" else "failure"
            fault = ElementTree.SubElement(test, tag, type=verdict.outcome, message=_message(verdict))
            fault.text = cut(verdict.reply.text, _LONGEST_REPLY)
    return suite


def _message(verdict: Verdict) -> str:
    if verdict.reason or not verdict.found:
        return verdict.reason or verdict.outcome
    found, wanted = (
        cut(text, _LONGEST_NAME) for text in (value_label(verdict.found.value), verdict.answer or "")
    )
    return f"found {found}, and wanted {wanted}"
