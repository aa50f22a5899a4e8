"""Refactorings of a selection, a group or a call."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from promptls.analysis.calls import CallChecker
from promptls.analysis.file import Analysis
from promptls.ide.actions import Action, ActionKind
from promptls.ide.bound import bind
from promptls.ide.cursor import Cursor, cursor_at
from promptls.ide.expand_matrix import group_at
from promptls.ide.extract_fragment import extract_fragment
from promptls.ide.markup import shortened
from promptls.ide.move_table import move_table
from promptls.ide.wrap_selection import wrap_actions
from promptls.language.expansion.evaluation import CallFailed, combinations
from promptls.language.expansion.meaning import meaning_of_nodes
from promptls.language.template.scope import ALL_INPUTS, contexts_in
from promptls.language.types.values import show, show_as_argument
from promptls.rewriting.differences import smallest_edit
from promptls.rewriting.escaping import escape
from promptls.rewriting.front_matter_edits import set_entry, with_declaration
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece, PieceKind, prompt_pieces, write_pieces
from promptls.rewriting.promises import is_costly, require_same_texts, tried, tried_in_prompt
from promptls.syntax import grammar
from promptls.syntax.document import PromptSpan
from promptls.syntax.scanner import LineKind
from promptls.syntax.sigils import Sigil
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import Call, Group, Literal, Text
from promptls.syntax.walking import walk


def refactorings(analysis: Analysis, span: Range) -> Iterator[Action]:
    if move := move_table(analysis, span.start):
        yield move
    prompt = analysis.document.prompt_at(span.start.line)
    cursor = cursor_at(analysis, span.start)
    if prompt is None or cursor is None or not prompt.first <= span.start.line <= prompt.last:
        return

    def action(title: str, kind: ActionKind, edits: Callable[[], list[Edit]]) -> Action:
        return Action(title, kind, edits, is_costly=is_costly(analysis))

    whole = analysis.document.range_of(prompt)
    # A selection of whole lines ends at the start of the next one.
    if span.end.column == 0 and span.end.line > span.start.line:
        span = Range(span.start, Position(span.end.line - 1, len(analysis.source.lines[span.end.line - 1])))
    if span.start < span.end <= whole.end:
        yield from wrap_actions(analysis, prompt, span)
        if (escaped := _escaped(analysis, span)) != analysis.source.slice(span):
            yield action(
                "Escape the selection",
                "refactor.rewrite",
                partial(_escape, analysis, prompt, Edit(span, escaped)),
            )
    if span.start < span.end <= whole.end and (extraction := extract_fragment(analysis, span)):
        yield extraction
    if group := group_at(analysis, span.start):
        yield action(
            "Extract the choice to a variable",
            "refactor.extract",
            partial(_extract, analysis, prompt, cursor, group),
        )
        index = next(
            (i for i, each in enumerate(group.written) if cursor.offset <= each.end), len(group.written) - 1
        )
        kept = group.text_of(group.written[index])
        title = f"Keep one alternative: {shortened(kept, 30) if kept.strip() else 'nothing'}"
        yield action(title, "refactor.inline", partial(_keep, analysis, prompt, {group: index}))
    calls = [each for each in cursor.path if isinstance(each, Call)]
    if call := next((each for each in reversed(calls) if each.sigil is Sigil.EAGER), None):
        inline = partial(_inline, analysis, prompt, cursor, call, calls[0])
        yield action("Replace the call with its value", "refactor.inline", inline)


def _require_no_errors(analysis: Analysis, prompt: PromptSpan) -> None:
    if analysis.errors(prompt):
        raise Unwritable("Fix the errors in this prompt and its front matter first")


def _rewritten(
    analysis: Analysis, prompt: PromptSpan, pieces: list[Piece], picks: dict[Group, int]
) -> list[Edit]:
    """`write_pieces` reads its result back. The trial adds what the rest of the file could make of it."""
    _require_no_errors(analysis, prompt)
    old = analysis.source.slice(analysis.document.range_of(prompt))
    new = write_pieces(pieces, picks, analysis.settings, analysis.document.parsed_lines(prompt))
    edit = smallest_edit(prompt.first, old, new)
    tried_in_prompt(analysis, prompt, edit)
    return [edit]


def _keep(analysis: Analysis, prompt: PromptSpan, picks: dict[Group, int]) -> list[Edit]:
    return _rewritten(analysis, prompt, prompt_pieces(analysis.document, prompt, picks), picks)


def _inline(
    analysis: Analysis, prompt: PromptSpan, cursor: Cursor, call: Call, outermost: Call
) -> list[Edit]:
    if not CallChecker(analysis.settings).has_no_errors(outermost):
        raise Unwritable("Fix the errors in this call first")
    evaluator, *others = combinations(call, analysis.settings, 2)
    if others:
        raise Unwritable("Its value differs between variants")
    try:
        value = evaluator.value(call)
    except CallFailed as failure:
        raise Unwritable(str(failure)) from None
    if call is outermost:
        text = Piece(PieceKind.PROSE, show(value), show(value))
        pieces = [
            text if piece.node is call else piece for piece in prompt_pieces(analysis.document, prompt, {})
        ]
        return _rewritten(analysis, prompt, pieces, {})
    # A call that runs must get all of a float's digits. One that is printed shows what `$$` prints.
    is_exact = isinstance(value, float) and outermost.sigil is Sigil.EAGER
    edit = Edit(
        cursor.placement.range(call.start, call.end), repr(value) if is_exact else show_as_argument(value)
    )
    _require_no_errors(analysis, prompt)
    require_same_texts(analysis.prompt(prompt), tried_in_prompt(analysis, prompt, edit).prompt)
    return [edit]


def _escape(analysis: Analysis, prompt: PromptSpan, edit: Edit) -> list[Edit]:
    """It promises that the selection comes out as it stood."""
    after = tried_in_prompt(analysis, prompt, edit).prompt
    runs = [each for each in meaning_of_nodes(after.nodes, analysis.settings) if isinstance(each, str)]
    if not any(analysis.source.slice(edit.range) in each for each in runs):
        raise Unwritable("Escapes cannot keep this selection as it stands")
    return [edit]


def _escaped(analysis: Analysis, span: Range) -> str:
    """The selection as it stands is what will come out. Code needs no escapes."""
    document, pieces = analysis.document, []
    block_line, block_code = -1, []
    for number in range(span.start.line, span.end.line + 1):
        line = analysis.source.lines[number]
        start = span.start.column if number == span.start.line else 0
        end = span.end.column if number == span.end.line else len(line)
        cursor = cursor_at(analysis, Position(number, 0))
        if cursor and cursor.placement.line != block_line:
            block_line = cursor.placement.line
            block_code = [each for each in walk([cursor.root]) if isinstance(each, Text) and each.is_code]
        code = (
            [(each.start - cursor.offset, each.end - cursor.offset) for each in block_code] if cursor else []
        )
        done, text = start, ""
        for code_start, code_end in [
            *((max(s, start), min(e, end)) for s, e in code if s < end and e > start),
            (end, end),
        ]:
            is_last = code_start == end and end < len(line)
            before_syntax = (
                is_last and escape(line[end : end + 200], document.dialect, False, False)[:1] == "\\"
            )
            text += (
                escape(line[done:code_start], document.dialect, done == 0, before_syntax)
                + line[code_start:code_end]
            )
            done = code_end
        pieces.append(line[start:end] if document.kinds[number] == LineKind.BLANK else text)
    # With both of its brackets escaped, `[ a ]` would be LaTeX, which keeps its backslashes.
    escaped = "\n".join(pieces)
    return (
        grammar.regex("MATH_CLOSE").sub("]", escaped)
        if grammar.regex("MATH_OPEN").search(escaped)
        else escaped
    )


def _yaml_item(group: Group, index: int) -> str:
    nodes = group.children[index].children
    if nodes and isinstance(literal := nodes[0], Literal):
        return json.dumps(literal.value, ensure_ascii=False) if literal.type == "QUOTED" else literal.text
    texts = [each for each in walk(nodes) if not each.children or isinstance(each, Group | Call)]
    if not all(type(each) is Text for each in texts):
        raise Unwritable("A variable's values are plain data, and an alternative here holds syntax")
    value = "".join(each.value for each in texts if isinstance(each, Text))
    is_plain = value == value.strip() and value.replace(" ", "").isalnum()
    return value if is_plain else json.dumps(value, ensure_ascii=not value.replace("\n", "").isprintable())


def _extract(analysis: Analysis, prompt: PromptSpan, cursor: Cursor, group: Group) -> list[Edit]:
    _require_no_errors(analysis, prompt)
    values = ", ".join(_yaml_item(group, index) for index in range(len(group.children)))
    taken = set(re.findall(r"\{\{[ \t]*(choice[0-9]*)", "\n".join(analysis.source.lines)))
    taken |= analysis.used_variables()
    names = (f"choice{number if number > 1 else ''}" for number in count(1))
    name = next(
        name for name in names if name not in analysis.settings.dialect.variables and name not in taken
    )
    declaration = set_entry(analysis, "vars", name, f"[{values}]")
    # In a loop, a bare name would be a field of the item.
    is_in_a_context = len(contexts_in(bind(analysis, cursor._replace(offset=group.start)).scope)) > 1
    path = f"{ALL_INPUTS}.{name}" if is_in_a_context else name
    use = Edit(cursor.placement.range(group.start, group.end), "{{" + path + "}}")
    edits = with_declaration(declaration, use)
    after = tried(analysis, edits)
    added_lines = (
        len(after.source.lines) - len(analysis.source.lines) + use.range.end.line - use.range.start.line
    )
    span = after.document.prompt_at(use.range.start.line + added_lines)
    if span is None or (after.counts(span).variants != analysis.counts(prompt).variants):
        raise Unwritable(
            "A variable would also vary where this group is not reached, and repeat those variants"
        )
    require_same_texts(analysis.prompt(prompt), after.prompt(span))
    return edits
