"""An edit is tried before it is offered: its result is read again, and must keep the edit's promise."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.calls import complaint_about_call
from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.language.config.front_matter import opening_line, read_front_matter
from promptls.language.config.linking import Surroundings
from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.meaning import Renamed, meaning_of
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.rewriting.outcomes import NewFile, Unwritable
from promptls.syntax.document import PromptSpan
from promptls.syntax.quota import MAX_FAULTY_LINES
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Edit, Position, Range, Source, apply_edits
from promptls.workspace.analyses import Analyses, analysis_with
from promptls.workspace.project_files import UNREADABLE
from promptls.workspace.reader import ProjectReader

_COSTLY_BYTES = 20_000
_MOST_COMPARED = 200
_MOST_INCLUDERS_AT_ONCE = 20


def is_costly(analysis: Analysis) -> bool:
    """Whether trying an edit on the whole file should wait until it is chosen."""
    return analysis.source.byte_count > _COSTLY_BYTES


def are_includers_costly(analysis: Analysis) -> bool:
    """Whether trying an edit on all of them should wait until it is chosen."""
    includers = analysis.surroundings.includers
    return len(includers) > _MOST_INCLUDERS_AT_ONCE or (bool(includers) and is_costly(analysis))


class TriedEdit(NamedTuple):
    analysis: Analysis
    prompt: ResolvedPrompt
    start: Position  # of the edit


def tried_in_prompt(analysis: Analysis, span: PromptSpan, edit: Edit) -> TriedEdit:
    """Only that prompt is read again. Raises Unwritable if it gains an error, or reaches into another."""
    old_errors = analysis.errors(span)
    if len(old_errors) >= MAX_FAULTY_LINES:  # some are hidden, so a new one could be too
        raise Unwritable("Fix the errors in this prompt first")
    source = Source("===\n" + analysis.source.slice(analysis.document.range_of(span)) + "\n===")
    start, end = (Position(line - span.first + 1, column) for line, column in edit.range)
    source.replace(Edit(Range(start, end), edit.text))
    alone = Surroundings(replace(analysis.settings, answer=None, checks=()), analysis.surroundings.reader)
    after = Analysis(source, alone, parsed=analysis.document.parsed_lines(span))
    spans = list(after.document.prompts())
    ends_open = (
        after.document.kinds[-1] != LineKind.SEPARATOR and analysis.document.kinds[span.last] != LineKind.CODE
    )
    if len(spans) != 1 or ends_open or _gains_front_matter(analysis, edit):
        raise Unwritable("It would change where the prompt starts or ends")
    _require_none_added(old_errors, after.errors())
    last = min(spans[0].last, len(source.lines) - 2)
    return TriedEdit(
        after,
        ResolvedPrompt(
            after.document,
            spans[0]._replace(last=last),
            after.resolvable_settings,
            analysis.header.criteria,
            complaint_about_call,
        ),
        start,
    )


def require_same_texts(before: ResolvedPrompt, after: ResolvedPrompt) -> None:
    """In any order. Of very many, the count, the first and the last."""

    def texts(prompt: ResolvedPrompt) -> list[str]:
        indexes = range(prompt.count) if prompt.count <= _MOST_COMPARED else (0, prompt.count - 1)
        return sorted(prompt.text(prompt.fill(index)) for index in indexes)

    try:
        is_same = before.count == after.count and texts(before) == texts(after)
    except PromptError as error:
        raise Unwritable(error.diagnostics[0].message) from None
    if not is_same:
        raise Unwritable("It would change the prompt's variants")


def tried(analysis: Analysis, edits: Sequence[Edit], new_files: Sequence[NewFile] = ()) -> Analysis:
    """The result. Raises Unwritable if it has an error that was not there."""
    after = analysis_with(analysis, apply_edits(analysis.source.text, edits), dict(new_files))
    require_no_new_errors(analysis, after)
    return after


def require_sound_includers(
    analysis: Analysis, edits: Sequence[Edit], new_files: Sequence[NewFile] = ()
) -> None:
    """For an edit to a fragment. Raises Unwritable if a prompt that includes it would gain an error."""
    reader, includers = analysis.surroundings.reader, analysis.surroundings.includers
    if not (includers and isinstance(reader, ProjectReader)):
        return
    text = analysis.source.text
    before = Analyses(reader.dependencies.files.with_texts({reader.path: text}), ())
    after = before.with_texts({reader.path: apply_edits(text, edits), **dict(new_files)})
    for path in includers:
        with suppress(*UNREADABLE):
            if errors := _errors_with_fragments(after, path):
                _require_none_added(_errors_with_fragments(before, path), errors, path.name)


def require_no_new_errors(before: Analysis, after: Analysis) -> None:
    errors = after.errors()
    _require_none_added(before.errors() if errors else [], errors)


def require_same_meaning(
    before: Analysis, after: Analysis, reason: str, renamed: Renamed | None = None
) -> None:
    old = [meaning_of(each, renamed) for each in before.prompts()]
    chooses_alike = len(before.settings.chosen_tools) == len(after.settings.chosen_tools)
    if not chooses_alike or old != [meaning_of(each) for each in after.prompts()]:
        raise Unwritable(reason)


def _gains_front_matter(analysis: Analysis, edit: Edit) -> bool:
    above = analysis.source.lines[: edit.range.start.line]
    if analysis.front_matter.body_start or opening_line([*above, "---"]) is None:
        return False
    source = analysis.source.copy()
    source.replace(edit)
    return source.mark != analysis.source.mark or read_front_matter(source.lines, Settings()).body_start > 0


def _errors_with_fragments(analyses: Analyses, path: Path) -> list[PlacedProblem]:
    """A use shows only the first error of its fragment, so each is taken from where it stands."""
    analysis = analyses.of(path)
    found = [*analysis.errors(), *analysis.problems_elsewhere()]
    return [each for each in found if each.severity == "error" and not each.cause]


def _require_none_added(
    old: Sequence[PlacedProblem], errors: Sequence[PlacedProblem], subject: str = "The result"
) -> None:
    added = Counter(each.code for each in errors) - Counter(each.code for each in old)
    if added:
        message = next(each.message for each in errors if each.code in added)
        raise Unwritable(f"{subject} would have an error: {message}")
