"""Follows a half-typed tag to the cursor: what the grammar takes next, and which blocks are open."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.bound import bind
from promptls.ide.cursor import Cursor
from promptls.language.template.scope import Scope
from promptls.syntax import grammar
from promptls.syntax.tag_parser import Token, is_note, read_tokens
from promptls.syntax.tree import Lexeme, Note
from promptls.syntax.walking import path_to

_LONGEST_TAG, _MOST_LINES_AHEAD = 400, 20_000
_OPEN_TAG = re.compile(r"(?<!\\)(?:\\\\)*(?P<open>\{\{~?)(?!\{)(?:(?!\{\{|\}\}).)*\Z")
_WORD = re.compile(r"""[ \t]*("[^"]*|'[^']*|[^\s"'{}|=<>!]*)""")
_NEED_NO_SPACE = ("BLOCK_START", "BLOCK_END", "OPTION_NAME")
_NEXT = ("TEST", "PATH", "OPTION_NAME", "NAMES_START")
_BLOCK_TAG = re.compile(r"(?<!\\)\{\{~?([#/])([\w-]+)")


class TagPlace(NamedTuple):
    start: int  # of its braces
    tokens: list[Token]  # those that are finished. None yet in `{{na`
    word_start: int
    word: str  # what is being typed

    @property
    def acceptable(self) -> list[str]:
        """Of the terminals that completion has items for."""
        parse = grammar.Parse(_rule())
        for terminal, match in self.tokens:
            parse.feed(Lexeme(terminal, *match.span(), match.string))
        return list(parse.acceptable(_NEXT))


def tag_place(cursor: Cursor) -> TagPlace | None:
    """None unless the cursor is in braces that can still become a tag or a variable."""
    text, offset = cursor.text, cursor.offset
    opened = _OPEN_TAG.search(text, max(offset - _LONGEST_TAG, 0), offset)
    if opened is None or cursor.outermost_call(opened.start("open")):
        return None
    tokens = read_tokens(text, opened.start("open"), offset)
    while tokens and not _is_finished(tokens[-1], offset):
        tokens.pop()
    word = _WORD.fullmatch(text, tokens[-1][1].end() if tokens else opened.end("open"), offset)
    return TagPlace(opened.start("open"), tokens, word.start(1), word[1]) if word else None


def is_in_comment(analysis: Analysis, cursor: Cursor) -> bool:
    line = analysis.document.lines[cursor.placement.line]
    if line.block is None:
        return is_note(line.fence)
    node = path_to(cursor.root, cursor.offset - 1)[-1]
    return isinstance(node, Note) and (node.goes_on or cursor.offset < node.end)


def scope_at(analysis: Analysis, cursor: Cursor) -> Scope:
    """Also before the file is settled. A tag that holds the cursor has opened nothing yet."""
    place = tag_place(cursor)
    return bind(analysis, cursor._replace(offset=place.start) if place else cursor).scope


def spare_ends(analysis: Analysis, cursor: Cursor, scope: Scope) -> Counter[str]:
    """The ends below the cursor that no block claims, by their helper."""
    line, column = cursor.placement.range(cursor.offset, cursor.offset).start
    span = analysis.document.prompt_at(line)
    last = min(span.last if span else line, line + _MOST_LINES_AHEAD)
    below = "\n".join(analysis.source.lines[line : last + 1])
    ends: Counter[str] = Counter()
    ends.subtract(frame.opener for frame in scope[len(analysis.surroundings.scope) :])
    for mark, name in _BLOCK_TAG.findall(below, column):
        ends[name] += 1 if mark == "/" else -1
    return +ends


@cache
def _rule() -> grammar.Rule:
    return grammar.Rule("tag", {})


def _is_finished(token: Token, offset: int) -> bool:
    terminal, match = token
    return terminal in _NEED_NO_SPACE or match.string.startswith((" ", "\t"), match.end(), offset)
