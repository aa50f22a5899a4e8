"""Replaces the paths in a prompt's variables, tags and calls."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.data import from_json
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.tool_values import value_for
from promptls.language.types.values import show_for_tool
from promptls.language.variables import argument_text
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece, PieceKind, piece_of
from promptls.rewriting.reads import ValueUse, uses_in
from promptls.syntax.dialect import Dialect
from promptls.syntax.literals import between_quotes
from promptls.syntax.parser import parse_lines
from promptls.syntax.tree import BlockClose, BlockElse, BlockOpen, Call, Literal, Tag, Variable


class Level(NamedTuple):
    """An open block, in the branch that is being read."""

    has_context: bool
    item_names: Sequence[str]


class PathPlace(NamedTuple):
    """Where a path stands among the blocks of its file."""

    levels: Sequence[Level]

    @property
    def depth(self) -> int:
        """How many `../` lead out of them all."""
        return sum(level.has_context for level in self.levels)

    def steps_outside(self, path: Variable) -> list[str] | None:
        """From the context that the path climbs to. None if it reads what one of the blocks gives."""
        climbed, name = path.name.count("../"), path.name.rpartition("/")[2]
        is_item = not climbed and any(name in level.item_names for level in self.levels)
        if name.startswith("@") or is_item or climbed < self.depth:
            return None
        return list(path.fields) if name == "this" else [name, *path.fields]


# Gives another path or a literal for a path, or None if it stays.
Spelling = Callable[[Variable, ValueUse, PathPlace], str | Literal | None]


def placed(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, PathPlace]]:
    """A block's own tags stand outside it."""
    levels: list[Level] = []
    for piece in pieces:
        node = piece.node
        if isinstance(node, BlockElse | BlockClose) and levels:
            levels.pop()
        yield piece, PathPlace(tuple(levels))
        if isinstance(node, BlockOpen | BlockElse):
            levels.append(Level(node.name in ("each", "with"), [name.text for name in node.item_names]))


def respelled(piece: Piece, place: PathPlace, spelling: Spelling, settings: Settings) -> Piece:
    """Raises Unwritable."""
    is_escaped = isinstance(piece.node, Variable | Tag) and piece.node.backslashes % 2
    if piece.node is None or is_escaped:
        return piece
    # A call's source has its choices made, and its node has not.
    is_call = isinstance(piece.node, Call)
    node = syntax_in(piece.source, settings.dialect) if is_call else piece.node
    source = piece.source
    for path, use in reversed(list(uses_in(node, Evaluator(settings, {}, {})))):
        new = spelling(path, use, place)
        if new is None:
            continue
        if isinstance(new, str):
            text = new.join(path.text.rsplit(path.written_path, 1))
        elif path is node:
            printed = from_json(new.value).as_typed()
            return Piece(PieceKind.PROSE, printed, printed)
        else:
            text = in_call(new.value, use) if is_call else new.text
        source = source[: path.start - node.start] + text + source[path.end - node.start :]
    return piece if source == piece.source else piece_from(source, settings.dialect)


def in_call(constant: object, use: ValueUse) -> str:
    """The source that stands for a variable with that value."""
    data = from_json(constant)
    if use.quote:
        return between_quotes(data.as_typed(), use.quote)
    return show_for_tool(value_for(use.wanted, data, is_cell=False)) if use.wanted else argument_text(data)


def piece_from(source: str, dialect: Dialect) -> Piece:
    """For one variable, tag or call. Raises Unwritable."""
    node = syntax_in(source, dialect)
    return Piece(PieceKind.SYNTAX, source, node=node) if isinstance(node, Call) else piece_of(node, dialect)


def syntax_in(source: str, dialect: Dialect) -> Variable | Tag | Call:
    """Raises Unwritable."""
    match parse_lines(source.split("\n"), dialect).root.children:
        case [Variable() | Tag() | Call() as node]:
            return node
    raise Unwritable(f"It needs `{source}`, which cannot be written")
