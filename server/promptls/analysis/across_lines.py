"""What no single line shows: a block or a comment left open, text after a history, and a heading's `===`."""

from collections.abc import Iterator, Sequence
from itertools import islice

from promptls.analysis.blocks import Facts
from promptls.analysis.placed import PlacedProblem, place
from promptls.analysis.underlines import underlined_headings
from promptls.language.template.block_pairing import unclosed_problem
from promptls.syntax.document import Document, Placement
from promptls.syntax.problem import Problem, escape_at, replace_with
from promptls.syntax.quota import MAX_FAULTY_LINES
from promptls.syntax.scanner import LineKind
from promptls.syntax.tag_parser import is_note
from promptls.syntax.tree import Call, FragmentUse, Helper, Node, RoleMarker, Tag, Text, Variable
from promptls.syntax.walking import walk

_MOST_LINES_AHEAD = 200


def problems_across_lines(
    document: Document,
    facts: Sequence[Facts],
    has_tags: bytearray,
    has_history: bytearray,
    floor: int,
    lines: range | None = None,
) -> Iterator[PlacedProblem]:
    """The flags say which lines have facts with a `scope_after`, and with `histories`.

    `floor` counts the blocks that are open around the whole file. With `lines`, only those on them.
    """
    lines = range(len(facts)) if lines is None else lines
    for found in (
        _unclosed_blocks(document, facts, has_tags, floor, lines),
        _texts_after_histories(document, facts, has_history, lines),
        underlined_headings(document, lines),
        _unclosed_note(document),
    ):
        yield from islice((each for each in found if each.placement.line in lines), MAX_FAULTY_LINES)


def _unclosed_blocks(
    document: Document, facts: Sequence[Facts], has_tags: bytearray, floor: int, lines: range
) -> Iterator[PlacedProblem]:
    end = lines.start
    if not document.dialect.split_lines:
        end = document.kinds.rfind(LineKind.SEPARATOR, 0, end) + 1  # from the start of that prompt
    while (first := has_tags.find(1, end, lines.stop)) >= 0:
        end = first + 1 if document.dialect.split_lines else document.kinds.find(LineKind.SEPARATOR, first)
        end = len(has_tags) if end < 0 else end
        line = has_tags.rfind(1, first, end)
        scope = facts[line].scope_after or ()
        for depth in reversed(range(floor, len(scope))):
            if scope[depth].is_text:
                continue
            while line >= 0 and depth not in facts[line].opened:
                line = has_tags.rfind(1, first, line)
            if line not in lines:
                continue
            opener = facts[line].opened[depth]
            text, places = _places_to_close(opener, line, document, has_tags)
            if problem := unclosed_problem(opener, scope[depth], places):
                yield place(problem, Placement(line, text))


def _places_to_close(
    opener: Tag, line: int, document: Document, has_tags: bytearray
) -> tuple[str, list[tuple[str, int, str]]]:
    """The prompt from the opener's line on, and the places in that for `unclosed_problem`."""
    span = document.prompt_at(line)
    lines = document.source.lines[line : (span.last if span else line) + 1]
    text = "\n".join(lines)
    line_end = text.find("\n", opener.end)
    is_inline = bool(text[opener.end : line_end if line_end >= 0 else None].strip())
    break_before = "" if line_end < 0 and is_inline else "\n"
    places = [(" at the end of the prompt", len(text), break_before)]
    blank = document.kinds.find(LineKind.BLANK, line, line + len(lines))
    if is_inline and line_end >= 0:
        places.insert(0, (" at the end of the line", line_end, ""))
    elif blank >= 0 and has_tags.find(1, line + 1, blank) < 0:
        places.insert(0, (" after this paragraph", len("\n".join(lines[: blank - line])), "\n"))
    return text, places


def _texts_after_histories(
    document: Document, facts: Sequence[Facts], has_history: bytearray, lines: range
) -> Iterator[PlacedProblem]:
    line = lines.start - 1
    while (line := has_history.find(1, line + 1, lines.stop)) >= 0:
        block = document.lines[line].block
        for history in facts[line].histories if block else ():
            if block and _is_followed_by_text(history, line, document):
                is_last = not block.text[history.end :].partition("\n")[0].strip()
                marker = ("\n" if is_last else "") + '{{role "user"}}'
                fix = replace_with('Add `{{role "user"}}`', history.end, history.end, marker)
                message = "The text after `{{history}}` is the assistant's, as in Dotprompt"
                problem = Problem("bad-message", message, history.start, history.end, (fix,), "warning")
                yield place(problem, Placement(line, block.text))


def _is_followed_by_text(history: Variable, first: int, document: Document) -> bool:
    last = first if document.dialect.split_lines else min(first + _MOST_LINES_AHEAD, len(document.lines) - 1)
    for number in range(first, last + 1):
        line = document.lines[number]
        if line.kind == LineKind.SEPARATOR:
            break
        if line.block is None and line.kind <= LineKind.CODE and not line.continues_block:
            return True
        for node in walk(line.block.root.children if line.block else ()):
            if (number > first or node.start >= history.end) and _is_content(node):
                return not isinstance(node, RoleMarker | FragmentUse)
    return False


def _is_content(node: Node) -> bool:
    if isinstance(node, Text):
        return bool(node.value.strip())
    if isinstance(node, Variable):
        return node.text.startswith("{")  # not a tag's operand
    return isinstance(node, FragmentUse | Call) or (isinstance(node, Helper) and node.name != "section")


def _unclosed_note(document: Document) -> Iterator[PlacedProblem]:
    number = document.block_start(len(document.lines) - 1)
    last = document.lines[number]
    if not (last.block.open_note if last.block else is_note(last.fence)):
        return
    while True:  # back to the line that opens it
        line = document.lines[number]
        note = line.block.root.children[-1] if line.block else None
        if line.block and isinstance(note, Tag) and (note.start or not line.fence):
            message = "This comment has no end, so it stays text, and so does all below it"
            end = "--}}" if line.block.open_note.endswith("-") else "}}"
            fixes = (
                replace_with(f"Close it with `{end}`", note.end, note.end, " " + end),
                escape_at("Escape it, to keep it as text", note.start),
            )
            problem = Problem("bad-block", message, note.start, note.end, fixes, "warning")
            yield place(problem, Placement(number, line.block.text))
        if not line.fence or (note and note.start):
            return
        number = document.block_start(number - 1)
