"""Parses one of Dotprompt's tags. Whether it is syntax where it stands is decided when it is bound."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from promptls.syntax import grammar
from promptls.syntax.literals import variable_from
from promptls.syntax.tree import (
    AnyTag,
    BlockClose,
    BlockElse,
    BlockOpen,
    FragmentUse,
    Helper,
    Lexeme,
    Literal,
    Named,
    Note,
    Variable,
)

BLOCK_HELPERS = ("if", "unless", "each", "with", "ifEquals", "unlessEquals")
# For each helper that is no block: the options that it needs, and those that it may have too.
OPTIONS = {"json": ((), ("indent",)), "media": (("url",), ("contentType",)), "section": ((), ())}
_MOST_TOKENS = 200
# In the order in which they are tried.
_TERMINALS = (
    *("BLOCK_START", "BLOCK_END", "ELSE", "JSON", "MEDIA", "SECTION", "FRAGMENT", "TAG_END"),
    *("TEST", "COMPARISON", "SCOPE", "NAMES_START", "NAMES_END", "OPTION_NAME"),
    *("STRING", "NUMBER", "CONSTANT", "PATH", "VARIABLE_NAME"),
)
_SPACE = re.compile(r"[ \t]*")
_CONSTANTS = {"true": True, "false": False, "null": None}

Token = tuple[str, re.Match[str]]


def parse_tag(source: str, start: int, end: int, is_code: bool = False) -> AnyTag | None:
    """The tag that starts at `start`, if there is one before `end`."""
    tokens = read_tokens(source, start, end)
    if tokens and tokens[-1][0] == "TAG_END":
        return _tag_of(tokens, is_code)
    if tokens and tokens[0][0] == "BLOCK_START":
        # Another tool's block is text, but its `else` and its end must not be taken for ours.
        name = grammar.regex("VARIABLE_NAME").match(source, tokens[0][1].end(), end)
        return (
            BlockOpen(start, name.end(), source[start : name.end()], name[0], (), is_code) if name else None
        )
    return None


def parse_note(source: str, start: int, end: int, open_note: str = "") -> tuple[Note, str] | None:
    """A comment, or the rest of the one that `open_note` began. With its start, if it goes on past `end`."""
    opener = None if open_note else grammar.regex("NOTE_START").match(source, start, end)
    if not (open_note or opener):
        return None
    begun = opener[0] if opener else open_note
    # The dashes of `{{!--}}` both start and end it.
    content = start + len(begun.rstrip("-")) if opener else start
    closer = grammar.regex("DASHED_NOTE_END" if begun.endswith("-") else "NOTE_END").search(
        source, content, end
    )
    stop = closer.end() if closer else end
    return Note(start, stop, source[start:stop], "", goes_on=not closer), "" if closer else begun


def is_note(fence: str) -> bool:
    """Whether what a line starts inside of is a comment, and not a fence of code."""
    return fence.startswith("{")


def fragment_names_in(text: str) -> set[str]:
    """Without parsing, so also those that stand in code."""
    uses = grammar.regex("FRAGMENT").finditer(text) if ">" in text and "{{" in text else ()
    return {use[0].lstrip("{~> \t") for use in uses}


def read_tokens(source: str, start: int, end: int) -> list[Token]:
    """Those of a tag, for as long as the grammar accepts them."""
    seen: tuple[str, ...] = ()
    offset = start
    tokens: list[Token] = []
    while len(tokens) < _MOST_TOKENS and not (tokens and tokens[-1][0] == "TAG_END"):
        for terminal in _terminals_after(seen):
            if match := grammar.regex(terminal).match(source, offset, end):
                break
        else:
            break
        seen += (terminal,)
        tokens.append((terminal, match))
        space = _SPACE.match(source, match.end(), end)
        offset = space.end() if space else end
    return tokens


@lru_cache(maxsize=1024)  # tags have few shapes
def _terminals_after(seen: tuple[str, ...]) -> list[str]:
    parse = grammar.Parse(_rule())
    for terminal in seen:
        parse.feed(Lexeme(terminal, 0, 0, ""))
    return parse.acceptable(_TERMINALS)


@cache
def _rule() -> grammar.Rule:
    return grammar.Rule("tag", {})


def _tag_of(tokens: list[Token], is_code: bool) -> AnyTag | None:
    (head, first), last = tokens[0], tokens[-1][1]
    source = first.string
    place = first.start(), last.end(), source[first.start() : last.end()]
    second = tokens[1][1][0] if len(tokens) > 2 else ""
    arguments = _arguments_in(tokens, is_code)
    if head == "BLOCK_END":
        return BlockClose(*place, second, (), is_code)
    if head == "FRAGMENT":
        return FragmentUse(*place, first[0].lstrip("{~> \t"), arguments, is_code)
    if head in ("BLOCK_START", "ELSE"):
        item_names = tuple(
            Lexeme(terminal, *match.span(), source)
            for terminal, match in tokens
            if terminal == "VARIABLE_NAME"
        )
        kind = BlockOpen if head == "BLOCK_START" else BlockElse
        return kind(*place, second, arguments, is_code, item_names=item_names)
    helper = Helper(*place, head.lower(), arguments, is_code)
    needed, allowed = OPTIONS[helper.name]
    return helper if {*needed} <= helper.options.keys() <= {*needed, *allowed} else None


def _arguments_in(tokens: list[Token], is_code: bool) -> tuple[Variable | Literal | Named, ...]:
    arguments: list[Variable | Literal | Named] = []
    for (before, option), (terminal, match) in pairwise(tokens):
        if terminal not in ("PATH", "STRING", "NUMBER", "CONSTANT"):
            continue
        operand = variable_from(match, is_code) if terminal == "PATH" else _literal(terminal, match)
        if before == "OPTION_NAME":
            name = option[0].rstrip("= \t")
            arguments.append(Named(option.start(), operand.end, (operand,), (), 0, name, name))
        else:
            arguments.append(operand)
    return tuple(arguments)


def _literal(terminal: str, match: re.Match[str]) -> Literal:
    text = match[0]
    value: bool | int | float | str | None
    if terminal == "STRING":
        value = text[1:-1].replace("\\" + text[0], text[0])  # Handlebars has no other escape
    elif terminal == "NUMBER":
        value = float(text) if "." in text else int(text)
    else:
        value = _CONSTANTS[text]
    return Literal(*match.span(), terminal, text, value)
