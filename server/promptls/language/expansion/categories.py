"""A variant as tokens: (value, category, subCategory, subSubCategory)."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from promptls.language.expansion.evaluation import Evaluator
from promptls.language.template.pieces import FilledCall, Piece, text_of
from promptls.language.types.results import category_of, types_of
from promptls.language.types.shapes import Type
from promptls.language.types.signature import Value
from promptls.language.types.values import plain
from promptls.syntax.call_parser import parse_list
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.literals import spelled_value
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import Call, ListArgument, Literal, Node, Placeholder, without_name
from promptls.syntax.walking import walk

BY_SIGIL = {Sigil.EXECUTE: "execute", Sigil.PLACEHOLDER: "placeholder", Sigil.REPRESENT: "represent"}
_POSITIONS = ("param_one", "param_two", "param_three", "param_four", "param_five")
_PUNCTUATION = ".,;:!?()\"'“”‘’„«»"
_TAG_OR_LIST = lazy_regex(r"<[^\s<>]+>|\[")
_FLAT_LIST = lazy_regex(r"\[[^\[\]]*\]")
_WORD = lazy_regex(r"\S+")


class Token(NamedTuple):
    """A word, a value or a call, with its category at three levels of detail."""

    value: Value
    category: str
    sub_category: str
    sub_sub_category: str


class PlacedToken(NamedTuple):
    start: int
    end: int
    token: Token


def position_name(index: int, count: int) -> str:
    if index == count - 1:
        return "param_last"
    return _POSITIONS[index] if index < len(_POSITIONS) else "none"


def split_prose(text: str) -> Iterator[PlacedToken]:
    done = offset = failed_until = 0
    while match := _TAG_OR_LIST.search(text, offset):
        start, offset = match.span()
        if match[0] != "[":
            token = Token(match[0], "special", "word", "none")
        elif start < failed_until and not _FLAT_LIST.match(text, start):
            continue  # reading on from every bracket of a broken list would be quadratic
        else:
            found, end = parse_list(text, start)
            if found is None or not all(map(_is_constant, walk([found]))):
                failed_until = max(failed_until, end)
                continue
            token, offset = Token(_constant(found), "list", "default", "none"), end
        yield from _words(text, done, start)
        yield PlacedToken(start, offset, token)
        done = offset
    yield from _words(text, done, len(text))


def argument_token(
    evaluator: Evaluator,
    node: Node,
    position: str,
    parent: Call | None,
    runs: bool,
    wanted: Type | None = None,
) -> Token:
    """The token of an argument or of a call itself. `runs` tells whether the calls around it run."""
    node = evaluator.chosen(without_name(node))
    if isinstance(node, Call) and node.sigil is Sigil.EAGER:
        value = evaluator.value(node)
        return Token(plain(value), category_of(types_of(value)), "return_value", position)
    category = category_of(evaluator.types(node, wanted))
    if isinstance(node, Call):
        if node.sigil is Sigil.REPRESENT and node.children:
            first = next(iter(evaluator.wanted_inside(node, None)))
            category = category_of(evaluator.types(node.children[0], first))
        return Token(f"{node.name}()", "function", category, position if parent else BY_SIGIL[node.sigil])

    def item(each: Call | Placeholder) -> Value:
        """A list or an object is one token, so a call in it is its value, or its code where nothing runs."""
        has_value = isinstance(each, Call) and (runs or each.sigil is Sigil.EAGER)
        return evaluator.value(each) if has_value else evaluator.described(each)

    is_described = isinstance(node, Placeholder) or (parent is not None and parent.sigil is Sigil.REPRESENT)
    value = plain(evaluator.built(node, wanted, item))
    return Token(value, category, "placeholder" if is_described else "default", position)


def call_tokens(evaluator: Evaluator, call: Call) -> Iterator[Token]:
    """In prefix order."""
    runs = evaluator.runs(call)
    pending: list[tuple[Node, str, Call | None, Type | None]] = [(call, "none", None, None)]
    while pending:
        node, position, parent, wanted = pending.pop()
        node = evaluator.chosen(without_name(node))
        yield argument_token(evaluator, node, position, parent, runs, wanted)
        if isinstance(node, Call) and node.sigil is not Sigil.EAGER:
            arguments = enumerate(zip(node.children, evaluator.wanted_inside(node, None), strict=False))
            count = len(node.children)
            pending += reversed(
                [(each, position_name(i, count), node, inner) for i, (each, inner) in arguments]
            )


def tokens_of(pieces: Iterable[Piece]) -> list[Token]:
    """Raises CallFailed."""
    tokens: list[Token] = []
    prose: list[str] = []
    for piece in pieces:
        # A `$$` in a list is just one of the list's items.
        if not isinstance(piece, FilledCall) or (piece.is_in_list and piece.call.sigil is Sigil.EAGER):
            prose.append(text_of(piece))
            continue
        tokens += [each.token for each in split_prose("".join(prose))]
        tokens += call_tokens(piece.evaluator, piece.call)
        prose = []
    return tokens + [each.token for each in split_prose("".join(prose))]


def _plain(start: int, end: int, value: Value) -> PlacedToken:
    return PlacedToken(start, end, Token(value, category_of(types_of(value)), "default", "none"))


def _words(text: str, start: int, end: int) -> Iterator[PlacedToken]:
    for match in _WORD.finditer(text, start, end):
        first = match.end() - len(match[0].lstrip(_PUNCTUATION))
        last = first + len(match[0].strip(_PUNCTUATION))
        yield from (_plain(at, at + 1, text[at]) for at in range(match.start(), first))
        if first < last:
            yield _plain(first, last, spelled_value(text[first:last]))
        yield from (_plain(at, at + 1, text[at]) for at in range(last, match.end()))


def _constant(node: Node) -> Value:
    return (
        node.value
        if isinstance(node, Literal) and node.value is not None
        else list(map(_constant, node.children))
    )


def _is_constant(node: Node) -> bool:
    """In prose `[a, b]` is no list: its words need quotes."""
    if isinstance(node, Literal):
        return node.type != "WORD" and node.value is not None
    return isinstance(node, ListArgument)
