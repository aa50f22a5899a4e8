"""Writes a fragment out in place of its use, which `pin` must do for one that has groups."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.template.scope import ALL_INPUTS
from promptls.rewriting.paths import is_url, joined
from promptls.rewriting.pieces import Piece, PieceKind
from promptls.rewriting.reads import ValueUse
from promptls.rewriting.respelling import PathPlace, piece_from, placed, respelled
from promptls.syntax.dialect import Dialect
from promptls.syntax.tree import FragmentUse, Helper, Literal, Tag, Variable

_INNER_LINE_END = re.compile(r"\n(?!\Z)")
_EMPTY_COMMENT = Piece(PieceKind.SYNTAX, "{{!}}")


class Inlined(NamedTuple):
    """A fragment with its choices made."""

    pieces: list[Piece]
    folder: str  # from that of the file that uses it
    is_partial: bool


def with_fragments_in_place(
    pieces: list[Piece], inlined: Mapping[FragmentUse, Inlined], settings: Settings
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
        indent = _take_line_if_alone(written, rest) if fragment.is_partial else None
        if use.text.startswith("{{~"):
            _strip(written, at_start=False)
        if use.text.endswith("~}}"):
            _strip(rest, at_start=True)
        body = list(_respelled(fragment, use, settings))
        written += _indented(body, indent) if indent and not use.text.startswith("{{~") else body
        if fragment.is_partial and _would_reach_back(written, rest, was_alone=indent is not None):
            written.append(_EMPTY_COMMENT)
    return written


def _take_line_if_alone(before: list[Piece], rest: list[Piece]) -> str | None:
    """Its indent, if it was. Then a partial brings its own line end. `rest` is reversed."""
    indent, after = _blanks_on_the_line(before), _blanks_on_the_line(rest)
    if indent is None or after is None:
        return None
    del before[len(before) - len(indent) :]
    del rest[max(len(rest) - len(after) - 1, 0) :]
    return "".join(piece.value for piece in reversed(indent))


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


def _respelled(fragment: Inlined, use: FragmentUse, settings: Settings) -> Iterator[Piece]:
    """Its paths must read, and its images name, what they did in the fragment."""
    for piece, place in placed(fragment.pieces):
        piece = _with_image_moved(piece, fragment.folder, settings.dialect)
        if use.arguments:
            piece = respelled(piece, place, partial(_without_arguments, use), settings)
            piece = piece if place.depth else _with_arguments_passed_on(piece, use, settings.dialect)
        yield piece


def _without_arguments(
    use: FragmentUse, path: Variable, _: ValueUse, place: PathPlace
) -> str | Literal | None:
    """Spells a path of the fragment so that it needs none of the use's arguments. None if it stays."""
    steps, climbed = place.steps_outside(path), path.name.count("../")
    if steps is None:
        return None
    if climbed > place.depth:  # the arguments were a context of their own
        return joined("../" * (climbed - 1) + "this", steps)
    if steps and steps[0] in use.options:
        given, steps = use.options[steps[0]], steps[1:]
    elif use.operands:
        given = use.operands[0]
    else:
        return None
    if not isinstance(given, Variable):
        return given if isinstance(given, Literal) else None
    up = "" if given.name == ALL_INPUTS else "../" * place.depth
    return joined(up + given.written_path, steps)


def _with_arguments_passed_on(piece: Piece, outer: FragmentUse, dialect: Dialect) -> Piece:
    """A fragment that stays a file saw the arguments of the one that is written out."""
    inner = piece.node
    if not isinstance(inner, FragmentUse) or inner.operands or inner.backslashes % 2:
        return piece
    given = (outer.options | inner.options).items()
    options = (f"{name}={value.text}" for name, value in given if isinstance(value, Variable | Literal))
    arguments = " ".join([*(operand.text for operand in outer.operands), *options])
    start = inner.text[: inner.name_start - inner.start] + inner.name
    return piece_from(f"{start} {arguments}{'~}}' if inner.text.endswith('~}}') else '}}'}", dialect)


def _with_image_moved(piece: Piece, folder: str, dialect: Dialect) -> Piece:
    tag = piece.node
    if not isinstance(tag, Helper) or folder == ".":
        return piece
    url = tag.options.get("url")
    if not (isinstance(url, Literal) and isinstance(url.value, str)) or is_url(url.value):
        return piece
    path = posixpath.normpath(posixpath.join(folder, url.value)).replace('"', '\\"')
    return piece_from(
        f'{tag.text[: url.start - tag.start]}"{path}"{tag.text[url.end - tag.start :]}', dialect
    )


def _indented(pieces: list[Piece], indent: str) -> list[Piece]:
    """Each line of the source. That is each line of the output, unless a value has several."""
    written: list[Piece] = []
    for piece in pieces:
        if not written or written[-1].source.endswith("\n"):
            written.append(Piece(PieceKind.PROSE, indent, indent))
        if piece.is_text:
            source, value = (_INNER_LINE_END.sub("\n" + indent, text) for text in (piece.source, piece.value))
            piece = piece._replace(source=source, value=value)
        written.append(piece)
    return written
