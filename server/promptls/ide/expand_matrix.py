"""Expand matrix: replaces a prompt with one prompt for each way to choose, from all of its groups or
from the one at the cursor. Variables and calls stay as they are, so `answer` still fits."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from promptls.analysis.file import Analysis
from promptls.ide.actions import Action
from promptls.ide.cursor import cursor_at
from promptls.ide.markup import count_text, counted
from promptls.language.config.front_matter import read_front_matter
from promptls.language.expansion.matrix import Picks, nth_picks
from promptls.language.expansion.variants import sample_indexes
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import prompt_pieces, write_pieces
from promptls.syntax.dialect import patterns_for
from promptls.syntax.document import PromptSpan
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import BYTE_ORDER_MARK, Edit, Position
from promptls.syntax.tree import Group, count_variants
from promptls.syntax.walking import path_to

MAX_VARIANTS = 1000
SAMPLE_SIZE = 100
MAX_CHARACTERS = 2_000_000
_COSTLY_CHARACTERS = 50_000
_MARK_WEIGHT = 10  # syntax takes about this much longer than prose to write and read back


def expand_actions(analysis: Analysis, position: Position) -> Iterator[Action]:
    span = analysis.document.prompt_at(position.line)
    if span and (action := expand_prompt(analysis, span)):
        yield action
        group = group_at(analysis, position)
        groups = analysis.document.groups_in(span)
        is_everything = len(groups) == 1 and group is groups[0] and group.count == len(group.children)
        if group and not is_everything:
            yield _expand_group(analysis, span, group)


def group_at(analysis: Analysis, position: Position) -> Group | None:
    """The innermost one that the cursor is in or just after."""
    cursor = cursor_at(analysis, position)
    paths = [path_to(cursor.root, cursor.offset - back) for back in (0, 1)] if cursor else []
    return next((node for path in paths for node in reversed(path) if isinstance(node, Group)), None)


def expand_prompt(analysis: Analysis, span: PromptSpan) -> Action | None:
    groups = analysis.document.groups_in(span)
    if not groups:
        return None
    count = count_variants(groups)
    title, numbers = _plan("Expand matrix", count, "variant", _size(analysis, span))
    return _action(analysis, span, title, len(numbers), lambda: (nth_picks(groups, each) for each in numbers))


def replace_prompt(analysis: Analysis, span: PromptSpan, every: Iterable[Picks]) -> Edit:
    """One prompt for each set of picks. Raises Unwritable."""
    document, lines = analysis.document, analysis.source.lines
    separator = "\n" if document.dialect.split_lines else "\n===\n"
    if (
        span.first
        and document.kinds[span.first - 1] == LineKind.COMMENT
        and "ignore:" in lines[span.first - 1]
    ):
        separator += lines[span.first - 1] + "\n"
    parsed = document.parsed_lines(span)
    text = separator.join(
        write_pieces(prompt_pieces(document, span, picks), picks, analysis.settings, parsed)
        for picks in every
    )
    if not document.body_start:
        after = [*lines[: span.first], *text.split("\n"), *lines[span.last + 1 :]]
        if after[0].startswith(BYTE_ORDER_MARK) or read_front_matter(after, analysis.defaults).body_start:
            if span.first:
                raise Unwritable("A `---` in the result would turn the start of the file into front matter")
            text = "===\n" + text
    return Edit(document.range_of(span), text)


def _expand_group(analysis: Analysis, span: PromptSpan, group: Group) -> Action:
    title, numbers = _plan("Expand this group", len(group.children), "alternative", _size(analysis, span))
    return _action(analysis, span, title, len(numbers), lambda: ({group: each} for each in numbers))


def _size(analysis: Analysis, span: PromptSpan) -> int:
    """In characters, with extra for each that may begin syntax."""
    text = "\n".join(analysis.source.lines[span.first : span.last + 1])
    mark = patterns_for(analysis.document.dialect.delimiters).mark
    marks = len(mark.findall(text)) if len(text) <= MAX_CHARACTERS else 0
    return len(text) + marks * (_MARK_WEIGHT - 1) + 5


def _plan(name: str, count: int, noun: str, size: int) -> tuple[str, Sequence[int]]:
    if count <= MAX_VARIANTS:
        return f"{name} ({counted(count, noun)})", range(count)
    drawn = max(min(SAMPLE_SIZE, MAX_CHARACTERS // size), 2)
    # The seed is fixed, so that the action that is applied is the one that was offered.
    return f"{name}: a sample of {drawn} of {count_text(count)} {noun}s", sorted(
        sample_indexes(count, drawn, 0)
    )


def _action(
    analysis: Analysis, span: PromptSpan, title: str, count: int, every: Callable[[], Iterable[Picks]]
) -> Action:
    size = count * _size(analysis, span)
    reason = None
    if analysis.errors(span):
        reason = "Fix the errors in this prompt and its front matter first"
    elif size > MAX_CHARACTERS:
        reason = f"The result could pass the limit of {MAX_CHARACTERS:,} characters. Use `promptls expand`"

    def edits() -> list[Edit]:
        if reason:
            raise Unwritable(reason)
        return [replace_prompt(analysis, span, every())]

    return Action(title, "refactor.rewrite", edits, is_costly=not reason and size > _COSTLY_CHARACTERS)
