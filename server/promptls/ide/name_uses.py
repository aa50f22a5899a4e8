"""The names that a tree uses. A path is bound first, so each of its steps names what it really reads."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, assert_never

from promptls.analysis.file import Analysis
from promptls.ide.bound import bind
from promptls.ide.cursor import Cursor
from promptls.ide.path_steps import PathStep, StepRole, field_path, path_steps
from promptls.ide.symbols import NameKind
from promptls.ide.template_blocks import blocks_in
from promptls.language.template.scope import CONSTANT, TOP, Scope, Source
from promptls.syntax import grammar, tree
from promptls.syntax.builder import split_call_opener
from promptls.syntax.dialect import any_opener
from promptls.syntax.document import Placement
from promptls.syntax.literals import variable_from
from promptls.syntax.text import Position, Range
from promptls.syntax.walking import walk


class Name(NamedTuple):
    kind: NameKind | Literal["field", "item"]
    text: str
    holder: Source = ()  # of a field, such as `("docs", None)` for the items of `docs`
    declared_at: Position | None = None  # of an item name, unless another file declares it

    @property
    def path(self) -> Source:
        """Of a variable or a field."""
        return *self.holder, self.text


class Occurrence(NamedTuple):
    name: Name
    range: Range
    is_declaration: bool = False


def name_of(path: Source) -> Name:
    """Of a variable or a field."""
    return Name("field" if len(path) > 1 else "variable", path[-1] or "", path[:-1])


class UseFinder:
    """For a settled file."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def uses_in(self, cursor: Cursor) -> Iterator[Occurrence]:
        """With the item names that its tags declare."""
        bound, placement = bind(self._analysis, cursor), cursor.placement
        syntax = bound.syntax_by_start()
        for node in walk([cursor.root]):
            match node:
                case tree.Variable():
                    if isinstance(read := syntax.get(node.start), tree.Variable):
                        yield from self._in_path(node, read, bound.scope_of(read), placement)
                case tree.BlockOpen() | tree.BlockElse():
                    for name in node.item_names if node.start in syntax else ():
                        span = placement.range(name.start, name.end)
                        yield Occurrence(Name("item", name.text, (), span.start), span, is_declaration=True)
                case tree.FragmentUse():
                    span = placement.range(node.name_start, node.name_start + len(node.name))
                    yield Occurrence(Name("fragment", node.name), span)
                case tree.Call():
                    yield Occurrence(Name("function", node.name), placement.range(*node.name_span))
                case tree.BrokenCall():
                    yield from _functions_between(cursor.text, node.start, node.end, placement)
                case tree.Text() | tree.Literal() | tree.Placeholder() | tree.Note() | tree.BlockClose():
                    pass
                case tree.Group() | tree.Alternative() | tree.Bracketed() | tree.Helper() | tree.Included():
                    pass  # the walk reaches what they hold
                case tree.ListArgument() | tree.ObjectArgument() | tree.Named():
                    pass
                case _:
                    assert_never(node)

    def _in_path(
        self, written: tree.Variable, read: tree.Variable, scope: Scope, placement: Placement
    ) -> Iterator[Occurrence]:
        for step in path_steps(written, read, scope):
            span = placement.range(step.start, step.end)
            if step.role is StepRole.ITEM_NAME:
                yield Occurrence(
                    Name("item", step.text, (), self._declarer(step.text, scope, span.start)), span
                )
            elif name := _key_name(step):
                yield Occurrence(name, span)

    def _declarer(self, text: str, scope: Scope, use: Position) -> Position | None:
        depth = max(depth for depth, frame in enumerate(scope) if text in dict(frame.item_names))
        places = self._item_names.get((depth, text), [])
        index = bisect_right(places, use)
        return places[index - 1] if index else None

    @cached_property
    def _item_names(self) -> dict[tuple[int, str], list[Position]]:
        """Where each is declared, by the depth of its block."""
        found: dict[tuple[int, str], list[Position]] = {}
        for span in self._analysis.document.prompts():
            for block in blocks_in(self._analysis, span):
                for text, place in block.item_names:
                    found.setdefault((block.depth, text), []).append(place.start)
        return found


def uses_between(text: str, start: int, end: int, placement: Placement) -> Iterator[Occurrence]:
    """For text that has no tree and no blocks, as a config's `answer`."""
    for match in grammar.regex("VARIABLE").finditer(text, start, end):
        variable = variable_from(match)
        for step in path_steps(variable, variable, TOP):
            if name := _key_name(step):
                yield Occurrence(name, placement.range(step.start, step.end))
    yield from _functions_between(text, start, end, placement)


def _key_name(step: PathStep) -> Name | None:
    path = field_path(step.reference.source)
    if step.role is not StepRole.KEY or not path or path[-1] is None or path[0] == CONSTANT:
        return None
    return name_of(path)


def _functions_between(text: str, start: int, end: int, placement: Placement) -> Iterator[Occurrence]:
    for match in any_opener().finditer(text, start, end):
        name = split_call_opener(tree.Lexeme("", *match.span(), text))[1]
        yield Occurrence(Name("function", name), placement.range(match.start() + 2, match.end() - 1))
