"""A cursor's tree as it is bound: which tags are syntax, which blocks are open, and what each path reads."""

import re
from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from promptls.analysis.file import Analysis
from promptls.analysis.situations import settings_at
from promptls.ide.cursor import Cursor, cursor_at
from promptls.language.config.settings import Settings
from promptls.language.template.binding import Binder
from promptls.language.template.scope import ALL_INPUTS, TOP, Scope, is_local, reference_of
from promptls.syntax import grammar
from promptls.syntax.tag_parser import parse_tag
from promptls.syntax.text import Position
from promptls.syntax.tree import BlockClose, BlockElse, BlockOpen, Node, Tag, Variable
from promptls.syntax.walking import path_to, walk

BlockTag = BlockOpen | BlockElse | BlockClose
_HIDES_TAGS = rf"{grammar.pattern('COMMENT')}|\{{\{{~?!(?s:--.*?--~?|.*?)(?:\}}\}}|\Z)"
TAG_START = "|".join(map(grammar.pattern, ("BLOCK_START", "ELSE", "BLOCK_END")))
_MARK = re.compile(
    rf"{_HIDES_TAGS}|(?P<separator>{grammar.pattern('SEPARATOR')})|(?P<tag>(?<!\\)(?:{TAG_START}))"
)


class _Binding(NamedTuple):
    parsed: Node
    bound: Node
    binder: Binder


_MOST_KEPT = 1000
_KEPT: WeakKeyDictionary[Analysis, tuple[Settings, dict[Hashable, _Binding]]] = WeakKeyDictionary()


class BoundCursor(NamedTuple):
    """`cursor` has the bound tree, and `written` the tree as it was parsed. Their offsets are the same."""

    cursor: Cursor
    written: Cursor
    binder: Binder
    scope: Scope  # at the cursor. Inside a tag, the one that its operands are read in

    @property
    def node(self) -> Node:
        """The innermost one that holds the character after the cursor."""
        return self.cursor.path[-1]

    def syntax_by_start(self) -> dict[int, Variable | Tag]:
        """The bound paths and tags. One that is written and is not among them is text."""
        return {node.start: node for node in walk([self.cursor.root]) if isinstance(node, Variable | Tag)}

    def scope_of(self, node: Node) -> Scope:
        """Of a bound variable, call or tag, or of a tag's operand."""
        scopes = self.binder.scope_of
        around = (outer for outer in path_to(self.cursor.root, node.start) if outer in scopes)
        found = node if node in scopes else next(around, None)
        return self.scope if found is None else scopes[found]

    def settings_for(self, call: Node, settings: Settings) -> Settings:
        """In blocks, the names that a bound call reads have the values that reach it."""
        variables = [node for node in walk([call]) if isinstance(node, Variable)]
        scope = self.scope_of(call)
        if not (scope and variables and all(is_known(variable, settings) for variable in variables)):
            return settings
        return settings_at(settings, scope, list(map(reference_of, variables)))


def is_known(bound: Variable, settings: Settings) -> bool:
    """Whether it reads something that the file declares, or a loop's item."""
    return (
        is_local(bound.name) or settings.knows(bound) or (bound.name == ALL_INPUTS and bool(settings.inputs))
    )


def bound_at(analysis: Analysis, position: Position) -> BoundCursor | None:
    """None outside the prompts, `answer` and `checks`. The file need not be settled, only looked ahead in."""
    cursor = cursor_at(analysis, position)
    return bind(analysis, cursor) if cursor else None


def bind(analysis: Analysis, written: Cursor) -> BoundCursor:
    """For a cursor in this file."""
    start = scope_before(analysis, written.placement.line)
    parsed, root, binder = _binding_of(analysis, written, start)
    written, cursor = written._replace(root=parsed), written._replace(root=root)
    if not written.offset:
        return BoundCursor(cursor, written, binder, start)
    for node in cursor.path:
        if node in binder.scope_of and node.start < cursor.offset:
            return BoundCursor(cursor, written, binder, binder.scope_of[node])
    so_far = _binder(analysis, start)
    for node in walk([written.root]):
        if isinstance(node, BlockTag) and node.end <= written.offset:
            so_far.bound(node)
    return BoundCursor(cursor, written, binder, so_far.blocks.scope)


def scope_before(analysis: Analysis, line: int) -> Scope:
    """The blocks that are open where the block on this line starts.

    Lines that wait to be read are only skimmed, which takes a tag in code for one outside.
    """
    document = analysis.document
    if line < document.body_start:
        return TOP
    line = document.block_start(line)
    waiting = analysis.first_waiting_line(line)
    if waiting is None or document.dialect.split_lines:
        return analysis.scope_before(line)
    waiting = document.block_start(waiting)
    is_new_prompt, tags = _unpaired_tags("\n".join(analysis.source.lines[waiting:line]))
    binder = _binder(
        analysis, analysis.surroundings.scope if is_new_prompt else analysis.scope_before(waiting)
    )
    for tag in tags:
        binder.bound(tag)
    return binder.blocks.scope


def _binding_of(analysis: Analysis, written: Cursor, scope: Scope) -> _Binding:
    """Features ask for one line many times, and lines such as `{{/if}}` recur, so the latest are kept."""
    document, number = analysis.document, written.placement.line
    if "{{" not in written.text:
        return _Binding(written.root, written.root, _binder(analysis, scope))
    if number < document.body_start or document.unread[number]:
        return _bound_anew(analysis, written.root, scope)
    settings, kept = _KEPT.get(analysis, (None, {}))
    if settings is not analysis.settings or len(kept) > _MOST_KEPT:
        _KEPT[analysis] = analysis.settings, (kept := {})
    line = document.lines[number]
    # Groups are told apart by identity, and a use depends on the files beside this one.
    is_unique = written.root.groups or ">" in written.text
    key = (
        written.root if is_unique else (written.text, line.kind, line.fence),
        scope,
        analysis.surroundings.scope,
    )
    if (binding := kept.get(key)) is None:
        binding = kept[key] = _bound_anew(analysis, written.root, scope)
    return binding


def _bound_anew(analysis: Analysis, root: Node, scope: Scope) -> _Binding:
    binder = _binder(analysis, scope)
    return _Binding(root, binder.bound(root), binder)


def _binder(analysis: Analysis, scope: Scope) -> Binder:
    return Binder(analysis.settings, scope, floor=min(len(scope), len(analysis.surroundings.scope)))


def _unpaired_tags(text: str) -> tuple[bool, list[BlockTag]]:
    """Whether a prompt starts in the text, and the tags after that but for those of whole blocks."""
    is_new_prompt = False
    starts: list[int] = []
    openers: list[int] = []  # their places in `starts`
    for mark in _MARK.finditer(text):
        if mark["separator"]:
            is_new_prompt, starts, openers = True, [], []
        elif mark["tag"] and mark[0].endswith("/") and openers:
            del starts[openers.pop() :]
        elif mark["tag"]:
            openers += [len(starts)] if mark[0].endswith("#") else []
            starts.append(mark.start())
    tags = (parse_tag(text, start, len(text)) for start in starts)
    return is_new_prompt, [tag for tag in tags if isinstance(tag, BlockTag)]
