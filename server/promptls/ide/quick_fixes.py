"""Quick fixes: each diagnostic's own mends, and those that change the file's front matter."""

from collections.abc import Iterator
from functools import partial

from promptls.analysis.file import Analysis
from promptls.analysis.findings import Finding
from promptls.ide.actions import Action, Unwritable
from promptls.ide.front_matter_edits import set_entry
from promptls.syntax.scanner import Kind
from promptls.syntax.text import Edit, Position, Range

_MOST_FINDINGS = 20  # a selection can hold thousands, and no menu can


def quick_fixes(analysis: Analysis, span: Range) -> Iterator[Action]:
    findings = [
        each for each in analysis.findings(span.start.line, span.end.line) if each.range.touches(span)
    ]
    for finding in findings[:_MOST_FINDINGS]:
        for index, fix in enumerate(finding.fixes):
            yield Action(fix.title, "quickfix", partial(list, fix.edits), finding, is_preferred=index == 0)
        if finding.code == "unused-variable":
            yield Action(
                "Remove the variable", "quickfix", partial(_remove_variable, analysis, finding), finding
            )
    if optional := next((each for each in findings if _is_about_an_optional(analysis, each)), None):
        turn_off = partial(set_entry, analysis, "matrix", "optional_brackets", "null")
        yield Action("Turn optional brackets off for this file", "quickfix", lambda: [turn_off()], optional)
    for finding in findings[:1]:
        line = finding.range.start.line
        if (
            finding.severity != "error"
            and finding.code != "front-matter"
            and analysis.document.kinds[line] == Kind.PROSE
        ):
            start = Position(line, 0)
            comment = Edit(Range(start, start), f"%% ignore: {finding.code}\n")
            yield Action(f"Ignore {finding.code} on this line", "quickfix", partial(list, [comment]), finding)


def _is_about_an_optional(analysis: Analysis, finding: Finding) -> bool:
    line, column = finding.range.start
    opens_with_bracket = analysis.source.lines[line].startswith("[", column)
    return finding.code == "unclosed-optional" or (finding.code == "looks-literal" and opens_with_bracket)


def _remove_variable(analysis: Analysis, finding: Finding) -> list[Edit]:
    text, start = analysis.front_matter.text, finding.problem.start
    data = next(axis.data for axis in analysis.settings.variables.values() if axis.key.start == start)
    if data.start < start or "&" in text[start : data.start + 1]:
        raise Unwritable("Its value is shared through a YAML anchor")
    end = len(text[: max(data.end, finding.problem.end + 1)].rstrip())
    line_start = text.rfind("\n", 0, start) + 1
    rest = text[end : text.index("\n", end)].strip()
    if not text[line_start:start].strip() and rest[:1] in ("", "#"):
        start, end = line_start, text.index("\n", end) + 1
    elif rest.startswith(","):
        end = len(text) - len(text[text.index(",", end) + 1 :].lstrip(" "))
    elif text[:start].rstrip().endswith(","):
        start = text.rindex(",", 0, start)
    return [Edit(finding.placement.range(start, end), "")]
