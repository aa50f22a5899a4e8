"""Writes a fragment out in place of its use, which `pin` must do for one that has groups."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from promptls.language.data import from_json
from promptls.language.template.scope import ALL_INPUTS
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece, PieceKind, piece_of
from promptls.syntax.dialect import Dialect
from promptls.syntax.lexer import LineLexer
from promptls.syntax.tree import (
    BlockClose,
    BlockElse,
    BlockOpen,
    FragmentUse,
    Helper,
    Literal,
    Node,
    Tag,
    Variable,
    walk,
)

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_EMPTY_COMMENT = Piece(PieceKind.SYNTAX, "{{!}}")


class Inlined(NamedTuple):
    """A fragment with its choices made."""

    pieces: list[Piece]
    folder: str  # from that of the file that uses it
    is_partial: bool


def with_fragments_in_place(
    pieces: list[Piece], inlined: Mapping[Node, Inlined], dialect: Dialect
) -> list[Piece]:
    """`inlined` has what to write for some uses. Raises Unwritable."""
    written: list[Piece] = []
    rest = pieces[::-1]
    while rest:
        piece = rest.pop()
        use = piece.node
        if not isinstance(use, FragmentUse) or use not in inlined:
            written.append(piece)
            continue
        fragment = inlined[use]
        was_alone = fragment.is_partial and _take_line_if_alone(use, written, rest)
        if use.text.startswith("{{~"):
            _strip(written, at_start=False)
        if use.text.endswith("~}}"):
            _strip(rest, at_start=True)
        written += _respelled(fragment, use, dialect)
        if fragment.is_partial and _would_reach_back(written, rest, was_alone):
            written.append(_EMPTY_COMMENT)
    return written


def is_url(image: str) -> bool:
    """Or else it is a path."""
    return bool(_SCHEME.match(image))


def _take_line_if_alone(use: FragmentUse, before: list[Piece], rest: list[Piece]) -> bool:
    """Whether it was. Then a partial brings its own line end. `rest` is reversed."""
    indent, after = _blanks_on_the_line(before), _blanks_on_the_line(rest)
    if indent is None or after is None:
        return False
    if any(piece.value for piece in indent) and not use.text.startswith("{{~"):
        raise Unwritable(
            f"`{use.text}` is indented, which indents every line of the values that it prints. No text can "
            "do that. Remove the indent and run again, or keep one alternative in the fragment itself"
        )
    del rest[max(len(rest) - len(after) - 1, 0) :]
    return True


def _would_reach_back(written: list[Piece], rest: list[Piece], was_alone: bool) -> bool:
    """Whether the next tag would take whitespace that a partial's edge kept from it."""
    following = next((piece for piece in reversed(rest) if piece.source.strip()), None)
    if following is None or following.node is None:
        return False
    if following.source.startswith("{{~"):
        return not was_alone
    shares_the_line = _blanks_on_the_line(rest) is None and not was_alone
    return shares_the_line and isinstance(following.node, Tag) and _blanks_on_the_line(written) is not None


def _blanks_on_the_line(pieces: Sequence[Piece]) -> list[Piece] | None:
    """The last pieces, back to a line end. None if one of them is not blank."""
    blanks = []
    for piece in reversed(pieces):
        if piece.source.endswith("\n"):
            break
        if piece.source.strip():
            return None
        blanks.append(piece)
    return blanks


def _strip(pieces: list[Piece], at_start: bool) -> None:
    """Removes the whitespace of the last pieces, as a `~` does."""
    strip = str.lstrip if at_start else str.rstrip
    while pieces and pieces[-1].is_text:
        last = pieces.pop()
        if value := strip(last.value):
            pieces.append(last._replace(source=strip(last.source), value=value))
            return


class _Level(NamedTuple):
    """An open block of the fragment, in the branch that is being read."""

    has_context: bool
    item_names: Sequence[str]


def _respelled(fragment: Inlined, use: FragmentUse, dialect: Dialect) -> Iterator[Piece]:
    """Its paths must read, and its images name, what they did in the fragment."""
    levels: list[_Level] = []
    for piece in fragment.pieces:
        node = piece.node
        if isinstance(node, BlockElse | BlockClose) and levels:
            levels.pop()
        if isinstance(node, Variable | Tag):
            yield _respelled_piece(piece, node, fragment.folder, _Paths(use, levels), dialect)
        else:
            yield piece
        if isinstance(node, BlockOpen | BlockElse):
            levels.append(_Level(node.name in ("each", "with"), [name.text for name in node.item_names]))


class _Paths(NamedTuple):
    """Spells a path of the fragment so that it needs none of the use's arguments."""

    use: FragmentUse
    levels: Sequence[_Level]

    def spelling(self, path: Variable) -> str | Literal | None:
        """None if it stays."""
        climbed, name = path.name.count("../"), path.name.rpartition("/")[2]
        depth = sum(level.has_context for level in self.levels)
        is_item = not climbed and any(name in level.item_names for level in self.levels)
        if not self.use.arguments or name.startswith("@") or is_item or climbed < depth:
            return None
        steps = list(path.fields) if name == "this" else [name, *path.fields]
        if climbed > depth:  # the arguments were a context of their own
            return _joined("../" * (climbed - 1) + "this", steps)
        options, operands = self.use.options, self.use.operands
        if steps and steps[0] in options:
            given, steps = options[steps[0]], steps[1:]
        elif operands:
            given = operands[0]
        else:
            return None
        if not isinstance(given, Variable):
            return given if isinstance(given, Literal) else None
        up = "" if given.name == ALL_INPUTS else "../" * depth
        return _joined(up + given.written_path, steps)


def _joined(start: str, steps: Sequence[str]) -> str:
    written = (step if re.fullmatch(r"[^\W\d][\w-]*", step) else f"[{step}]" for step in steps)
    return re.sub(r"^((?:\.\./)*)this\.(?=\w)", r"\1", ".".join([start, *written]))


def _respelled_piece(
    piece: Piece, node: Variable | Tag, folder: str, paths: _Paths, dialect: Dialect
) -> Piece:
    source = node.text
    if isinstance(node, Variable):
        spelling = paths.spelling(node)
        if isinstance(spelling, Literal):
            text = from_json(spelling.value).as_typed()
            return Piece(PieceKind.PROSE, text, text)
        if spelling:
            source = spelling.join(source.rsplit(node.written_path, 1))
    else:
        image = node.options.get("url") if isinstance(node, Helper) else None
        for operand in reversed(list(walk(node.children))):
            spelling = paths.spelling(operand) if isinstance(operand, Variable) else None
            if operand is image and isinstance(operand, Literal):
                spelling = _moved_image(operand, folder)
            if spelling:
                text = spelling if isinstance(spelling, str) else spelling.text
                source = source[: operand.start - node.start] + text + source[operand.end - node.start :]
    if source == node.text:
        return piece
    match LineLexer(source, 0, len(source), dialect).read_prose():
        case [Variable() | Tag() as respelled]:
            return piece_of(respelled, dialect)
    raise Unwritable(f"`{node.text}` cannot be written outside its fragment")


def _moved_image(url: Literal, folder: str) -> str | None:
    if not isinstance(url.value, str) or is_url(url.value) or folder == ".":
        return None
    path = posixpath.normpath(posixpath.join(folder, url.value))
    return '"' + path.replace('"', '\\"') + '"'
