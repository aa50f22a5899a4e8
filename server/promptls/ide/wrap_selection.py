"""Makes the selection a choice, or optional."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from promptls.analysis.file import Analysis
from promptls.ide.actions import Action, TypingPlace
from promptls.ide.cursor import cursor_at
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.promises import is_costly
from promptls.rewriting.wrapping import Wrapping, WrappingTrial, optional_forms
from promptls.syntax.document import PromptSpan
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import RoleMarker, Tag, Variable

_CANNOT_STAND = (
    "A group cannot stand there: it must hold whole groups, blocks, calls and variables, within one paragraph"
)
_ENDS_A_WORD = re.compile(r"[ .,;:!?)\]>|\"'”’]|\Z")
_STARTS_A_WORD = re.compile(r"[\s(\[<|\"'“‘]?")


def wrap_actions(analysis: Analysis, prompt: PromptSpan, span: Range) -> Iterator[Action]:
    """Those that the file's delimiters allow."""
    brackets, alt, optional_brackets = analysis.document.dialect.delimiters
    cursor = cursor_at(analysis, span.start)
    in_call = bool(cursor and cursor.outermost_call(cursor.offset))

    def action(title: str, attempts: list[Wrapping], place: TypingPlace | None = None) -> Action:
        edits = partial(_first_that_stands, analysis, prompt, span, attempts)
        return Action(title, "refactor.rewrite", edits, is_costly=is_costly(analysis), typing_place=place)

    if brackets and alt:
        opener, closer = brackets
        second = analysis.source.slice(span) if in_call else ""  # an argument cannot be empty
        shift = len(alt) + (len(opener) if span.start.line == span.end.line else 0)
        place = TypingPlace(alt, second, closer, Position(span.end.line, span.end.column + shift))
        yield action("Make the selection a choice", [Wrapping(span, opener, alt + second + closer)], place)
    if optional_brackets:
        forms = optional_forms(analysis.document.dialect.delimiters)
        spans = [] if in_call else [*_with_one_space(analysis, span), span]
        yield action(
            "Make the selection optional", [Wrapping(each, *form) for each in spans for form in forms]
        )


def _with_one_space(analysis: Analysis, span: Range) -> list[Range]:
    """The selection with a space that would be left over without it. The best comes first."""
    text, (start, end) = analysis.source.slice(span), span
    if text != text.strip():
        return []
    before = analysis.source.lines[start.line][: start.column]
    after = analysis.source.lines[end.line][end.column :]
    spans = []
    if before.endswith(" ") and before.strip() and _ENDS_A_WORD.match(after):
        spans.append(Range(start._replace(column=start.column - 1), end))
    if after.startswith(" ") and _STARTS_A_WORD.fullmatch(before[-1:]):
        spans.append(Range(start, end._replace(column=end.column + 1)))
    # A bullet or a heading keeps its own space.
    return spans if re.search(r"[^\W\d]", before) else spans[::-1]


def _first_that_stands(
    analysis: Analysis, prompt: PromptSpan, selection: Range, attempts: Sequence[Wrapping]
) -> list[Edit]:
    """It promises that the variants which take the selection are the ones that the prompt had."""
    if any(_cuts_a_lexeme(analysis, each) for each in selection):
        raise Unwritable(_CANNOT_STAND)
    trial = WrappingTrial(analysis, prompt)
    for wrapping in attempts:
        if trial.stands([wrapping]):
            return wrapping.edits
    raise Unwritable(_CANNOT_STAND)


def _cuts_a_lexeme(analysis: Analysis, position: Position) -> bool:
    """An undeclared `{{name}}` reads as text, but is still one thing."""
    cursor = cursor_at(analysis, position)
    node = cursor.path[-1] if cursor else None
    return bool(cursor and isinstance(node, Variable | RoleMarker | Tag) and node.start < cursor.offset)
